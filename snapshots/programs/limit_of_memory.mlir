// Too large to run, but not to compare.
func.func @main(%x: tensor<1000000x1000000xf32>) -> tensor<1000000x1000000xf32> {
  %r = "tf.Neg"(%x) : (tensor<1000000x1000000xf32>) -> tensor<1000000x1000000xf32>
  return %r : tensor<1000000x1000000xf32>
}
// -----
// differ: another op
// replace: tf.Neg => tf.Abs
