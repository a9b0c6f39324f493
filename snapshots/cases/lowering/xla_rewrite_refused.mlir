// passes: -tf-xla-rewrite
func.func @f(%x: i32) -> i32 {
  %y = "tf_device.cluster_func"(%x) {func = @same} : (i32) -> i32
  return %y : i32
}
func.func private @same(%x: i32) -> i32 { return %x : i32 }
