// Each replica costs a step, so these are refused before they take any memory.
func.func @main() {
  "tf.TPUReplicateMetadata"() {_replication_info = "c", num_replicas = 4000000000000} : () -> ()
  %id = "tf.XlaReplicaId"() {_replication_info = "c"} : () -> tensor<i32>
  return
}
