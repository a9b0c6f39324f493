// passes: -tf-resource-op-lifting --split-input-file
// A handle that depends on a branch, and a write in a condition.
func.func @f(%a: tensor<!tf_type.resource<tensor<f32>>>, %b: tensor<!tf_type.resource<tensor<f32>>>, %p: tensor<i1>) {
  "tf_device.cluster"() ({
    %v = "tf.IfRegion"(%p) ({ "tf.Yield"(%a) : (tensor<!tf_type.resource<tensor<f32>>>) -> () }, { "tf.Yield"(%b) : (tensor<!tf_type.resource<tensor<f32>>>) -> () }) {is_stateless = true} : (tensor<i1>) -> tensor<!tf_type.resource<tensor<f32>>>
    %x = "tf.ReadVariableOp"(%v) : (tensor<!tf_type.resource<tensor<f32>>>) -> tensor<f32>
    tf_device.return
  }) : () -> ()
  return
}
// -----
func.func @f(%a: tensor<!tf_type.resource<tensor<f32>>>, %x: tensor<f32>, %p: tensor<i1>) {
  "tf_device.cluster"() ({
    "tf.WhileRegion"() ({
      "tf.AssignVariableOp"(%a, %x) : (tensor<!tf_type.resource<tensor<f32>>>, tensor<f32>) -> ()
      "tf.Yield"(%p) : (tensor<i1>) -> ()
    }, { "tf.Yield"() : () -> () }) {is_stateless = false} : () -> ()
    tf_device.return
  }) : () -> ()
  return
}
// -----
// A condition that gives a handle.
!v = tensor<!tf_type.resource<tensor<f32>>>
func.func @f(%a: !v) {
  "tf_device.cluster"() ({
    %b = "tf.While"(%a) {cond = @same, body = @same, is_stateless = false} : (!v) -> !v
    tf_device.return
  }) : () -> ()
  return
}
func.func private @same(%a: !v) -> !v { return %a : !v }
