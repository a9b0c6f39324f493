// passes: -tf-to-stablehlo -split-input-file
// Checks that sizes and constants settle go.
!t = tensor<2xf32>
func.func @main(%x: !t) -> !t {
  %size = "tf.Size"(%x) : (!t) -> tensor<i32>
  %most = "tf.Const"() {value = dense<9> : tensor<i32>} : () -> tensor<i32>
  %fits = "tf.Less"(%size, %most) : (tensor<i32>, tensor<i32>) -> tensor<i1>
  "tf.Assert"(%fits, %size) : (tensor<i1>, tensor<i32>) -> ()
  %w = "tf.Const"() {value = dense<[1.0, -2.0]> : !t} : () -> !t
  %checked = "tf.CheckNumerics"(%w) {message = "w"} : (!t) -> !t
  %y = "tf.Mul"(%x, %checked) : (!t, !t) -> !t
  return %y : !t
}

// -----

// Each other is refused: an unused one, one in a branch, and one that is sure to fail.
!t = tensor<2xf32>
func.func @main(%x: !t, %holds: tensor<i1>) -> !t {
  %unused = "tf.CheckNumericsV2"(%x) {message = "x"} : (!t) -> !t
  "tf.If"(%holds, %holds) {then_branch = @pass, else_branch = @fail, is_stateless = false} : (tensor<i1>, tensor<i1>) -> ()
  %w = "tf.Const"() {value = dense<[1.0, 0x7F800000]> : !t} : () -> !t
  %checked = "tf.CheckNumerics"(%w) {message = "w"} : (!t) -> !t
  return %checked : !t
}
func.func private @pass(%holds: tensor<i1>) {
  return
}
func.func private @fail(%holds: tensor<i1>) {
  %text = "tf.Const"() {value = dense<"too large"> : tensor<!tf_type.string>} : () -> tensor<!tf_type.string>
  "tf.Assert"(%holds, %text) : (tensor<i1>, tensor<!tf_type.string>) -> ()
  return
}

// -----

// So is a stateful random op with either half of a seed, but not one without.
!t = tensor<2xf32>
func.func @main(%x: !t) -> (!t, !t, !t) {
  %sizes = "tf.Const"() {value = dense<2> : tensor<1xi32>} : () -> tensor<1xi32>
  %a = "tf.RandomUniform"(%sizes) {seed2 = 7} : (tensor<1xi32>) -> !t
  %b = "tf.RandomShuffle"(%x) {seed = 7} : (!t) -> !t
  %c = "tf.RandomUniform"(%sizes) : (tensor<1xi32>) -> !t
  return %a, %b, %c : !t, !t, !t
}
