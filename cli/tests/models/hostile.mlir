// Every name that a model can choose is markup here.
!t = tensor<4xf32>
!h = tensor<!tf_type.resource<tensor<4xf32>>>
func.func @main(%i: tensor<i1>, %w: !h) attributes {tf.entry_function = {inputs = "go,</td><img src=x onerror=alert(1)>"}} {
  %r:2 = "tf.While"(%i, %w) {body = @"</code><script>alert(2)</script>", cond = @more, is_stateless = false} : (tensor<i1>, !h) -> (tensor<i1>, !h)
  return
}
func.func private @more(%i: tensor<i1>, %w: !h) -> tensor<i1> {
  return %i : tensor<i1>
}
func.func private @"</code><script>alert(2)</script>"(%i: tensor<i1>, %w: !h) -> (tensor<i1>, !h) {
  "tf.TPUReplicateMetadata"() {_replication_info = "\22><script>alert(3)</script>", _xla_compile_device_type = "TPU", num_replicas = 2, num_cores_per_replica = 2, use_spmd_for_xla_partitioning = true} : () -> ()
  %table = "tf.TPUReplicatedInput"(%w) {is_packed = true} : (!h) -> !h
  %rows = "tf.ReadVariableOp"(%table) {_replication_info = "\22><script>alert(3)</script>", _xla_compile_device_type = "TPU", _embedding_pipelining = "forward_sequential"} : (!h) -> !t
  %split = "tf.XlaSharding"(%rows) {_replication_info = "\22><script>alert(3)</script>", _xla_compile_device_type = "TPU", _embedding_pipelining = "forward_sequential", _XlaSharding = "{devices=[2]0,1}"} : (!t) -> !t
  %host = "tf.<script>alert(4)</script>"(%split) {_replication_info = "\22><script>alert(3)</script>", _xla_compile_device_type = "TPU", _xla_outside_compilation = "</pre><img src=x>\1B[2J"} : (!t) -> !t loc("</style><script>alert(5)</script>"("<img src=x>.py":1:1))
  "tf.AssignVariableOp"(%table, %host) {_replication_info = "\22><script>alert(3)</script>", _xla_compile_device_type = "TPU", _embedding_pipelining = "backward_sequential"} : (!h, !t) -> ()
  return %i, %w : tensor<i1>, !h
}
