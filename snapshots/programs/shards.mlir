// Core 1 holds the first tile.
func.func @main(%a: tensor<1x2xf32>, %b: tensor<1x2xf32>) -> (tensor<2x2xf32>, tensor<2x1xf32>) {
  %whole = "tf.TPUPartitionedInputV2"(%a, %b) {partition_dims = [2, 1], _XlaSharding = "\08\03\1A\02\02\01\22\02\01\00"} : (tensor<1x2xf32>, tensor<1x2xf32>) -> tensor<2x2xf32>
  %columns:2 = "tf.TPUPartitionedOutputV2"(%whole) {partition_dims = [1, 2]} : (tensor<2x2xf32>) -> (tensor<2x1xf32>, tensor<2x1xf32>)
  %again = "tf.TPUPartitionedInputV2"(%columns#0, %columns#1) {partition_dims = [1, 2]} : (tensor<2x1xf32>, tensor<2x1xf32>) -> tensor<2x2xf32>
  return %again, %columns#1 : tensor<2x2xf32>, tensor<2x1xf32>
}
// -----
// agree: joining undoes splitting
// replace: return %again => return %whole
// -----
// differ: the cores are in their own order
// replace: \22\02\01\00 => \22\02\00\01
