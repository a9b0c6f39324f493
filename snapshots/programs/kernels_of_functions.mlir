// XLA's ops that call a function on scalars.
!f = tensor<f32>
!v = tensor<5xf32>
!one = tensor<1xi32>
func.func @main() -> (!f, tensor<3xf32>, !v, !v, !v) {
  %x = "tf.Const"() {value = dense<[3.0, 1.0, 4.0, 1.0, 5.0]> : !v} : () -> !v
  %labels = "tf.Const"() {value = dense<[0.0, 1.0, 2.0, 3.0, 4.0]> : !v} : () -> !v
  %zero = "tf.Const"() {value = dense<0.0> : !f} : () -> !f
  %axis = "tf.Const"() {value = dense<0> : tensor<i32>} : () -> tensor<i32>
  %ones = "tf.Const"() {value = dense<1> : !one} : () -> !one
  %twos = "tf.Const"() {value = dense<2> : !one} : () -> !one
  %threes = "tf.Const"() {value = dense<3> : !one} : () -> !one
  %margins = "tf.Const"() {value = dense<1> : tensor<1x2xi32>} : () -> tensor<1x2xi32>
  %total = "tf.XlaReduce"(%x, %zero) {dimensions_to_reduce = [0], reducer = @sum} : (!v, !f) -> !f
  %sums = "tf.XlaReduceWindow"(%x, %zero, %threes, %twos, %ones, %ones, %margins) {computation = @sum}
    : (!v, !f, !one, !one, !one, !one, tensor<1x2xi32>) -> tensor<3xf32>
  %at_peaks = "tf.XlaSelectAndScatter"(%x, %threes, %twos, %margins, %sums, %zero) {select = @stays, scatter = @sum}
    : (!v, !one, !one, tensor<1x2xi32>, tensor<3xf32>, !f) -> !v
  %sorted:2 = "tf.XlaVariadicSort"(%x, %labels, %axis) {comparator = @precedes, is_stable = true} : (!v, !v, tensor<i32>) -> (!v, !v)
  return %total, %sums, %at_peaks, %sorted#0, %sorted#1 : !f, tensor<3xf32>, !v, !v, !v
}
func.func private @sum(%a: !f, %b: !f) -> !f {
  %sum = "tf.AddV2"(%a, %b) : (!f, !f) -> !f
  return %sum : !f
}
func.func private @stays(%a: !f, %b: !f) -> tensor<i1> {
  %holds = "tf.GreaterEqual"(%a, %b) : (!f, !f) -> tensor<i1>
  return %holds : tensor<i1>
}
func.func private @precedes(%a: !f, %b: !f, %label_a: !f, %label_b: !f) -> tensor<i1> {
  %holds = "tf.Less"(%a, %b) : (!f, !f) -> tensor<i1>
  return %holds : tensor<i1>
}
