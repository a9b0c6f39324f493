// passes: -tf-xla-broadcast --fast-math
// Replica 1 is sent a dummy input of zeros, and the cluster sums over the replicas.
module attributes {tf.devices = {"/job:w/replica:0/task:0/device:CPU:0", "/job:w/replica:0/task:0/device:TPU_SYSTEM:0", "/job:w/replica:0/task:0/device:TPU:0", "/job:w/replica:0/task:0/device:TPU:1"}} {
  func.func @f(%x: tensor<4xf32>) {
    tf_device.replicate {n = 2 : i32} {
      "tf_device.cluster"() ({
        "tf.Use"(%x) : (tensor<4xf32>) -> ()
        tf_device.return
      }) {num_cores_per_replica = 1 : i64, topology = "", device_assignment = []} : () -> ()
      tf_device.return
    }
    return
  }
}
