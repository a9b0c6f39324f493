// passes: -tf-to-stablehlo
// Ops on images and their layouts, whose operands `--check-rules` seldom makes fit.
func.func @main(%x0: tensor<4x3xf32>) -> tensor<4x3xf32> {
  %y = "tf.RGBToHSV"(%x0) : (tensor<4x3xf32>) -> tensor<4x3xf32>
  return %y : tensor<4x3xf32>
}
// -----
func.func @main(%x0: tensor<4x3xf32>) -> tensor<4x3xf32> {
  %y = "tf.HSVToRGB"(%x0) : (tensor<4x3xf32>) -> tensor<4x3xf32>
  return %y : tensor<4x3xf32>
}
// -----
func.func @main(%x0: tensor<2x2x3xf32>, %x1: tensor<f32>) -> tensor<2x2x3xf32> {
  %y = "tf.AdjustHue"(%x0, %x1) : (tensor<2x2x3xf32>, tensor<f32>) -> tensor<2x2x3xf32>
  return %y : tensor<2x2x3xf32>
}
// -----
func.func @main(%x0: tensor<2x2x3xf32>, %x1: tensor<f32>) -> tensor<2x2x3xf32> {
  %y = "tf.AdjustSaturation"(%x0, %x1) : (tensor<2x2x3xf32>, tensor<f32>) -> tensor<2x2x3xf32>
  return %y : tensor<2x2x3xf32>
}
// -----
func.func @main(%x0: tensor<2x2x2x2xf32>, %x1: tensor<f32>) -> tensor<2x2x2x2xf32> {
  %y = "tf.AdjustContrastv2"(%x0, %x1) : (tensor<2x2x2x2xf32>, tensor<f32>) -> tensor<2x2x2x2xf32>
  return %y : tensor<2x2x2x2xf32>
}
// -----
func.func @main(%x0: tensor<2x4x3x2xf32>) -> tensor<2x2x3x8xf32> {
  %y = "tf.ExtractImagePatches"(%x0) {ksizes = [1, 2, 2, 1], strides = [1, 2, 1, 1], rates = [1, 1, 2, 1], padding = "SAME"} : (tensor<2x4x3x2xf32>) -> tensor<2x2x3x8xf32>
  return %y : tensor<2x2x3x8xf32>
}
// -----
func.func @main(%x0: tensor<4x4xf32>, %x1: tensor<4xf32>, %x4: tensor<f32>) -> (tensor<3xi32>, tensor<i32>) {
  %c2 = "tf.Const"() {value = dense<3> : tensor<i32>} : () -> tensor<i32>
  %c3 = "tf.Const"() {value = dense<0.1> : tensor<f32>} : () -> tensor<f32>
  %y:2 = "tf.NonMaxSuppressionV4"(%x0, %x1, %c2, %c3, %x4) {pad_to_max_output_size = true} : (tensor<4x4xf32>, tensor<4xf32>, tensor<i32>, tensor<f32>, tensor<f32>) -> (tensor<3xi32>, tensor<i32>)
  return %y#0, %y#1 : tensor<3xi32>, tensor<i32>
}
// -----
func.func @main(%x0: tensor<4x4xf32>, %x1: tensor<4xf32>, %x4: tensor<f32>) -> tensor<?xi32> {
  %c2 = "tf.Const"() {value = dense<3> : tensor<i32>} : () -> tensor<i32>
  %c3 = "tf.Const"() {value = dense<0.1> : tensor<f32>} : () -> tensor<f32>
  %y = "tf.NonMaxSuppressionV3"(%x0, %x1, %c2, %c3, %x4) : (tensor<4x4xf32>, tensor<4xf32>, tensor<i32>, tensor<f32>, tensor<f32>) -> tensor<?xi32>
  return %y : tensor<?xi32>
}
// -----
func.func @main(%x0: tensor<1x1x2x4xf32>) -> tensor<1x1x2x4xf32> {
  %y = "tf.LRN"(%x0) {depth_radius = 1, bias = 2.0 : f32, alpha = 0.5 : f32, beta = 0.75 : f32} : (tensor<1x1x2x4xf32>) -> tensor<1x1x2x4xf32>
  return %y : tensor<1x1x2x4xf32>
}
// -----
func.func @main(%x0: tensor<1x1x2x4xf32>, %x1: tensor<1x1x2x4xf32>, %x2: tensor<1x1x2x4xf32>) -> tensor<1x1x2x4xf32> {
  %y = "tf.LRNGrad"(%x0, %x1, %x2) {depth_radius = 1, bias = 2.0 : f32, alpha = 0.5 : f32, beta = 0.75 : f32} : (tensor<1x1x2x4xf32>, tensor<1x1x2x4xf32>, tensor<1x1x2x4xf32>) -> tensor<1x1x2x4xf32>
  return %y : tensor<1x1x2x4xf32>
}
// -----
func.func @main(%x0: tensor<1x3x3x2xf32>, %x1: tensor<2x1x2x3xf32>) -> tensor<1x2x3x3xf32> {
  %y = "tf.Conv"(%x0, %x1) {strides = [1, 2, 1, 1], padding = "SAME"} : (tensor<1x3x3x2xf32>, tensor<2x1x2x3xf32>) -> tensor<1x2x3x3xf32>
  return %y : tensor<1x2x3x3xf32>
}
// -----
func.func @main(%x0: tensor<1x2x3x2x2xf32>, %x1: tensor<2x1x1x2x1xf32>) -> tensor<1x1x1x2x2xf32> {
  %y = "tf.Conv"(%x0, %x1) {strides = [1, 1, 1, 1, 1], dilations = [1, 1, 2, 1, 1], padding = "VALID", data_format = "CHANNELS_FIRST"} : (tensor<1x2x3x2x2xf32>, tensor<2x1x1x2x1xf32>) -> tensor<1x1x1x2x2xf32>
  return %y : tensor<1x1x1x2x2xf32>
}
// -----
func.func @main(%x0: tensor<2x3xf32>, %x1: tensor<f32>, %x2: tensor<f32>) -> tensor<2x3xf32> {
  %c3 = "tf.Const"() {value = dense<4> : tensor<i32>} : () -> tensor<i32>
  %y = "tf.QuantizeAndDequantizeV3"(%x0, %x1, %x2, %c3) {narrow_range = true} : (tensor<2x3xf32>, tensor<f32>, tensor<f32>, tensor<i32>) -> tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}
