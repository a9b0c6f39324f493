// Checked against TensorFlow on the CPU. The second number is a tie that a product and a quotient decide otherwise.
!t = tensor<2x2xf32>
!s = tensor<f32>
!c = tensor<2xf32>
func.func @main() -> (!t, !t, !t, !t, !t, !s, !s, !t, !c, !c) {
  %x = "tf.Const"() {value = dense<[[-3.0, 0.4282353], [0.2, 9.0]]> : !t} : () -> !t
  %dy = "tf.Const"() {value = dense<[[1.0, 2.0], [4.0, 8.0]]> : !t} : () -> !t
  %low = "tf.Const"() {value = dense<-1.1> : !s} : () -> !s
  %high = "tf.Const"() {value = dense<1.3> : !s} : () -> !s
  %lows = "tf.Const"() {value = dense<[0.5, 0.0]> : !c} : () -> !c
  %highs = "tf.Const"() {value = dense<[2.0, 0.0]> : !c} : () -> !c
  %fixed = "tf.FakeQuantWithMinMaxArgs"(%x) {min = -1.1 : f32, max = 1.3 : f32} : (!t) -> !t
  %learnt = "tf.FakeQuantWithMinMaxVars"(%x, %low, %high) : (!t, !s, !s) -> !t
  %each = "tf.FakeQuantWithMinMaxVarsPerChannel"(%x, %lows, %highs) {num_bits = 3, narrow_range = true} : (!t, !c, !c) -> !t
  %a = "tf.FakeQuantWithMinMaxArgsGradient"(%dy, %x) : (!t, !t) -> !t
  %b:3 = "tf.FakeQuantWithMinMaxVarsGradient"(%dy, %x, %low, %high) : (!t, !t, !s, !s) -> (!t, !s, !s)
  %c:3 = "tf.FakeQuantWithMinMaxVarsPerChannelGradient"(%dy, %x, %lows, %highs) : (!t, !t, !c, !c) -> (!t, !c, !c)
  return %fixed, %learnt, %each, %a, %b#0, %b#1, %b#2, %c#0, %c#1, %c#2 : !t, !t, !t, !t, !t, !s, !s, !t, !c, !c
}
