func.func @main(%x: tensor<f32>) -> tensor<f32> {
  %r = func.call @main(%x) : (tensor<f32>) -> tensor<f32>
  return %r : tensor<f32>
}
