// passes: -canonicalize
// Only the cast of a handle can be skipped.
func.func @f(%x: tensor<f32>) -> tensor<f32> {
  %v = "tf.Cast"(%x) : (tensor<f32>) -> tensor<!tf_type.resource>
  %y = "tf.ReadVariableOp"(%v) : (tensor<!tf_type.resource>) -> tensor<f32>
  return %y : tensor<f32>
}
