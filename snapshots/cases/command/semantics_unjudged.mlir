// passes: -tf-tpu-cluster-formation -tf-device-cluster-outlining --verify-semantics
// Nothing says whether the op that moves has effects.
func.func @main(%x: tensor<f32>, %text: tensor<!tf_type.string>) {
  "tf.TPUReplicateMetadata"() {_replication_info = "c", _xla_compile_device_type = "TPU", num_replicas = 1} : () -> ()
  "tf.OutfeedEnqueue"(%x) {_replication_info = "c", _xla_compile_device_type = "TPU"} : (tensor<f32>) -> ()
  "tf.Mystery"(%text) : (tensor<!tf_type.string>) -> ()
  "tf.OutfeedEnqueueTuple"(%x) {_replication_info = "c", _xla_compile_device_type = "TPU"} : (tensor<f32>) -> ()
  return
}
