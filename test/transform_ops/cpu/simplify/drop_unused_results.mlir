// RUN: %{python} %S/../Inputs/rewrite.py %s drop_unused_results | FileCheck %s
// RUN: %{contract} %s drop_unused_results

!x = tensor<3x?xf32>
!most = tensor<3xf32>
!where = tensor<3xindex>
#rows = {iterator_types = ["parallel", "reduction"],
         indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (i)>, affine_map<(i, k) -> (i)>]}

// CHECK-LABEL: @maximum
// CHECK:         ^bb0(%[[X:.*]]: f32, %[[MOST:.*]]: f32):
// CHECK-NEXT:      %[[NEXT:.*]] = arith.maximumf %[[X]], %[[MOST]]
// CHECK-NEXT:      linalg.yield %[[NEXT]] : f32
func.func @maximum(%x: !x, %most: !most, %where: !where) -> !most {
  %0:2 = linalg.generic #rows ins(%x : !x) outs(%most, %where : !most, !where) attrs = {accept} {
  ^bb0(%a: f32, %m: f32, %w: index):
    %k = linalg.index 1 : index
    %wins = arith.cmpf ogt, %a, %m : f32
    %next = arith.maximumf %a, %m : f32
    %at = arith.select %wins, %k, %w : index
    linalg.yield %next, %at : f32, index
  } -> (!most, !where)
  return %0#0 : !most
}

// An assertion stays, though only the dropped result needed its operand.
// CHECK-LABEL: @assertion
// CHECK:         ^bb0(%{{[a-z_0-9]*}}: f32, %{{[a-z_0-9]*}}: index):
// CHECK:           cf.assert
func.func @assertion(%x: !x, %most: !most, %where: !where) -> !where {
  %0:2 = linalg.generic #rows ins(%x : !x) outs(%most, %where : !most, !where) attrs = {accept} {
  ^bb0(%a: f32, %m: f32, %w: index):
    %k = linalg.index 1 : index
    %is_number = arith.cmpf ord, %a, %a : f32
    cf.assert %is_number, "not a number"
    %sum = arith.addi %k, %w : index
    linalg.yield %a, %sum : f32, index
  } -> (!most, !where)
  return %0#1 : !where
}

func.func private @refusals(%x: !x, %most: !most, %where: !where) -> !where {
  // expected-warning @below {{cannot drop results: each result is used, or another depends on it}}
  %0:2 = linalg.generic #rows ins(%x : !x) outs(%most, %where : !most, !where) attrs = {refuse} {
  ^bb0(%a: f32, %m: f32, %w: index):
    %k = linalg.index 1 : index
    %wins = arith.cmpf ogt, %a, %m : f32
    %next = arith.maximumf %a, %m : f32
    %at = arith.select %wins, %k, %w : index
    linalg.yield %next, %at : f32, index
  } -> (!most, !where)
  // expected-warning @below {{no result is used}}
  %1 = linalg.abs {refuse} ins(%x : !x) outs(%x : !x) -> !x
  return %0#1 : !where
}
