// The host negates for the device, which was started later.
func.func @main(%x: tensor<f32>) -> tensor<f32> {
  %key = "tf._XlaCompileMlirPlaceholderProgramKey"() : () -> tensor<3x!tf_type.string>
  %r = "tf_device.parallel_execute"() ({
    %got = "tf._XlaRecvAtHost"(%key) {key = "out", device_ordinal = 0} : (tensor<3x!tf_type.string>) -> tensor<f32>
    %negated = "tf.Neg"(%got) : (tensor<f32>) -> tensor<f32>
    "tf._XlaSendFromHost"(%negated, %key) {key = "back", device_ordinal = 0} : (tensor<f32>, tensor<3x!tf_type.string>) -> ()
    tf_device.return
  }, {
    %y = "tf._XlaHostComputeMlir"(%x) {send_key = "out", recv_key = "back"} : (tensor<f32>) -> tensor<f32>
    tf_device.return %y : tensor<f32>
  }) : () -> tensor<f32>
  return %r : tensor<f32>
}
// -----
// agree: without the host
func.func @main(%x: tensor<f32>) -> tensor<f32> {
  %r = "tf.Neg"(%x) : (tensor<f32>) -> tensor<f32>
  return %r : tensor<f32>
}
// -----
// differ: each waits for the other
// replace: "tf._XlaHostComputeMlir"(%x) {send_key = "out", recv_key = "back"} : (tensor<f32>) -> tensor<f32> => "tf.XlaRecvFromHost"() {key = "back", shape = #tf_type.shape<>} : () -> tensor<f32> "tf.XlaSendToHost"(%x) {key = "out"} : (tensor<f32>) -> ()
