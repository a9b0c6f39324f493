// passes: -tf-executor-lift-plain-graphs
func.func @main(%x: tensor<f32>) -> tensor<f32> {
  %z = tf_executor.graph {
    %a, %negated = tf_executor.island wraps "tf.Neg"(%x) : (tensor<f32>) -> tensor<f32>
    %b, %subtracted = tf_executor.island(%negated) wraps "tf.Sub"(%a, %x) : (tensor<f32>, tensor<f32>) -> tensor<f32>
    tf_executor.fetch %b : tensor<f32>
  }
  return %z : tensor<f32>
}
