// passes: -tf-resource-op-lifting
// The callee needs the handle itself, so the call still needs its cast.
!v = tensor<!tf_type.resource<tensor<f32>>>
!any = tensor<*x!tf_type.resource>
func.func @f(%a: !v) {
  "tf_device.cluster"() ({
    %b = "tf.Cast"(%a) : (!v) -> !any
    func.call @destroy(%b) : (!any) -> ()
    tf_device.return
  }) : () -> ()
  return
}
func.func private @destroy(%a: !any) {
  "tf.DestroyResourceOp"(%a) : (!any) -> ()
  return
}
