// RUN: tenon-opt %s --transform-interpreter --verify-diagnostics=only-expected -o %t
// RUN: FileCheck %s < %t
// RUN: tenon-run %s --function=shares --input=5x40 --input=5x40 --script %s --check
// RUN: %{contract} %s prefetch_tile 'min_bytes = 1024'

!rows = memref<?x40xf32>

// The last tile prefetches its own row again.
// CHECK-LABEL: @shares(
// CHECK-SAME:    %[[IN:[a-z0-9]*]]: memref<?x40xf32>, %[[OUT:[a-z0-9]*]]:
// CHECK:         scf.for %
// CHECK-NOT:       memref.prefetch
// CHECK:         scf.for %
// CHECK:           memref.dim %[[IN]]
// CHECK:           arith.minsi
// CHECK:           memref.prefetch %[[IN]]
// CHECK:           memref.dim %[[OUT]]
// CHECK:           memref.prefetch %[[OUT]]
// CHECK-NOT:       memref.prefetch
// CHECK:         return
func.func @shares(%in: !rows, %out: !rows) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c40 = arith.constant 40 : index
  %zero = arith.constant 0.0 : f32
  %count = memref.dim %in, %c0 : !rows
  scf.forall (%i) in (%count) {
    %sum = scf.for %j = %c0 to %c40 step %c1 iter_args(%s = %zero) -> f32 {
      %v = memref.load %in[%i, %j] : !rows
      %more = arith.addf %s, %v : f32
      scf.yield %more : f32
    }
    scf.for %j = %c0 to %c40 step %c1 {
      %v = memref.load %in[%i, %j] : !rows
      %share = arith.divf %v, %sum : f32
      memref.store %share, %out[%i, %j] : !rows
    }
  } {accept}
  return
}

func.func private @refusals(%m: !rows, %small: memref<4x4xf32>, %zero: f32, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  // expected-warning @below {{the target is not an scf.forall that counts from 0 by 1}}
  scf.forall (%i) = (0) to (4) step (2) {
    memref.store %zero, %m[%i, %c0] : !rows
  } {refuse}
  // expected-warning @below {{the tile prefetches already}}
  scf.forall (%i) in (4) {
    memref.prefetch %m[%i, %c0], read, locality<2>, data : !rows
  } {refuse}
  // expected-warning @below {{the busiest loop is the first over the tile}}
  scf.forall (%i) in (4) {
    scf.for %j = %c0 to %n step %c1 {
      %v = memref.load %m[%i, %j] : !rows
      memref.store %v, %small[%i, %j] : memref<4x4xf32>
    }
  } {refuse}
  // expected-warning @below {{the busiest loop reads no row of a large enough buffer}}
  scf.forall (%i) in (4) {
    scf.for %j = %c0 to %n step %c1 {
      memref.store %zero, %m[%i, %j] : !rows
    }
    // expected-note @below {{the loop is here}}
    scf.for %j = %c0 to %n step %c1 {
      %v = memref.load %small[%i, %j] : memref<4x4xf32>
      %same = memref.load %m[%c0, %j] : !rows
      %sum = arith.addf %v, %same : f32
      memref.store %sum, %small[%i, %j] : memref<4x4xf32>
    }
  } {refuse}
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    transform.tenon.prefetch_tile %root {within, warn_refused, min_bytes = 1024} : !transform.any_op
    transform.yield
  }
}
