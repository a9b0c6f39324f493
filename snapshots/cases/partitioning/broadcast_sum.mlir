// passes: -tf-xla-broadcast
// The other replica adds -0, which keeps the sign of a zero.
module attributes {tf.devices = {"/job:w/replica:0/task:0/device:CPU:0", "/job:w/replica:0/task:0/device:TPU_SYSTEM:0", "/job:w/replica:0/task:0/device:TPU:0", "/job:w/replica:0/task:0/device:TPU:1"}} {
  func.func @f(%x: tensor<4xbf16>) -> (tensor<4xbf16>, tensor<4xbf16>) {
    %each:2 = tf_device.replicate {n = 2 : i32} {
      %y = "tf_device.cluster"() ({
        %inverse = "tf.Reciprocal"(%x) : (tensor<4xbf16>) -> tensor<4xbf16>
        tf_device.return %inverse : tensor<4xbf16>
      }) {num_cores_per_replica = 1 : i64, topology = "", device_assignment = []} : () -> tensor<4xbf16>
      tf_device.return %y : tensor<4xbf16>
    }
    return %each#0, %each#1 : tensor<4xbf16>, tensor<4xbf16>
  }
}
