// Only the operands' values show how large the result is.
func.func @main() -> tensor<?xi32> {
  %pair = "tf.Const"() {value = dense<[1, 2]> : tensor<2xi32>} : () -> tensor<2xi32>
  %times = "tf.Const"() {value = dense<33554433> : tensor<1xi32>} : () -> tensor<1xi32>
  %r = "tf.Tile"(%pair, %times) : (tensor<2xi32>, tensor<1xi32>) -> tensor<?xi32>
  return %r : tensor<?xi32>
}
