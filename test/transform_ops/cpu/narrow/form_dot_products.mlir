// DEFINE: %{cpu} = triple = "x86_64", cpu = "haswell"
// DEFINE: %{form} = %{python} %S/../Inputs/rewrite.py %s form_dot_products '%{cpu}' | FileCheck %s --check-prefixes
// RUN: %{form}=CHECK,WORDS
// RUN: %{contract} %s form_dot_products '%{cpu}'
// REDEFINE: %{cpu} = triple = "x86_64", cpu = "znver4"
// RUN: %{form}=CHECK,MIXED
// REDEFINE: %{cpu} = triple = "aarch64", cpu = "neoverse-n1"
// RUN: %{form}=CHECK,SIGNED

// CHECK-LABEL: @with_points
// MIXED:         arith.xori
// WORDS:         ins({{.*}} : tensor<3x7xi16>, tensor<7x5xi16>, tensor<3x2xi8>)
// MIXED:         ins({{.*}} : tensor<3x7xi8>, tensor<7x5xi8>, tensor<1x4xi8>)
// MIXED:           arith.extui
// SIGNED-NOT:    arith.{{xori|extui}}
// CHECK:           arith.muli {{.*}} {tenon.dot}
// CHECK:         tensor.extract_slice
// The weight is summed as it is stored, so that a constant's sums can be folded.
// CHECK:         ins(%arg1, %{{.*}} : tensor<7x5xi8>, tensor<7xi8>) outs(%{{.*}} : tensor<5xi32>)
func.func @with_points(%x: tensor<3x7xi8>, %w: tensor<7x5xi8>, %y: tensor<3x5xi32>, %given: tensor<1xi32>) -> tensor<3x5xi32> {
  %c0 = arith.constant 0 : index
  %p = arith.constant 127 : i32
  %q = tensor.extract %given[%c0] : tensor<1xi32>
  %r = linalg.quantized_matmul {accept} ins(%x, %w, %p, %q : tensor<3x7xi8>, tensor<7x5xi8>, i32, i32)
      outs(%y : tensor<3x5xi32>) -> tensor<3x5xi32>
  return %r : tensor<3x5xi32>
}

