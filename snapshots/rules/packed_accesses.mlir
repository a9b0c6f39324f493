// passes: -tf-tpu-rewrite -tf-tpu-colocate-composite-resource-ops
// The replicas read and write a packed variable around their program.
!t = tensor<2xf32>
!v = tensor<!tf_type.resource<!t>>
module attributes {tf.versions = {producer = 2000 : i32}, tf.devices = {"/job:w/replica:0/task:0/device:CPU:0", "/job:w/replica:0/task:0/device:TPU_SYSTEM:0", "/job:w/replica:0/task:0/device:TPU:0", "/job:w/replica:0/task:0/device:TPU:1"}} {
  func.func @main(%packed: !v) {
    tf_device.replicate(%packed as %v: !v) {n = 2 : i32} {
      %old = "tf.ReadVariableOp"(%v) : (!v) -> !t
      %new = "tf_device.cluster_func"(%old) {func = @step, _xla_compile_device_type = "TPU", _replication_info = "step",
          num_cores_per_replica = 1, step_marker_location = "", topology = "", device_assignment = [], use_spmd_for_xla_partitioning = false,
          input_sharding_configuration = [""], output_sharding_configuration = [""]} : (!t) -> !t
      "tf.AssignVariableOp"(%v, %new) : (!v, !t) -> ()
      tf_device.return
    }
    return
  }
  func.func private @step(%x: !t) -> !t {
    %y = "tf.Neg"(%x) : (!t) -> !t
    return %y : !t
  }
}
