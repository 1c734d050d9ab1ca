// A branch around an inner loop is merged if all copies take it alike.
// RUN: tenon-opt %s --transform-interpreter --verify-diagnostics -o %t
// RUN: FileCheck %s < %t
// RUN: %{execute} --compare %s < %t

!m = memref<5x4xindex>
!any = !transform.any_op

module attributes {transform.with_named_sequence} {
  // CHECK-LABEL:   func @alike(
  // CHECK:         affine.for {{.*}} step 2
  // CHECK:           scf.if
  // CHECK:             affine.for
  // CHECK-COUNT-2:       affine.store
  // CHECK-NOT:       scf.if
  // CHECK:         affine.for {{.*}} = 4 to 5
  func.func @alike(%m: !m, %holds: i1) {
    affine.for %i = 0 to 5 {
      affine.for %j = 0 to 0 {
      }
      scf.if %holds {
        affine.for %j = 0 to 4 {
          affine.store %i, %m[%i, %j] : !m
        }
      }
    } {jam}
    return
  }

  // CHECK-LABEL:   func @differently(
  // CHECK:         affine.for {{.*}} step 2
  // CHECK-COUNT-2:   scf.if
  // CHECK:         affine.for {{.*}} = 4 to 5
  func.func @differently(%m: !m, %row: index) {
    affine.for %i = 0 to 5 {
      affine.for %j = 0 to 0 {
      }
      %holds = arith.cmpi eq, %i, %row : index
      scf.if %holds {
        affine.for %j = 0 to 4 {
          affine.store %j, %m[%i, %j] : !m
        }
      }
    } {jam}
    return
  }

  // The second copy's load would come before the first copy's store.
  func.func @overtakes(%m: !m, %holds: i1) {
    // expected-warning @below {{a later iteration would overtake an earlier one}}
    affine.for %i = 1 to 5 {
      affine.for %j = 0 to 0 {
      }
      // expected-note @below {{which this may then read}}
      %above = affine.load %m[%i - 1, 0] : !m
      scf.if %holds {
        // expected-note @below {{this may write an element}}
        affine.store %above, %m[%i, 0] : !m
        affine.for %j = 0 to 0 {
        }
      }
    } {jam}
    return
  }

  func.func @main() {
    %m = memref.alloca() : !m
    %true = arith.constant true
    %false = arith.constant false
    %c0 = arith.constant 0 : index
    %c3 = arith.constant 3 : index
    call @alike(%m, %true) : (!m, i1) -> ()
    call @differently(%m, %c3) : (!m, index) -> ()
    call @alike(%m, %false) : (!m, i1) -> ()
    call @overtakes(%m, %true) : (!m, i1) -> ()
    %all = vector.transfer_read %m[%c0, %c0], %c0 : !m, vector<5x4xindex>
    vector.print %all : vector<5x4xindex>
    return
  }

  transform.named_sequence @__transform_main(%root: !any {transform.readonly}) {
    %loops = transform.structured.match attributes {jam} in %root : (!any) -> !any
    transform.tenon.unroll_and_jam %loops {warn_refused, factor = 2} : !any
    transform.yield
  }
}
