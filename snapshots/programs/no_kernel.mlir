func.func @main(%x: tensor<2x2xf32>, %y: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %unused = "tf.MatrixSquareRoot"(%x) {T = f32} : (tensor<2x2xf32>) -> tensor<2x2xf32>
  %r = "tf.Igamma"(%x, %y) : (tensor<2x2xf32>, tensor<2x2xf32>) -> tensor<2x2xf32>
  return %r : tensor<2x2xf32>
}
// -----
// cannot tell: without a kernel there is no counterexample
// replace: (%x, %y) => (%y, %x)
// -----
// cannot tell: another op without a kernel
// replace: "tf.Igamma"(%x, %y) => "tf.MatMul"(%unused, %y)
