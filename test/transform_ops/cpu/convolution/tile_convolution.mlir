// RUN: %{python} %S/../Inputs/rewrite.py %s tile_convolution 'tile = [2, 3, 4]' | FileCheck %s
// RUN: %{contract} %s tile_convolution 'tile = [2, 3, 4]'

!x = tensor<?x5x4x2xf32>
!padded = tensor<?x7x6x2xf32>
!w = tensor<3x3x2x6xf32>
!y = tensor<?x5x4x6xf32>

// Only the windows of one tile are padded.
// CHECK-LABEL: @padded
// CHECK-NOT:     tensor.pad
// CHECK:         scf.forall ({{.*}}) in (%{{.*}}, 3, 2, 2)
// CHECK:           tensor.empty() : tensor<4x5x2xf32>
// CHECK:           vector.transfer_write
// CHECK:           arith.mulf
// CHECK:           math.absf
// CHECK:           scf.forall.in_parallel
func.func @padded(%x: !x, %w: !w, %y: !y) -> !y {
  %value = arith.constant 3.0 : f32
  %0 = tensor.pad %x low[0, 2, 1, 0] high[0, 0, 1, 0] {
  ^bb0(%n: index, %i: index, %j: index, %c: index):
    tensor.yield %value : f32
  } : !x to !padded
  %1 = linalg.conv_2d_nhwc_hwcf ins(%0, %w : !padded, !w) outs(%y : !y) -> !y
  %2 = linalg.abs {accept} ins(%1 : !y) outs(%y : !y) -> !y
  return %2 : !y
}

!image = tensor<1x4x4x6xf32>
func.func private @refusals(%x: tensor<1x6x6x2xf32>, %w: !w, %y: !image, %one: tensor<1x1x6x6xf32>,
    %first: tensor<1x4x4xf32>, %v: tensor<4x4x1xf32>) {
  // expected-warning @below {{not a convolution with its channels last}}
  %0 = linalg.conv_1d_ncw_fcw {refuse} ins(%first, %v : tensor<1x4x4xf32>, tensor<4x4x1xf32>)
    outs(%first : tensor<1x4x4xf32>) -> tensor<1x4x4xf32>
  %1 = linalg.conv_2d_nhwc_hwcf ins(%x, %w : tensor<1x6x6x2xf32>, !w) outs(%y : !image) -> !image
  %matrix = tensor.collapse_shape %one [[0, 1, 2], [3]] : tensor<1x1x6x6xf32> into tensor<6x6xf32>
  // expected-warning @below {{each tile needs all the channels}}
  %2 = linalg.contract indexing_maps = [affine_map<(n, i, j, k, c) -> (n, i, j, c)>,
      affine_map<(n, i, j, k, c) -> (c, k)>, affine_map<(n, i, j, k, c) -> (n, i, j, k)>] {refuse}
    ins(%1, %matrix : !image, tensor<6x6xf32>) outs(%y : !image) -> !image
  return
}
