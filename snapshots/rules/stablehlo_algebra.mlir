// passes: -tf-to-stablehlo
// Matrices and transforms with enough rows to tell a wrong order from the right one.
func.func @main(%x0: tensor<2x3xf32>, %x1: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %y = "tf.Cross"(%x0, %x1) : (tensor<2x3xf32>, tensor<2x3xf32>) -> tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}
// -----
func.func @main(%x: tensor<3x5xf64>) -> tensor<3x3xf64> {
  %square = "tf.MatMul"(%x, %x) {transpose_b = true} : (tensor<3x5xf64>, tensor<3x5xf64>) -> tensor<3x3xf64>
  %y = "tf.Cholesky"(%square) : (tensor<3x3xf64>) -> tensor<3x3xf64>
  return %y : tensor<3x3xf64>
}
// -----
func.func @main(%x0: tensor<3x3xcomplex<f32>>, %x1: tensor<2x3x2xcomplex<f32>>) -> tensor<2x3x2xcomplex<f32>> {
  %y = "tf.MatrixTriangularSolve"(%x0, %x1) {lower = false, adjoint = true} : (tensor<3x3xcomplex<f32>>, tensor<2x3x2xcomplex<f32>>) -> tensor<2x3x2xcomplex<f32>>
  return %y : tensor<2x3x2xcomplex<f32>>
}
// -----
func.func @main(%x0: tensor<3x3xf64>, %x1: tensor<3x2xf64>) -> tensor<3x2xf64> {
  %y = "tf.MatrixSolve"(%x0, %x1) {adjoint = true} : (tensor<3x3xf64>, tensor<3x2xf64>) -> tensor<3x2xf64>
  return %y : tensor<3x2xf64>
}
// -----
func.func @main(%x0: tensor<2x3x3xf64>) -> tensor<2x3x3xf64> {
  %y = "tf.MatrixInverse"(%x0) : (tensor<2x3x3xf64>) -> tensor<2x3x3xf64>
  return %y : tensor<2x3x3xf64>
}
// -----
func.func @main(%x0: tensor<2x3x3xf64>) -> tensor<2xf64> {
  %y = "tf.MatrixDeterminant"(%x0) {T = f64} : (tensor<2x3x3xf64>) -> tensor<2xf64>
  return %y : tensor<2xf64>
}
// -----
func.func @main(%x0: tensor<2x3x3xf64>) -> (tensor<2xf64>, tensor<2xf64>) {
  %y:2 = "tf.LogMatrixDeterminant"(%x0) {T = f64} : (tensor<2x3x3xf64>) -> (tensor<2xf64>, tensor<2xf64>)
  return %y#0, %y#1 : tensor<2xf64>, tensor<2xf64>
}
// -----
func.func @main(%x0: tensor<2x1x3xf32>, %x1: tensor<2x1x3xf32>, %x2: tensor<2x1x3xf32>, %x3: tensor<2x3x2xf32>) -> tensor<2x3x2xf32> {
  %y = "tf.TridiagonalMatMul"(%x0, %x1, %x2, %x3) : (tensor<2x1x3xf32>, tensor<2x1x3xf32>, tensor<2x1x3xf32>, tensor<2x3x2xf32>) -> tensor<2x3x2xf32>
  return %y : tensor<2x3x2xf32>
}
// -----
func.func @main(%x0: tensor<2x3x4xcomplex<f32>>) -> tensor<2x3x4xcomplex<f32>> {
  %y = "tf.FFT3D"(%x0) : (tensor<2x3x4xcomplex<f32>>) -> tensor<2x3x4xcomplex<f32>>
  return %y : tensor<2x3x4xcomplex<f32>>
}
// -----
func.func @main(%x0: tensor<2x3x4xcomplex<f32>>) -> tensor<2x3x4xcomplex<f32>> {
  %y = "tf.IFFT3D"(%x0) : (tensor<2x3x4xcomplex<f32>>) -> tensor<2x3x4xcomplex<f32>>
  return %y : tensor<2x3x4xcomplex<f32>>
}
// -----
func.func @main(%x0: tensor<2x4x5xf32>) -> tensor<2x3x3xcomplex<f32>> {
  %c1 = "tf.Const"() {value = dense<[3, 4]> : tensor<2xi32>} : () -> tensor<2xi32>
  %y = "tf.RFFT2D"(%x0, %c1) : (tensor<2x4x5xf32>, tensor<2xi32>) -> tensor<2x3x3xcomplex<f32>>
  return %y : tensor<2x3x3xcomplex<f32>>
}
// -----
func.func @main(%x0: tensor<2x4x3xcomplex<f32>>) -> tensor<2x3x4xf32> {
  %c1 = "tf.Const"() {value = dense<[3, 4]> : tensor<2xi32>} : () -> tensor<2xi32>
  %y = "tf.IRFFT2D"(%x0, %c1) : (tensor<2x4x3xcomplex<f32>>, tensor<2xi32>) -> tensor<2x3x4xf32>
  return %y : tensor<2x3x4xf32>
}
