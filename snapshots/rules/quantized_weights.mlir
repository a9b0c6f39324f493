// passes: -quant-quantize-composite-functions=quantization-method=weight_only
// The first product's weights have their type already. The second's are not constant, so it stays in floats.
!m = tensor<2x2xf32>
!weights = tensor<2x2x!quant.uniform<i8<-127:127>:f32, 0.25>>
!real = tensor<*xf32>
!byte = tensor<*xi8>
!int = tensor<*xi32>
func.func @f(%x: !m) -> !m {
  %numbers = "tf.Const"() {value = dense<[[1.3, -1.0], [0.3, 2.0]]> : !m} : () -> !m
  %wq = "quantization.qcast"(%numbers) : (!m) -> !weights
  %w = "quantization.dcast"(%wq) : (!weights) -> !m
  %y = "tf.PartitionedCall"(%x, %w) {f = @composite_matmul_fn_1, _tfl_quant_trait = "fully_quantizable"} : (!m, !m) -> !m
  %z = "tf.PartitionedCall"(%y, %x) {f = @composite_matmul_fn_1, _tfl_quant_trait = "fully_quantizable"} : (!m, !m) -> !m
  return %z : !m
}
func.func private @composite_matmul_fn_1(%x: !m, %w: !m) -> !m {
  %y = "tf.MatMul"(%x, %w) {transpose_b = true, attr_map = "0:transpose_b"} : (!m, !m) -> !m
  return %y : !m
}
func.func private @quantized_matmul_fn(%left: !real, %w: !byte, %w_scale: !real, %w_zero: !int) -> !real {
  %right = "tf.PartitionedCall"(%w, %w_scale, %w_zero) {f = @dequantize_i8} : (!byte, !real, !int) -> !real
  %y = "tf.MatMul"(%left, %right) {attr_map = "transpose_b:0"} : (!real, !real) -> !real
  return %y : !real
}
func.func private @dequantize_i8(%x: !byte, %scale: !real, %zero: !int) -> !real {
  %wide = "tf.Cast"(%x) : (!byte) -> !int
  %moved = "tf.Sub"(%wide, %zero) : (!int, !int) -> !int
  %steps = "tf.Cast"(%moved) : (!int) -> !real
  %y = "tf.Mul"(%steps, %scale) : (!real, !real) -> !real
  return %y : !real
}
