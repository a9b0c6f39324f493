func.func @main(%x: tensor<2x2xf32>, %y: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %unused = "tf.MatrixInverse"(%x) : (tensor<2x2xf32>) -> tensor<2x2xf32>
  %r = "tf.MatrixSolve"(%x, %y) : (tensor<2x2xf32>, tensor<2x2xf32>) -> tensor<2x2xf32>
  return %r : tensor<2x2xf32>
}
// -----
// differ: no kernel is needed for that
// replace: (%x, %y) => (%y, %x)
// -----
// cannot tell: another op without a kernel
// replace: "tf.MatrixSolve"(%x, %y) => "tf.MatMul"(%unused, %y)
