// passes: -tf-embedding-sequencing --explain=model.py:31
// One op in full, with a chain that is too long to give whole.
!t = tensor<f32>
func.func @step(%v0: !t) {
  "tf.TPUReplicateMetadata"() {_replication_info = "c", num_replicas = 1} : () -> ()
  %v1 = "tf.Neg"(%v0) {_replication_info = "c"} : (!t) -> !t loc(fused["Neg:", callsite("tower/first"("/src/train.py":9:1) at callsite("/src/model.py":31:1 at "/env/site-packages/ops.py":7:1))])
  %v2 = "tf.Neg"(%v1) {_replication_info = "c"} : (!t) -> !t
  %v3 = "tf.Neg"(%v2) {_replication_info = "c"} : (!t) -> !t
  %v4 = "tf.Neg"(%v3) {_replication_info = "c"} : (!t) -> !t
  %v5 = "tf.Neg"(%v4) {_replication_info = "c"} : (!t) -> !t
  %v6 = "tf.Neg"(%v5) {_replication_info = "c"} : (!t) -> !t
  %v7 = "tf.Neg"(%v6) {_replication_info = "c"} : (!t) -> !t
  %v8 = "tf.Neg"(%v7) {_replication_info = "c"} : (!t) -> !t
  %v9 = "tf.Neg"(%v8) {_replication_info = "c"} : (!t) -> !t
  %v10 = "tf.Neg"(%v9) {_replication_info = "c"} : (!t) -> !t
  %v11 = "tf.Neg"(%v10) {_replication_info = "c"} : (!t) -> !t
  %v12 = "tf.Neg"(%v11) {_replication_info = "c"} : (!t) -> !t
  %v13 = "tf.Neg"(%v12) {_replication_info = "c"} : (!t) -> !t
  %v14 = "tf.Neg"(%v13) {_replication_info = "c"} : (!t) -> !t
  %v15 = "tf.Neg"(%v14) {_replication_info = "c"} : (!t) -> !t
  %rows = "tf.Abs"(%v15) {_embedding_pipelining = "forward", _replication_info = "c"} : (!t) -> !t
  return
}
