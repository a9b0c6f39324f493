// Checked against TensorFlow on the CPU.
func.func @main() -> (tensor<3x2xf32>, tensor<3x2xf32>, tensor<2xf32>, tensor<2x2xf32>, tensor<2xf32>, tensor<2x2xf32>, tensor<2x2xf32>) {
  %x = "tf.Const"() {value = dense<[[1.0, 2.0], [5.0, 3.0]]> : tensor<2x2xf32>} : () -> tensor<2x2xf32>
  %ids = "tf.Const"() {value = dense<[2, 2]> : tensor<2xi32>} : () -> tensor<2xi32>
  %labels = "tf.Const"() {value = dense<[1, 0]> : tensor<2xi32>} : () -> tensor<2xi32>
  %rows = "tf.Const"() {value = dense<[[1], [1]]> : tensor<2x1xi32>} : () -> tensor<2x1xi32>
  %three = "tf.Const"() {value = dense<3> : tensor<i32>} : () -> tensor<i32>
  %sum = "tf.UnsortedSegmentSum"(%x, %ids, %three) : (tensor<2x2xf32>, tensor<2xi32>, tensor<i32>) -> tensor<3x2xf32>
  %most = "tf.UnsortedSegmentMax"(%x, %ids, %three) : (tensor<2x2xf32>, tensor<2xi32>, tensor<i32>) -> tensor<3x2xf32>
  %sparse:2 = "tf.SparseSoftmaxCrossEntropyWithLogits"(%x, %labels) : (tensor<2x2xf32>, tensor<2xi32>) -> (tensor<2xf32>, tensor<2x2xf32>)
  %dense:2 = "tf.SoftmaxCrossEntropyWithLogits"(%x, %x) : (tensor<2x2xf32>, tensor<2x2xf32>) -> (tensor<2xf32>, tensor<2x2xf32>)
  %added = "tf.TensorScatterAdd"(%x, %rows, %x) : (tensor<2x2xf32>, tensor<2x1xi32>, tensor<2x2xf32>) -> tensor<2x2xf32>
  %product = "tf.Einsum"(%x, %x) {equation = "ab,bc->ca"} : (tensor<2x2xf32>, tensor<2x2xf32>) -> tensor<2x2xf32>
  return %sum, %most, %sparse#0, %sparse#1, %dense#0, %added, %product
    : tensor<3x2xf32>, tensor<3x2xf32>, tensor<2xf32>, tensor<2x2xf32>, tensor<2xf32>, tensor<2x2xf32>, tensor<2x2xf32>
}
