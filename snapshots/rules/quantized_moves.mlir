// passes: -quant-quantize
// The ops that keep their scale give the same on the integers.
!t = tensor<1x2x2x1xf32>
!q = tensor<1x2x2x1x!quant.uniform<i8:f32, 0.5:-3>>
!p = tensor<1x1x1x1xf32>
!pq = tensor<1x1x1x1x!quant.uniform<i8:f32, 0.5:-3>>
!j = tensor<2x2x2x1xf32>
!jq = tensor<2x2x2x1x!quant.uniform<i8:f32, 0.5:-3>>
func.func @f(%a: !q, %b: !q) -> (!pq, !pq, !jq) {
  %axis = "tf.Const"() {value = dense<0> : tensor<i32>} : () -> tensor<i32>
  %x = "quantization.dcast"(%a) : (!q) -> !t
  %y = "quantization.dcast"(%b) : (!q) -> !t
  %mean = "tf.AvgPool"(%x) {ksize = [1, 2, 2, 1], strides = [1, 1, 1, 1], padding = "VALID"} : (!t) -> !p
  %meanq = "quantization.qcast"(%mean) : (!p) -> !pq
  %peak = "tf.MaxPool"(%x) {ksize = [1, 2, 2, 1], strides = [1, 1, 1, 1], padding = "VALID"} : (!t) -> !p
  %peakq = "quantization.qcast"(%peak) : (!p) -> !pq
  %both = "tf.ConcatV2"(%x, %y, %axis) : (!t, !t, tensor<i32>) -> !j
  %bothq = "quantization.qcast"(%both) : (!j) -> !jq
  return %meanq, %peakq, %bothq : !pq, !pq, !jq
}
