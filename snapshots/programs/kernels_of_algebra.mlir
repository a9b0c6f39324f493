// Checked against TensorFlow on the CPU.
func.func @main() -> (tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<2x2xf32>, tensor<2x1xf32>, tensor<2x1xf32>, tensor<2x2xf32>, tensor<f32>, tensor<f32>, tensor<f32>, tensor<2x2xf32>, tensor<3xi32>, tensor<2xf32>, tensor<4xcomplex<f32>>, tensor<4xcomplex<f32>>, tensor<2x2xcomplex<f32>>, tensor<2x3xf32>) {
  %shares = "tf.Const"() {value = dense<[0.0000000001, 0.3, 0.975]> : tensor<3xf32>} : () -> tensor<3xf32>
  %erfinv = "tf.Erfinv"(%shares) : (tensor<3xf32>) -> tensor<3xf32>
  %ndtri = "tf.Ndtri"(%shares) : (tensor<3xf32>) -> tensor<3xf32>
  %x = "tf.Const"() {value = dense<[-2.5, 0.5, 40.0]> : tensor<3xf32>} : () -> tensor<3xf32>
  %i1e = "tf.BesselI1e"(%x) : (tensor<3xf32>) -> tensor<3xf32>
  %i1 = "tf.BesselI1"(%x) {T = f32} : (tensor<3xf32>) -> tensor<3xf32>
  %three = "tf.Const"() {value = dense<3.0> : tensor<f32>} : () -> tensor<f32>
  %zeta = "tf.Zeta"(%three, %x) : (tensor<f32>, tensor<3xf32>) -> tensor<3xf32>
  %polygamma = "tf.Polygamma"(%three, %x) : (tensor<f32>, tensor<3xf32>) -> tensor<3xf32>
  %next = "tf.NextAfter"(%x, %three) : (tensor<3xf32>, tensor<f32>) -> tensor<3xf32>

  %m = "tf.Const"() {value = dense<[[1.0, 2.0], [4.0, 3.0]]> : tensor<2x2xf32>} : () -> tensor<2x2xf32>
  %sides = "tf.Const"() {value = dense<[[5.0], [6.0]]> : tensor<2x1xf32>} : () -> tensor<2x1xf32>
  %definite = "tf.Const"() {value = dense<[[4.0, 0.0], [2.0, 10.0]]> : tensor<2x2xf32>} : () -> tensor<2x2xf32>
  %factor = "tf.Cholesky"(%definite) : (tensor<2x2xf32>) -> tensor<2x2xf32>
  %solved = "tf.MatrixSolve"(%m, %sides) {adjoint = true} : (tensor<2x2xf32>, tensor<2x1xf32>) -> tensor<2x1xf32>
  %upper = "tf.MatrixTriangularSolve"(%m, %sides) {lower = false} : (tensor<2x2xf32>, tensor<2x1xf32>) -> tensor<2x1xf32>
  %inverse = "tf.MatrixInverse"(%m) : (tensor<2x2xf32>) -> tensor<2x2xf32>
  %determinant = "tf.MatrixDeterminant"(%m) {T = f32} : (tensor<2x2xf32>) -> tensor<f32>
  %logarithm:2 = "tf.LogMatrixDeterminant"(%m) {T = f32} : (tensor<2x2xf32>) -> (tensor<f32>, tensor<f32>)
  %above = "tf.Const"() {value = dense<[[1.0, 9.0]]> : tensor<1x2xf32>} : () -> tensor<1x2xf32>
  %on = "tf.Const"() {value = dense<[[2.0, 3.0]]> : tensor<1x2xf32>} : () -> tensor<1x2xf32>
  %below = "tf.Const"() {value = dense<[[9.0, 4.0]]> : tensor<1x2xf32>} : () -> tensor<1x2xf32>
  %banded = "tf.TridiagonalMatMul"(%above, %on, %below, %m) : (tensor<1x2xf32>, tensor<1x2xf32>, tensor<1x2xf32>, tensor<2x2xf32>) -> tensor<2x2xf32>
  %u = "tf.Const"() {value = dense<[1, 2, 2]> : tensor<3xi32>} : () -> tensor<3xi32>
  %v = "tf.Const"() {value = dense<[0, 1, 5]> : tensor<3xi32>} : () -> tensor<3xi32>
  %cross = "tf.Cross"(%u, %v) : (tensor<3xi32>, tensor<3xi32>) -> tensor<3xi32>
  %first = "tf.Const"() {value = dense<[0]> : tensor<1xi32>} : () -> tensor<1xi32>
  %norm = "tf.EuclideanNorm"(%m, %first) {T = f32, Tidx = i32} : (tensor<2x2xf32>, tensor<1xi32>) -> tensor<2xf32>

  %z = "tf.Const"() {value = dense<[(1.0, 0.0), (0.0, 2.0), (3.0, 0.0), (-1.0, 1.0)]> : tensor<4xcomplex<f32>>} : () -> tensor<4xcomplex<f32>>
  %fft = "tf.FFT"(%z) : (tensor<4xcomplex<f32>>) -> tensor<4xcomplex<f32>>
  %ifft = "tf.IFFT"(%z) : (tensor<4xcomplex<f32>>) -> tensor<4xcomplex<f32>>
  %signal = "tf.Const"() {value = dense<[[1.0, 2.0, 4.0, 9.0], [0.0, -1.0, 3.0, 9.0]]> : tensor<2x4xf32>} : () -> tensor<2x4xf32>
  %lengths = "tf.Const"() {value = dense<[2, 3]> : tensor<2xi32>} : () -> tensor<2xi32>
  %spectrum = "tf.RFFT2D"(%signal, %lengths) : (tensor<2x4xf32>, tensor<2xi32>) -> tensor<2x2xcomplex<f32>>
  %back = "tf.IRFFT2D"(%spectrum, %lengths) : (tensor<2x2xcomplex<f32>>, tensor<2xi32>) -> tensor<2x3xf32>
  return %erfinv, %ndtri, %i1e, %i1, %zeta, %polygamma, %next, %factor, %solved, %upper, %inverse, %determinant, %logarithm#0, %logarithm#1, %banded, %cross, %norm, %fft, %ifft, %spectrum, %back : tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<2x2xf32>, tensor<2x1xf32>, tensor<2x1xf32>, tensor<2x2xf32>, tensor<f32>, tensor<f32>, tensor<f32>, tensor<2x2xf32>, tensor<3xi32>, tensor<2xf32>, tensor<4xcomplex<f32>>, tensor<4xcomplex<f32>>, tensor<2x2xcomplex<f32>>, tensor<2x3xf32>
}
