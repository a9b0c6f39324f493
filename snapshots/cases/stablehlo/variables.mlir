// passes: -tf-to-stablehlo -split-input-file
// A variable that is an argument, and is written in a branch.
!var = tensor<!tf_type.resource<tensor<2xf32>>>
func.func @main(%v: !var, %c: tensor<i1>, %x: tensor<2xf32>) {
  "tf.If"(%c, %v, %x) {then_branch = @add, else_branch = @skip, is_stateless = false} : (tensor<i1>, !var, tensor<2xf32>) -> ()
  return
}
func.func private @add(%v: !var, %x: tensor<2xf32>) {
  "tf.AssignAddVariableOp"(%v, %x) : (!var, tensor<2xf32>) -> ()
  return
}
func.func private @skip(%v: !var, %x: tensor<2xf32>) {
  return
}

// -----

// Two signatures share a variable. Another is unused, and inputs and outputs come in the order of their keys.
!t = tensor<2xf32>
!var = tensor<!tf_type.resource<tensor<2xf32>>>
module attributes {tf_saved_model.semantics} {
  "tf_saved_model.global_tensor"() {is_mutable, sym_name = "w", tf_saved_model.exported_names = ["kernel", "weights.0"], type = !t, value = dense<[1.0, 2.0]> : !t} : () -> ()
  "tf_saved_model.global_tensor"() {is_mutable, sym_name = "spare", type = !t, value = dense<0.0> : !t} : () -> ()
  func.func @f(%y: !t {tf_saved_model.index_path = ["y"]}, %x: !t {tf_saved_model.index_path = ["x"]}, %w: !var {tf_saved_model.bound_input = @w}, %spare: !var {tf_saved_model.bound_input = @spare})
      -> (!t {tf_saved_model.index_path = ["old"]}, !t {tf_saved_model.index_path = ["error"]}) attributes {tf_saved_model.exported_names = ["train"]} {
    %old = "tf.ReadVariableOp"(%w) : (!var) -> !t
    %error = "tf.Sub"(%x, %y) : (!t, !t) -> !t
    "tf.AssignSubVariableOp"(%w, %error) : (!var, !t) -> ()
    return %old, %error : !t, !t
  }
  func.func @g(%w: !var {tf_saved_model.bound_input = @w}) -> (!t {tf_saved_model.index_path = ["w"]}) attributes {tf_saved_model.exported_names = ["read"]} {
    %value = "tf.ReadVariableOp"(%w) : (!var) -> !t
    return %value : !t
  }
}
