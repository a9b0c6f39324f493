// passes: -tf-tpu-cleanup-cluster-attributes
// The callee loses its device; the branch keeps its own until it is a region. A launch needs its own.
func.func @f(%p: tensor<i1>) {
  "tf_device.cluster"() ({
    func.call @called() : () -> ()
    "tf_device.launch_func"() {device = "/CPU:0", func = @branch} : () -> ()
    "tf.If"(%p) {then_branch = @branch, else_branch = @branch, is_stateless = false} : (tensor<i1>) -> ()
    tf_device.return
  }) : () -> ()
  return
}
func.func private @called() {
  "tf.NoOp"() {device = "/TPU:0"} : () -> ()
  return
}
func.func private @branch() {
  "tf.NoOp"() {device = "/TPU:0"} : () -> ()
  return
}
