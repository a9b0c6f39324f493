// passes: -tf-to-stablehlo="drop-checks=true ignore-seeds=true"
!t = tensor<2xf32>
func.func @main(%x: !t, %holds: tensor<i1>) -> (!t, !t) {
  %text = "tf.Const"() {value = dense<"too large"> : tensor<!tf_type.string>} : () -> tensor<!tf_type.string>
  "tf.Assert"(%holds, %text) : (tensor<i1>, tensor<!tf_type.string>) -> ()
  %checked = "tf.CheckNumerics"(%x) {message = "x"} : (!t) -> !t
  %sizes = "tf.Const"() {value = dense<2> : tensor<1xi32>} : () -> tensor<1xi32>
  %drawn = "tf.RandomUniform"(%sizes) {seed2 = 7} : (tensor<1xi32>) -> !t
  return %checked, %drawn : !t, !t
}
