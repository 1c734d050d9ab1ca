// RUN: tenon-opt %s --transform-interpreter=entry-point=tenon_forward_stores | FileCheck %s

// MLIR's SubViewOp::getDroppedDims crashes on this view.
// CHECK-LABEL: @unit_dimension_kept
// CHECK:         return %arg2
!v = memref<5x1xf32, strided<[6, 2], offset: ?>>
func.func @unit_dimension_kept(%m: memref<4x5x6xf32>, %i: index, %x: f32) -> f32 {
  %c0 = arith.constant 0 : index
  %v = memref.subview %m[%i, 0, 0] [1, 5, 1] [1, 1, 2] : memref<4x5x6xf32> to !v
  memref.store %x, %v[%i, %c0] : !v
  %r = memref.load %m[%i, %i, %c0] : memref<4x5x6xf32>
  return %r : f32
}

// Lanes that leave a row never come back to it.
// CHECK-LABEL: @same_row
// CHECK:         return %arg2
func.func @same_row(%m: memref<?x?xf32>, %i: index, %x: f32, %v: vector<8xf32>) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  memref.store %x, %m[%i, %c0] : memref<?x?xf32>
  vector.store %v, %m[%i, %c1] : memref<?x?xf32>, vector<8xf32>
  %r = memref.load %m[%i, %c0] : memref<?x?xf32>
  return %r : f32
}

// CHECK-LABEL: @starts_past_the_row
// CHECK:         memref.load
func.func @starts_past_the_row(%m: memref<2x4xf32>, %x: f32, %v: vector<4xf32>) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  memref.store %x, %m[%c1, %c0] : memref<2x4xf32>
  vector.store %v, %m[%c0, %c4] : memref<2x4xf32>, vector<4xf32>
  %r = memref.load %m[%c1, %c0] : memref<2x4xf32>
  return %r : f32
}
