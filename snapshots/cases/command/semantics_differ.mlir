// passes: -cse -tf-tpu-cluster-formation --verify-semantics
// A print cannot stay between two ops of a cluster, and moving it is a difference.
func.func @main(%x: tensor<f32>, %text: tensor<!tf_type.string>) {
  "tf.TPUReplicateMetadata"() {_replication_info = "c", _xla_compile_device_type = "TPU", num_replicas = 1} : () -> ()
  "tf.OutfeedEnqueue"(%x) {_replication_info = "c", _xla_compile_device_type = "TPU"} : (tensor<f32>) -> ()
  "tf.PrintV2"(%text) : (tensor<!tf_type.string>) -> ()
  "tf.OutfeedEnqueueTuple"(%x) {_replication_info = "c", _xla_compile_device_type = "TPU"} : (tensor<f32>) -> ()
  return
}
