// RUN: %{python} %S/../Inputs/rewrite.py %s pack_weights 'layout = [0, 2, 0]' | FileCheck %s
// RUN: %{contract} %s pack_weights 'layout = [0, 2, 0]'

!x = tensor<?x2xf32>
!y = tensor<?x3xf32>
!w = tensor<2x3xf32>

// The last panel is padded.
// CHECK-LABEL: @transposed
// CHECK:         %[[PANELS:.*]] = linalg.pack {{.*}} padding_value{{.*}} inner_dims_pos = [0] inner_tiles = [2]
// CHECK:         %[[PLAIN:.*]] = linalg.unpack %[[PANELS]]
// CHECK:         linalg.transpose ins(%[[PLAIN]]
func.func @transposed(%x: !x, %y: !y) -> !y {
  %stored = arith.constant dense<[[1., 2.], [3., 4.], [5., 6.]]> : tensor<3x2xf32>
  %empty = tensor.empty() : !w
  %w = linalg.transpose ins(%stored : tensor<3x2xf32>) outs(%empty : !w) permutation = [1, 0]
  %0 = linalg.matmul {accept} ins(%x, %w : !x, !w) outs(%y : !y) -> !y
  return %0 : !y
}

// A quantized weight is packed as it is stored.
// CHECK-LABEL: @quantized
// CHECK:         linalg.pack {{.*}} -> tensor<2x2x2xi8>
func.func @quantized(%x: !x, %y: !y) -> !y {
  %stored = arith.constant dense<[[1, 2, 3], [-4, -5, -6]]> : tensor<2x3xi8>
  %empty = tensor.empty() : !w
  %w = linalg.copy ins(%stored : tensor<2x3xi8>) outs(%empty : !w) -> !w
  %0 = linalg.matmul {accept} ins(%x, %w : !x, !w) outs(%y : !y) -> !y
  return %0 : !y
}

func.func private @refusals(%x: !x, %w: !w, %y: !y) {
  // expected-warning @below {{cannot pack the weight: the operand that the rows share is not a constant}}
  %0 = linalg.matmul {refuse} ins(%x, %w : !x, !w) outs(%y : !y) -> !y
  %splat = arith.constant dense<1.0> : !w
  // expected-warning @below {{the weight is one value}}
  %1 = linalg.matmul {refuse} ins(%x, %splat : !x, !w) outs(%y : !y) -> !y
  %panels = arith.constant dense<[[[1., 2.], [3., 4.]], [[5., 6.], [7., 8.]]]> : tensor<2x2x2xf32>
  %plain = linalg.unpack %panels outer_dims_perm = [1, 0] inner_dims_pos = [1] inner_tiles = [2] into %w : tensor<2x2x2xf32> -> !w
  // expected-warning @below {{the weight is already blocked}}
  %2 = linalg.matmul {refuse} ins(%x, %plain : !x, !w) outs(%y : !y) -> !y
  // expected-warning @below {{the target is not a linalg op on tensors that reduces two inputs}}
  %3 = linalg.abs {refuse} ins(%w : !w) outs(%w : !w) -> !w
  return
}
