// passes: -tf-to-stablehlo
// The lowering takes no `tf_device.replicate`, so these have one replica. `tests/all/kernels.rs` compares them on four.
func.func @main(%x0: tensor<2xf32>) -> tensor<2xf32> {
  %c1 = "tf.Const"() {value = dense<0> : tensor<1x1xi32>} : () -> tensor<1x1xi32>
  %y = "tf.CrossReplicaSum"(%x0, %c1) : (tensor<2xf32>, tensor<1x1xi32>) -> tensor<2xf32>
  return %y : tensor<2xf32>
}
// -----
func.func @main(%x0: tensor<2xf32>) -> tensor<2xf32> {
  %c1 = "tf.Const"() {value = dense<0> : tensor<1x1xi32>} : () -> tensor<1x1xi32>
  %y = "tf.XlaAllReduce"(%x0, %c1) {reduce_op = "Mean", mode = "CrossReplica"} : (tensor<2xf32>, tensor<1x1xi32>) -> tensor<2xf32>
  return %y : tensor<2xf32>
}
// -----
func.func @main(%x0: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %c1 = "tf.Const"() {value = dense<0> : tensor<1x1xi32>} : () -> tensor<1x1xi32>
  %c2 = "tf.Const"() {value = dense<1> : tensor<i32>} : () -> tensor<i32>
  %y = "tf.XlaReduceScatter"(%x0, %c1, %c2) {reduce_op = "Max"} : (tensor<2x2xf32>, tensor<1x1xi32>, tensor<i32>) -> tensor<2x2xf32>
  return %y : tensor<2x2xf32>
}
// -----
func.func @main(%x0: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %c1 = "tf.Const"() {value = dense<0> : tensor<1x1xi32>} : () -> tensor<1x1xi32>
  %y = "tf.AllToAll"(%x0, %c1) {split_dimension = -1, concat_dimension = 0, split_count = 1} : (tensor<2x3xf32>, tensor<1x1xi32>) -> tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}
// -----
func.func @main(%x0: tensor<2xf32>) -> tensor<2xf32> {
  %c1 = "tf.Const"() {value = dense<0> : tensor<1x2xi32>} : () -> tensor<1x2xi32>
  %y = "tf.CollectivePermute"(%x0, %c1) : (tensor<2xf32>, tensor<1x2xi32>) -> tensor<2xf32>
  return %y : tensor<2xf32>
}
