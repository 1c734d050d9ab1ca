// RUN: %{python} %S/../Inputs/rewrite.py %s fold_views | FileCheck %s
// RUN: %{contract} %s fold_views

// CHECK-LABEL: @exported_weight
// CHECK-NOT:     linalg
// CHECK:         linalg.generic {{.*}} affine_map<(d0, d1, d2, d3) -> (d2, d3)>, {{.*}} ins(%arg0, %arg1 :
func.func @exported_weight(%x: tensor<2x?x4xf32>, %w: tensor<3x4xf32>, %y: tensor<2x?x3xf32>) -> tensor<2x?x3xf32> {
  %empty = tensor.empty() : tensor<4x3xf32>
  %turned = linalg.transpose ins(%w : tensor<3x4xf32>) outs(%empty : tensor<4x3xf32>) permutation = [1, 0]
  %batch = tensor.empty() : tensor<2x4x3xf32>
  %all = linalg.broadcast ins(%turned : tensor<4x3xf32>) outs(%batch : tensor<2x4x3xf32>) dimensions = [0]
  %0 = linalg.batch_matmul {accept} ins(%x, %all : tensor<2x?x4xf32>, tensor<2x4x3xf32>)
      outs(%y : tensor<2x?x3xf32>) -> tensor<2x?x3xf32>
  return %0 : tensor<2x?x3xf32>
}

// The fill becomes a scalar, and stays for its other reader.
// CHECK-LABEL: @fill
// CHECK:         %[[FILL:.*]] = linalg.fill
// CHECK:         linalg.generic {{.*}} ins(%arg0, %{{.*}} : tensor<7xi32>, i32)
// CHECK:         return %{{.*}}, %[[FILL]]
!t = tensor<7xi32>
func.func @fill(%x: !t) -> (!t, !t) {
  %three = arith.constant 3 : i32
  %threes = linalg.fill ins(%three : i32) outs(%x : !t) -> !t
  %0 = linalg.mul {accept} ins(%x, %threes : !t, !t) outs(%x : !t) -> !t
  return %0, %threes : !t, !t
}

func.func private @refusals(%x: !t, %one: tensor<i32>, %m: memref<4xf32>) {
  %ones = linalg.broadcast ins(%one : tensor<i32>) outs(%x : !t) dimensions = [0]
  // Only the broadcast says how many terms there are.
  // expected-warning @below {{cannot fold views: no input is a fill, broadcast, transpose or copy that the op can do without}}
  %0 = linalg.reduce { arith.addi } ins(%ones : !t) outs(%one : tensor<i32>) dimensions = [0] {refuse}
  // expected-warning @below {{the op is not a linalg op on ranked tensors}}
  linalg.abs {refuse} ins(%m : memref<4xf32>) outs(%m : memref<4xf32>)
  return
}
