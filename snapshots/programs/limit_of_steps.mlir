func.func @main(%x: tensor<f32>) -> tensor<f32> {
  %always = "tf.Const"() {value = dense<true> : tensor<i1>} : () -> tensor<i1>
  %r = "tf.WhileRegion"(%x) ({
  ^bb0(%y: tensor<f32>):
    "tf.Yield"(%always) : (tensor<i1>) -> ()
  }, {
  ^bb0(%y: tensor<f32>):
    "tf.Yield"(%y) : (tensor<f32>) -> ()
  }) {is_stateless = true} : (tensor<f32>) -> tensor<f32>
  return %r : tensor<f32>
}
// -----
// cannot tell: the first never ends
// replace: dense<true> => dense<false>
