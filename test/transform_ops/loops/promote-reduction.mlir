// RUN: tenon-opt %s --transform-interpreter --verify-diagnostics | FileCheck %s

!any = !transform.any_op
!m = memref<?x?xi32>

// CHECK-LABEL: func @then_vectorized
// CHECK: %[[FIRST:.*]] = affine.load %arg0[0]
// CHECK: scf.for {{.*}} -> (vector<4xi32>)
// CHECK: %[[LAST:.*]] = vector.reduction <add>, %{{.*}}, %[[FIRST]]
// CHECK: affine.store %[[LAST]], %arg0[0]
func.func @then_vectorized(%s: memref<1xi32> {llvm.noalias}, %x: memref<64xi32> {llvm.noalias}) {
  affine.for %j = 0 to 64 {
    %a = affine.load %s[0] : memref<1xi32>
    %b = affine.load %x[%j] : memref<64xi32>
    %c = arith.addi %a, %b : i32
    affine.store %c, %s[0] : memref<1xi32>
  } {mark, lanes}
  return
}

// CHECK-LABEL: func @may_not_run
// CHECK: %[[RUNS:.*]] = arith.cmpi slt, %c0, %arg1
// CHECK: %[[FIRST:.*]] = scf.if %[[RUNS]]
// CHECK: ub.poison
// CHECK: %[[LAST:.*]] = affine.for {{.*}} iter_args(%{{.*}} = %[[FIRST]])
// CHECK: scf.if %[[RUNS]]
// CHECK-NEXT: affine.store %[[LAST]]
func.func @may_not_run(%m: !m, %n: index) {
  affine.for %k = 0 to %n {
    %a = affine.load %m[0, 0] : !m
    %c = arith.addi %a, %a : i32
    affine.store %c, %m[0, 0] : !m
  } {mark}
  return
}

// CHECK-LABEL: func @needs_no_guard
// CHECK-NOT: scf.if
// CHECK-COUNT-4: iter_args
// CHECK-NOT: scf.if
// CHECK: return
func.func @needs_no_guard(%m: !m, %n: index, %zero: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c64 = arith.constant 64 : index
  affine.for %tile = 0 to %n step 64 {
    affine.for %k = affine_map<(t) -> (t)>(%tile) to min affine_map<(t)[n] -> (t + 64, n)>(%tile)[%n] {
      %a = affine.load %m[0, 0] : !m
      affine.store %a, %m[0, 0] : !m
    } {mark}
    affine.for %k = 0 to %n {
      %a = affine.load %m[0, 0] : !m
      affine.store %a, %m[0, 0] : !m
    } {mark}
  }
  scf.for %tile = %c0 to %n step %c64 {
    %end = affine.min affine_map<(t)[n] -> (t + 64, n)>(%tile)[%n]
    scf.for %k = %tile to %end step %c1 {
      %a = memref.load %m[%c0, %c0] : !m
      memref.store %a, %m[%c0, %c0] : !m
    } {mark}
  }
  affine.for %k = 0 to %n {
    %a = affine.load %m[0, 0] : !m
    affine.store %a, %m[0, 0] : !m
  } {mark}
  affine.store %zero, %m[0, 0] : !m
  return
}

// CHECK-LABEL: func @stores_under_a_condition
// CHECK: %[[LAST:.*]]:2 = affine.for {{.*}} -> (i32, i1)
// CHECK: scf.if %[[LAST]]#1
// CHECK-NEXT: affine.store %[[LAST]]#0
func.func @stores_under_a_condition(%m: !m) {
  affine.for %k = 1 to 9 {
    %best = affine.load %m[0, 0] : !m
    %x = affine.load %m[%k, 0] : !m
    %wins = arith.cmpi sgt, %x, %best : i32
    scf.if %wins {
      affine.store %x, %m[0, 0] : !m
    }
  } {mark}
  return
}

func.func @refusals(%m: !m, %other: !m, %c: i1, %n: index) {
  // expected-warning @below {{the loop reads and writes no element whose address stays the same}}
  // expected-note @below {{the target is here}}
  affine.for %k = 0 to 9 {
    %a = affine.load %m[0, %k] : !m
    affine.store %a, %m[0, %k] : !m
  } {mark}
  // expected-warning @below {{another access in the loop may touch the element}}
  affine.for %k = 0 to 9 {
    %a = affine.load %m[0, 4] : !m
    // expected-note @below {{read}}
    %b = affine.load %m[0, %k] : !m
    // expected-note @below {{write}}
    affine.store %b, %m[0, 4] : !m
  } {mark}
  // expected-warning @below {{split_on_disjoint}}
  affine.for %k = 0 to 9 {
    %a = affine.load %m[0, 4] : !m
    // expected-note @below {{read}}
    %b = affine.load %other[1, %k] : !m
    // expected-note @below {{write}}
    affine.store %b, %m[0, 4] : !m
  } {mark}
  // expected-warning @below {{accesses would move past an op that may stop the loop}}
  affine.for %k = 0 to 9 {
    // expected-note @below {{this may not return}}
    cf.assert %c, "in bounds"
    %a = affine.load %m[0, %n] : !m
    affine.store %a, %m[0, %n] : !m
  } {mark}
  // expected-warning @below {{the loop may never access the element}}
  affine.for %k = 0 to 9 {
    scf.if %c {
      // expected-note @below {{this does not run in every iteration}}
      %a = affine.load %m[%n, 0] : !m
      affine.store %a, %m[%n, 0] : !m
    }
  } {mark}
  // expected-warning @below {{could divide by zero}}
  affine.for %k = 0 to 9 {
    scf.if %c {
      %c1 = arith.constant 1 : index
      // expected-note @below {{divisor}}
      %row = arith.divui %c1, %n : index
      %a = memref.load %m[%row, %row] : !m
      memref.store %a, %m[%row, %row] : !m
    }
  } {mark}
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !any) {
    %marked = transform.structured.match attributes {mark} in %root : (!any) -> !any
    transform.tenon.promote_reduction %marked {warn_refused} : !any
    %lanes = transform.structured.match attributes {lanes} in %root : (!any) -> !any
    transform.tenon.vectorize %lanes {sizes = [4]} : !any
    transform.yield
  }
}
