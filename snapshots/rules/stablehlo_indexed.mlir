// passes: -tf-to-stablehlo
// Ops whose indices, lengths and sizes must suit their other operands.
!t = tensor<3x2xf32>
!rows = tensor<2x2xf32>
func.func @main(%x: !t, %rows: !rows, %dy: tensor<1x4x3x1xf32>) -> (!t, !t, !t, tensor<1x2x2x1xf32>) {
  %at = "tf.Const"() {value = dense<[[2], [0]]> : tensor<2x1xi32>} : () -> tensor<2x1xi32>
  %added = "tf.TensorScatterAdd"(%x, %at, %rows) : (!t, tensor<2x1xi32>, !rows) -> !t
  %updated = "tf.TensorScatterUpdate"(%x, %at, %rows) : (!t, tensor<2x1xi32>, !rows) -> !t
  %lengths = "tf.Const"() {value = dense<[2, 3]> : tensor<2xi32>} : () -> tensor<2xi32>
  %reversed = "tf.ReverseSequence"(%x, %lengths) {seq_dim = 0, batch_dim = 1} : (!t, tensor<2xi32>) -> !t
  %size = "tf.Const"() {value = dense<2> : tensor<2xi32>} : () -> tensor<2xi32>
  %dx = "tf.ResizeNearestNeighborGrad"(%dy, %size) : (tensor<1x4x3x1xf32>, tensor<2xi32>) -> tensor<1x2x2x1xf32>
  return %added, %updated, %reversed, %dx : !t, !t, !t, tensor<1x2x2x1xf32>
}
