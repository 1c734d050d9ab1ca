// RUN: %{python} %S/../Inputs/rewrite.py %s resolve_size | FileCheck %s
// RUN: %{contract} %s resolve_size

// CHECK-LABEL: @through_all
// CHECK:         %[[SIZE:.*]] = tensor.dim %arg0
// CHECK:         %[[RESULT:.*]] = affine.apply affine_map<()[s0] -> (s0 * 6 + 3)>()[%[[SIZE]]]
// CHECK:         return %[[RESULT]]
func.func @through_all(%x: tensor<?x3xf32>) -> index {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0.0 : f32
  %0 = linalg.abs ins(%x : tensor<?x3xf32>) outs(%x : tensor<?x3xf32>) -> tensor<?x3xf32>
  %1 = tensor.collapse_shape %0 [[0, 1]] : tensor<?x3xf32> into tensor<?xf32>
  %2 = tensor.concat dim(0) %1, %1 : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  %3 = tensor.pad %2 low[1] high[2] {
  ^bb0(%i: index):
    tensor.yield %zero : f32
  } : tensor<?xf32> to tensor<?xf32>
  %size = tensor.dim {accept} %3, %c0 : tensor<?xf32>
  return %size : index
}

// The slice drops its first dimension.
// CHECK-LABEL: @slice
// CHECK:         return %arg1
func.func @slice(%x: tensor<2x20xf32>, %n: index) -> index {
  %c0 = arith.constant 0 : index
  %0 = tensor.extract_slice %x[1, 2] [1, %n] [1, 1] : tensor<2x20xf32> to tensor<?xf32>
  %size = tensor.dim {accept} %0, %c0 : tensor<?xf32>
  return %size : index
}

func.func private @unknown() -> tensor<?x?xf32>
func.func private @refusals(%which: index) {
  %c0 = arith.constant 0 : index
  // expected-warning @below {{cannot resolve the size: the target is not a tensor.dim}}
  %0 = call @unknown() {refuse} : () -> tensor<?x?xf32>
  // expected-warning @below {{the tensor's producer does not tell that size}}
  %1 = tensor.dim {refuse} %0, %c0 : tensor<?x?xf32>
  %2 = tensor.empty(%which, %which) : tensor<?x?xf32>
  // expected-warning @below {{the tensor's producer does not tell that size}}
  %3 = tensor.dim {refuse} %2, %which : tensor<?x?xf32>
  return
}
