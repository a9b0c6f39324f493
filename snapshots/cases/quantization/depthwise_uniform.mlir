// passes: -quant-quantize-composite-functions="quantization-method=drq target-opset=UNIFORM_QUANTIZED enable-per-channel-quantization=true" -symbol-dce
// The kernel is a convolution of two groups, with a scale for each of the four channels of its output.
!x = tensor<1x1x2x2xf32>
!w = tensor<1x2x2x2xf32>
!y = tensor<1x1x1x4xf32>
!real = tensor<*xf32>
!q = tensor<*x!tf_type.qint8>
func.func @f(%x: !x) -> !y {
  %w = "tf.Const"() {value = dense<[[[[0.127, 1.27], [12.7, 127.0]], [[0.001, 0.02], [0.3, -4.0]]]]> : !w} : () -> !w
  %y = "tf.PartitionedCall"(%x, %w) {f = @composite_depthwise_conv2d_fn_1, _tfl_quant_trait = "fully_quantizable"} : (!x, !w) -> !y
  return %y : !y
}
func.func private @composite_depthwise_conv2d_fn_1(%x: !x, %w: !w) -> !y {
  %y = "tf.DepthwiseConv2dNative"(%x, %w) {padding = "VALID", strides = [1, 1, 1, 1], attr_map = "0:strides,1:padding"} : (!x, !w) -> !y
  return %y : !y
}
func.func private @quantized_depthwise_conv2d_fn(%x: !real, %w: !q, %scale: !real, %zero: tensor<*xi32>) -> !real {
  %y = "tf.UniformQuantizedConvolutionHybrid"(%x, %w, %scale, %zero)
      {padding = "", rhs_quantization_min_val = -128, rhs_quantization_max_val = 127} : (!real, !q, !real, tensor<*xi32>) -> !real
  return %y : !real
}
