// RUN: %{python} %S/../Inputs/rewrite.py %s put_channels_last 'min_channels = 2' | FileCheck %s
// RUN: %{contract} %s put_channels_last 'min_channels = 2'

!x = tensor<?x2x5xf32>
!w = tensor<4x2x3xf32>
!y = tensor<?x4x3xf32>

// A sum of floats keeps its order: the channel, then the window.
// CHECK-LABEL: @floats
// CHECK:         linalg.generic {{.*}} outs({{.*}} : tensor<?x3x4xf32>)
// CHECK:         linalg.transpose {{.*}} permutation = [0, 2, 1]
func.func @floats(%x: !x, %w: !w, %y: !y) -> !y {
  %0 = linalg.conv_1d_ncw_fcw {accept} ins(%x, %w : !x, !w) outs(%y : !y) -> !y
  return %0 : !y
}

// The loops of an integer sum change places, and its body still sees the old ones.
// CHECK-LABEL: @integers
// CHECK:         linalg.index 3
func.func @integers(%x: tensor<2x5xi32>, %w: tensor<4x2x3xi32>, %y: tensor<4x3xi32>) -> tensor<4x3xi32> {
  %0 = linalg.generic {accept, iterator_types = ["parallel", "parallel", "reduction", "reduction"],
      indexing_maps = [affine_map<(k, i, c, o) -> (c, i + o)>, affine_map<(k, i, c, o) -> (k, c, o)>,
                       affine_map<(k, i, c, o) -> (k, i)>]}
      ins(%x, %w : tensor<2x5xi32>, tensor<4x2x3xi32>) outs(%y : tensor<4x3xi32>) {
  ^bb0(%a: i32, %b: i32, %sum: i32):
    %c = linalg.index 2 : index
    %n = arith.index_cast %c : index to i32
    %1 = arith.addi %a, %n : i32
    %2 = arith.muli %1, %b : i32
    %3 = arith.addi %sum, %2 : i32
    linalg.yield %3 : i32
  } -> tensor<4x3xi32>
  return %0 : tensor<4x3xi32>
}

// CHECK-LABEL: @pooling
// CHECK:         linalg.generic {{.*}} outs({{.*}} : tensor<?x3x2xf32>)
func.func @pooling(%x: !x, %y: tensor<?x2x3xf32>) -> tensor<?x2x3xf32> {
  %window = tensor.empty() : tensor<3xf32>
  %0 = linalg.pooling_ncw_max {accept} ins(%x, %window : !x, tensor<3xf32>) outs(%y : tensor<?x2x3xf32>) -> tensor<?x2x3xf32>
  return %0 : tensor<?x2x3xf32>
}

func.func private @refusals(%x: !x, %w: tensor<1x2x3xf32>, %y: tensor<?x1x3xf32>, %m: tensor<3x3xf32>,
    %last: tensor<1x4x4xf32>, %one: tensor<1x4x4xf32>) {
  // expected-warning @below {{1 channels would lie side by side, and 'min_channels' is 2}}
  %0 = linalg.conv_1d_ncw_fcw {refuse} ins(%x, %w : !x, tensor<1x2x3xf32>) outs(%y : tensor<?x1x3xf32>) -> tensor<?x1x3xf32>
  // expected-warning @below {{no input is read through a window}}
  %1 = linalg.matmul {refuse} ins(%m, %m : tensor<3x3xf32>, tensor<3x3xf32>) outs(%m : tensor<3x3xf32>) -> tensor<3x3xf32>
  // expected-warning @below {{the channels are last already}}
  %2 = linalg.conv_1d_nwc_wcf {refuse} ins(%last, %one : tensor<1x4x4xf32>, tensor<1x4x4xf32>)
    outs(%last : tensor<1x4x4xf32>) -> tensor<1x4x4xf32>
  // expected-warning @below {{not a linalg op on tensors that reduces into one result}}
  %3 = linalg.abs {refuse} ins(%m : tensor<3x3xf32>) outs(%m : tensor<3x3xf32>) -> tensor<3x3xf32>
  return
}
