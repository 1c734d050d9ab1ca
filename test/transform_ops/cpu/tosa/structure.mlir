// RUN: tenon-opt %s --transform-interpreter=entry-point=tenon_lower_tosa | FileCheck %s --implicit-check-not=tosa.
// RUN: not tenon-run %s --function=unrelated --input 2x4 --input 3x4

// A weight stays a view of its constant, and no zero point is left behind.
// CHECK-LABEL: @weight
// CHECK-NEXT:    %[[W:.*]] = arith.constant dense<{{.*}} : tensor<3x2xf32>
// CHECK-NEXT:    tensor.empty
// CHECK-NEXT:    %[[T:.*]] = linalg.transpose ins(%[[W]]
// CHECK-NEXT:    %[[B:.*]] = tensor.expand_shape %[[T]]
// CHECK-NOT:     tensor<1xf32>
// CHECK:         linalg.batch_matmul ins(%arg0, %[[B]]
func.func @weight(%x: tensor<1x?x2xf32>) -> tensor<1x?x3xf32> {
  %w = "tosa.const"() {values = dense<[[1., 2.], [3., 4.], [5., 6.]]> : tensor<3x2xf32>} : () -> tensor<3x2xf32>
  %zero = "tosa.const"() {values = dense<0.0> : tensor<1xf32>} : () -> tensor<1xf32>
  %turned = tosa.transpose %w {perms = array<i32: 1, 0>} : (tensor<3x2xf32>) -> tensor<2x3xf32>
  %shape = tosa.const_shape {values = dense<[1, 2, 3]> : tensor<3xindex>} : () -> !tosa.shape<3>
  %b = tosa.reshape %turned, %shape : (tensor<2x3xf32>, !tosa.shape<3>) -> tensor<1x2x3xf32>
  %y = tosa.matmul %x, %b, %zero, %zero : (tensor<1x?x2xf32>, tensor<1x2x3xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x?x3xf32>
  return %y : tensor<1x?x3xf32>
}

// Sizes with one origin need no test for a broadcast, and a reshape leaves the batch alone.
// CHECK-LABEL: @residual
// CHECK-NOT:     scf.if
// CHECK:         tensor.collapse_shape {{.*}} {{\[}}[0], [1, 2]] : tensor<?x2x2xf32> into tensor<?x4xf32>
// CHECK-NOT:     scf.if
func.func @residual(%x: tensor<?x2x2xf32>, %bias: tensor<1x4xf32>) -> tensor<?x4xf32> {
  %shape = tosa.const_shape {values = dense<[-1, 4]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %flat = tosa.reshape %x, %shape : (tensor<?x2x2xf32>, !tosa.shape<2>) -> tensor<?x4xf32>
  %peak = tosa.reduce_max %flat {axis = 1 : i32} : (tensor<?x4xf32>) -> tensor<?x1xf32>
  %a = tosa.sub %flat, %peak : (tensor<?x4xf32>, tensor<?x1xf32>) -> tensor<?x4xf32>
  %b = tosa.add %a, %bias : (tensor<?x4xf32>, tensor<1x4xf32>) -> tensor<?x4xf32>
  %y = tosa.add %b, %flat : (tensor<?x4xf32>, tensor<?x4xf32>) -> tensor<?x4xf32>
  return %y : tensor<?x4xf32>
}

// CHECK-LABEL:   @unrelated
// CHECK-COUNT-2:   cf.assert {{.*}} "the operands of tosa.add have sizes that differ, and neither is 1"
func.func @unrelated(%x: tensor<?x4xf32>, %y: tensor<?x4xf32>) -> tensor<?x4xf32> {
  %r = tosa.add %x, %y : (tensor<?x4xf32>, tensor<?x4xf32>) -> tensor<?x4xf32>
  return %r : tensor<?x4xf32>
}

// The sign is dropped once and put back once.
// CHECK-LABEL: @unsigned
// CHECK:         unrealized_conversion_cast {{.*}} : ui8 to i8
// CHECK-NOT:     unrealized_conversion_cast
// CHECK:         arith.xori
// CHECK-NOT:     unrealized_conversion_cast
// CHECK:         arith.maxui
// CHECK:         unrealized_conversion_cast {{.*}} : i8 to ui8
func.func @unsigned(%x: tensor<4xui8>) -> tensor<1xui8> {
  %a = tosa.bitwise_not %x : (tensor<4xui8>) -> tensor<4xui8>
  %r = tosa.reduce_max %a {axis = 0 : i32} : (tensor<4xui8>) -> tensor<1xui8>
  return %r : tensor<1xui8>
}

// MLIR's own conversion leaves this op behind, on scalars and vectors.
// CHECK-LABEL: @apply_scale
// CHECK:         arith.shrsi {{.*}} : vector<4xi64>
func.func @apply_scale(%x: vector<4xi32>, %by: vector<4xi8>) -> vector<4xi32> {
  %r = tosa.apply_scale %x, %x, %by {rounding_mode = DOUBLE_ROUND} : (vector<4xi32>, vector<4xi32>, vector<4xi8>) -> vector<4xi32>
  return %r : vector<4xi32>
}

// CHECK-LABEL: @flags
// CHECK:         linalg.generic
// CHECK:           arith.addf {{.*}} fastmath<nnan> : f32
func.func @flags(%x: tensor<?xf32>) -> tensor<?xf32> {
  %r = arith.addf %x, %x fastmath<nnan> : tensor<?xf32>
  return %r : tensor<?xf32>
}
