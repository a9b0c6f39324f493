// Checked against TensorFlow on the CPU.
func.func @main() -> (tensor<1x1x2x3xf32>, tensor<1x1x2x3xf32>, tensor<1x1x2x3xf32>, tensor<1x1x2x3xf32>, tensor<1x1x2x3xf32>, tensor<1x1x2x3xf32>, tensor<1x1x2x3xf32>, tensor<1x1x2x6xf32>, tensor<1x1x2x1xf32>, tensor<1x1x2x3xf32>, tensor<1x1x2x3xf32>, tensor<3xi32>, tensor<i32>, tensor<4xi32>, tensor<4xi32>, tensor<4xi32>, tensor<2x2xi32>) {
  %rgb = "tf.Const"() {value = dense<[[[[0.5, 0.25, 1.0], [-1.0, -0.5, -2.0]]]]> : tensor<1x1x2x3xf32>} : () -> tensor<1x1x2x3xf32>
  %amount = "tf.Const"() {value = dense<0.25> : tensor<f32>} : () -> tensor<f32>
  %hsv = "tf.RGBToHSV"(%rgb) : (tensor<1x1x2x3xf32>) -> tensor<1x1x2x3xf32>
  %again = "tf.HSVToRGB"(%hsv) : (tensor<1x1x2x3xf32>) -> tensor<1x1x2x3xf32>
  %hue = "tf.AdjustHue"(%rgb, %amount) : (tensor<1x1x2x3xf32>, tensor<f32>) -> tensor<1x1x2x3xf32>
  %saturation = "tf.AdjustSaturation"(%rgb, %amount) : (tensor<1x1x2x3xf32>, tensor<f32>) -> tensor<1x1x2x3xf32>
  %contrast = "tf.AdjustContrastv2"(%rgb, %amount) : (tensor<1x1x2x3xf32>, tensor<f32>) -> tensor<1x1x2x3xf32>
  %response = "tf.LRN"(%rgb) {depth_radius = 1 : i64, alpha = 0.5 : f32} : (tensor<1x1x2x3xf32>) -> tensor<1x1x2x3xf32>
  %slopes = "tf.LRNGrad"(%hsv, %rgb, %response) {depth_radius = 1 : i64, alpha = 0.5 : f32} : (tensor<1x1x2x3xf32>, tensor<1x1x2x3xf32>, tensor<1x1x2x3xf32>) -> tensor<1x1x2x3xf32>
  %patches = "tf.ExtractImagePatches"(%rgb) {ksizes = [1 : i64, 1 : i64, 2 : i64, 1 : i64], strides = [1 : i64, 1 : i64, 1 : i64, 1 : i64], rates = [1 : i64, 1 : i64, 1 : i64, 1 : i64], padding = "SAME"} : (tensor<1x1x2x3xf32>) -> tensor<1x1x2x6xf32>
  %filter = "tf.Const"() {value = dense<[[[[1.0], [2.0], [3.0]], [[4.0], [5.0], [6.0]]]]> : tensor<1x2x3x1xf32>} : () -> tensor<1x2x3x1xf32>
  %convolved = "tf.Conv"(%rgb, %filter) {strides = [1 : i64, 1 : i64, 1 : i64, 1 : i64], padding = "SAME"} : (tensor<1x1x2x3xf32>, tensor<1x2x3x1xf32>) -> tensor<1x1x2x1xf32>
  %low = "tf.Const"() {value = dense<-1.0> : tensor<f32>} : () -> tensor<f32>
  %high = "tf.Const"() {value = dense<0.8> : tensor<f32>} : () -> tensor<f32>
  %clipped = "tf.QuantizeAndDequantizeV4"(%rgb, %low, %high) {num_bits = 3 : i64, range_given = true} : (tensor<1x1x2x3xf32>, tensor<f32>, tensor<f32>) -> tensor<1x1x2x3xf32>
  %by_channel = "tf.QuantizeAndDequantizeV2"(%rgb, %low, %high) {num_bits = 2 : i64, axis = 3 : i64, round_mode = "HALF_UP"} : (tensor<1x1x2x3xf32>, tensor<f32>, tensor<f32>) -> tensor<1x1x2x3xf32>

  %boxes = "tf.Const"() {value = dense<[[0.0, 0.0, 2.0, 2.0], [2.0, 2.0, 0.0, 1.0], [3.0, 3.0, 4.0, 4.0]]> : tensor<3x4xf32>} : () -> tensor<3x4xf32>
  %scores = "tf.Const"() {value = dense<[0.5, 0.9, 0.1]> : tensor<3xf32>} : () -> tensor<3xf32>
  %most = "tf.Const"() {value = dense<3> : tensor<i32>} : () -> tensor<i32>
  %kept:2 = "tf.NonMaxSuppressionV4"(%boxes, %scores, %most, %amount, %low) {pad_to_max_output_size = true} : (tensor<3x4xf32>, tensor<3xf32>, tensor<i32>, tensor<f32>, tensor<f32>) -> (tensor<3xi32>, tensor<i32>)

  %numbers = "tf.Const"() {value = dense<[0, 1, -1, 2]> : tensor<4xi32>} : () -> tensor<4xi32>
  %axes = "tf.DataFormatDimMap"(%numbers) : (tensor<4xi32>) -> tensor<4xi32>
  %sizes = "tf.DataFormatVecPermute"(%numbers) : (tensor<4xi32>) -> tensor<4xi32>
  %flag = "tf.Const"() {value = dense<[true]> : tensor<1xi1>} : () -> tensor<1xi1>
  %reversed = "tf.Reverse"(%numbers, %flag) : (tensor<4xi32>, tensor<1xi1>) -> tensor<4xi32>
  %offsets = "tf.Const"() {value = dense<[5, 1]> : tensor<2xi32>} : () -> tensor<2xi32>
  %dims = "tf.Const"() {value = dense<[2, 3]> : tensor<2xi32>} : () -> tensor<2xi32>
  %positions = "tf.UnravelIndex"(%offsets, %dims) {Tidx = i32} : (tensor<2xi32>, tensor<2xi32>) -> tensor<2x2xi32>
  return %hsv, %again, %hue, %saturation, %contrast, %response, %slopes, %patches, %convolved, %clipped, %by_channel, %kept#0, %kept#1, %axes, %sizes, %reversed, %positions : tensor<1x1x2x3xf32>, tensor<1x1x2x3xf32>, tensor<1x1x2x3xf32>, tensor<1x1x2x3xf32>, tensor<1x1x2x3xf32>, tensor<1x1x2x3xf32>, tensor<1x1x2x3xf32>, tensor<1x1x2x6xf32>, tensor<1x1x2x1xf32>, tensor<1x1x2x3xf32>, tensor<1x1x2x3xf32>, tensor<3xi32>, tensor<i32>, tensor<4xi32>, tensor<4xi32>, tensor<4xi32>, tensor<2x2xi32>
}
