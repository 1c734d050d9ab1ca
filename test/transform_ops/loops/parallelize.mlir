// RUN: tenon-opt %s --transform-interpreter --verify-diagnostics=only-expected | FileCheck %s

!any = !transform.any_op
!m = memref<?x?xf32>
!t = memref<10xf32>

// Only the affine ops that depend on the loop change their dialect.
// CHECK-LABEL: func @triangle
// CHECK: scf.forall (%[[I:.*]]) in (%arg1)
// CHECK:   scf.for %[[J:.*]] = %{{.*}} to %[[I]]
// CHECK:     affine.for %[[K:.*]] = 0 to 4
// CHECK:       affine.load %arg2[%[[K]]]
// CHECK:       memref.store %{{.*}}, %arg0[%[[I]], %[[J]]]
// CHECK: } {mark, tenon.shares = "on_demand"}
func.func @triangle(%m: !m {llvm.noalias}, %n: index, %t: !t) {
  affine.for %i = 0 to %n {
    affine.for %j = 0 to affine_map<(i) -> (i)>(%i) {
      affine.for %k = 0 to 4 {
        %v = affine.load %t[%k] : !t
        affine.store %v, %m[%i, %j] : !m
      }
    }
  } {mark}
  return
}

// Whole vectors and a masked one fill the temporary together. So do tiles, and a fill.
// CHECK-LABEL: func @covered
// CHECK-COUNT-3: memref.alloc() {alignment = 64 : i64} : memref<10xf32>
// CHECK-NOT: scf.if
// CHECK: return
func.func @covered(%m: !m, %x: f32) {
  %first = memref.alloca() : !t
  %second = memref.alloca() : !t
  %third = memref.alloca() : !t
  affine.for %i = 0 to 8 {
    affine.for %j = 0 to 10 { affine.store %x, %first[%j] : !t } {lanes}
    affine.for %tile = 0 to 10 step 3 {
      affine.for %j = affine_map<(t) -> (t)>(%tile) to min affine_map<(t) -> (t + 3, 10)>(%tile) {
        affine.store %x, %second[9 - %j] : !t
      }
    }
    linalg.fill ins(%x : f32) outs(%third : !t)
    affine.for %j = 0 to 10 {
      %a = affine.load %first[%j] : !t
      %b = affine.load %second[%j] : !t
      %c = affine.load %third[%j] : !t
      affine.store %a, %m[%i, %j] : !m
    }
  } {mark}
  return
}

// CHECK-LABEL: func @reordered
// CHECK: %[[PARTS:.*]] = memref.alloc() : memref<64xf32>
// CHECK: scf.forall (%[[WHICH:.*]]) in (63)
// CHECK:   %[[PART:.*]] = scf.for
// CHECK:   } {run}
// CHECK:   memref.store %[[PART]], %[[PARTS]][%[[WHICH]]]
// CHECK: scf.for {{.*}} iter_args(%{{.*}} = %arg1)
func.func @reordered(%m: !m, %x: f32) -> f32 {
  %sum = affine.for %i = 0 to 1000 iter_args(%s = %x) -> f32 {
    %v = affine.load %m[0, %i] : !m
    %next = arith.addf %s, %v : f32
    affine.yield %next : f32
  } {loose}
  return %sum : f32
}

// CHECK-LABEL: func @sizes
// CHECK: affine.for %{{.*}} = 0 to 100
// CHECK: } {sized, tenon.min_iterations = 500 : i64, tenon.shares = "equal"}
func.func @sizes(%m: !m, %x: f32, %n: index) {
  // expected-warning @below {{100 iterations of about 2 ops are too few to share, with a 'min_ops' of 1000}}
  affine.for %i = 0 to 100 { affine.store %x, %m[0, %i] : !m } {sized}
  affine.for %i = 0 to %n { affine.store %x, %m[0, %i] : !m } {sized}
  return
}

