// RUN: %{contract} %s winograd
// RUN: tenon-run %s --script=%S/../Inputs/winograd.mlir --entry-point=squares_of_2 --input 2x7x8x3 --check
// RUN: tenon-run %s --script=%S/../Inputs/winograd.mlir --entry-point=squares_of_4 --input 2x7x8x3 --check
// RUN: tenon-opt %s --transform-preload-library=transform-library-paths=%S/../Inputs/winograd.mlir \
// RUN:   --transform-interpreter=entry-point=squares_of_4 --verify-diagnostics=only-expected | FileCheck %s

!x = tensor<?x7x8x3xf32>
!w = tensor<3x3x3x2xf32>
!y = tensor<?x5x6x2xf32>

// CHECK-LABEL: @edges
// CHECK:         linalg.generic {{.*}} tensor<?x36x3xf32>, tensor<36x3x2xf32>
func.func @edges(%x: !x) -> !y {
  %c0 = arith.constant 0 : index
  %one = arith.constant 1.0 : f32
  %w = arith.constant dense<[
    [[[1., 2.], [3., 4.], [5., 6.]], [[7., 8.], [9., 1.], [2., 3.]], [[4., 5.], [6., 7.], [8., 9.]]],
    [[[-1., 3.], [5., 7.], [9., 2.]], [[4., 6.], [8., -1.], [3., 5.]], [[7., 9.], [2., 4.], [-6., 8.]]],
    [[[9., 8.], [-7., 6.], [5., 4.]], [[3., 2.], [1., 9.], [8., -7.]], [[6., -5.], [4., 3.], [2., 1.]]]]> : !w
  %batch = tensor.dim %x, %c0 : !x
  %empty = tensor.empty(%batch) : !y
  %y = linalg.fill ins(%one : f32) outs(%empty : !y) -> !y
  %0 = linalg.conv_2d_nhwc_hwcf {accept} ins(%x, %w : !x, !w) outs(%y : !y) -> !y
  return %0 : !y
}

func.func private @refusals(%x: !x, %w: !w, %y: !y, %z: tensor<?x3x3x2xf32>, %wide: tensor<?x5x6x2xf64>,
    %each: tensor<3x3x3xf32>, %same: tensor<?x5x6x3xf32>) -> (!y, tensor<?x3x3x2xf32>, tensor<?x5x6x2xf64>, tensor<?x5x6x3xf32>) {
  // expected-warning @below {{the weight is not a constant}}
  %0 = linalg.conv_2d_nhwc_hwcf {refuse} ins(%x, %w : !x, !w) outs(%y : !y) -> !y
  // expected-warning @below {{the window is not 3 by 3, with strides and dilations of 1}}
  %1 = linalg.conv_2d_nhwc_hwcf {refuse, strides = dense<2> : vector<2xi64>} ins(%x, %w : !x, !w)
    outs(%z : tensor<?x3x3x2xf32>) -> tensor<?x3x3x2xf32>
  // expected-warning @below {{the body is not a sum of products of f32}}
  %2 = linalg.conv_2d_nhwc_hwcf {refuse} ins(%x, %w : !x, !w) outs(%wide : tensor<?x5x6x2xf64>) -> tensor<?x5x6x2xf64>
  // expected-warning @below {{the convolution is depthwise, or has groups}}
  %3 = linalg.depthwise_conv_2d_nhwc_hwc {refuse} ins(%x, %each : !x, tensor<3x3x3xf32>)
    outs(%same : tensor<?x5x6x3xf32>) -> tensor<?x5x6x3xf32>
  return %0, %1, %2, %3 : !y, tensor<?x3x3x2xf32>, tensor<?x5x6x2xf64>, tensor<?x5x6x3xf32>
}
