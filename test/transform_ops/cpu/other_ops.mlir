// RUN: tenon-run %s --function=tosa --check
// RUN: tenon-run %s --function=untuned --check
// RUN: tenon-opt %s --transform-interpreter=entry-point=tenon_cpu | FileCheck %s

// The weight is laid out ahead of time, through its transpose and its reshape.
// CHECK:       memref.global {{.*}} memref<1x2x4xf32> = dense<{{\[+}}1.000000e+00, 3.000000e+00, 5.000000e+00, 7.000000e+00]
// CHECK-LABEL: @tosa
// CHECK-NOT:     linalg
// CHECK:         call @[[KERNEL:contraction_[0-9]+]]
// CHECK-NOT:     linalg
// CHECK:       func.func private @[[KERNEL]]
// CHECK-NOT:   func.func
// CHECK:         arith.mulf {{.*}} : vector<
func.func @tosa(%x: tensor<1x9x2xf32>) -> tensor<1x9x4xf32> {
  %w = "tosa.const"() {values = dense<[[1., 2.], [3., 4.], [5., 6.], [7., 8.]]> : tensor<4x2xf32>} : () -> tensor<4x2xf32>
  %zero = "tosa.const"() {values = dense<0.0> : tensor<1xf32>} : () -> tensor<1xf32>
  %turned = tosa.transpose %w {perms = array<i32: 1, 0>} : (tensor<4x2xf32>) -> tensor<2x4xf32>
  %shape = tosa.const_shape {values = dense<[1, 2, 4]> : tensor<3xindex>} : () -> !tosa.shape<3>
  %batched = tosa.reshape %turned, %shape : (tensor<2x4xf32>, !tosa.shape<3>) -> tensor<1x2x4xf32>
  %y = tosa.matmul %x, %batched, %zero, %zero
      : (tensor<1x9x2xf32>, tensor<1x2x4xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x9x4xf32>
  %relu = tosa.clamp %y {min_val = 0.0 : f32, max_val = 6.0 : f32} : (tensor<1x9x4xf32>) -> tensor<1x9x4xf32>
  return %relu : tensor<1x9x4xf32>
}

!t = tensor<6x6xf32>
func.func @untuned(%x: !t, %filter: tensor<3x3xf32>, %init: !t) -> tensor<12x6xf32> {
  %zero = arith.constant 0.0 : f32
  %padded = tensor.pad %x low[1, 1] high[1, 1] {
  ^bb0(%i: index, %j: index):
    tensor.yield %zero : f32
  } : !t to tensor<8x8xf32>
  %blurred = linalg.conv_2d ins(%padded, %filter : tensor<8x8xf32>, tensor<3x3xf32>) outs(%init : !t) -> !t
  %scores = linalg.matmul ins(%blurred, %x : !t, !t) outs(%init : !t) -> !t
  %weights = linalg.softmax dimension(1) ins(%scores : !t) outs(%init : !t) -> !t
  %both = tensor.concat dim(0) %weights, %blurred : (!t, !t) -> tensor<12x6xf32>
  return %both : tensor<12x6xf32>
}
