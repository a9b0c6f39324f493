// passes: -tf-dialect-to-executor-v2
// The third branch must not wait for the first, which waits for what it sends.
func.func @main(%x: tensor<f32>) {
  "tf_device.parallel_execute"() ({
    "tf.WaitsForDevice"() : () -> ()
    tf_device.return
  }, {
    tf_device.return
  }, {
    "tf.SendsToHost"(%x) : (tensor<f32>) -> ()
    tf_device.return
  }) : () -> ()
  return
}
