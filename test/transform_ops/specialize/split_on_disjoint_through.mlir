// RUN: tenon-opt %s --transform-interpreter --verify-diagnostics | FileCheck %s

// The division before the assertion was sure to run. The one after it was not.
// CHECK-LABEL: func.func @asserted(
// CHECK:         arith.remui
// CHECK-NOT:     arith.divui
// CHECK:         arith.muli
// CHECK-NOT:     arith.divui
// CHECK:         memref.assume_alignment {{.*}} {tenon.disjoint
// CHECK:         cf.assert
// CHECK-NEXT:    arith.divui
func.func @asserted(%a: memref<8xi32>, %b: memref<8xi32>, %x: i32, %d: i32, %ok: i1) {
  memref.copy %a, %b {first} : memref<8xi32> to memref<8xi32>
  %rest = arith.remui %d, %x : i32
  cf.assert %ok, "the divisor is zero"
  %part = arith.divui %rest, %d : i32
  %square = arith.muli %x, %x : i32
  linalg.fill {last} ins(%part : i32) outs(%a : memref<8xi32>)
  return
}

// The size of a tile is a symbol in a branch too.
// CHECK-LABEL: func.func @tiled(
// CHECK:         memref.assume_alignment {{.*}} {tenon.disjoint
func.func @tiled(%a: memref<?xi32>, %b: memref<?xi32>, %n: index) {
  affine.for %i = 0 to 8 {
    %tile = memref.alloc(%n) : memref<?xi32>
    %c0 = arith.constant 0 : index
    %size = memref.dim %tile, %c0 : memref<?xi32>
    affine.for %j = 0 to %size {
      %v = affine.load %a[%j] : memref<?xi32>
      affine.store %v, %b[%i + %j] : memref<?xi32>
    }
  } {first, last}
  return
}

func.func @loaded_bound(%a: memref<8xindex>, %b: memref<8xindex>) {
  // expected-warning @below {{an affine op would lose a symbol inside the branch}}
  %n = affine.load %a[0] {first} : memref<8xindex>
  // expected-note @below {{this op needs one that the copied code defines}}
  affine.for %i = 0 to %n {
    affine.store %n, %b[%i] : memref<8xindex>
  } {last}
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %first = transform.structured.match attributes {first} in %root : (!transform.any_op) -> !transform.any_op
    %last = transform.structured.match attributes {last} in %root : (!transform.any_op) -> !transform.any_op
    transform.tenon.split_on_disjoint %first with (through = %last) {warn_refused}
      : (!transform.any_op, !transform.any_op) -> ()
    transform.yield
  }
}
