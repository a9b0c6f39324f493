// An update that float tolerance would hide.
func.func @main(%v: tensor<!tf_type.resource<tensor<f32>>>, %g: tensor<f32>) {
  %rate = "tf.Const"() {value = dense<1.0e-12> : tensor<f32>} : () -> tensor<f32>
  %old = "tf.ReadVariableOp"(%v) : (tensor<!tf_type.resource<tensor<f32>>>) -> tensor<f32>
  %step = "tf.Mul"(%g, %rate) : (tensor<f32>, tensor<f32>) -> tensor<f32>
  %new = "tf.Sub"(%old, %step) : (tensor<f32>, tensor<f32>) -> tensor<f32>
  "tf.AssignVariableOp"(%v, %new) : (tensor<!tf_type.resource<tensor<f32>>>, tensor<f32>) -> ()
  return
}
// -----
// agree: the fused op
// replace: "tf.AssignVariableOp"(%v, %new) : (tensor<!tf_type.resource<tensor<f32>>>, tensor<f32>) => "tf.ResourceApplyGradientDescent"(%v, %rate, %g) : (tensor<!tf_type.resource<tensor<f32>>>, tensor<f32>, tensor<f32>)
// -----
// differ: the write is dropped
// replace: "tf.AssignVariableOp"(%v, %new) : (tensor<!tf_type.resource<tensor<f32>>>, tensor<f32>) -> () =>
