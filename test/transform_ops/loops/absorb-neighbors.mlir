// RUN: tenon-opt %s --transform-interpreter --verify-diagnostics | FileCheck %s
// RUN: sed '/^module/,$d' %s > %t.payload.mlir
// RUN: %{contract} %t.payload.mlir absorb_neighbors

!m = memref<?xindex>

// CHECK-LABEL: func @may_be_empty
//       CHECK:   %[[END:.*]] = arith.maxsi
//  CHECK-NEXT:   affine.for %{{.*}} = 0 to %[[END]] {
//       CHECK:     } else {
//  CHECK-NEXT:       affine.store %{{.*}}[0]
//       CHECK:     scf.if
//  CHECK-NEXT:       affine.store %[[I:.*]], %{{.*}}[%[[I]]]
//       CHECK:     } else {
//  CHECK-NEXT:       affine.load
//  CHECK-NEXT:       affine.store %{{.*}}[1]
func.func @may_be_empty(%m: !m, %n: index) {
  affine.for %t = 0 to 4 {
    affine.store %t, %m[0] : !m
    affine.for %i = 0 to %n {
      affine.store %i, %m[%i] : !m
    } {accept}
    %v = affine.load %m[2] : !m
    affine.store %v, %m[1] : !m
  }
  return
}

func.func @loaded_ahead(%m: !m) {
  affine.for %t = 0 to 4 {
    // expected-note @below {{this makes the value}}
    %v = affine.load %m[0] : !m
    // expected-warning @below {{a value would be needed outside its iteration}}
    affine.for %i = 0 to 8 {
      // expected-note @below {{and this uses it}}
      affine.store %v, %m[%i] : !m
    } {refuse}
  }
  return
}

func.func @allocation() {
  affine.for %t = 0 to 4 {
    // expected-note @below {{it would not outlive one iteration}}
    %cell = memref.alloca() : memref<index>
    // expected-warning @below {{a buffer is allocated beside the loop}}
    affine.for %i = 0 to 8 {
    } {refuse}
  }
  return
}

func.func @bounds(%m: !m, %low: index) {
  affine.for %t = 0 to 4 {
    // expected-warning @below {{the loop must be signed, with a step of 1 and no 'iter_args'}}
    // expected-note @below {{the target is here}}
    affine.for %i = 0 to 8 step 2 {
    } {refuse}
    // expected-warning @below {{the loop may be empty, and its start may be the greatest value of its type}}
    // expected-note @below {{the target is here}}
    affine.for %i = %low to 8 {
    } {refuse}
  }
  return
}

!any = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !any) {
    %accept = transform.structured.match attributes {accept} in %root : (!any) -> !any
    transform.tenon.absorb_neighbors %accept : !any
    %refuse = transform.structured.match attributes {refuse} in %root : (!any) -> !any
    transform.tenon.absorb_neighbors %refuse {warn_refused} : !any
    transform.yield
  }
}