// -----
func.func @main(%x0: tensor<2x3xf32>, %x1: tensor<3xf32>, %x2: tensor<3xf32>) -> tensor<2x3xf32> {
  %y = "tf.QuantizeAndDequantizeV4"(%x0, %x1, %x2) {axis = 1, num_bits = 3, round_mode = "HALF_UP"} : (tensor<2x3xf32>, tensor<3xf32>, tensor<3xf32>) -> tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}
// -----
func.func @main(%x0: tensor<2xi32>) -> tensor<2xi32> {
  %y = "tf.DataFormatDimMap"(%x0) : (tensor<2xi32>) -> tensor<2xi32>
  return %y : tensor<2xi32>
}
// -----
func.func @main(%x0: tensor<4x2xi32>) -> tensor<4x2xi32> {
  %y = "tf.DataFormatVecPermute"(%x0) : (tensor<4x2xi32>) -> tensor<4x2xi32>
  return %y : tensor<4x2xi32>
}
// -----
func.func @main(%x0: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %c1 = "tf.Const"() {value = dense<[false, true]> : tensor<2xi1>} : () -> tensor<2xi1>
  %y = "tf.Reverse"(%x0, %c1) : (tensor<2x3xf32>, tensor<2xi1>) -> tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}
// -----
func.func @main(%x0: tensor<2xi32>) -> tensor<3x2xi32> {
  %c1 = "tf.Const"() {value = dense<[4, 3, 2]> : tensor<3xi32>} : () -> tensor<3xi32>
  %y = "tf.UnravelIndex"(%x0, %c1) : (tensor<2xi32>, tensor<3xi32>) -> tensor<3x2xi32>
  return %y : tensor<3x2xi32>
}
