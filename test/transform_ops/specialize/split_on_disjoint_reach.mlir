// A passed test speaks of the tested elements, and of nothing else.
// RUN: tenon-opt %s --transform-interpreter | FileCheck %s
// The knowledge outlives MLIR's clean-ups, and promises LLVM nothing.
// RUN: tenon-opt %s --transform-interpreter=entry-point=split --canonicalize --cse --transform-interpreter=entry-point=forward \
// RUN:   | FileCheck %s --implicit-check-not=distinct_objects

!any = !transform.any_op
!half = memref<4xi32, strided<[1], offset: ?>>

module attributes {transform.with_named_sequence} {

// CHECK-LABEL: @inside(
// CHECK: scf.if
// CHECK-NOT: memref.load
// CHECK: } else {
func.func @inside(%a: !half, %b: !half, %x: i32, %y: i32, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    %part = memref.subview %a[0][2][1] : !half to memref<2xi32, strided<[1], offset: ?>>
    memref.store %x, %b[%i] : !half
    memref.store %y, %part[%i] : memref<2xi32, strided<[1], offset: ?>>
    %again = memref.load %b[%i] : !half
    vector.print %again : i32
  }
  return
}

// Where this view lies is not known before the loop, so it can't be tested.
// CHECK-LABEL: @reinterpreted(
// CHECK: scf.if
// CHECK: memref.reinterpret_cast
// CHECK: memref.load
// CHECK: } else {
func.func @reinterpreted(%a: !half, %b: !half, %x: i32, %y: i32, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    memref.store %y, %a[%i] : !half
    %far = memref.reinterpret_cast %a to offset: [%i], sizes: [4], strides: [1] : !half to !half
    memref.store %x, %b[%i] : !half
    memref.store %y, %far[%c0] : !half
    %again = memref.load %b[%i] : !half
    vector.print %again : i32
  }
  return
}

// This one is made ahead, and shares its source's tag.
// CHECK-LABEL: @invariant(
// CHECK: %[[WHOLE:.*]] = memref.reinterpret_cast
// CHECK: scf.if
// CHECK-NEXT: memref.assume_alignment %arg0, 1 {tenon.disjoint = [[TAG:.*]]} :
// CHECK: memref.assume_alignment %[[WHOLE]], 1 {tenon.disjoint = [[TAG]]} :
// CHECK-NOT: memref.load
// CHECK: } else {
func.func @invariant(%a: !half, %b: !half, %x: i32, %y: i32, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    memref.store %y, %a[%i] : !half
    %whole = memref.reinterpret_cast %a to offset: [0], sizes: [8], strides: [1] : !half to memref<8xi32>
    memref.store %x, %b[%i] : !half
    memref.store %y, %whole[%i] : memref<8xi32>
    %again = memref.load %b[%i] : !half
    vector.print %again : i32
  }
  return
}

func.func private @write_start(%a: !half, %y: i32) {
  %c0 = arith.constant 0 : index
  %whole = memref.reinterpret_cast %a to offset: [0], sizes: [8], strides: [1] : !half to memref<8xi32>
  memref.store %y, %whole[%c0] : memref<8xi32>
  return
}

// CHECK-LABEL: @called(
// CHECK: scf.if
// CHECK: call @write_start
// CHECK: memref.load
// CHECK: } else {
func.func @called(%a: !half, %b: !half, %x: i32, %y: i32, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    memref.store %y, %a[%i] : !half
    memref.store %x, %b[%i] : !half
    func.call @write_start(%a, %y) : (!half, i32) -> ()
    %again = memref.load %b[%i] : !half
    vector.print %again : i32
  }
  return
}

// Tags outside the arm of their test mean nothing.
// CHECK-LABEL: @taken_apart(
// CHECK: memref.load
func.func @taken_apart(%a: !half, %b: !half, %x: i32, %y: i32, %i: index) -> i32 {
  %p = memref.assume_alignment %a, 1 {tenon.disjoint = distinct[0]<>} : !half
  %q = memref.assume_alignment %b, 1 {tenon.disjoint = distinct[1]<>} : !half
  memref.store %x, %q[%i] : !half
  memref.store %y, %p[%i] : !half
  %again = memref.load %q[%i] : !half
  return %again : i32
}

transform.named_sequence @split(%root: !any {transform.readonly}) {
  transform.tenon.split_on_disjoint %root {within} : !any
  transform.yield
}
transform.named_sequence @forward(%root: !any {transform.readonly}) {
  transform.tenon.forward_stores %root : !any
  transform.yield
}
transform.named_sequence @__transform_main(%root: !any {transform.readonly}) {
  transform.include @split failures(propagate) (%root) : (!any) -> ()
  transform.include @forward failures(propagate) (%root) : (!any) -> ()
  transform.yield
}

}
