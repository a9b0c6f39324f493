// The ops whose attributes name dimensions and windows. Each line stands alone, so that a test can spoil it.
func.func @main() -> (tensor<3x2xi32>, tensor<2x3x2xi32>, tensor<1x2xi32>, tensor<3x4xi32>, tensor<1x2xi32>, tensor<2xi32>,
    tensor<1x2x1xi32>, tensor<2x1xi32>, tensor<2x2xi32>, tensor<2x3xi32>, tensor<2x3xi32>, tensor<2x3xi32>, tensor<2xi32>, tensor<4x3xi32>,
    tensor<2x3x2xi16>, tensor<2x3xi32>, tensor<2x3xi32>, tensor<2x3xi32>, tensor<1x2x3xi32>) {
  %x = stablehlo.constant dense<[[3, 1, 2], [4, 6, 5]]> : tensor<2x3xi32>
  %image = stablehlo.constant dense<[[[1], [2], [3]]]> : tensor<1x3x1xi32>
  %filter = stablehlo.constant dense<[[[10]], [[1]]]> : tensor<2x1x1xi32>
  %at = stablehlo.constant dense<[[2], [0]]> : tensor<2x1xi32>
  %one = stablehlo.constant dense<1> : tensor<i32>
  %transposed = stablehlo.transpose %x, dims = [1, 0] : (tensor<2x3xi32>) -> tensor<3x2xi32>
  %spread = stablehlo.broadcast_in_dim %x, dims = [0, 1] : (tensor<2x3xi32>) -> tensor<2x3x2xi32>
  %cut = stablehlo.slice %x [1:2, 0:3:2] : (tensor<2x3xi32>) -> tensor<1x2xi32>
  %padded = stablehlo.pad %x, %one, low = [0, 2], high = [0, -1], interior = [1, 0] : (tensor<2x3xi32>, tensor<i32>) -> tensor<3x4xi32>
  %part = stablehlo.dynamic_slice %x, %one, %one, sizes = [1, 2] : (tensor<2x3xi32>, tensor<i32>, tensor<i32>) -> tensor<1x2xi32>
  %squares = stablehlo.dot_general %x, %x, batching_dims = [0] x [0], contracting_dims = [1] x [1] : (tensor<2x3xi32>, tensor<2x3xi32>) -> tensor<2xi32>
  %reversed = stablehlo.convolution(%image, %filter) dim_numbers = [b, 0, f]x[0, i, o]->[b, 0, f], window = {stride = [1], pad = [[0, 0]], lhs_dilate = [1], rhs_dilate = [1], reverse = [true]} {batch_group_count = 1 : i64, feature_group_count = 1 : i64} : (tensor<1x3x1xi32>, tensor<2x1x1xi32>) -> tensor<1x2x1xi32>
  %picked = "stablehlo.gather"(%x, %at) {dimension_numbers = #stablehlo.gather<offset_dims = [1], operand_batching_dims = [0], start_indices_batching_dims = [0], start_index_map = [1], index_vector_dim = 1>, slice_sizes = array<i64: 1, 1>} : (tensor<2x3xi32>, tensor<2x1xi32>) -> tensor<2x1xi32>
  %pooled = "stablehlo.reduce_window"(%x, %one) ({ ^bb0(%a: tensor<i32>, %b: tensor<i32>): %c = stablehlo.maximum %a, %b : tensor<i32> stablehlo.return %c : tensor<i32> }) {window_dimensions = array<i64: 1, 2>, window_strides = array<i64: 1, 2>, base_dilations = array<i64: 1, 1>, window_dilations = array<i64: 1, 1>, padding = dense<[[0, 0], [0, 1]]> : tensor<2x2xi64>} : (tensor<2x3xi32>, tensor<i32>) -> tensor<2x2xi32>
  %routed = "stablehlo.select_and_scatter"(%x, %at, %one) ({ ^bb0(%a: tensor<i32>, %b: tensor<i32>): %c = stablehlo.compare GE, %a, %b : (tensor<i32>, tensor<i32>) -> tensor<i1> stablehlo.return %c : tensor<i1> }, { ^bb0(%a: tensor<i32>, %b: tensor<i32>): %c = stablehlo.add %a, %b : tensor<i32> stablehlo.return %c : tensor<i32> }) {window_dimensions = array<i64: 1, 3>, window_strides = array<i64: 1, 1>, padding = dense<[[0, 0], [0, 0]]> : tensor<2x2xi64>} : (tensor<2x3xi32>, tensor<2x1xi32>, tensor<i32>) -> tensor<2x3xi32>
  %written = "stablehlo.scatter"(%x, %at, %at) ({ ^bb0(%a: tensor<i32>, %b: tensor<i32>): stablehlo.return %b : tensor<i32> }) {scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [1], input_batching_dims = [0], scatter_indices_batching_dims = [0], scatter_dims_to_operand_dims = [1], index_vector_dim = 1>} : (tensor<2x3xi32>, tensor<2x1xi32>, tensor<2x1xi32>) -> tensor<2x3xi32>
  %sorted = "stablehlo.sort"(%x) ({ ^bb0(%a: tensor<i32>, %b: tensor<i32>): %c = stablehlo.compare LT, %a, %b : (tensor<i32>, tensor<i32>) -> tensor<i1> stablehlo.return %c : tensor<i1> }) {dimension = 1 : i64} : (tensor<2x3xi32>) -> tensor<2x3xi32>
  %sums = stablehlo.reduce(%x init: %one) applies stablehlo.add across dimensions = [1] : (tensor<2x3xi32>, tensor<i32>) -> tensor<2xi32>
  %joined = stablehlo.concatenate %x, %x, dim = 0 : (tensor<2x3xi32>, tensor<2x3xi32>) -> tensor<4x3xi32>
  %halves = stablehlo.bitcast_convert %x : (tensor<2x3xi32>) -> tensor<2x3x2xi16>
  %counts = stablehlo.iota dim = 1 : tensor<2x3xi32>
  %mirrored = stablehlo.reverse %x, dims = [1] : tensor<2x3xi32>
  %updated = stablehlo.dynamic_update_slice %x, %at, %one, %one : (tensor<2x3xi32>, tensor<2x1xi32>, tensor<i32>, tensor<i32>) -> tensor<2x3xi32>
  %stacked = stablehlo.broadcast %x, sizes = [1] : (tensor<2x3xi32>) -> tensor<1x2x3xi32>
  return %transposed, %spread, %cut, %padded, %part, %squares, %reversed, %picked, %pooled, %routed, %written, %sorted, %sums, %joined,
    %halves, %counts, %mirrored, %updated, %stacked
    : tensor<3x2xi32>, tensor<2x3x2xi32>, tensor<1x2xi32>, tensor<3x4xi32>, tensor<1x2xi32>, tensor<2xi32>,
    tensor<1x2x1xi32>, tensor<2x1xi32>, tensor<2x2xi32>, tensor<2x3xi32>, tensor<2x3xi32>, tensor<2x3xi32>, tensor<2xi32>, tensor<4x3xi32>,
    tensor<2x3x2xi16>, tensor<2x3xi32>, tensor<2x3xi32>, tensor<2x3xi32>, tensor<1x2x3xi32>
}
