// passes: -quant-quantize
// Only an op on `f32` runs on integers, so this one stays.
!t = tensor<2xf16>
!q = tensor<2x!quant.uniform<i8:f16, 0.5>>
func.func @f(%x: !t) -> !q {
  %y = "tf.Squeeze"(%x) : (!t) -> !t
  %q = "quantization.qcast"(%y) : (!t) -> !q
  return %q : !q
}
