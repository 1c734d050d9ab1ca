// RUN: tenon-opt %s --transform-interpreter --verify-diagnostics | FileCheck %s
// RUN: sed '/^module/,$d' %s > %t.payload.mlir
// RUN: %{contract} %t.payload.mlir shrink_buffers rows

!t = memref<16x8xindex>
#late = affine_set<(i) : (i - 2 >= 0)>

// Each run writes what it reads, so the buffer need not be new.
// CHECK-LABEL: func @reused
//       CHECK:   memref.alloca() {alignment = 64 : i64} : memref<4x8xindex>
//       CHECK:   affine.store %{{.*}}[%[[I:.*]] mod 4, %{{.*}}]
//       CHECK:   affine.load %{{.*}}[(%[[I]] - 2) mod 4, 3]
func.func @reused() {
  %t = memref.alloca() : !t
  affine.for %frame = 0 to 4 {
    affine.for %i = 0 to 16 {
      affine.for %j = 0 to 8 {
        affine.store %j, %t[%i, %j] : !t
      }
      affine.if #late(%i) {
        %v = affine.load %t[%i - 2, 3] : !t
      }
    } {accept}
  }
  return
}

// CHECK-LABEL: func @planes
//       CHECK:   memref.alloc() {alignment = 64 : i64} : memref<4x1x8xindex>
func.func @planes(%n: index, %j: index) {
  %t = memref.alloc(%n) : memref<4x?x8xindex>
  affine.for %plane = 0 to 4 {
    affine.for %i = 0 to %n {
      %v = memref.load %t[%plane, %i, %j] : memref<4x?x8xindex>
      memref.store %v, %t[%plane, %i, %j] : memref<4x?x8xindex>
    } {accept}
  }
  return
}

func.func @earlier_run() {
  // expected-note @below {{this is the buffer}}
  %t = memref.alloca() : !t
  affine.for %frame = 0 to 4 {
    // expected-warning @below {{the loop may read what it left in the buffer in an earlier run}}
    affine.for %i = 0 to 16 {
      %v = affine.load %t[%i, 0] : !t
      affine.store %i, %t[%i, 0] : !t
    } {refuse}
  }
  return
}

func.func @shared_by_threads() {
  // expected-note @below {{this is the buffer}}
  %t = memref.alloca() : !t
  affine.parallel (%half) = (0) to (2) {
    // expected-warning @below {{a parallel loop needs the buffer at its full size}}
    affine.for %i = 0 to 8 {
      affine.store %i, %t[%half * 8 + %i, 0] : !t
      %v = affine.load %t[%half * 8 + %i, 0] : !t
    } {refuse}
  }
  return
}

func.func @last_dimension() {
  // expected-note @below {{this is the buffer}}
  %t = memref.alloca() : !t
  // expected-warning @below {{the iterations do not move through the buffer a few subscripts at a time}}
  affine.for %j = 0 to 8 {
    affine.store %j, %t[0, %j] : !t
  } {refuse}
  return
}

func.func @read_later() {
  %t = memref.alloca() : !t
  // expected-warning @below {{no local buffer is accessed in this loop alone}}
  // expected-note @below {{the target is here}}
  affine.for %i = 0 to 16 {
    affine.store %i, %t[%i, 0] : !t
  } {refuse}
  %v = affine.load %t[0, 0] : !t
  return
}

!any = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !any) {
    %accept = transform.structured.match attributes {accept} in %root : (!any) -> !any
    transform.tenon.shrink_buffers %accept {rows} : !any
    %refuse = transform.structured.match attributes {refuse} in %root : (!any) -> !any
    transform.tenon.shrink_buffers %refuse {rows, warn_refused} : !any
    transform.yield
  }
}
