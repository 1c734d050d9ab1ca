// A loop that was parallel stays so, and one that was not does not become so, when the loop inside is vectorized.
// RUN: tenon-opt %s --transform-interpreter | FileCheck %s

!any = !transform.any_op
!fixed = memref<8x10xf32>
!m = memref<?x?xf32>

// CHECK-LABEL: func @rows
// CHECK-COUNT-5: } {found, parallel}
func.func @rows(%f: !fixed, %m: !m, %z: f32, %n: index) {
  affine.for %i = 0 to 8 {
    affine.for %j = 0 to 10 { affine.store %z, %f[%i, %j] : !fixed } {inner}
  } {parallel}
  affine.for %i = 0 to %n {
    affine.for %j = 0 to %n {
      %v = affine.load %m[%i, %j + 1] : !m
      affine.store %v, %m[%i, %j] : !m
    } {inner}
  } {parallel}
  affine.for %i = 0 to 8 {
    affine.for %j = affine_map<(i) -> (i)>(%i) to 10 { affine.store %z, %f[%i, 9 - %j] : !fixed } {inner}
  } {parallel}
  affine.for %i = 0 to %n {
    affine.for %j = 0 to affine_map<(i) -> (i + 1)>(%i) { affine.store %z, %m[%j, %i] : !m } {inner}
  } {parallel}
  affine.for %i = 0 to %n {
    affine.for %j = 1 to %n {
      %gathered = affine.load %m[%i, %j * 5 + 1] : !m
      affine.store %gathered, %m[%i, %j * 5] : !m
    } {inner}
  } {parallel}
  return
}

// CHECK-LABEL: func @tiles
// CHECK-COUNT-6: } {found, parallel}
func.func @tiles(%v: memref<?xf32>, %m: !m, %z: f32, %n: index) {
  affine.for %t = 0 to 100 step 10 {
    affine.for %j = 0 to 10 { affine.store %z, %v[%t + %j] : memref<?xf32> } {inner}
  } {parallel}
  affine.for %t = 0 to %n step 10 {
    affine.for %j = affine_map<(t) -> (t)>(%t) to min affine_map<(t)[n] -> (t + 10, n)>(%t)[%n] {
      affine.store %z, %v[%j] : memref<?xf32>
    } {inner}
  } {parallel}
  affine.for %t = 0 to %n step 16 {
    affine.for %i = 0 to %n {
      affine.for %j = affine_map<(t) -> (t)>(%t) to min affine_map<(t, i) -> (t + 16, i + 1)>(%t, %i) {
        affine.store %z, %m[%i, %j] : !m
      } {inner}
    }
  } {parallel}
  affine.for %t = 0 to %n step 10 {
    affine.for %i = 0 to %n {
      affine.for %j = max affine_map<(t, i) -> (t, i)>(%t, %i) to min affine_map<(t)[n] -> (t + 10, n)>(%t)[%n] {
        affine.store %z, %m[%i, %j] : !m
      } {inner}
    }
  } {parallel}
  affine.for %t = 0 to 500 step 10 {
    affine.for %j = affine_map<(t) -> (t)>(%t) to min affine_map<(t)[n] -> (t + 10, n)>(%t)[%n] {
      affine.store %z, %m[%j, 0] : !m
    } {inner}
  } {parallel}
  affine.for %t = 0 to %n step 10 {
    affine.for %i = 0 to %n {
      affine.for %j = affine_map<(t) -> (t)>(%t) to min affine_map<(t)[n] -> (t + 10, n)>(%t)[%n] {
        affine.store %z, %m[%i, %j] : !m
      }
    } {both}
  } {parallel}
  return
}

// CHECK-LABEL: func @jammed_first
// CHECK-COUNT-2: } {found, parallel}
func.func @jammed_first(%m: !m, %z: f32, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c10 = arith.constant 10 : index
  scf.for %t = %c0 to %n step %c10 {
    %next = arith.addi %t, %c10 : index
    %end = arith.minsi %next, %n : index
    scf.for %i = %t to %end step %c1 {
      scf.for %j = %c0 to %n step %c1 { memref.store %z, %m[%i, %j] : !m } {inner}
    } {jam}
  } {parallel}
  scf.for %t = %c0 to %n step %c10 {
    %next = arith.addi %t, %c10 : index
    %end = arith.minsi %next, %n : index
    scf.for %i = %c0 to %n step %c1 {
      scf.for %j = %t to %end step %c1 { memref.store %z, %m[%i, %j] : !m } {inner}
    } {jam}
  } {parallel}
  return
}

// CHECK-LABEL: func @jammed_last
// CHECK: affine.for %{{.*}} = 0 to 8 step 2
// CHECK-COUNT-2: vector.maskedstore
func.func @jammed_last(%f: !fixed, %z: f32) {
  affine.for %i = 0 to 8 {
    affine.for %j = 0 to 10 { affine.store %z, %f[%i, %j] : !fixed } {inner}
  } {jam_last}
  return
}

// Only the last lane of each meets the next iteration.
// CHECK-LABEL: func @dependent
// CHECK-NOT: found
// CHECK: return
func.func @dependent(%v: memref<?xf32>, %f: !fixed, %m: !m, %z: f32, %n: index, %row: vector<4xf32>) {
  affine.for %t = 0 to 100 step 10 {
    affine.for %j = 0 to 11 { affine.store %z, %v[%t + %j] : memref<?xf32> } {inner}
  } {parallel}
  affine.for %t = 0 to %n step 10 {
    affine.for %j = affine_map<(t) -> (t)>(%t) to min affine_map<(t)[n] -> (t + 11, n)>(%t)[%n] {
      affine.store %z, %m[0, %n - %j] : !m
    } {inner}
  } {parallel}
  affine.for %t = 0 to %n step 10 {
    affine.for %j = affine_map<(t) -> (t)>(%t) to min affine_map<(t)[n] -> (t + 11, n)>(%t)[%n] {
      affine.store %z, %m[%j, 0] : !m
    } {inner}
  } {parallel}
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : index
  %three = vector.constant_mask [3] : vector<4xi1>
  affine.for %i = 0 to 7 {
    vector.store %row, %f[%i, %c0] : !fixed, vector<4xf32>
    vector.maskedstore %f[%i, %c8], %three, %row : !fixed, vector<4xi1>, vector<4xf32>
  } {parallel}
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @is_parallel(%op: !any {transform.readonly}) -> !any {
    transform.tenon.match.has_attribute %op {name = "parallel"} : !any
    transform.tenon.match.parallel %op : !any
    transform.yield %op : !any
  }
  transform.named_sequence @__transform_main(%root: !any) {
    %first = transform.structured.match attributes {jam} in %root : (!any) -> !any
    transform.tenon.unroll_and_jam %first {factor = 3} : !any
    %inner = transform.structured.match attributes {inner} in %root : (!any) -> !any
    transform.tenon.vectorize %inner {sizes = [4]} : !any
    %both = transform.structured.match attributes {both} in %root : (!any) -> !any
    transform.tenon.vectorize %both {sizes = [2, 4]} : !any
    %last = transform.structured.match attributes {jam_last} in %root : (!any) -> !any
    transform.tenon.unroll_and_jam %last : !any
    %found = transform.collect_matching @is_parallel in %root : (!any) -> !any
    transform.annotate %found "found" : !any
    transform.yield
  }
}
