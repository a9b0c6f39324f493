// passes: -tf-embedding-pipelining -tf-embedding-sequencing --explain
// The fall-back to sequencing names the mark.
!t = tensor<f32>
func.func @step(%v0: !t) {
  "tf.TPUReplicateMetadata"() {_replication_info = "c", num_replicas = 1} : () -> ()
  %v1 = "tf.Neg"(%v0) {_replication_info = "c"} : (!t) -> !t loc(fused["Neg:", callsite("tower/first"("/src/train.py":9:1) at callsite("/src/model.py":31:1 at "/env/site-packages/ops.py":7:1))])
  %rows = "tf.Abs"(%v1) {_embedding_pipelining = "forward_sequential", _replication_info = "c"} : (!t) -> !t
  return
}
