// passes: -quant-quantize-composite-functions="quantization-method=weight_only enable-per-channel-quantization=true" -symbol-dce
// The filter has two inputs with two outputs each, so four scales. With one, its first channel would round to zero.
!x = tensor<1x1x2x2xf32>
!w = tensor<1x2x2x2xf32>
!y = tensor<1x1x1x4xf32>
!real = tensor<*xf32>
func.func @f(%x: !x) -> !y {
  %w = "tf.Const"() {value = dense<[[[[0.127, 1.27], [12.7, 127.0]], [[0.001, 0.02], [0.3, -4.0]]]]> : !w} : () -> !w
  %y = "tf.PartitionedCall"(%x, %w) {f = @composite_depthwise_conv2d_fn_1, _tfl_quant_trait = "fully_quantizable"} : (!x, !w) -> !y
  return %y : !y
}
func.func private @composite_depthwise_conv2d_fn_1(%x: !x, %w: !w) -> !y {
  %y = "tf.DepthwiseConv2dNative"(%x, %w) {padding = "VALID", strides = [1, 1, 1, 1]} : (!x, !w) -> !y
  return %y : !y
}
func.func private @quantized_depthwise_conv2d_fn(%x: !real, %w: tensor<*xi8>, %scale: !real, %zero: tensor<*xi32>) -> !real {
  %steps = "tf.Cast"(%w) : (tensor<*xi8>) -> !real
  %sums = "tf.DepthwiseConv2dNative"(%x, %steps) {padding = "VALID", strides = [1, 1, 1, 1]} : (!real, !real) -> !real
  %y = "tf.Mul"(%sums, %scale) : (!real, !real) -> !real
  return %y : !real
}
