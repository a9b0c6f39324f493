// passes: -canonicalize
// The pattern gives a scalar, and the function must still return what it declares.
func.func @f(%x: tensor<3xf32>) -> tensor<*xi1> {
  %y = "tf.ToBool"(%x) : (tensor<3xf32>) -> tensor<*xi1>
  return %y : tensor<*xi1>
}
