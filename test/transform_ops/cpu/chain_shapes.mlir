// RUN: %{python} %S/Inputs/rewrite.py %s tile_contraction 'register_tile = [2, 4, 4], block = [2, 0, 2], pack_others' \
// RUN:   | FileCheck %s --check-prefixes=CHECK,TILE
// RUN: %{python} %S/Inputs/rewrite.py %s vectorize_contraction 'register_tile = [2, 4, 4]' \
// RUN:   | FileCheck %s --check-prefixes=CHECK,VECTOR --implicit-check-not=linalg

// Contractions that are not a plain product of two matrices.

// A lane with no element never sees the remainder.
// CHECK-LABEL: @could_trap
// TILE:          scf.forall
// VECTOR:        arith.remsi {{.*}} : i32
func.func @could_trap(%x: tensor<3x2xi32>, %y: tensor<3x3xi32>) -> tensor<3x3xi32> {
  %w = arith.constant dense<[[2, 3, 4], [5, -2, 3]]> : tensor<2x3xi32>
  %0 = linalg.generic {iterator_types = ["parallel", "parallel", "reduction"], indexing_maps = [
      affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>]}
      ins(%x, %w : tensor<3x2xi32>, tensor<2x3xi32>) outs(%y : tensor<3x3xi32>) attrs = {accept} {
  ^bb0(%a: i32, %b: i32, %c: i32):
    %rest = arith.remsi %a, %b : i32
    %sum = arith.addi %c, %rest : i32
    linalg.yield %sum : i32
  } -> tensor<3x3xi32>
  return %0 : tensor<3x3xi32>
}

// CHECK-LABEL: @booleans
// TILE:          scf.forall
// VECTOR:        arith.andi {{.*}} : vector<4xi1>
!bits = tensor<4x4xi1>
func.func @booleans(%x: !bits, %w: !bits) -> !bits {
  %0 = linalg.matmul {accept} ins(%x, %w : !bits, !bits) outs(%x : !bits) -> !bits
  return %0 : !bits
}

// CHECK-LABEL: @dot
// TILE:          scf.forall
// VECTOR:        arith.muli {{.*}} : vector<
func.func @dot(%x: tensor<?xi32>, %y: tensor<?xi32>, %start: tensor<i32>) -> tensor<i32> {
  %0 = linalg.dot {accept} ins(%x, %y : tensor<?xi32>, tensor<?xi32>) outs(%start : tensor<i32>) -> tensor<i32>
  return %0 : tensor<i32>
}

// CHECK-LABEL: @convolution
// TILE:          scf.forall
// VECTOR:        arith.mulf {{.*}} : vector<4xf32>
func.func @convolution(%x: tensor<9xf32>, %w: tensor<3xf32>, %y: tensor<7xf32>) -> tensor<7xf32> {
  %0 = linalg.conv_1d {accept} ins(%x, %w : tensor<9xf32>, tensor<3xf32>) outs(%y : tensor<7xf32>) -> tensor<7xf32>
  return %0 : tensor<7xf32>
}
