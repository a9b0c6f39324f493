// passes: -quant-quantize-composite-functions
// The casts of a model that takes and gives integers become calls, or constants.
!t = tensor<4xf32>
!b = tensor<4xi8>
!q = tensor<4x!quant.uniform<i8:f32, 0.125:-3>>
!real = tensor<*xf32>
!byte = tensor<*xi8>
!int = tensor<*xi32>
func.func @f(%x: !t, %bytes: !b) -> (!b, !t, !b) {
  %xq = "quantization.qcast"(%x) : (!t) -> !q
  %in = "quantization.scast"(%xq) : (!q) -> !b
  %given = "quantization.scast"(%bytes) : (!b) -> !q
  %out = "quantization.dcast"(%given) : (!q) -> !t
  %numbers = "tf.Const"() {value = dense<[-40.0, -0.3, 0.7, 40.0]> : !t} : () -> !t
  %numbersq = "quantization.qcast"(%numbers) : (!t) -> !q
  %constant = "quantization.scast"(%numbersq) : (!q) -> !b
  return %in, %out, %constant : !b, !t, !b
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
