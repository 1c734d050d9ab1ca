// Scatter, gather, bitcast, splat, reshape and an unpack with a run-time tile.
func.func @f(%x: tensor<?x2xi32>, %two: index) -> (tensor<3x2xi32>, tensor<2x1x?xi32>, tensor<2xi32>, tensor<?x?xi32>, tensor<3x2xi32>, tensor<?xi32>) {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %static = tensor.cast %x : tensor<?x2xi32> to tensor<3x2xi32>
  %at = arith.constant dense<[[2], [0]]> : tensor<2x1xi32>
  %rows = arith.constant dense<[[10, 20], [30, 40]]> : tensor<2x2xi32>
  %scattered = tensor.scatter %rows into %static[%at] scatter_dims([0]) unique
    : (tensor<2x2xi32>, tensor<3x2xi32>, tensor<2x1xi32>) -> tensor<3x2xi32>

  %wide = tensor.cast %x : tensor<?x2xi32> to tensor<?x?xi32>
  %gathered = tensor.gather %wide[%at] gather_dims([0]) : (tensor<?x?xi32>, tensor<2x1xi32>) -> tensor<2x1x?xi32>

  %one = arith.constant 1.0 : f32
  %ones = tensor.splat %one : tensor<2xf32>
  %bits = tensor.bitcast %ones : tensor<2xf32> to tensor<2xi32>

  %shape = tensor.from_elements %two, %c3 : tensor<2xindex>
  %reshaped = tensor.reshape %x(%shape) : (tensor<?x2xi32>, tensor<2xindex>) -> tensor<?x?xi32>

  %pad = arith.constant -1 : i32
  %tiles = tensor.empty(%two, %two) : tensor<2x?x?xi32>
  %packed = linalg.pack %static padding_value(%pad : i32) outer_dims_perm = [1, 0] inner_dims_pos = [0]
    inner_tiles = [%two] into %tiles : tensor<3x2xi32> -> tensor<2x?x?xi32>
  %unpacked = linalg.unpack %packed outer_dims_perm = [1, 0] inner_dims_pos = [0] inner_tiles = [%two]
    into %scattered : tensor<2x?x?xi32> -> tensor<3x2xi32>
  %flat = tensor.collapse_shape %packed [[0, 1, 2]] : tensor<2x?x?xi32> into tensor<?xi32>
  return %scattered, %gathered, %bits, %reshaped, %unpacked, %flat
    : tensor<3x2xi32>, tensor<2x1x?xi32>, tensor<2xi32>, tensor<?x?xi32>, tensor<3x2xi32>, tensor<?xi32>
}
// RUN: --input 3x2xi32=1,2,3,4,5,6 --input index=2
// EXPECT: result 0: 3x2xi32=[30 40][3 4][10 20]
// EXPECT: result 1: 2x1x2xi32=[[5 6]][[1 2]]
// EXPECT: result 2: 2xi32=1065353216 1065353216
// EXPECT: result 3: 2x3xi32=[1 2 3][4 5 6]
// EXPECT: result 4: 3x2xi32=[1 2][3 4][5 6]
// EXPECT: result 5: 8xi32=1 3 5 -1 2 4 6 -1
