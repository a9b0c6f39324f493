// passes: -tf-device-decompose-resource-ops-in-cluster
func.func @f(%v: tensor<!tf_type.resource<tensor<f32>>>, %x: tensor<i64>) {
  "tf_device.cluster"() ({
    "tf.AssignAddVariableOp"(%v, %x) : (tensor<!tf_type.resource<tensor<f32>>>, tensor<i64>) -> ()
    tf_device.return
  }) : () -> ()
  return
}
