// RUN: %{python} %S/../Inputs/rewrite.py %s fold_constants 'max_ops = 100000' | FileCheck %s
// RUN: %{contract} %s fold_constants 'max_ops = 100000'

// The terms are added in order, in f32: the 1 is lost before the large terms cancel.
// CHECK-LABEL: @sum_through_views
// CHECK-NEXT:    arith.constant dense<[0.000000e+00, 1.000000e+00]>
// CHECK-NEXT:    return
func.func @sum_through_views() -> tensor<2xf32> {
  %stored = arith.constant dense<[[9., 9.], [1.0e8, 1.0e8], [1., -1.0e8], [-1.0e8, 1.]]> : tensor<4x2xf32>
  %part = tensor.extract_slice %stored[1, 0] [3, 2] [1, 1] : tensor<4x2xf32> to tensor<3x2xf32>
  %empty = tensor.empty() : tensor<2x3xf32>
  %rows = linalg.transpose ins(%part : tensor<3x2xf32>) outs(%empty : tensor<2x3xf32>) permutation = [1, 0]
  %zeros = arith.constant dense<0.0> : tensor<2xf32>
  %0 = linalg.reduce { arith.addf } ins(%rows : tensor<2x3xf32>) outs(%zeros : tensor<2xf32>) dimensions = [1] {accept}
  return %0 : tensor<2xf32>
}

// Overflow, a subnormal, signed zeros and a NaN, with a rounding to f16 after each op.
// CHECK-LABEL: @halves
// CHECK-NOT:     linalg
!h = tensor<6xf16>
func.func @halves() -> (!h, !h, !h) {
  %a = arith.constant dense<[6.0e4, 6.1e-5, -0.0, 0.0, 0.1, 0x7E00]> : !h
  %b = arith.constant dense<[6.0e4, 0.3, 0.0, -0.0, 0.7, 1.0]> : !h
  %0 = linalg.map ins(%a, %b : !h, !h) outs(%a : !h) {accept} (%x: f16, %y: f16, %unused: f16) {
    %product = arith.mulf %x, %y : f16
    %sum = arith.addf %product, %x : f16
    linalg.yield %sum : f16
  }
  %1 = linalg.min {accept} ins(%a, %b : !h, !h) outs(%a : !h) -> !h
  %2 = linalg.div {accept} ins(%a, %b : !h, !h) outs(%a : !h) -> !h
  return %0, %1, %2 : !h, !h, !h
}

// CHECK-LABEL: @integers
// CHECK:         arith.constant dense<[false, true, true]> : tensor<3xi1>
func.func @integers() -> tensor<3xi1> {
  %a = arith.constant dense<[100, -128, 3]> : tensor<3xi8>
  %empty = tensor.empty() : tensor<3xi1>
  %0 = linalg.map ins(%a : tensor<3xi8>) outs(%empty : tensor<3xi1>) {accept} (%x: i8, %unused: i1) {
    %i = linalg.index 0 : index
    %position = arith.index_cast %i : index to i8
    %twice = arith.addi %x, %x : i8
    %sum = arith.addi %twice, %position : i8
    %limit = arith.constant 100 : i8
    %is_small = arith.cmpi ult, %sum, %limit : i8
    linalg.yield %is_small : i1
  }
  return %0 : tensor<3xi1>
}

!t = tensor<2xf32>
func.func private @refusals(%x: !t, %scale: f32, %any: tensor<?xf32>) {
  %c = arith.constant dense<[1., 2.]> : !t
  // expected-warning @below {{cannot fold: an operand is not a constant}}
  %0 = linalg.add {refuse} ins(%c, %x : !t, !t) outs(%x : !t) -> !t
  // expected-warning @below {{'math.erf' is not computed at compile time}}
  %1 = linalg.erf {refuse} ins(%c : !t) outs(%x : !t) -> !t
  // expected-warning @below {{the body reads a value that is not a constant}}
  %2 = linalg.map ins(%c : !t) outs(%x : !t) {refuse} (%a: f32, %unused: f32) {
    %scaled = arith.mulf %a, %scale : f32
    linalg.yield %scaled : f32
  }
  %hidden = tensor.cast %c : !t to tensor<?xf32>
  // expected-warning @below {{the op needs one result, and static sizes that are not 0}}
  %3 = linalg.abs {refuse} ins(%hidden : tensor<?xf32>) outs(%any : tensor<?xf32>) -> tensor<?xf32>
  %wide = arith.constant dense<1.0> : tensor<2xf80>
  // expected-warning @below {{is not computed at compile time}}
  %4 = linalg.abs {refuse} ins(%wide : tensor<2xf80>) outs(%wide : tensor<2xf80>) -> tensor<2xf80>
  %ones = arith.constant dense<1.0> : tensor<16385xf32>
  // expected-warning @below {{the result would be larger than what it is computed from}}
  %5 = linalg.abs {refuse} ins(%ones : tensor<16385xf32>) outs(%ones : tensor<16385xf32>) -> tensor<16385xf32>
  %many = arith.constant dense<1.0> : tensor<2x50000xf32>
  // expected-warning @below {{it would take over 100000 ops; raise 'max_ops'}}
  %6 = linalg.reduce { arith.addf } ins(%many : tensor<2x50000xf32>) outs(%c : !t) dimensions = [1] {refuse}
  return
}
