// passes: -tf-freeze-signature
// The ways to read a variable that is frozen.
!v = tensor<!tf_type.resource<tensor<3x2xf32>>>
module attributes {tf_saved_model.semantics} {
  "tf_saved_model.global_tensor"() {sym_name = "w", type = tensor<3x2xf32>, value = dense<[[1.0, 2.0], [3.0, 4.0], [5.0, 6.0]]> : tensor<3x2xf32>} : () -> ()
  func.func @main(%at: tensor<1xi32> {tf_saved_model.index_path = [0]}, %w: !v {tf_saved_model.bound_input = @w})
      -> (tensor<3x2xf32> {tf_saved_model.index_path = [0]}, tensor<?x2xf32> {tf_saved_model.index_path = [1]},
          tensor<1x2xf32> {tf_saved_model.index_path = [2]}, tensor<2xf32> {tf_saved_model.index_path = [3]},
          tensor<2xi32> {tf_saved_model.index_path = [4]}, tensor<i1> {tf_saved_model.index_path = [5]})
      attributes {tf_saved_model.exported_names = ["serve"]} {
    "tf.DisableCopyOnRead"(%w) : (!v) -> ()
    %whole = "tf.ReadVariableOp"(%w) : (!v) -> tensor<3x2xf32>
    %open = "tf.ReadVariableOp"(%w) : (!v) -> tensor<?x2xf32>
    %rows = "tf.ResourceGather"(%w, %at) : (!v, tensor<1xi32>) -> tensor<1x2xf32>
    %row = "tf.ResourceGatherNd"(%w, %at) : (!v, tensor<1xi32>) -> tensor<2xf32>
    %shape = "tf.VariableShape"(%w) : (!v) -> tensor<2xi32>
    %is_set = "tf.VarIsInitializedOp"(%w) : (!v) -> tensor<i1>
    return %whole, %open, %rows, %row, %shape, %is_set
        : tensor<3x2xf32>, tensor<?x2xf32>, tensor<1x2xf32>, tensor<2xf32>, tensor<2xi32>, tensor<i1>
  }
}
