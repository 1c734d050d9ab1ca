// RUN: %{python} %S/../Inputs/rewrite.py %s merge_rows
// RUN: sed /expected-/d %s > %t
// RUN: %{python} %S/../Inputs/rewrite.py %t merge_rows within | FileCheck %s
// RUN: %{contract} %s merge_rows

!x = tensor<2x?x4xf32>
!w = tensor<4x4xf32>
#left = affine_map<(b, m, n, k) -> (b, m, k)>
#shared = affine_map<(b, m, n, k) -> (k, n)>
#result = affine_map<(b, m, n, k) -> (b, m, n)>

// The reshape moves past the elementwise op, and cancels at the next product.
// CHECK-LABEL: @two_layers
// CHECK:         %[[FIRST:.*]] = linalg.generic {{.*}} ["parallel", "parallel", "reduction"]
// CHECK-NOT:     tensor.expand_shape
// CHECK:         %[[ABS:.*]] = linalg.generic {{.*}} ins(%[[FIRST]] : tensor<?x4xf32>)
// CHECK-NOT:     tensor.expand_shape
// CHECK:         linalg.generic {{.*}} ins(%[[ABS]], %arg1
// CHECK:         tensor.expand_shape {{.*}} into tensor<2x?x4xf32>
func.func @two_layers(%x: !x, %w: !w) -> !x {
  %0 = linalg.contract indexing_maps = [#left, #shared, #result] {accept} ins(%x, %w : !x, !w) outs(%x : !x) -> !x
  %1 = linalg.abs ins(%0 : !x) outs(%x : !x) -> !x
  %2 = linalg.contract indexing_maps = [#left, #shared, #result] {accept} ins(%1, %w : !x, !w) outs(%x : !x) -> !x
  return %2 : !x
}

func.func private @refusals(%x: tensor<4x4x4xf32>, %w: !w, %m: memref<4xf32>) {
  // Each batch has a weight of its own.
  // expected-warning @below {{cannot merge rows: no rows share a weight}}
  %0 = linalg.batch_matmul {refuse} ins(%x, %x : tensor<4x4x4xf32>, tensor<4x4x4xf32>) outs(%x : tensor<4x4x4xf32>) -> tensor<4x4x4xf32>
  // expected-warning @below {{side by side in every operand}}
  %1 = linalg.contract indexing_maps = [affine_map<(b, m, n, k) -> (m, b, k)>, #shared, #result] {refuse}
      ins(%x, %w : tensor<4x4x4xf32>, !w) outs(%x : tensor<4x4x4xf32>) -> tensor<4x4x4xf32>
  // expected-warning @below {{no rows share a weight}}
  %2 = linalg.generic {indexing_maps = [#left, #shared, #result], iterator_types = ["parallel", "parallel", "parallel", "reduction"]}
      ins(%x, %w : tensor<4x4x4xf32>, !w) outs(%x : tensor<4x4x4xf32>) attrs = {refuse} {
  ^bb0(%a: f32, %b: f32, %c: f32):
    %row = linalg.index 1 : index
    %column = linalg.index 2 : index
    %is_seen = arith.cmpi ule, %column, %row : index
    %product = arith.mulf %a, %b : f32
    %sum = arith.addf %c, %product : f32
    %kept = arith.select %is_seen, %sum, %c : f32
    linalg.yield %kept : f32
  } -> tensor<4x4x4xf32>
  // expected-warning @below {{the op is not a linalg op on ranked tensors}}
  linalg.abs {refuse} ins(%m : memref<4xf32>) outs(%m : memref<4xf32>)
  return
}