// CHECK-LABEL: @unsigned_of_any_size
// CHECK:         arith.muli {{.*}} {tenon.dot}
func.func @unsigned_of_any_size(%x: tensor<?x?xi8>, %w: tensor<?x3xi8>, %y: tensor<?x3xi32>) -> tensor<?x3xi32> {
  %r = linalg.matmul {accept, cast = #linalg.type_fn<cast_unsigned>} ins(%x, %w : tensor<?x?xi8>, tensor<?x3xi8>)
      outs(%y : tensor<?x3xi32>) -> tensor<?x3xi32>
  return %r : tensor<?x3xi32>
}

// One zero point is in the body, and the other in an op before it.
// CHECK-LABEL: @points_of_rows_and_channels
// CHECK:         arith.muli {{.*}} {tenon.dot}
func.func @points_of_rows_and_channels(%x: tensor<?x6xi8>, %p: tensor<?xi8>, %w: tensor<3x6xi8>, %q: tensor<3xi8>,
    %y: tensor<?x3xi32>) -> tensor<?x3xi32> {
  %empty = tensor.empty() : tensor<3x6xi32>
  %shifted = linalg.generic {iterator_types = ["parallel", "parallel"],
      indexing_maps = [affine_map<(n, k) -> (n, k)>, affine_map<(n, k) -> (n)>, affine_map<(n, k) -> (n, k)>]}
      ins(%w, %q : tensor<3x6xi8>, tensor<3xi8>) outs(%empty : tensor<3x6xi32>) {
  ^bb0(%byte: i8, %point: i8, %out: i32):
    %0 = arith.extsi %byte : i8 to i32
    %1 = arith.extsi %point : i8 to i32
    %2 = arith.subi %0, %1 : i32
    linalg.yield %2 : i32
  } -> tensor<3x6xi32>
  %r = linalg.generic {iterator_types = ["parallel", "parallel", "reduction"], indexing_maps = [affine_map<(m, n, k) -> (m, k)>,
      affine_map<(m, n, k) -> (m)>, affine_map<(m, n, k) -> (n, k)>, affine_map<(m, n, k) -> (m, n)>]}
      ins(%x, %p, %shifted : tensor<?x6xi8>, tensor<?xi8>, tensor<3x6xi32>) outs(%y : tensor<?x3xi32>) attrs = {accept} {
  ^bb0(%byte: i8, %point: i8, %weight: i32, %sum: i32):
    %0 = arith.extui %byte : i8 to i32
    %1 = arith.extui %point : i8 to i32
    %2 = arith.subi %0, %1 : i32
    %3 = arith.muli %2, %weight : i32
    %4 = arith.addi %sum, %3 : i32
    linalg.yield %4 : i32
  } -> tensor<?x3xi32>
  return %r : tensor<?x3xi32>
}

// CHECK-LABEL: @nibbles
// WORDS:         arith.extsi %{{.*}} : i4 to i16
// MIXED:         arith.extsi %{{.*}} : i4 to i8
// CHECK:         arith.muli {{.*}} {tenon.dot}
func.func @nibbles(%x: tensor<2x4xi8>, %w: tensor<4x3xi4>, %y: tensor<2x3xi32>) -> tensor<2x3xi32> {
  %r = linalg.matmul {accept} ins(%x, %w : tensor<2x4xi8>, tensor<4x3xi4>) outs(%y : tensor<2x3xi32>) -> tensor<2x3xi32>
  return %r : tensor<2x3xi32>
}

// CHECK-LABEL: @padded
// MIXED:         arith.constant 123 : i8
// CHECK:         arith.muli {{.*}} {tenon.dot}
func.func @padded(%x: tensor<1x2x2x5xi8>, %w: tensor<2x2x5x3xi8>, %y: tensor<1x2x2x3xi32>) -> tensor<1x2x2x3xi32> {
  %edge = arith.constant -5 : i8
  %p = arith.constant -5 : i32
  %q = arith.constant 2 : i32
  %padded = tensor.pad %x low[0, 1, 0, 0] high[0, 0, 1, 0] {
  ^bb0(%n: index, %i: index, %j: index, %c: index):
    tensor.yield %edge : i8
  } : tensor<1x2x2x5xi8> to tensor<1x3x3x5xi8>
  %r = linalg.conv_2d_nhwc_hwcf_q {accept} ins(%padded, %w, %p, %q : tensor<1x3x3x5xi8>, tensor<2x2x5x3xi8>, i32, i32)
      outs(%y : tensor<1x2x2x3xi32>) -> tensor<1x2x2x3xi32>
  return %r : tensor<1x2x2x3xi32>
}

func.func private @refusals(%x: tensor<4x4xi8>, %y: tensor<4x4xi32>, %f: tensor<4x4xf32>, %v: tensor<4xi8>, %s: tensor<i32>,
    %column: tensor<4x1xi8>, %row: tensor<1x4xi8>) {
  // expected-warning @below {{the target is not a contraction on tensors into i32}}
  %0 = linalg.matmul {refuse} ins(%f, %f : tensor<4x4xf32>, tensor<4x4xf32>) outs(%f : tensor<4x4xf32>) -> tensor<4x4xf32>
  // expected-warning @below {{the factors are not integers of up to 8 bits}}
  %1 = linalg.matmul {refuse} ins(%y, %x : tensor<4x4xi32>, tensor<4x4xi8>) outs(%y : tensor<4x4xi32>) -> tensor<4x4xi32>
  // expected-warning @below {{no input is read for several results}}
  %2 = linalg.dot {refuse} ins(%v, %v : tensor<4xi8>, tensor<4xi8>) outs(%s : tensor<i32>) -> tensor<i32>
  // expected-warning @below {{no reduction loop of}}
  %3 = linalg.matmul {refuse} ins(%column, %row : tensor<4x1xi8>, tensor<1x4xi8>) outs(%y : tensor<4x4xi32>) -> tensor<4x4xi32>
  // expected-warning @below {{a factor is not an input's element, less a zero point}}
  %4 = linalg.matmul {refuse} ins(%f, %x : tensor<4x4xf32>, tensor<4x4xi8>) outs(%y : tensor<4x4xi32>) -> tensor<4x4xi32>
  return
}
