// RUN: %{python} %S/../Inputs/rewrite.py %s widen_sum extra_precision | FileCheck %s
// RUN: %{contract} %s widen_sum extra_precision
// RUN: %{python} %S/../Inputs/rewrite.py %s widen_sum | FileCheck %s --check-prefix=EXACT --implicit-check-not=arith.truncf
// EXACT: linalg.matmul {accept}

// The numbers are small and whole, so both sums are exact.
// CHECK-LABEL: @product
// CHECK:         linalg.fill ins(%{{.*}} : f32)
// CHECK:         arith.mulf %{{.*}} : f32
// CHECK-NEXT:    arith.addf %{{.*}} : f32
// CHECK:         arith.truncf %{{.*}} : f32 to f16
func.func @product(%x: tensor<?x3xi8>, %w: tensor<3x2xi8>, %y: tensor<?x2xf16>) -> tensor<?x2xf16> {
  %one = arith.constant 1.0 : f16
  %ones = linalg.fill ins(%one : f16) outs(%y : tensor<?x2xf16>) -> tensor<?x2xf16>
  %r = linalg.matmul {accept} ins(%x, %w : tensor<?x3xi8>, tensor<3x2xi8>) outs(%ones : tensor<?x2xf16>) -> tensor<?x2xf16>
  return %r : tensor<?x2xf16>
}

func.func private @refusals(%x: tensor<4xbf16>, %s: tensor<bf16>, %wide: tensor<f32>) {
  // expected-warning @below {{the body is not a sum}}
  %0 = linalg.reduce { arith.mulf } ins(%x : tensor<4xbf16>) outs(%s : tensor<bf16>) dimensions = [0] {refuse}
  // expected-warning @below {{the target is not a reduction of tensors into f16 or bf16}}
  %1 = linalg.dot {refuse} ins(%x, %x : tensor<4xbf16>, tensor<4xbf16>) outs(%wide : tensor<f32>) -> tensor<f32>
  return
}
