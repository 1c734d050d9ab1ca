// RUN: %{python} %S/../Inputs/rewrite.py %s join_constants | FileCheck %s
// RUN: %{contract} %s join_constants

// CHECK-LABEL: @uneven
// CHECK-NEXT:    arith.constant dense<{{\[}}[-1, 3, 4], [2, 5, -6]]> : tensor<2x3xi16>
// CHECK-NEXT:    return
func.func @uneven() -> tensor<2x3xi16> {
  %flat = arith.constant dense<[-1, 2]> : tensor<2xi16>
  %a = tensor.expand_shape %flat [[0, 1]] output_shape [2, 1] : tensor<2xi16> into tensor<2x1xi16>
  %b = arith.constant dense<[[3, 4], [5, -6]]> : tensor<2x2xi16>
  %r = tensor.concat dim(1) %a, %b {accept} : (tensor<2x1xi16>, tensor<2x2xi16>) -> tensor<2x3xi16>
  return %r : tensor<2x3xi16>
}

func.func private @refusals(%x: tensor<2xi8>, %f: tensor<2xf32>) {
  %shared = arith.constant dense<[1, 2]> : tensor<2xi8>
  %splat = arith.constant dense<1> : tensor<2xi8>
  // expected-warning @below {{the target is not a concatenation of integers}}
  %0 = tensor.concat dim(0) %f, %f {refuse} : (tensor<2xf32>, tensor<2xf32>) -> tensor<4xf32>
  // expected-warning @below {{a piece is not a constant}}
  %1 = tensor.concat dim(0) %x {refuse} : (tensor<2xi8>) -> tensor<2xi8>
  // expected-warning @below {{has another use}}
  %2 = tensor.concat dim(0) %shared, %shared {refuse} : (tensor<2xi8>, tensor<2xi8>) -> tensor<4xi8>
  // expected-warning @below {{is a splat}}
  %3 = tensor.concat dim(0) %splat {refuse} : (tensor<2xi8>) -> tensor<2xi8>
  return
}
