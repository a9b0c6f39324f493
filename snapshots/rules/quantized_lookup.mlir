// passes: -quant-quantize-composite-functions
// Rows are taken from a table of integers, and only those become floats.
!table = tensor<3x2xf32>
!stored = tensor<3x2x!quant.uniform<i8:f32, 0.25:7>>
!rows = tensor<2x2xf32>
!at = tensor<2xi32>
!axis = tensor<i32>
!real = tensor<*xf32>
!byte = tensor<*xi8>
!int = tensor<*xi32>
func.func @f(%at: !at) -> !rows {
  %axis = "tf.Const"() {value = dense<0> : !axis} : () -> !axis
  %numbers = "tf.Const"() {value = dense<[[1.3, -1.0], [0.3, 2.0], [-40.0, 40.0]]> : !table} : () -> !table
  %stored = "quantization.qcast"(%numbers) : (!table) -> !stored
  %table = "quantization.dcast"(%stored) : (!stored) -> !table
  %rows = "tf.PartitionedCall"(%table, %at, %axis) {f = @composite_gather_fn_1, _tfl_quant_trait = "fully_quantizable"} : (!table, !at, !axis) -> !rows
  return %rows : !rows
}
func.func private @composite_gather_fn_1(%table: !table, %at: !at, %axis: !axis) -> !rows {
  %rows = "tf.GatherV2"(%table, %at, %axis) : (!table, !at, !axis) -> !rows
  return %rows : !rows
}
func.func private @quantized_gather_hybrid_fn(%table: !byte, %at: !int, %axis: !int, %scale: !real, %zero: !int) -> !real {
  %bytes = "tf.GatherV2"(%table, %at, %axis) : (!byte, !int, !int) -> !byte
  %rows = "tf.PartitionedCall"(%bytes, %scale, %zero) {f = @dequantize_i8} : (!byte, !real, !int) -> !real
  return %rows : !real
}
func.func private @dequantize_i8(%x: !byte, %scale: !real, %zero: !int) -> !real {
  %wide = "tf.Cast"(%x) : (!byte) -> !int
  %moved = "tf.Sub"(%wide, %zero) : (!int, !int) -> !int
  %steps = "tf.Cast"(%moved) : (!int) -> !real
  %y = "tf.Mul"(%steps, %scale) : (!real, !real) -> !real
  return %y : !real
}
