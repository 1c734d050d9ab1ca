// RUN: %{python} %S/../Inputs/rewrite.py %s pack_nibbles | FileCheck %s
// RUN: %{contract} %s pack_nibbles

#all = affine_map<(n, k, part) -> (n, k, part)>
#bytes = affine_map<(n, k, part) -> (n, k)>
#parts = affine_map<(n, k, part) -> (part)>

// Nine terms take two words.
// CHECK-LABEL: @elements
// CHECK-NOT:     xi4>
// CHECK:         arith.constant {{.*}} : tensor<2x2xi32>
// CHECK-NOT:     arith.sitofp
func.func @elements(%x: tensor<9xf32>, %y: tensor<2xf32>) -> tensor<2xf32> {
  %stored = arith.constant dense<[[0, -8], [1, -7], [2, -6], [3, -5], [4, -4], [5, -3], [6, -2], [7, -1], [-8, 7]]> : tensor<9x2xi4>
  %empty = tensor.empty() : tensor<9x2xf32>
  %w = linalg.copy ins(%stored : tensor<9x2xi4>) outs(%empty : tensor<9x2xf32>) -> tensor<9x2xf32>
  %r = linalg.vecmat {accept} ins(%x, %w : tensor<9xf32>, tensor<9x2xf32>) outs(%y : tensor<2xf32>) -> tensor<2xf32>
  return %r : tensor<2xf32>
}

// Only the next op shows that four bits matter.
// CHECK-LABEL: @masked_later
// CHECK:         arith.constant {{.*}} : tensor<2x1xi32>
// CHECK-NOT:     arith.shrsi
func.func @masked_later(%x: tensor<4xf32>, %y: tensor<2xf32>) -> tensor<2xf32> {
  %stored = arith.constant dense<[[-128, 127], [-1, 90]]> : tensor<2x2xi8>
  %amounts = arith.constant dense<[4, 0]> : tensor<2xi8>
  %empty = tensor.empty() : tensor<2x2x2xi8>
  %shifted = linalg.generic {indexing_maps = [#bytes, #parts, #all], iterator_types = ["parallel", "parallel", "parallel"]}
      ins(%stored, %amounts : tensor<2x2xi8>, tensor<2xi8>) outs(%empty : tensor<2x2x2xi8>) {
  ^bb0(%byte: i8, %amount: i8, %out: i8):
    %low = arith.shrsi %byte, %amount : i8
    linalg.yield %low : i8
  } -> tensor<2x2x2xi8>
  %flat = tensor.collapse_shape %shifted [[0], [1, 2]] : tensor<2x2x2xi8> into tensor<2x4xi8>
  %floats = tensor.empty() : tensor<2x4xf32>
  %w = linalg.map ins(%flat : tensor<2x4xi8>) outs(%floats : tensor<2x4xf32>) (%low: i8, %out: f32) {
    %mask = arith.constant 15 : i8
    %nibble = arith.andi %low, %mask : i8
    %float = arith.uitofp %nibble : i8 to f32
    linalg.yield %float : f32
  }
  %r = linalg.matvec {accept} ins(%w, %x : tensor<2x4xf32>, tensor<4xf32>) outs(%y : tensor<2xf32>) -> tensor<2xf32>
  return %r : tensor<2xf32>
}

func.func private @refusals(%x: tensor<2xf32>) -> (tensor<2xf32>, tensor<2xf32>) {
  %stored = arith.constant dense<[[-128, 127], [-1, 90]]> : tensor<2x2xi8>
  %empty = tensor.empty() : tensor<2x2xf32>
  %w = linalg.map ins(%stored : tensor<2x2xi8>) outs(%empty : tensor<2x2xf32>) (%byte: i8, %out: f32) {
    %mask = arith.constant 31 : i8
    %five_bits = arith.andi %byte, %mask : i8
    %float = arith.uitofp %five_bits : i8 to f32
    linalg.yield %float : f32
  }
  // expected-warning @below {{no input is computed from a constant through an integer of at most 16 values}}
  %0 = linalg.matvec {refuse} ins(%w, %x : tensor<2x2xf32>, tensor<2xf32>) outs(%x : tensor<2xf32>) -> tensor<2xf32>
  // expected-warning @below {{the target is not a linalg op on tensors that reduces two inputs}}
  %1 = linalg.abs {refuse} ins(%x : tensor<2xf32>) outs(%x : tensor<2xf32>) -> tensor<2xf32>
  return %0, %1 : tensor<2xf32>, tensor<2xf32>
}
