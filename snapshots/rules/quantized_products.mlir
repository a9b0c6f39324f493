// passes: -quant-quantize-composite-functions=target-opset=XLA
// Each value has its type already, so nothing is rounded anew. The kernels compute in floats, as the spots do.
!m = tensor<2x2xf32>
!weights = tensor<2x2x!quant.uniform<i8<-127:127>:f32, 0.25>>
!in = tensor<2x2x!quant.uniform<i8:f32, 0.125:-3>>
!out = tensor<2x2x!quant.uniform<i8:f32, 0.015625:5>>
!real = tensor<*xf32>
!byte = tensor<*xi8>
!int = tensor<*xi32>
func.func @f(%given: !m) -> (!out, !m) {
  %numbers = "tf.Const"() {value = dense<[[1.3, -1.0], [0.3, 2.0]]> : !m} : () -> !m
  %wq = "quantization.qcast"(%numbers) : (!m) -> !weights
  %w = "quantization.dcast"(%wq) : (!weights) -> !m
  %xq = "quantization.qcast"(%given) : (!m) -> !in
  %x = "quantization.dcast"(%xq) : (!in) -> !m
  %unused = "tf.PartitionedCall"(%x, %w) {f = @composite_matmul_fn_1, _tfl_quant_trait = "fully_quantizable"} : (!m, !m) -> !m
  %y = "tf.PartitionedCall"(%x, %w) {f = @composite_matmul_fn_1, _tfl_quant_trait = "fully_quantizable"} : (!m, !m) -> !m
  %integers = "quantization.qcast"(%y) : (!m) -> !out
  %z = "tf.PartitionedCall"(%x, %w) {f = @composite_matmul_fn_1, _tfl_quant_trait = "fully_quantizable"} : (!m, !m) -> !m
  %zq = "quantization.qcast"(%z) : (!m) -> !out
  %rounded = "quantization.dcast"(%zq) : (!out) -> !m
  %same = "tf.Identity"(%rounded) : (!m) -> !m
  %sameq = "quantization.qcast"(%same) : (!m) -> !out
  %floats = "quantization.dcast"(%sameq) : (!out) -> !m
  return %integers, %floats : !out, !m
}
func.func private @composite_matmul_fn_1(%x: !m, %w: !m) -> !m {
  %y = "tf.MatMul"(%x, %w) {transpose_b = true, attr_map = "0:transpose_b"} : (!m, !m) -> !m
  return %y : !m
}
func.func private @quantized_matmul_fn(%x: !byte, %w: !byte, %x_scale: !real, %x_zero: !int,
    %w_scale: !real, %w_zero: !int, %scale: !real, %zero: !int) -> !byte {
  %left = "tf.PartitionedCall"(%x, %x_scale, %x_zero) {f = @dequantize_i8} : (!byte, !real, !int) -> !real
  %right = "tf.PartitionedCall"(%w, %w_scale, %w_zero) {f = @dequantize_i8} : (!byte, !real, !int) -> !real
  %y = "tf.MatMul"(%left, %right) {attr_map = "transpose_b:0"} : (!real, !real) -> !real
  %bytes = "tf.PartitionedCall"(%y, %scale, %zero) {f = @quantize_i8} : (!real, !real, !int) -> !byte
  return %bytes : !byte
}
func.func private @quantized_matmul_float_output_fn(%x: !byte, %w: !byte, %x_scale: !real, %x_zero: !int,
    %w_scale: !real, %w_zero: !int, %scale: !real, %zero: !int) -> !real {
  %left = "tf.PartitionedCall"(%x, %x_scale, %x_zero) {f = @dequantize_i8} : (!byte, !real, !int) -> !real
  %right = "tf.PartitionedCall"(%w, %w_scale, %w_zero) {f = @dequantize_i8} : (!byte, !real, !int) -> !real
  %y = "tf.MatMul"(%left, %right) {attr_map = "transpose_b:0"} : (!real, !real) -> !real
  %bytes = "tf.PartitionedCall"(%y, %scale, %zero) {f = @quantize_i8} : (!real, !real, !int) -> !byte
  %rounded = "tf.PartitionedCall"(%bytes, %scale, %zero) {f = @dequantize_i8} : (!byte, !real, !int) -> !real
  return %rounded : !real
}
func.func private @quantize_i8(%x: !real, %scale: !real, %zero: !int) -> !byte {
  %least = "tf.Const"() {value = dense<-128.0> : tensor<f32>} : () -> tensor<f32>
  %greatest = "tf.Const"() {value = dense<127.0> : tensor<f32>} : () -> tensor<f32>
  %shift = "tf.Cast"(%zero) : (!int) -> !real
  %steps = "tf.RealDiv"(%x, %scale) : (!real, !real) -> !real
  %whole = "tf.Round"(%steps) : (!real) -> !real
  %moved = "tf.AddV2"(%whole, %shift) : (!real, !real) -> !real
  %is_nan = "tf.IsNan"(%moved) : (!real) -> tensor<*xi1>
  %number = "tf.SelectV2"(%is_nan, %shift, %moved) : (tensor<*xi1>, !real, !real) -> !real
  %bounded = "tf.ClipByValue"(%number, %least, %greatest) : (!real, tensor<f32>, tensor<f32>) -> !real
  %bytes = "tf.Cast"(%bounded) : (!real) -> !byte
  return %bytes : !byte
}
func.func private @dequantize_i8(%x: !byte, %scale: !real, %zero: !int) -> !real {
  %wide = "tf.Cast"(%x) : (!byte) -> !int
  %moved = "tf.Sub"(%wide, %zero) : (!int, !int) -> !int
  %steps = "tf.Cast"(%moved) : (!int) -> !real
  %y = "tf.Mul"(%steps, %scale) : (!real, !real) -> !real
  return %y : !real
}
