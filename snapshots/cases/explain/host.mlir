// passes: -tf-tpu-host-computation-expansion -tf-mark-ops-for-outside-compilation -tf-extract-head-tail-outside-compilation -tf-extract-outside-compilation --explain
// Each way to the host has its reason.
!t = tensor<4xf32>
!i = tensor<i32>
!v = tensor<!tf_type.variant>
module attributes {tf.devices = ["/job:a/replica:0/task:0/device:CPU:0"]} {
func.func @step(%x: !t, %n: !i) -> !t {
  %out = "tf_device.cluster"() ({
    %same = "tf.Identity"(%x) : (!t) -> !t
    %first = "tf.Neg"(%same) {_xla_outside_compilation = "0"} : (!t) -> !t
    %y = "tf.Sin"(%first) : (!t) -> !t
    %middle = "tf.Abs"(%y) {_xla_outside_compilation = "1"} : (!t) -> !t
    %z = "tf.Cos"(%middle) : (!t) -> !t
    %text = "tf.AsString"(%z) : (!t) -> tensor<4x!tf_type.string>
    %items = "tf.TensorListFromTensor"(%z, %n) : (!t, !i) -> !v
    %fewer = "tf.TensorListResize"(%items, %n) : (!v, !i) -> !v
    tf_device.return %z : !t
  }) {allow_soft_placement = true, _xla_compile_device_type = "CPU"} : () -> !t
  return %out : !t
}
}
