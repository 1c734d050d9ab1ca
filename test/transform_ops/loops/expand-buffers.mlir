// RUN: tenon-opt %s --transform-interpreter --verify-diagnostics | FileCheck %s
// RUN: %{contract} %s expand_buffers ''

!any = !transform.any_op
!v = memref<8xi32>

// With a row of the temporary for each iteration, the loop can be distributed.
// CHECK-LABEL: func @reversed(
// CHECK:       %[[ROWS:.*]] = memref.alloc() {{.*}} : memref<3x8xi32>
// CHECK:       affine.for %{{.*}} = 2 to 8 step 2
// CHECK:         memref.store %{{.*}}, %[[ROWS]]
// CHECK:       affine.for %{{.*}} = 2 to 8 step 2
// CHECK:         memref.load %[[ROWS]]
// CHECK:       memref.dealloc %[[ROWS]]
func.func @reversed(%m: memref<8x8xi32>) {
  %t = memref.alloca() : !v
  affine.for %i = 2 to 8 step 2 {
    affine.for %j = 0 to 8 {
      %v = affine.load %m[%i, %j] : memref<8x8xi32>
      affine.store %v, %t[%j] : !v
    }
    affine.for %j = 0 to 8 {
      %v = affine.load %t[7 - %j] : !v
      affine.store %v, %m[%i, %j] : memref<8x8xi32>
    }
  } {accept, mark, split}
  return
}

func.func @refused(%m: !v, %x: i32, %n: index, %wide: vector<8xi32>) {
  // expected-warning @below {{cannot expand the buffers: the loop writes no local buffer}}
  // expected-note @below {{the target is here}}
  affine.for %i = 0 to 8 {
    affine.store %x, %m[%i] : !v
  } {mark, refuse}
  // expected-note @below {{this is the buffer}}
  %kept = memref.alloca() : !v
  // expected-warning @below {{what an iteration writes may be read by another, or after the loop}}
  affine.for %i = 0 to 8 {
    %v = affine.load %kept[0] : !v
    affine.store %v, %kept[%i] : !v
  } {mark, refuse}
  // expected-note @below {{this is the buffer}}
  %whole = memref.alloca() : !v
  // expected-warning @below {{the loop does more with a buffer than load and store its elements}}
  affine.for %i = 0 to 8 {
    affine.vector_store %wide, %whole[0] : !v, vector<8xi32>
  } {mark, refuse}
  // expected-note @below {{this is the buffer}}
  %long = memref.alloca() : !v
  // expected-warning @below {{could come to more than 16777216 bytes; 'tile' the loop first, or raise 'max_bytes'}}
  affine.for %i = 0 to %n {
    affine.store %x, %long[0] : !v
  } {mark, refuse}
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !any {transform.readonly}) {
    %loops = transform.structured.match attributes {mark} in %root : (!any) -> !any
    transform.tenon.expand_buffers %loops {warn_refused} : !any
    %split = transform.structured.match attributes {split} in %root : (!any) -> !any
    transform.tenon.distribute %split : !any
    transform.yield
  }
}
