// passes: -quant-prepare-lifting --fast-math
// A filter that is computed and then rounded takes in a factor for each channel, of either sign.
!x = tensor<1x2x2x2xf32>
!w = tensor<1x1x2x2xf32>
!q = tensor<1x1x2x2x!quant.uniform<i8<-127:127>:f32, 0.25>>
!c = tensor<2xf32>
func.func @f(%x: !x) -> !x {
  %numbers = "tf.Const"() {value = dense<[[[[1.3, -1.0], [0.3, 40.0]]]]> : !w} : () -> !w
  %factors = "tf.Const"() {value = dense<[0.7, -3.0]> : !c} : () -> !c
  %wq = "quantization.qcast"(%numbers) : (!w) -> !q
  %w = "quantization.dcast"(%wq) : (!q) -> !w
  %y = "tf.Conv2D"(%x, %w) {padding = "SAME", strides = [1, 1, 1, 1]} : (!x, !w) -> !x
  %z = "tf.Mul"(%y, %factors) : (!x, !c) -> !x
  return %z : !x
}
