// passes: -tf-annotate-parameter-replication
!t = tensor<2xf32>
func.func @main(%a: !t, %b: !t, %shared: !t) -> (!t, !t) {
  %y:2 = tf_device.replicate([%a, %b] as %own: !t) {n = 2 : i32} {
    %z = "tf_device.cluster_func"(%own, %shared) {func = @step} : (!t, !t) -> !t
    tf_device.return %z : !t
  }
  return %y#0, %y#1 : !t, !t
}
func.func private @step(%x: !t, %y: !t) -> !t {
  %z = "tf.Sub"(%x, %y) : (!t, !t) -> !t
  return %z : !t
}
