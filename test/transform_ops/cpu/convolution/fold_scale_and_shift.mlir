// RUN: %{python} %S/../Inputs/rewrite.py %s fold_scale_and_shift reassociate | FileCheck %s
// RUN: %{contract} %s fold_scale_and_shift reassociate

!t = tensor<?x2xf32>
!c = tensor<2xf32>
#norm = {iterator_types = ["parallel", "parallel"],
         indexing_maps = [affine_map<(i, c) -> (c)>, affine_map<(i, c) -> (i, c)>]}

// Powers of two round nowhere, so the bits can be compared.
// CHECK-LABEL: @folds
// CHECK:         dense<[2.000000e+00, 4.000000e+00]>
// CHECK:         dense<[2.000000e+00, 4.000000e+00]>
// CHECK:           arith.mulf {{.*}} fastmath<contract>
// CHECK-NEXT:      arith.addf {{.*}} fastmath<contract>
// CHECK-NEXT:      linalg.yield
func.func @folds(%x: !t) -> !t {
  %p = arith.constant dense<[2.0, 4.0]> : !c
  %0 = linalg.generic #norm ins(%p : !c) outs(%x : !t) attrs = {accept} {
  ^bb0(%a: f32, %b: f32):
    %1 = arith.mulf %a, %b : f32
    %2 = arith.addf %1, %a : f32
    %3 = arith.divf %2, %a : f32
    %4 = arith.mulf %3, %a : f32
    linalg.yield %4 : f32
  } -> !t
  return %0 : !t
}

func.func private @refusals(%x: !t) {
  %p = arith.constant dense<[2.0, 0.0]> : !c
  // expected-warning @below {{a scale or a shift would be subnormal or not finite}}
  %0 = linalg.generic #norm ins(%p : !c) outs(%x : !t) attrs = {refuse} {
  ^bb0(%a: f32, %b: f32):
    %1 = arith.subf %b, %a : f32
    %2 = arith.divf %1, %a : f32
    %3 = arith.addf %2, %a : f32
    linalg.yield %3 : f32
  } -> !t
  // expected-warning @below {{no f32 value goes through 3 sums and products}}
  %4 = linalg.generic #norm ins(%p : !c) outs(%x : !t) attrs = {refuse} {
  ^bb0(%a: f32, %b: f32):
    %1 = arith.mulf %b, %a : f32
    %2 = arith.subf %a, %1 : f32
    %3 = arith.addf %2, %a : f32
    linalg.yield %3 : f32
  } -> !t
  return
}
