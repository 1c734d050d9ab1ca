// RUN: %{python} %S/../Inputs/rewrite.py %s split_sum 'size = 4' | FileCheck %s
// RUN: %{contract} %s split_sum 'size = 4'

// CHECK-LABEL: @sum_of_squares
// CHECK-NOT:     linalg
// CHECK:         %[[PARTS:.*]] = scf.forall
// CHECK:           arith.muli
// CHECK:           "reduction"
// CHECK:         linalg.reduce {{.*}} ins(%[[PARTS]] : tensor<?x3xi32>) outs(%arg1
!t = tensor<3x?xi32>
func.func @sum_of_squares(%x: !t, %start: tensor<3xi32>) -> tensor<3xi32> {
  %0 = linalg.mul ins(%x, %x : !t, !t) outs(%x : !t) -> !t
  %1 = linalg.reduce { arith.addi } ins(%0 : !t) outs(%start : tensor<3xi32>) dimensions = [1] {accept}
  return %1 : tensor<3xi32>
}

// A maximum has the same bits in any order.
// CHECK-LABEL: @maximum
// CHECK:         scf.forall (%{{.*}}) in (3)
// CHECK:           arith.constant 0xFF800000
func.func @maximum(%x: tensor<9x2xf32>, %start: tensor<f32>) -> tensor<f32> {
  %0 = linalg.reduce { arith.maximumf } ins(%x : tensor<9x2xf32>) outs(%start : tensor<f32>) dimensions = [0, 1] {accept}
  return %0 : tensor<f32>
}

// Partial sums may overflow where the sums in the old order did not.
// CHECK-LABEL: @flags
// CHECK-NOT:     nsw
// CHECK:         return
func.func @flags(%x: tensor<9xi8>, %start: tensor<i8>) -> tensor<i8> {
  %0 = linalg.reduce ins(%x : tensor<9xi8>) outs(%start : tensor<i8>) dimensions = [0] {accept} (%a: i8, %b: i8) {
    %sum = arith.addi %a, %b overflow<nsw> : i8
    linalg.yield %sum : i8
  }
  return %0 : tensor<i8>
}

// The init's type hides a size that the input's shows.
// CHECK-LABEL: @hidden_size
// CHECK:         scf.forall
func.func @hidden_size(%x: tensor<2x9xi32>, %y: tensor<2xi32>) -> tensor<?xi32> {
  %start = tensor.cast %y : tensor<2xi32> to tensor<?xi32>
  %0 = linalg.generic {indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (i)>],
      iterator_types = ["parallel", "reduction"]} ins(%x : tensor<2x9xi32>) outs(%start : tensor<?xi32>) attrs = {accept} {
  ^bb0(%a: i32, %b: i32):
    %sum = arith.addi %a, %b : i32
    linalg.yield %sum : i32
  } -> tensor<?xi32>
  return %0 : tensor<?xi32>
}

func.func private @refusals(%x: tensor<9xf32>, %none: tensor<0xf32>, %start: tensor<f32>) {
  // expected-warning @below {{cannot split the sum: another order could change the result; set 'reassociate'}}
  %0 = linalg.reduce { arith.addf } ins(%x : tensor<9xf32>) outs(%start : tensor<f32>) dimensions = [0] {refuse}
  // expected-warning @below {{'arith.subf' cannot be split here}}
  %1 = linalg.reduce { arith.subf } ins(%x : tensor<9xf32>) outs(%start : tensor<f32>) dimensions = [0] {refuse}
  // expected-warning @below {{the body does not combine one sum with one term}}
  %2 = linalg.reduce ins(%x : tensor<9xf32>) outs(%start : tensor<f32>) dimensions = [0] {refuse} (%a: f32, %b: f32) {
    %twice = arith.addf %b, %b : f32
    %sum = arith.addf %a, %twice : f32
    linalg.yield %sum : f32
  }
  // expected-warning @below {{the op has no reduction loop of several steps}}
  %3 = linalg.abs {refuse} ins(%x : tensor<9xf32>) outs(%x : tensor<9xf32>) -> tensor<9xf32>
  // expected-warning @below {{a loop has no steps}}
  %4 = linalg.reduce { arith.maximumf } ins(%none : tensor<0xf32>) outs(%start : tensor<f32>) dimensions = [0] {refuse}
  return
}
