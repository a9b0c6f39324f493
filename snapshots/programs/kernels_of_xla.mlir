// Checked against TensorFlow with XLA on the CPU.
func.func @main() -> (tensor<3x4xf32>, tensor<2x2xf32>, tensor<2x2xf32>, tensor<2x2xf32>, tensor<1x5xf32>, tensor<2x2xf32>, tensor<2x2xi32>, tensor<2x3xf32>, tensor<2x3xi32>, tensor<3xf32>, tensor<1x5x1xf32>, tensor<3xui64>, tensor<5xui32>) {
  %m = "tf.Const"() {value = dense<[[3.0, 1.0, 2.0], [-4.0, 6.0, 5.0]]> : tensor<2x3xf32>} : () -> tensor<2x3xf32>
  %nine = "tf.Const"() {value = dense<9.0> : tensor<f32>} : () -> tensor<f32>
  %low = "tf.Const"() {value = dense<[0, -1]> : tensor<2xi32>} : () -> tensor<2xi32>
  %high = "tf.Const"() {value = dense<[1, 0]> : tensor<2xi32>} : () -> tensor<2xi32>
  %gaps = "tf.Const"() {value = dense<[0, 1]> : tensor<2xi32>} : () -> tensor<2xi32>
  %padded = "tf.XlaPad"(%m, %nine, %low, %high, %gaps) : (tensor<2x3xf32>, tensor<f32>, tensor<2xi32>, tensor<2xi32>, tensor<2xi32>) -> tensor<3x4xf32>
  %dot = "tf.XlaDot"(%m, %m) {dimension_numbers = "\0A\01\01\12\01\01", precision_config = ""} : (tensor<2x3xf32>, tensor<2x3xf32>) -> tensor<2x2xf32>
  %tiles:2 = "tf.XlaSplitND"(%m) {num_splits = [1 : i64, 2 : i64], paddings = [0 : i64, 1 : i64]} : (tensor<2x3xf32>) -> (tensor<2x2xf32>, tensor<2x2xf32>)
  %joined = "tf.XlaConcatND"(%m, %m) {num_concats = [1 : i64, 2 : i64], paddings = [1 : i64, 1 : i64]} : (tensor<2x3xf32>, tensor<2x3xf32>) -> tensor<1x5xf32>
  %least:2 = "tf.ApproxTopK"(%m) {k = 2 : i64, is_max_k = false} : (tensor<2x3xf32>) -> (tensor<2x2xf32>, tensor<2x2xi32>)
  %labels = "tf.Const"() {value = dense<[[0, 1, 2], [3, 4, 5]]> : tensor<2x3xi32>} : () -> tensor<2x3xi32>
  %sorted:2 = "tf.XlaKeyValueSort"(%m, %labels) : (tensor<2x3xf32>, tensor<2x3xi32>) -> (tensor<2x3xf32>, tensor<2x3xi32>)
  %fine = "tf.Const"() {value = dense<[1.3, -1000.0, 0.001]> : tensor<3xf32>} : () -> tensor<3xf32>
  %coarse = "tf.XlaReducePrecision"(%fine) {exponent_bits = 4 : i64, mantissa_bits = 2 : i64} : (tensor<3xf32>) -> tensor<3xf32>

  %signal = "tf.Const"() {value = dense<[[[1.0], [2.0], [3.0]]]> : tensor<1x3x1xf32>} : () -> tensor<1x3x1xf32>
  %kernel = "tf.Const"() {value = dense<[[[10.0]], [[1.0]]]> : tensor<2x1x1xf32>} : () -> tensor<2x1x1xf32>
  %ones = "tf.Const"() {value = dense<[1]> : tensor<1xi32>} : () -> tensor<1xi32>
  %twos = "tf.Const"() {value = dense<[2]> : tensor<1xi32>} : () -> tensor<1xi32>
  %margins = "tf.Const"() {value = dense<[[1, 0]]> : tensor<1x2xi32>} : () -> tensor<1x2xi32>
  %one = "tf.Const"() {value = dense<1> : tensor<i32>} : () -> tensor<i32>
  %convolved = "tf.XlaConv"(%signal, %kernel, %ones, %margins, %twos, %ones, %one) {dimension_numbers = "\18\01\20\02\32\01\00\40\02\50\02\5A\01\01\62\01\01", precision_config = ""} : (tensor<1x3x1xf32>, tensor<2x1x1xf32>, tensor<1xi32>, tensor<1x2xi32>, tensor<1xi32>, tensor<1xi32>, tensor<i32>) -> tensor<1x5x1xf32>
  %state = "tf.Const"() {value = dense<[1, 2, 3]> : tensor<3xui64>} : () -> tensor<3xui64>
  %count = "tf.Const"() {value = dense<[5]> : tensor<1xi32>} : () -> tensor<1xi32>
  %bits:2 = "tf.XlaRngBitGenerator"(%one, %state, %count) : (tensor<i32>, tensor<3xui64>, tensor<1xi32>) -> (tensor<3xui64>, tensor<5xui32>)
  return %padded, %dot, %tiles#0, %tiles#1, %joined, %least#0, %least#1, %sorted#0, %sorted#1, %coarse, %convolved, %bits#0, %bits#1 : tensor<3x4xf32>, tensor<2x2xf32>, tensor<2x2xf32>, tensor<2x2xf32>, tensor<1x5xf32>, tensor<2x2xf32>, tensor<2x2xi32>, tensor<2x3xf32>, tensor<2x3xi32>, tensor<3xf32>, tensor<1x5x1xf32>, tensor<3xui64>, tensor<5xui32>
}
