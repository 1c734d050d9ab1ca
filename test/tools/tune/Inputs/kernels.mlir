// One kernel of each kind.
func.func @f(%x: tensor<50x64xf32>, %w: tensor<64x100xf32>, %image: tensor<1x14x14x8xf32>, %filter: tensor<3x3x8x48xf32>,
             %long: tensor<40000xf32>) -> (tensor<50x100xf32>, tensor<50x64xf32>, tensor<1x12x12x48xf32>, tensor<40000xf32>) {
  %zero = arith.constant 0.0 : f32
  %e0 = tensor.empty() : tensor<50x100xf32>
  %z0 = linalg.fill ins(%zero : f32) outs(%e0 : tensor<50x100xf32>) -> tensor<50x100xf32>
  %product = linalg.matmul ins(%x, %w : tensor<50x64xf32>, tensor<64x100xf32>) outs(%z0 : tensor<50x100xf32>) -> tensor<50x100xf32>
  %softmax = linalg.softmax dimension(1) ins(%x : tensor<50x64xf32>) outs(%x : tensor<50x64xf32>) -> tensor<50x64xf32>
  %e1 = tensor.empty() : tensor<1x12x12x48xf32>
  %z1 = linalg.fill ins(%zero : f32) outs(%e1 : tensor<1x12x12x48xf32>) -> tensor<1x12x12x48xf32>
  %convolved = linalg.conv_2d_nhwc_hwcf ins(%image, %filter : tensor<1x14x14x8xf32>, tensor<3x3x8x48xf32>)
      outs(%z1 : tensor<1x12x12x48xf32>) -> tensor<1x12x12x48xf32>
  %squares = linalg.square ins(%long : tensor<40000xf32>) outs(%long : tensor<40000xf32>) -> tensor<40000xf32>
  return %product, %softmax, %convolved, %squares : tensor<50x100xf32>, tensor<50x64xf32>, tensor<1x12x12x48xf32>, tensor<40000xf32>
}
