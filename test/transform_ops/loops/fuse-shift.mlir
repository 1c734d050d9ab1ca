// RUN: tenon-opt %s --transform-interpreter --verify-diagnostics | FileCheck %s
// RUN: sed '/^module/,$d' %s > %t.payload.mlir
// RUN: %{contract} %t.payload.mlir fuse guards

!m = memref<20xindex>

// CHECK-LABEL: func @peeled
//  CHECK-NEXT:   affine.for %{{.*}} = 1 to 3 {
//       CHECK:   affine.for %[[I:.*]] = 1 to 16 {
//  CHECK-NEXT:     %[[AHEAD:.*]] = affine.apply #{{.*}}(%[[I]])
//  CHECK-NEXT:     affine.store %[[AHEAD]], %{{.*}}[%[[AHEAD]]]
//  CHECK-NEXT:     affine.load %{{.*}}[%[[I]] + 2]
//  CHECK-NEXT:   } {peel}
//  CHECK-NEXT:   affine.for %{{.*}} = 16 to 18 {
//  CHECK-NEXT:     affine.load
func.func @peeled(%a: !m) {
  affine.for %i = 1 to 18 {
    affine.store %i, %a[%i] : !m
  }
  affine.for %i = 1 to 18 {
    %v = affine.load %a[%i + 2] : !m
  } {peel}
  return
}

// CHECK-LABEL: func @guarded
//  CHECK-NEXT:   affine.for %{{.*}} = -1 to 18 {
//  CHECK-NEXT:     affine.if
//       CHECK:       affine.store
//       CHECK:     affine.if
//  CHECK-NEXT:       affine.load
//   CHECK-NOT:   affine.for
func.func @guarded(%a: !m) {
  affine.for %i = 1 to 18 {
    affine.store %i, %a[%i] : !m
  }
  affine.for %i = 1 to 18 {
    %v = affine.load %a[%i + 2] : !m
  } {accept}
  return
}

// The least shift is negative here, and the fused loop counts as the producer.
// CHECK-LABEL: func @behind
//       CHECK:   affine.for %[[I:.*]] = 0 to 17 {
//  CHECK-NEXT:     affine.store %[[I]], %{{.*}}[%[[I]]]
//  CHECK-NEXT:     affine.apply
func.func @behind(%a: !m) {
  affine.for %i = 0 to 18 {
    affine.store %i, %a[%i] : !m
  }
  affine.for %i = 3 to 20 {
    %v = affine.load %a[%i - 3] : !m
  } {shift_only}
  return
}

// %n - 1 would overflow for the least index, and %low + 1 for the greatest.
// CHECK-LABEL: func @extreme_bounds
//   CHECK-DAG:   arith.constant 9223372036854775806 : index
//   CHECK-DAG:   arith.constant -9223372036854775807 : index
func.func @extreme_bounds(%a: memref<?xindex>, %low: index, %n: index) {
  affine.for %i = %low to %n {
    affine.store %i, %a[%i] : memref<?xindex>
  }
  affine.for %i = %low to %n {
    %v = affine.load %a[%i + 1] : memref<?xindex>
  } {peel}
  return
}

// CHECK-LABEL: func @affine_slice_in_scf
//       CHECK:   scf.for %[[I:.*]] =
//       CHECK:     scf.for
//       CHECK:       memref.store %{{.*}}[%[[I]], %{{.*}}]
//       CHECK:     } {inner}
//  CHECK-NEXT:     memref.load
func.func @affine_slice_in_scf(%a: memref<8x8xindex>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  affine.for %i = 0 to 8 {
    affine.for %j = 0 to affine_map<(i) -> (i + 1)>(%i) {
      affine.store %j, %a[%i, %j] : memref<8x8xindex>
    } {inner}
  }
  scf.for %i = %c0 to %c8 step %c1 {
    %v = memref.load %a[%i, %c0] : memref<8x8xindex>
  } {peel}
  return
}

func.func @reversed(%a: !m) {
  affine.for %i = 0 to 20 {
    // expected-note @below {{this may write an element}}
    affine.store %i, %a[%i] : !m
  }
  // expected-warning @below {{the consumer would overtake the producer at any shift that leaves work to share}}
  affine.for %i = 0 to 20 {
    // expected-note @below {{which this may then read}}
    %v = affine.load %a[19 - %i] : !m
  } {refuse}
  return
}

func.func @overlap(%a: !m, %b: !m) {
  affine.for %i = 0 to 20 {
    // expected-note @below {{this may write one buffer}}
    affine.store %i, %a[%i] : !m
  }
  // expected-warning @below {{if two buffers overlap; 'split_on_disjoint' tests that at run time}}
  affine.for %i = 0 to 19 {
    // expected-note @below {{this may read the other}}
    %v = affine.load %b[%i + 1] : !m
  } {refuse}
  return
}

func.func @steps() {
  // expected-note @below {{this is the producer}}
  affine.for %i = 0 to 20 step 2 {
  }
  // expected-warning @below {{to be shifted, loops need one type and one constant step}}
  affine.for %i = 0 to 20 step 3 {
  } {refuse}
  return
}

func.func @grids(%low: index) {
  // expected-note @below {{this is the producer}}
  affine.for %i = %low to 20 step 2 {
  }
  // expected-warning @below {{with a step above 1, the loops' starts must be a constant apart}}
  affine.for %i = 0 to 20 step 2 {
  } {refuse}
  return
}

func.func @starts(%low: index) {
  // expected-note @below {{this is the producer}}
  affine.for %i = %low to 20 {
  }
  // expected-warning @below {{guards need loops whose starts are a constant apart}}
  affine.for %i = 0 to 20 {
  } {refuse}
  return
}

func.func @one_iteration() {
  // expected-note @below {{this is the producer}}
  affine.for %i = 0 to 1 {
  }
  // expected-warning @below {{the loops have no two iterations in common}}
  affine.for %i = 0 to 20 {
  } {refuse}
  return
}

!any = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !any) {
    %peel = transform.structured.match attributes {peel} in %root : (!any) -> !any
    transform.tenon.fuse %peel : !any
    %shift = transform.structured.match attributes {shift_only} in %root : (!any) -> !any
    transform.tenon.fuse %shift {shift} : !any
    %accept = transform.structured.match attributes {accept} in %root : (!any) -> !any
    transform.tenon.fuse %accept {guards} : !any
    %refuse = transform.structured.match attributes {refuse} in %root : (!any) -> !any
    transform.tenon.fuse %refuse {guards, warn_refused} : !any
    transform.yield
  }
}
