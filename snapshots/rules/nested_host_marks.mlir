// passes: -tf-extract-outside-compilation
// A mark within a marked op is refused.
func.func @main(%p: tensor<i1>, %x: tensor<f32>) -> tensor<f32> {
  %y = "tf_device.cluster"() ({
    %chosen = "tf.IfRegion"(%p) ({
      %negated = "tf.Neg"(%x) {_xla_outside_compilation = "0"} : (tensor<f32>) -> tensor<f32>
      "tf.Yield"(%negated) : (tensor<f32>) -> ()
    }, {
      "tf.Yield"(%x) : (tensor<f32>) -> ()
    }) {is_stateless = true, _xla_outside_compilation = "0"} : (tensor<i1>) -> tensor<f32>
    tf_device.return %chosen : tensor<f32>
  }) {num_cores_per_replica = 1, topology = "", device_assignment = []} : () -> tensor<f32>
  return %y : tensor<f32>
}
