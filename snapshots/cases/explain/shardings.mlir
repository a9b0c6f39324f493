// passes: -tf-tpu-sharding-identification --explain
// Each source of a sharding, then a core that an SPMD program cannot keep to.
!t = tensor<4xf32>
func.func @f(%a: tensor<2xf32>, %b: tensor<2xf32>, %x: !t, %s: !t) -> (!t, !t) attributes {tf.entry_function = {inputs = "w_handle_inputs_0,w_handle_inputs_1,batch,scale"}} {
  %w = "tf.TPUPartitionedInputV2"(%a, %b) {_XlaSharding = "{devices=[2]1,0}", partition_dims = [2]} : (tensor<2xf32>, tensor<2xf32>) -> !t
  %y = "tf_device.cluster_func"(%w, %x, %s) {func = @g, num_cores_per_replica = 2, use_spmd_for_xla_partitioning = true} : (!t, !t, !t) -> !t
  %z = "tf_device.cluster_func"(%x) {func = @h, num_cores_per_replica = 2} : (!t) -> !t
  %u = "tf_device.cluster_func"(%x) {func = @h, num_cores_per_replica = 2, use_spmd_for_xla_partitioning = true} : (!t) -> !t
  return %y, %z : !t, !t
}
func.func private @g(%w: !t {tf.aliasing_output = 0}, %x: !t, %s: !t) -> !t {
  %b = "tf.XlaSharding"(%x) {_XlaSharding = "{devices=[2]0,1}"} : (!t) -> !t
  return %w : !t
}
func.func private @h(%x: !t) -> !t {
  %y = "tf.Neg"(%x) {device = "/device:TPU_REPLICATED_CORE:1"} : (!t) -> !t
  return %y : !t
}