// CHECK-LABEL: func @refusals
// CHECK-NOT: scf.forall
// CHECK: return
func.func @refusals(%m: !m, %other: !m, %shown: !t {llvm.noalias}, %x: f32, %c: i1) {
  // expected-warning @below {{cannot parallelize: one iteration depends on another}}
  affine.for %i = 2 to 8 {
    // expected-note @below {{at distance 2}}
    %v = affine.load %m[%i - 2, 0] : !m
    affine.store %v, %m[%i, 0] : !m
  } {mark}
  // expected-warning @below {{'split_on_disjoint' tests that at run time}}
  affine.for %i = 0 to 8 {
    %v = affine.load %other[%i, 0] : !m
    affine.store %v, %m[%i, 0] : !m
  } {mark}
  // expected-warning @below {{a float reduction would be reordered}}
  %sum = affine.for %i = 0 to 8 iter_args(%s = %x) -> f32 {
    %next = arith.addf %s, %x : f32
    affine.yield %next : f32
  } {mark}
  // expected-warning @below {{a value carried between iterations is not a reduction}}
  %last = affine.for %i = 0 to 8 iter_args(%s = %x) -> f32 {
    %next = arith.divf %x, %s : f32
    affine.yield %next : f32
  } {mark}
  // expected-warning @below {{'affine.parallel' cannot depend on an 'scf.forall'}}
  affine.for %i = 0 to 8 {
    affine.parallel (%j) = (0) to (%i) { affine.store %x, %m[%i, %j] : !m }
  } {mark}
  // expected-warning @below {{one iteration depends on another}}
  affine.for %i = 0 to 8 { vector.print %x : f32 } {mark}

  // Temporaries of which the last element, the odd ones or the next one come from an earlier iteration.
  %short = memref.alloca() : !t
  // expected-warning @below {{one iteration depends on another}}
  affine.for %i = 0 to 8 {
    affine.for %j = 0 to 9 { affine.store %x, %short[%j] : !t } {lanes}
    affine.for %j = 0 to 10 { %v = affine.load %short[%j] : !t }
    affine.store %x, %short[9] : !t
  } {mark}
  %gaps = memref.alloca() : !t
  // expected-warning @below {{one iteration depends on another}}
  affine.for %i = 0 to 8 {
    affine.for %j = 0 to 10 step 2 { affine.store %x, %gaps[%j] : !t }
    affine.for %j = 0 to 9 { %v = affine.load %gaps[%j] : !t }
  } {mark}
  %ahead = memref.alloca() : !t
  // expected-warning @below {{one iteration depends on another}}
  affine.for %i = 0 to 8 {
    affine.for %j = 0 to 10 {
      %v = affine.load %ahead[%j] : !t
      affine.store %x, %ahead[%j] : !t
    }
  } {mark}
  %sometimes = memref.alloca() : !t
  // expected-warning @below {{one iteration depends on another}}
  affine.for %i = 0 to 8 {
    scf.if %c { affine.store %x, %sometimes[0] : !t }
    %v = affine.load %sometimes[0] : !t
  } {mark}
  // The caller would miss what only the first iterations write.
  // expected-warning @below {{one iteration depends on another}}
  affine.for %i = 0 to 8 {
    affine.for %j = affine_map<(i) -> (i)>(%i) to 10 { affine.store %x, %shown[%j] : !t }
  } {mark}
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !any) {
    %lanes = transform.structured.match attributes {lanes} in %root : (!any) -> !any
    transform.tenon.vectorize %lanes {sizes = [4]} : !any
    %marked = transform.structured.match attributes {mark} in %root : (!any) -> !any
    transform.tenon.parallelize %marked {warn_refused} : !any
    %loose = transform.structured.match attributes {loose} in %root : (!any) -> !any
    %forall, %runs = transform.tenon.parallelize %loose {reassociate} : (!any) -> (!any, !any)
    transform.annotate %runs "run" : !any
    %sized = transform.structured.match attributes {sized} in %root : (!any) -> !any
    transform.tenon.parallelize %sized {warn_refused, min_ops = 1000} : !any
    transform.yield
  }
}
