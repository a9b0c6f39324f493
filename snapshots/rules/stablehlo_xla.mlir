// passes: -tf-to-stablehlo
// XLA's own ops, which name functions or hold serialized dimensions, and draws of random numbers.
func.func @main(%x0: tensor<3x2x4xf32>, %x1: tensor<2x2x3xf32>) -> tensor<2x4x2xf32> {
  %y = "tf.XlaDotV2"(%x0, %x1) {dimension_numbers = "\0A\01\00\12\01\02\1A\01\01\22\01\00", precision_config = ""} : (tensor<3x2x4xf32>, tensor<2x2x3xf32>) -> tensor<2x4x2xf32>
  return %y : tensor<2x4x2xf32>
}
// -----
func.func @main(%x0: tensor<1x3x4xf32>, %x1: tensor<2x2x2xf32>) -> tensor<2x3x1xf32> {
  %c2 = "tf.Const"() {value = dense<[2]> : tensor<1xi32>} : () -> tensor<1xi32>
  %c3 = "tf.Const"() {value = dense<[[1, 2]]> : tensor<1x2xi32>} : () -> tensor<1x2xi32>
  %c4 = "tf.Const"() {value = dense<[2]> : tensor<1xi32>} : () -> tensor<1xi32>
  %c5 = "tf.Const"() {value = dense<[3]> : tensor<1xi32>} : () -> tensor<1xi32>
  %c6 = "tf.Const"() {value = dense<2> : tensor<i32>} : () -> tensor<i32>
  %y = "tf.XlaConv"(%x0, %x1, %c2, %c3, %c4, %c5, %c6) {dimension_numbers = "\18\01\20\02\32\01\00\38\00\40\02\48\02\50\00\5A\01\01\62\01\01", precision_config = ""} : (tensor<1x3x4xf32>, tensor<2x2x2xf32>, tensor<1xi32>, tensor<1x2xi32>, tensor<1xi32>, tensor<1xi32>, tensor<i32>) -> tensor<2x3x1xf32>
  return %y : tensor<2x3x1xf32>
}
// -----
func.func @main(%x0: tensor<4x3x1xf32>, %x1: tensor<2x1x2xf32>) -> tensor<2x2x2xf32> {
  %c2 = "tf.Const"() {value = dense<[1]> : tensor<1xi32>} : () -> tensor<1xi32>
  %c3 = "tf.Const"() {value = dense<[[0, 0]]> : tensor<1x2xi32>} : () -> tensor<1x2xi32>
  %c4 = "tf.Const"() {value = dense<[1]> : tensor<1xi32>} : () -> tensor<1xi32>
  %c5 = "tf.Const"() {value = dense<[1]> : tensor<1xi32>} : () -> tensor<1xi32>
  %c6 = "tf.Const"() {value = dense<1> : tensor<i32>} : () -> tensor<i32>
  %y = "tf.XlaConvV2"(%x0, %x1, %c2, %c3, %c4, %c5, %c6) {dimension_numbers = "\18\01\20\02\32\01\00\38\00\40\02\48\02\50\00\5A\01\01\62\01\01", precision_config = "", batch_group_count = 2} : (tensor<4x3x1xf32>, tensor<2x1x2xf32>, tensor<1xi32>, tensor<1x2xi32>, tensor<1xi32>, tensor<1xi32>, tensor<i32>) -> tensor<2x2x2xf32>
  return %y : tensor<2x2x2xf32>
}
// -----
func.func @main(%x0: tensor<2x3xf32>, %x1: tensor<f32>) -> tensor<3x6xf32> {
  %c2 = "tf.Const"() {value = dense<[1, -1]> : tensor<2xi32>} : () -> tensor<2xi32>
  %c3 = "tf.Const"() {value = dense<[0, 2]> : tensor<2xi32>} : () -> tensor<2xi32>
  %c4 = "tf.Const"() {value = dense<[0, 1]> : tensor<2xi32>} : () -> tensor<2xi32>
  %y = "tf.XlaPad"(%x0, %x1, %c2, %c3, %c4) : (tensor<2x3xf32>, tensor<f32>, tensor<2xi32>, tensor<2xi32>, tensor<2xi32>) -> tensor<3x6xf32>
  return %y : tensor<3x6xf32>
}
// -----
func.func @main(%x0: tensor<1x2xf32>, %x1: tensor<1x2xf32>, %x2: tensor<1x2xf32>, %x3: tensor<1x2xf32>) -> tensor<2x3xf32> {
  %y = "tf.XlaConcatND"(%x0, %x1, %x2, %x3) {num_concats = [2, 2], paddings = [0, 1]} : (tensor<1x2xf32>, tensor<1x2xf32>, tensor<1x2xf32>, tensor<1x2xf32>) -> tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}
