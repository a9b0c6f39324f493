// passes: -quant-convert-fake-quant-to-qdq
// Zero lies half-way between two steps. The kernel moves the range down, to -128..127, so the zero point is 0.
!t = tensor<4xf32>
func.func @f(%x: !t) -> !t {
  %twice = "tf.AddV2"(%x, %x) : (!t, !t) -> !t
  %y = "tf.FakeQuantWithMinMaxArgs"(%twice) {min = -127.5 : f32, max = 127.5 : f32} : (!t) -> !t
  return %y : !t
}
