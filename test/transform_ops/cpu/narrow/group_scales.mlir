// RUN: %{python} %S/../Inputs/rewrite.py %s factor_sum reassociate | FileCheck %s

#mul = #linalg.elementwise_kind<mul>
#all = affine_map<(n, g, k) -> (n, g, k)>
#groups = affine_map<(n, g, k) -> (n, g)>
!w = tensor<2x2x16xf32>

// The scales are powers of two, so the bits stay the same.
// CHECK-LABEL: @one_row
// CHECK:         ins({{.*}} : tensor<2x32xf32>, tensor<32xf32>, tensor<2x2xf32>, tensor<16xi8>)
// CHECK:           arith.mulf {{.*}} {tenon.group_factor}
func.func @one_row(%x: tensor<32xf32>, %w: !w) -> tensor<2xf32> {
  %zeros = arith.constant dense<0.0> : tensor<2xf32>
  %scales = arith.constant dense<[[0.5, 4.0], [2.0, 0.25]]> : tensor<2x2xf32>
  %empty = tensor.empty() : !w
  %scaled = linalg.elementwise kind = #mul indexing_maps = [#all, #groups, #all]
      ins(%w, %scales : !w, tensor<2x2xf32>) outs(%empty : !w) -> !w
  %flat = tensor.collapse_shape %scaled [[0], [1, 2]] : !w into tensor<2x32xf32>
  %y = linalg.matvec {accept} ins(%flat, %x : tensor<2x32xf32>, tensor<32xf32>) outs(%zeros : tensor<2xf32>) -> tensor<2xf32>
  return %y : tensor<2xf32>
}

// Many rows share one expansion of the weight, which is cheaper.
func.func private @many_rows(%x: tensor<32x5xf32>, %w: !w) -> tensor<2x5xf32> {
  %zeros = arith.constant dense<0.0> : tensor<2x5xf32>
  %scales = arith.constant dense<[[0.5, 4.0], [2.0, 0.25]]> : tensor<2x2xf32>
  %empty = tensor.empty() : !w
  %scaled = linalg.elementwise kind = #mul indexing_maps = [#all, #groups, #all]
      ins(%w, %scales : !w, tensor<2x2xf32>) outs(%empty : !w) -> !w
  %flat = tensor.collapse_shape %scaled [[0], [1, 2]] : !w into tensor<2x32xf32>
  // expected-warning @below {{cannot factor the sum}}
  %y = linalg.matmul {refuse} ins(%flat, %x : tensor<2x32xf32>, tensor<32x5xf32>) outs(%zeros : tensor<2x5xf32>) -> tensor<2x5xf32>
  return %y : tensor<2x5xf32>
}
