// RUN: %{python} %S/../Inputs/rewrite.py %s hoist_constant_work | FileCheck %s
// RUN: %{contract} %s hoist_constant_work

!t = tensor<?x2xf32>
!c = tensor<2xf32>
#norm = {iterator_types = ["parallel", "parallel"],
         indexing_maps = [affine_map<(i, c) -> (c)>, affine_map<(i, c) -> (c)>, affine_map<(i, c) -> (i, c)>]}

// CHECK-LABEL: @hoists
// CHECK:         %[[ONCE:.*]] = linalg.generic {{.*}} outs({{.*}} : tensor<2xf32>)
// CHECK:           arith.addf
// CHECK:           arith.divf
// CHECK:         linalg.generic {{.*}} ins(%[[ONCE]] : tensor<2xf32>)
// CHECK-NEXT:    ^bb0
// CHECK-NEXT:      arith.mulf
// CHECK-NEXT:      linalg.yield
func.func @hoists(%x: !t) -> !t {
  %p = arith.constant dense<[1.0, 2.0]> : !c
  %q = arith.constant dense<[3.0, 7.0]> : !c
  %0 = linalg.generic #norm ins(%p, %q : !c, !c) outs(%x : !t) attrs = {accept} {
  ^bb0(%a: f32, %b: f32, %c: f32):
    %1 = arith.addf %a, %b : f32
    %2 = arith.divf %a, %1 : f32
    %3 = arith.mulf %c, %2 : f32
    linalg.yield %3 : f32
  } -> !t
  return %0 : !t
}

func.func private @refusals(%x: !t, %p: !c) {
  // expected-warning @below {{the body repeats no float arithmetic on constant tensors}}
  %0 = linalg.generic #norm ins(%p, %p : !c, !c) outs(%x : !t) attrs = {refuse} {
  ^bb0(%a: f32, %b: f32, %c: f32):
    %1 = arith.addf %a, %b : f32
    linalg.yield %1 : f32
  } -> !t
  // expected-warning @below {{the op is not an elementwise linalg.generic on tensors}}
  %2 = linalg.abs {refuse} ins(%x : !t) outs(%x : !t) -> !t
  return
}
