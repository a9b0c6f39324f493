// passes: -tf-tpu-colocate-splits
func.func @main(%x: tensor<4xf32>) -> (tensor<2xf32>, tensor<2xf32>) {
  %halves:2 = tf_executor.graph {
    %axis, %made = tf_executor.island wraps "tf.Const"() {value = dense<0> : tensor<i32>} : () -> tensor<i32>
    %y, %negated = tf_executor.island wraps "tf.Neg"(%x) {_class = ["loc:@x"]} : (tensor<4xf32>) -> tensor<4xf32>
    %parts:2, %split = tf_executor.island wraps "tf.Split"(%axis, %y) : (tensor<i32>, tensor<4xf32>) -> (tensor<2xf32>, tensor<2xf32>)
    tf_executor.fetch %parts#0, %parts#1 : tensor<2xf32>, tensor<2xf32>
  }
  return %halves#0, %halves#1 : tensor<2xf32>, tensor<2xf32>
}