// -----
func.func @main(%x0: tensor<2x3xf32>, %x1: tensor<2x3xi32>) -> (tensor<2x3xf32>, tensor<2x3xi32>) {
  %y:2 = "tf.XlaKeyValueSort"(%x0, %x1) : (tensor<2x3xf32>, tensor<2x3xi32>) -> (tensor<2x3xf32>, tensor<2x3xi32>)
  return %y#0, %y#1 : tensor<2x3xf32>, tensor<2x3xi32>
}
// -----
func.func @main(%x0: tensor<3x2xf32>) -> (tensor<2x2xf32>, tensor<2x2xi32>) {
  %y:2 = "tf.ApproxTopK"(%x0) {k = 2, reduction_dimension = 0, is_max_k = false} : (tensor<3x2xf32>) -> (tensor<2x2xf32>, tensor<2x2xi32>)
  return %y#0, %y#1 : tensor<2x2xf32>, tensor<2x2xi32>
}
// -----
func.func @main(%x0: tensor<2x3xf32>) -> tensor<3xf32> {
  %c1 = "tf.Const"() {value = dense<0.0> : tensor<f32>} : () -> tensor<f32>
  %y = "tf.XlaReduce"(%x0, %c1) {dimensions_to_reduce = [0], reducer = @sum} : (tensor<2x3xf32>, tensor<f32>) -> tensor<3xf32>
  return %y : tensor<3xf32>
}
func.func private @sum(%a: tensor<f32>, %b: tensor<f32>) -> tensor<f32> {
  %c = "tf.AddV2"(%a, %b) : (tensor<f32>, tensor<f32>) -> tensor<f32>
  return %c : tensor<f32>
}
// -----
func.func @main(%x0: tensor<2x3xi32>) -> tensor<2xi32> {
  %c1 = "tf.Const"() {value = dense<1> : tensor<i32>} : () -> tensor<i32>
  %y = "tf.XlaVariadicReduce"(%x0, %c1) {dimensions_to_reduce = [1], reducer = @product} : (tensor<2x3xi32>, tensor<i32>) -> tensor<2xi32>
  return %y : tensor<2xi32>
}
func.func private @product(%a: tensor<i32>, %b: tensor<i32>) -> tensor<i32> {
  %c = "tf.Mul"(%a, %b) : (tensor<i32>, tensor<i32>) -> tensor<i32>
  return %c : tensor<i32>
}
// -----
func.func @main(%x0: tensor<3xf32>) -> tensor<3xf32> {
  %c1 = "tf.Const"() {value = dense<0.0> : tensor<f32>} : () -> tensor<f32>
  %c2 = "tf.Const"() {value = dense<[2]> : tensor<1xi32>} : () -> tensor<1xi32>
  %c3 = "tf.Const"() {value = dense<[1]> : tensor<1xi32>} : () -> tensor<1xi32>
  %c4 = "tf.Const"() {value = dense<[2]> : tensor<1xi32>} : () -> tensor<1xi32>
  %c5 = "tf.Const"() {value = dense<[3]> : tensor<1xi32>} : () -> tensor<1xi32>
  %c6 = "tf.Const"() {value = dense<[[1, 0]]> : tensor<1x2xi32>} : () -> tensor<1x2xi32>
  %y = "tf.XlaReduceWindow"(%x0, %c1, %c2, %c3, %c4, %c5, %c6) {computation = @sum} : (tensor<3xf32>, tensor<f32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>, tensor<1x2xi32>) -> tensor<3xf32>
  return %y : tensor<3xf32>
}
func.func private @sum(%a: tensor<f32>, %b: tensor<f32>) -> tensor<f32> {
  %c = "tf.AddV2"(%a, %b) : (tensor<f32>, tensor<f32>) -> tensor<f32>
  return %c : tensor<f32>
}
// -----
func.func @main(%x0: tensor<5xf32>, %x4: tensor<3xf32>) -> tensor<5xf32> {
  %c1 = "tf.Const"() {value = dense<[3]> : tensor<1xi32>} : () -> tensor<1xi32>
  %c2 = "tf.Const"() {value = dense<[2]> : tensor<1xi32>} : () -> tensor<1xi32>
  %c3 = "tf.Const"() {value = dense<[[1, 1]]> : tensor<1x2xi32>} : () -> tensor<1x2xi32>
  %c5 = "tf.Const"() {value = dense<0.0> : tensor<f32>} : () -> tensor<f32>
  %y = "tf.XlaSelectAndScatter"(%x0, %c1, %c2, %c3, %x4, %c5) {select = @stays, scatter = @sum} : (tensor<5xf32>, tensor<1xi32>, tensor<1xi32>, tensor<1x2xi32>, tensor<3xf32>, tensor<f32>) -> tensor<5xf32>
  return %y : tensor<5xf32>
}
func.func private @stays(%a: tensor<f32>, %b: tensor<f32>) -> tensor<i1> {
  %c = "tf.GreaterEqual"(%a, %b) : (tensor<f32>, tensor<f32>) -> tensor<i1>
  return %c : tensor<i1>
}
func.func private @sum(%a: tensor<f32>, %b: tensor<f32>) -> tensor<f32> {
  %c = "tf.AddV2"(%a, %b) : (tensor<f32>, tensor<f32>) -> tensor<f32>
  return %c : tensor<f32>
}
// -----
func.func @main(%x0: tensor<3x2xi32>, %x1: tensor<3x2xf32>) -> (tensor<3x2xi32>, tensor<3x2xf32>) {
  %c2 = "tf.Const"() {value = dense<0> : tensor<i32>} : () -> tensor<i32>
  %y:2 = "tf.XlaVariadicSort"(%x0, %x1, %c2) {comparator = @precedes, is_stable = true} : (tensor<3x2xi32>, tensor<3x2xf32>, tensor<i32>) -> (tensor<3x2xi32>, tensor<3x2xf32>)
  return %y#0, %y#1 : tensor<3x2xi32>, tensor<3x2xf32>
}
func.func private @precedes(%a: tensor<i32>, %b: tensor<i32>, %c: tensor<f32>, %d: tensor<f32>) -> tensor<i1> {
  %is_greater = "tf.Greater"(%a, %b) : (tensor<i32>, tensor<i32>) -> tensor<i1>
  return %is_greater : tensor<i1>
}
// -----
func.func @main(%x1: tensor<3xui64>) -> (tensor<3xui64>, tensor<2x3xui32>) {
  %c0 = "tf.Const"() {value = dense<1> : tensor<i32>} : () -> tensor<i32>
  %c2 = "tf.Const"() {value = dense<[2, 3]> : tensor<2xi32>} : () -> tensor<2xi32>
  %y:2 = "tf.XlaRngBitGenerator"(%c0, %x1, %c2) : (tensor<i32>, tensor<3xui64>, tensor<2xi32>) -> (tensor<3xui64>, tensor<2x3xui32>)
  return %y#0, %y#1 : tensor<3xui64>, tensor<2x3xui32>
}
// -----
func.func @main(%x1: tensor<2xi32>) -> tensor<5xi32> {
  %c0 = "tf.Const"() {value = dense<[5]> : tensor<1xi32>} : () -> tensor<1xi32>
  %c2 = "tf.Const"() {value = dense<-3> : tensor<i32>} : () -> tensor<i32>
  %c3 = "tf.Const"() {value = dense<100> : tensor<i32>} : () -> tensor<i32>
  %y = "tf.StatelessRandomUniformInt"(%c0, %x1, %c2, %c3) : (tensor<1xi32>, tensor<2xi32>, tensor<i32>, tensor<i32>) -> tensor<5xi32>
  return %y : tensor<5xi32>
}
// -----
func.func @main(%x0: tensor<2x3xf32>, %x2: tensor<2xi32>) -> tensor<2x2xi64> {
  %c1 = "tf.Const"() {value = dense<2> : tensor<i32>} : () -> tensor<i32>
  %y = "tf.StatelessMultinomial"(%x0, %c1, %x2) : (tensor<2x3xf32>, tensor<i32>, tensor<2xi32>) -> tensor<2x2xi64>
  return %y : tensor<2x2xi64>
}
