// A 3x3 convolution by Winograd's transforms, with a filter of ones.
func.func @f(%x: tensor<1x4x4x1xf32>) -> tensor<1x2x2x1xf32> {
  %filter = arith.constant dense<1.0> : tensor<1x3x3x1xf32>
  %e = tensor.empty() : tensor<4x4x1x1xf32>
  %w = linalg.winograd_filter_transform fmr(F_2_3) ins(%filter : tensor<1x3x3x1xf32>) outs(%e : tensor<4x4x1x1xf32>) -> tensor<4x4x1x1xf32>
  %tiles = tensor.empty() : tensor<4x4x1x1x1x1xf32>
  %t = linalg.winograd_input_transform fmr(F_2_3) ins(%x : tensor<1x4x4x1xf32>) outs(%tiles : tensor<4x4x1x1x1x1xf32>) -> tensor<4x4x1x1x1x1xf32>
  %wide = tensor.expand_shape %w [[0], [1], [2], [3, 4, 5]] output_shape [4, 4, 1, 1, 1, 1] : tensor<4x4x1x1xf32> into tensor<4x4x1x1x1x1xf32>
  %p = arith.mulf %t, %wide : tensor<4x4x1x1x1x1xf32>
  %zeros = arith.constant dense<0.0> : tensor<1x2x2x1xf32>
  %y = linalg.winograd_output_transform fmr(F_2_3) ins(%p : tensor<4x4x1x1x1x1xf32>) outs(%zeros : tensor<1x2x2x1xf32>) -> tensor<1x2x2x1xf32>
  return %y : tensor<1x2x2x1xf32>
}
// RUN: --input 1x4x4x1xf32=1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16
// EXPECT: result 0: 1x2x2x1xf32=[[[54][63]][[90][99]]]
