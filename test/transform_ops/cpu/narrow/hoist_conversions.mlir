// RUN: %{python} %S/../Inputs/rewrite.py %s hoist_conversions | FileCheck %s
// RUN: %{contract} %s hoist_conversions

// CHECK-LABEL: @both_sides
// CHECK:         arith.extf
// CHECK:         arith.sitofp
// CHECK:         ins(%{{.*}} : tensor<?x3xf32>, tensor<3x2xf32>)
// CHECK-NEXT:    ^bb0
// CHECK-NEXT:      arith.mulf
func.func @both_sides(%x: tensor<?x3xf16>, %w: tensor<3x2xi8>, %y: tensor<?x2xf32>) -> tensor<?x2xf32> {
  %r = linalg.matmul {accept} ins(%x, %w : tensor<?x3xf16>, tensor<3x2xi8>) outs(%y : tensor<?x2xf32>) -> tensor<?x2xf32>
  return %r : tensor<?x2xf32>
}

func.func private @refusals(%x: tensor<4x4xf32>) {
  // expected-warning @below {{the target is not a contraction on tensors that converts an input}}
  %0 = linalg.matmul {refuse} ins(%x, %x : tensor<4x4xf32>, tensor<4x4xf32>) outs(%x : tensor<4x4xf32>) -> tensor<4x4xf32>
  return
}
