// passes: -tf-embedding-sequencing
// A stage mark within a region is refused.
func.func @main(%p: tensor<i1>, %x: tensor<f32>) -> tensor<f32> {
  %chosen = "tf.IfRegion"(%p) ({
    %negated = "tf.Neg"(%x) {_embedding_pipelining = "forward"} : (tensor<f32>) -> tensor<f32>
    "tf.Yield"(%negated) : (tensor<f32>) -> ()
  }, {
    "tf.Yield"(%x) : (tensor<f32>) -> ()
  }) {is_stateless = true} : (tensor<i1>) -> tensor<f32>
  return %chosen : tensor<f32>
}
