// passes: -quant-prepare-quantize=post-training-quantize=true
// The ranges that are dropped: of a value that is only moved, of one that has a type, and one that no type holds.
!t = tensor<2xf32>
!q = tensor<2x!quant.uniform<i8:f32, 0.5>>
func.func @f(%x: !t, %typed: !q) -> (!t, !t) {
  %seen = "quantization.stats"(%x) {layerStats = dense<[0.0, 0x7F800000]> : !t} : (!t) -> !t
  %same = "tf.Identity"(%seen) : (!t) -> !t
  %moved = "quantization.stats"(%same) {layerStats = dense<[0.0, 1.0]> : !t} : (!t) -> !t
  %y = "quantization.dcast"(%typed) : (!q) -> !t
  %overruled = "quantization.stats"(%y) {layerStats = dense<[0.0, 1.0]> : !t} : (!t) -> !t
  return %moved, %overruled : !t, !t
}
