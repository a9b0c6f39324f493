// The forms that the lowering does not make, so that `--check-rules` does not reach them.
!m = tensor<2x2xf32>
!row = tensor<1x2xf32>
func.func @main(%a: tensor<1xf32>, %b: tensor<1xf32>) -> (!m, !row, !row, tensor<2xf32>) {
  %definite = stablehlo.constant dense<[[4.0, 2.0], [9.0, 10.0]]> : !m
  %sides = stablehlo.constant dense<[[2.0, 7.0]]> : !row
  %upper = stablehlo.cholesky %definite, lower = false : !m
  %right = "stablehlo.triangular_solve"(%upper, %sides)
    {left_side = false, lower = false, unit_diagonal = false, transpose_a = #stablehlo<transpose NO_TRANSPOSE>} : (!m, !row) -> !row
  %unit = "stablehlo.triangular_solve"(%upper, %sides)
    {left_side = false, lower = false, unit_diagonal = true, transpose_a = #stablehlo<transpose TRANSPOSE>} : (!m, !row) -> !row
  %each:2 = tf_device.replicate([%a, %b] as %own: tensor<1xf32>) {n = 2 : i32} {
    %all = "stablehlo.all_gather"(%own) {all_gather_dim = 0, replica_groups = dense<[[1, 0]]> : tensor<1x2xi64>}
      : (tensor<1xf32>) -> tensor<2xf32>
    tf_device.return %all : tensor<2xf32>
  }
  return %upper, %right, %unit, %each#1 : !m, !row, !row, tensor<2xf32>
}
