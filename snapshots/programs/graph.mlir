// A switch and a merge, and a write that only a control edge keeps.
func.func @main(%go: tensor<i1>, %x: tensor<f32>, %v: tensor<!tf_type.resource<tensor<f32>>>) -> tensor<f32> attributes {tf.entry_function = {}} {
  %r = tf_executor.graph {
    %no, %yes, %c0 = tf_executor.Switch %x, %go : tensor<f32>
    %negated, %c1 = tf_executor.island wraps "tf.Neg"(%yes) : (tensor<f32>) -> tensor<f32>
    %either, %index, %c2 = tf_executor.Merge %no, %negated : tensor<f32>
    %c3 = tf_executor.island wraps "tf.AssignVariableOp"(%v, %either) : (tensor<!tf_type.resource<tensor<f32>>>, tensor<f32>) -> ()
    tf_executor.fetch %either, %c3 : tensor<f32>, !tf_executor.control
  }
  return %r : tensor<f32>
}
// -----
// differ: the other way is negated
// replace: %no, %yes, => %yes, %no,
// -----
// cannot tell: the write is no longer fetched
// replace: %either, %c3 : tensor<f32>, !tf_executor.control => %either : tensor<f32>
