// RUN: %{python} %S/../Inputs/rewrite.py %s relax_softmax | FileCheck %s --implicit-check-not=linalg.reciprocal
// RUN: %{contract} %s relax_softmax
// RUN: tenon-opt %s --transform-preload-library=transform-library-paths=%S/../Inputs/scripts.mlir \
// RUN:   --transform-interpreter=entry-point=reciprocal | FileCheck %s --check-prefix=RECIPROCAL

!t = tensor<4x4xf32>
!row = tensor<4xf32>

// The rows are plain, with a NaN, all masked, and with an infinity.
// CHECK-LABEL: @softmax
// CHECK:         arith.maxnumf
// CHECK:         math.exp {{.*}}{tenon.at_most_zero
// CHECK:         linalg.div
// RECIPROCAL-LABEL: @softmax
// RECIPROCAL:         linalg.reciprocal {{.*}} tensor<4xf32>
// RECIPROCAL-NOT:     {{linalg.div|arith.divf}}
// RECIPROCAL:         {{linalg.mul|arith.mulf}}
// RECIPROCAL-NOT:     {{linalg.div|arith.divf}}
// RECIPROCAL:         return
func.func @softmax() -> !t {
  %x = arith.constant dense<[[1., 2., 3., 4.], [1., 0x7FC00000, 3., 4.],
                             [0xFF800000, 0xFF800000, 0xFF800000, 0xFF800000], [1., 2., 0x7F800000, 4.]]> : !t
  %least = arith.constant dense<0xFF800000> : !row
  %zeros = arith.constant dense<0.0> : !row
  %most = linalg.reduce { arith.maximumf } ins(%x : !t) outs(%least : !row) dimensions = [1]
  %mosts = linalg.broadcast ins(%most : !row) outs(%x : !t) dimensions = [1]
  %less = linalg.sub ins(%x, %mosts : !t, !t) outs(%x : !t) -> !t
  %powers = linalg.map { math.exp } ins(%less : !t) outs(%x : !t) {accept}
  %sum = linalg.reduce { arith.addf } ins(%powers : !t) outs(%zeros : !row) dimensions = [1]
  %sums = linalg.broadcast ins(%sum : !row) outs(%x : !t) dimensions = [1]
  %0 = linalg.div ins(%powers, %sums : !t, !t) outs(%x : !t) -> !t
  return %0 : !t
}

// The maximum is a result too, so it must still find the NaNs.
// CHECK-LABEL: @maximum_is_seen
// CHECK:         arith.maximumf
// CHECK:         math.exp {{.*}}{tenon.at_most_zero
// RECIPROCAL-LABEL: @maximum_is_seen
// RECIPROCAL-NOT:     linalg.reciprocal
func.func @maximum_is_seen(%x: !t) -> (!t, !row) {
  %least = arith.constant dense<0xFF800000> : !row
  %zeros = arith.constant dense<0.0> : !row
  %most = linalg.reduce { arith.maximumf } ins(%x : !t) outs(%least : !row) dimensions = [1]
  %mosts = linalg.broadcast ins(%most : !row) outs(%x : !t) dimensions = [1]
  %less = linalg.sub ins(%x, %mosts : !t, !t) outs(%x : !t) -> !t
  %powers = linalg.map { math.exp } ins(%less : !t) outs(%x : !t) {accept}
  %sum = linalg.reduce { arith.addf } ins(%powers : !t) outs(%zeros : !row) dimensions = [1]
  %sums = linalg.broadcast ins(%sum : !row) outs(%x : !t) dimensions = [1]
  %0 = linalg.div ins(%powers, %sums : !t, !t) outs(%x : !t) -> !t
  return %0, %most : !t, !row
}

// The sum runs down the columns, so a NaN does not spoil just its row.
// CHECK-LABEL: @sum_of_columns
// CHECK:         arith.maximumf
// CHECK:         math.exp {{.*}}{tenon.at_most_zero
func.func @sum_of_columns(%x: !t) -> !t {
  %least = arith.constant dense<0xFF800000> : !row
  %zeros = arith.constant dense<0.0> : !row
  %most = linalg.reduce { arith.maximumf } ins(%x : !t) outs(%least : !row) dimensions = [1]
  %mosts = linalg.broadcast ins(%most : !row) outs(%x : !t) dimensions = [1]
  %less = linalg.sub ins(%x, %mosts : !t, !t) outs(%x : !t) -> !t
  %powers = linalg.map { math.exp } ins(%less : !t) outs(%x : !t) {accept}
  %sum = linalg.reduce { arith.addf } ins(%powers : !t) outs(%zeros : !row) dimensions = [0]
  %sums = linalg.broadcast ins(%sum : !row) outs(%x : !t) dimensions = [0]
  %0 = linalg.div ins(%powers, %sums : !t, !t) outs(%x : !t) -> !t
  return %0 : !t
}

// CHECK-LABEL: @refusals
// CHECK-NOT:     at_most_zero
func.func private @refusals(%x: !t, %y: !t, %least: !row) {
  %most = linalg.reduce { arith.maximumf } ins(%x : !t) outs(%least : !row) dimensions = [1]
  %mosts = linalg.broadcast ins(%most : !row) outs(%x : !t) dimensions = [1]
  %of_other_tensor = linalg.sub ins(%y, %mosts : !t, !t) outs(%x : !t) -> !t
  // expected-warning @below {{cannot relax the softmax: the exponent is not an element less the maximum of its row}}
  %0 = linalg.exp {refuse} ins(%of_other_tensor : !t) outs(%x : !t) -> !t
  %across = linalg.broadcast ins(%most : !row) outs(%x : !t) dimensions = [0]
  %of_other_row = linalg.sub ins(%x, %across : !t, !t) outs(%x : !t) -> !t
  // expected-warning @below {{the exponent is not}}
  %1 = linalg.exp {refuse} ins(%of_other_row : !t) outs(%x : !t) -> !t
  %half = tensor.extract_slice %x[0, 0] [4, 2] [1, 1] : !t to tensor<4x2xf32>
  %most_of_half = linalg.reduce { arith.maximumf } ins(%half : tensor<4x2xf32>) outs(%least : !row) dimensions = [1]
  %halves = linalg.broadcast ins(%most_of_half : !row) outs(%x : !t) dimensions = [1]
  %of_half = linalg.sub ins(%x, %halves : !t, !t) outs(%x : !t) -> !t
  // expected-warning @below {{the exponent is not}}
  %2 = linalg.exp {refuse} ins(%of_half : !t) outs(%x : !t) -> !t
  // expected-warning @below {{the target is not a linalg op on tensors with a math.exp}}
  %backwards = linalg.sub {refuse} ins(%mosts, %x : !t, !t) outs(%x : !t) -> !t
  // expected-warning @below {{the exponent is not}}
  %3 = linalg.exp {refuse} ins(%backwards : !t) outs(%x : !t) -> !t
  return
}
