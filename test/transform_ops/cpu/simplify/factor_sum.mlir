// RUN: %{python} %S/../Inputs/rewrite.py %s factor_sum reassociate | FileCheck %s
// RUN: %{contract} %s factor_sum reassociate
// RUN: not tenon-opt %s --transform-preload-library=transform-library-paths=%S/../Inputs/scripts.mlir \
// RUN:   --transform-interpreter=entry-point=factor_exactly 2>&1 | FileCheck %s --check-prefix=EXACT
// EXACT: error: cannot factor the sum: another order could change the result; set 'reassociate'

!x = tensor<2x4xf32>
!w = tensor<4x4xf32>
#all = affine_map<(i, j) -> (i, j)>
#rows = affine_map<(i, j) -> (i)>
#columns = affine_map<(i, j) -> (j)>
#mul = #linalg.elementwise_kind<mul>

// The factors are powers of two, so the bits stay the same.
// CHECK-LABEL: @scaled_rows
// CHECK-NOT:     {{kind<mul>|arith.mulf}}
// CHECK:         %[[SUMS:.*]] = linalg.matmul
// CHECK:         linalg.generic {{.*}} ins(%[[SUMS]], %{{.*}} : tensor<2x4xf32>, tensor<2xf32>)
// CHECK:           arith.mulf
func.func @scaled_rows(%x: !x, %w: !w) -> !x {
  %zeros = arith.constant dense<0.0> : !x
  %scales = arith.constant dense<[0.5, 4.0]> : tensor<2xf32>
  %0 = linalg.elementwise kind = #mul indexing_maps = [#all, #rows, #all] ins(%x, %scales : !x, tensor<2xf32>) outs(%x : !x) -> !x
  %1 = linalg.matmul {accept} ins(%0, %w : !x, !w) outs(%zeros : !x) -> !x
  return %1 : !x
}

func.func private @refusals(%x: !x, %w: !w, %unknown: tensor<2xf32>) {
  %zeros = arith.constant dense<0.0> : !x
  %scales = arith.constant dense<[0.5, 4.0]> : tensor<2xf32>
  %0 = linalg.elementwise kind = #mul indexing_maps = [#all, #rows, #all] ins(%x, %unknown : !x, tensor<2xf32>) outs(%x : !x) -> !x
  // expected-warning @below {{cannot factor the sum: the factor may be huge or infinite}}
  %1 = linalg.matmul {refuse} ins(%0, %w : !x, !w) outs(%zeros : !x) -> !x
  %of_terms = arith.constant dense<[1., 2., 3., 4.]> : tensor<4xf32>
  %2 = linalg.elementwise kind = #mul indexing_maps = [#all, #columns, #all] ins(%x, %of_terms : !x, tensor<4xf32>) outs(%x : !x) -> !x
  // expected-warning @below {{no factor is the same for all the terms of a sum}}
  %3 = linalg.matmul {refuse} ins(%2, %w : !x, !w) outs(%zeros : !x) -> !x
  %4 = linalg.elementwise kind = #mul indexing_maps = [#all, #rows, #all] ins(%x, %scales : !x, tensor<2xf32>) outs(%x : !x) -> !x
  // expected-warning @below {{the sum does not start from zero}}
  %5 = linalg.matmul {refuse} ins(%4, %w : !x, !w) outs(%x : !x) -> !x
  // expected-warning @below {{no input is a product that only this op reads}}
  %6 = linalg.matmul {refuse} ins(%4, %w : !x, !w) outs(%zeros : !x) -> !x
  %all = arith.constant dense<[0.5, 2.0, 3.0, 4.0]> : tensor<4xf32>
  %longer = linalg.elementwise kind = #mul indexing_maps = [#all, #rows, #all] ins(%w, %all : !w, tensor<4xf32>) outs(%w : !w) -> !w
  %top = tensor.extract_slice %longer[0, 0] [2, 4] [1, 1] : !w to !x
  // expected-warning @below {{cannot factor the sum}}
  %8 = linalg.matmul {refuse} ins(%top, %w : !x, !w) outs(%zeros : !x) -> !x
  // expected-warning @below {{the target is not a contraction on tensors}}
  %7 = linalg.abs {refuse} ins(%x : !x) outs(%x : !x) -> !x
  return
}
