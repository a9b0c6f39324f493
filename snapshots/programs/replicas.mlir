// Two replicas take different branches, then sum. Each has a copy of the packed variable.
func.func @main(%x: tensor<f32>, %y: tensor<f32>, %v: tensor<!tf_type.resource<tensor<f32>>>) -> (tensor<f32>, tensor<f32>) {
  %group = "tf.Const"() {value = dense<[[0, 1]]> : tensor<1x2xi32>} : () -> tensor<1x2xi32>
  %r:2 = tf_device.replicate([%x, %y] as %own: tensor<f32>, %v as %copy: tensor<!tf_type.resource<tensor<f32>>>) {n = 2 : i32} {
    %id = "tf.XlaReplicaId"() : () -> tensor<i32>
    %picked = "tf.CaseRegion"(%id) ({
      "tf.Yield"(%own) : (tensor<f32>) -> ()
    }, {
      %square = "tf.Square"(%own) : (tensor<f32>) -> tensor<f32>
      "tf.Yield"(%square) : (tensor<f32>) -> ()
    }) {is_stateless = true} : (tensor<i32>) -> tensor<f32>
    "tf.AssignAddVariableOp"(%copy, %picked) : (tensor<!tf_type.resource<tensor<f32>>>, tensor<f32>) -> ()
    %sum = "tf.CrossReplicaSum"(%picked, %group) : (tensor<f32>, tensor<1x2xi32>) -> tensor<f32>
    tf_device.return %sum : tensor<f32>
  }
  return %r#0, %r#1 : tensor<f32>, tensor<f32>
}
// -----
// agree: both have the sum
// replace: %r#0, %r#1 => %r#1, %r#0
// -----
// differ: the replicas' inputs are swapped
// replace: [%x, %y] => [%y, %x]
