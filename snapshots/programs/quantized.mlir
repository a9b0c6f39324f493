// Numbers are rounded, bounded by the type's range, and scaled along its axis.
!t = tensor<2x3xf32>
!q = tensor<2x3x!quant.uniform<i8<-127:127>:f32:0, {0.5:-3, 2.0}>>
func.func @main(%scale: tensor<f32>) -> (tensor<2x3xi8>, !t) {
  %numbers = "tf.Const"() {value = dense<[[-100.0, 0.3, 7.0], [-2.9, 3.1, 1000.0]]> : !t} : () -> !t
  %x = "tf.Mul"(%numbers, %scale) : (!t, tensor<f32>) -> !t
  %seen = "quantization.stats"(%x) {layerStats = dense<[0.0, 1.0]> : tensor<2xf32>} : (!t) -> !t
  %q = "quantization.qcast"(%seen) : (!t) -> !q
  %bytes = "quantization.scast"(%q) : (!q) -> tensor<2x3xi8>
  %y = "quantization.dcast"(%q) : (!q) -> !t
  return %bytes, %y : tensor<2x3xi8>, !t
}
// -----
// agree: the range that was seen changes nothing
// replace: "quantization.qcast"(%seen) => "quantization.qcast"(%x)
// -----
// differ: another scale
// replace: {0.5:-3, 2.0} => {0.25:-3, 2.0}
