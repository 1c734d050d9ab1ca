// What one step of a lowering does to the ops that later steps look at.

// RUN: tenon-opt %s --transform-preload-library=transform-library-paths=%S/Inputs/scripts.mlir \
// RUN:   --transform-interpreter=entry-point=lower > %t
// RUN: FileCheck %s --implicit-check-not=linalg.unpack < %t
// RUN: %{execute} --compare %s < %t

!plain = tensor<4x4xi32>
!blocked = tensor<2x2x2x2xi32>

// Lowering the first user takes the unpack away, and so shows the second that
// the pack is of a constant. It moves data, so it has to stay.
// CHECK-LABEL: @becomes_constant(
// CHECK: linalg.pack
func.func @becomes_constant() -> (!plain, !plain) {
  %w = arith.constant dense<[[[[0, 1], [2, 3]], [[4, 5], [6, 7]]], [[[8, 9], [10, 11]], [[12, 13], [14, 15]]]]> : !blocked
  %e = tensor.empty() : !blocked
  %out = tensor.empty() : !plain
  %copy = linalg.copy ins(%w : !blocked) outs(%e : !blocked) -> !blocked
  %u = linalg.unpack %copy inner_dims_pos = [0, 1] inner_tiles = [2, 2] into %out : !blocked -> !plain
  %p = linalg.pack %u inner_dims_pos = [0, 1] inner_tiles = [2, 2] into %e {target} : !plain -> !blocked
  %sum = linalg.add ins(%p, %copy : !blocked, !blocked) outs(%copy : !blocked) -> !blocked
  %product = linalg.mul ins(%p, %copy : !blocked, !blocked) outs(%copy : !blocked) -> !blocked
  %0 = linalg.unpack %sum inner_dims_pos = [0, 1] inner_tiles = [2, 2] into %out : !blocked -> !plain
  %1 = linalg.unpack %product inner_dims_pos = [0, 1] inner_tiles = [2, 2] into %out : !blocked -> !plain
  return %0, %1 : !plain, !plain
}

// The unpack is erased for one of its two uses of the result.
// CHECK-LABEL: @unpacked_into_itself(
// CHECK: %[[R:.*]] = linalg.generic
// CHECK: return %[[R]]
func.func @unpacked_into_itself(%x: !plain) -> !plain {
  %0 = linalg.add {target} ins(%x, %x : !plain, !plain) outs(%x : !plain) -> !plain
  %1 = linalg.unpack %0 inner_dims_pos = [] inner_tiles = [] into %0 : !plain -> !plain
  return %1 : !plain
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %pad = arith.constant 0 : i32
  %0:2 = func.call @becomes_constant() : () -> (!plain, !plain)
  %v0 = vector.transfer_read %0#0[%c0, %c0], %pad : !plain, vector<4x4xi32>
  %v1 = vector.transfer_read %0#1[%c0, %c0], %pad : !plain, vector<4x4xi32>
  vector.print %v0 : vector<4x4xi32>
  vector.print %v1 : vector<4x4xi32>
  return
}
