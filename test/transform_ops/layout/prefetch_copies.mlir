// RUN: tenon-opt %s --transform-interpreter --verify-diagnostics=only-expected | FileCheck %s
// RUN: tenon-run %s --function=columns --script %s --check
// RUN: %{contract} %s prefetch_copies

!in = memref<40x64xf32>

// The sum takes the next tile's input, since the copy before it is too late to help, and its own tile's output.
// CHECK-LABEL: @columns(
// CHECK-SAME:    %[[IN:[a-z0-9]*]]: memref<40x64xf32>, %[[OUT:[a-z0-9]*]]:
// CHECK:         scf.forall (%[[I:[a-z0-9]*]])
// CHECK-NOT:       memref.prefetch
// CHECK:           arith.addi %[[I]], %c1
// CHECK:           iter_args
// CHECK-DAG:         memref.prefetch %[[IN]]
// CHECK-DAG:         memref.prefetch %[[OUT]]
// CHECK:           scf.yield
// CHECK-NOT:       memref.prefetch
func.func @columns(%in: !in, %out: !in) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c32 = arith.constant 32 : index
  %c40 = arith.constant 40 : index
  %zero = arith.constant 0.0 : f32
  scf.forall (%i) in (64) {
    %column = memref.alloca() : memref<40xf32>
    %sums = memref.alloca() : memref<40xf32>
    scf.for %k = %c0 to %c40 step %c1 {
      %v = memref.load %in[%k, %i] : !in
      memref.store %v, %column[%k] : memref<40xf32>
    }
    scf.for %j = %c0 to %c40 step %c1 {
      %start = memref.load %column[%j] : memref<40xf32>
      %sum = scf.for %k = %c0 to %c32 step %c1 iter_args(%s = %start) -> f32 {
        %v = memref.load %column[%k] : memref<40xf32>
        %more = arith.addf %s, %v : f32
        scf.yield %more : f32
      }
      memref.store %sum, %sums[%j] : memref<40xf32>
    }
    scf.for %k = %c0 to %c40 step %c1 {
      %v = memref.load %sums[%k] : memref<40xf32>
      memref.store %v, %out[%k, %i] : !in
    }
  } {accept}
  return
}

func.func private @refusals(%m: !in, %zero: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c40 = arith.constant 40 : index
  // expected-warning @below {{the target is not an scf.forall that counts from 0 by 1}}
  scf.forall (%i) = (0) to (4) step (2) {
    memref.store %zero, %m[%i, %c0] : !in
  } {refuse}
  // expected-warning @below {{the tile has no sum, or no copy of 32 runs}}
  scf.forall (%i) in (64) {
    scf.for %k = %c0 to %c40 step %c1 {
      memref.store %zero, %m[%k, %i] : !in
    }
  } {refuse}
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    transform.tenon.prefetch_copies %root {within, warn_refused} : !transform.any_op
    transform.yield
  }
}
