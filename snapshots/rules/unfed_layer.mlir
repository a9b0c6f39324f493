// passes: -tf-tpu-update-embedding-enqueue-op-inputs
// One layer is received, and another enqueued.
func.func @main(%ids: tensor<4xi32>, %weights: tensor<4xf32>, %mode: tensor<!tf_type.string>) -> tensor<4xf32> {
  %rows = "tf.RecvTPUEmbeddingActivations"() {config = "c", _tpu_embedding_layer = "a"} : () -> tensor<4xf32>
  "tf.EnqueueTPUEmbeddingRaggedTensorBatch"(%ids, %ids, %weights, %mode) {table_ids = [0], _tpu_embedding_layer = "b"}
      : (tensor<4xi32>, tensor<4xi32>, tensor<4xf32>, tensor<!tf_type.string>) -> ()
  return %rows : tensor<4xf32>
}
