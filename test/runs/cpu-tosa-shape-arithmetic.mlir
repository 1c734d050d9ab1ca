// Shapes computed from a dynamic size of 5, through tensors of unknown rank.
!one = !tosa.shape<1>
func.func @f(%x: tensor<?xi32>) -> tensor<?x?xi32> {
  %n = tosa.dim %x {axis = 0 : i32} : (tensor<?xi32>) -> !one
  %two = tosa.const_shape {values = dense<2> : tensor<1xindex>} : () -> !one
  %three = tosa.log2_ceil_shape %n : (!one) -> !one
  %eight = tosa.exp2_shape %three : (!one) -> !one
  %rest = tosa.sub_shape %eight, %n : (!one, !one) -> !one
  %low = tosa.mod_shape %n, %two : (!one, !one) -> !one
  %half = tosa.div_floor_shape %n, %two : (!one, !one) -> !one
  %high = tosa.min_shape %rest, %half : (!one, !one) -> !one
  %padding = tosa.concat_shape %low, %high : (!one, !one) -> !tosa.shape<2>
  %zero = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %unit = "tosa.const"() <{values = dense<1> : tensor<1xi32>}> : () -> tensor<1xi32>
  %padded = tosa.pad %x, %padding, %zero : (tensor<?xi32>, !tosa.shape<2>, tensor<1xi32>) -> tensor<*xi32>
  %doubled = tosa.add %padded, %padded : (tensor<*xi32>, tensor<*xi32>) -> tensor<*xi32>

  %log = tosa.log2_floor_shape %n : (!one) -> !one
  %up = tosa.div_ceil_shape %n, %two : (!one, !one) -> !one
  %four = tosa.add_shape %up, %low : (!one, !one) -> !one
  %columns = tosa.max_shape %four, %log : (!one, !one) -> !one
  %second = tosa.slice_shape %padding, %unit, %unit : (!tosa.shape<2>, tensor<1xi32>, tensor<1xi32>) -> !one
  %rows = tosa.mul_shape %second, %low : (!one, !one) -> !one
  %shape = tosa.concat_shape %rows, %columns : (!one, !one) -> !tosa.shape<2>
  %r = tosa.reshape %doubled, %shape : (tensor<*xi32>, !tosa.shape<2>) -> tensor<?x?xi32>
  return %r : tensor<?x?xi32>
}
// RUN: --input 5xi32=1,2,3,4,5
// EXPECT: result 0: 2x4xi32=[0 2 4 6][8 10 0 0]
