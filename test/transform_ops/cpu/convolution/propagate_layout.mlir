// RUN: %{python} %S/../Inputs/rewrite.py %s propagate_layout | FileCheck %s
// RUN: %{contract} %s propagate_layout

!x = tensor<?x3xf32>
!t = tensor<3x?xf32>

// CHECK-LABEL: @elementwise
// CHECK:         linalg.generic {{.*}} outs({{.*}} : tensor<?x3xf32>)
// CHECK:         linalg.transpose
func.func @elementwise(%x: !x, %y: !x, %t: !t) -> !t {
  %0 = linalg.transpose ins(%x : !x) outs(%t : !t) permutation = [1, 0]
  %1 = linalg.transpose ins(%y : !x) outs(%t : !t) permutation = [1, 0]
  %2 = linalg.sub {accept} ins(%0, %1 : !t, !t) outs(%t : !t) -> !t
  return %2 : !t
}

// CHECK-LABEL: @pad
// CHECK:         tensor.pad %arg0 low[2, 1] high[3, 0]
func.func @pad(%x: !x, %t: !t) -> tensor<4x?xf32> {
  %0 = linalg.transpose ins(%x : !x) outs(%t : !t) permutation = [1, 0]
  %1 = tensor.pad %0 low[1, 2] high[0, 3] {
  ^bb0(%i: index, %j: index):
    %value = arith.constant 7.0 : f32
    tensor.yield %value : f32
  } {accept} : !t to tensor<4x?xf32>
  return %1 : tensor<4x?xf32>
}

// CHECK-LABEL: @concat
// CHECK:         tensor.concat dim(1) %arg0, %arg1
func.func @concat(%x: !x, %y: !x, %t: !t) -> tensor<6x?xf32> {
  %0 = linalg.transpose ins(%x : !x) outs(%t : !t) permutation = [1, 0]
  %1 = linalg.transpose ins(%y : !x) outs(%t : !t) permutation = [1, 0]
  %2 = tensor.concat dim(0) %0, %1 {accept} : (!t, !t) -> tensor<6x?xf32>
  return %2 : tensor<6x?xf32>
}

// CHECK-LABEL: @collapse
// CHECK:         tensor.collapse_shape %arg0 {{\[}}[0], [1, 2]]
func.func @collapse(%x: tensor<4x2x3xf32>, %t: tensor<2x3x4xf32>) -> tensor<6x4xf32> {
  %0 = linalg.transpose ins(%x : tensor<4x2x3xf32>) outs(%t : tensor<2x3x4xf32>) permutation = [1, 2, 0]
  %1 = tensor.collapse_shape %0 [[0, 1], [2]] {accept} : tensor<2x3x4xf32> into tensor<6x4xf32>
  return %1 : tensor<6x4xf32>
}

// expected-note @below {{this one would need a transpose}}
func.func private @refusals(%x: !x, %t: !t, %m: tensor<3x3xf32>) {
  %0 = linalg.transpose ins(%x : !x) outs(%t : !t) permutation = [1, 0]
  // expected-warning @below {{the inputs are not all transposed in the same way}}
  %1 = linalg.sub {refuse} ins(%0, %t : !t, !t) outs(%t : !t) -> !t
  // expected-warning @below {{the transpose parts dimensions that the op merges}}
  %2 = tensor.collapse_shape %0 [[0, 1]] {refuse} : !t into tensor<?xf32>
  // expected-warning @below {{the op is not an elementwise linalg op with one result}}
  %3 = linalg.matmul {refuse} ins(%0, %x : !t, !x) outs(%m : tensor<3x3xf32>) -> tensor<3x3xf32>
  return
}
