// One function for each kind of dispatch, and a @main that calls them all.

#all = affine_map<(i, j) -> (i, j)>
#column = affine_map<(i, j) -> (j)>

!x = tensor<?x70xf32>
!y = tensor<?x50xf32>
!rows = tensor<45x300xf32>
!image = tensor<1x14x14x8xf32>
!filter = tensor<3x3x8x24xf32>
!features = tensor<1x12x12x24xf32>

func.func private @layer(%x: !x, %w: tensor<70x50xf32>, %bias: tensor<50xf32>) -> !y {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0.0 : f32
  %n = tensor.dim %x, %c0 : !x
  %empty = tensor.empty(%n) : !y
  %init = linalg.fill ins(%zero : f32) outs(%empty : !y) -> !y
  %product = linalg.matmul ins(%x, %w : !x, tensor<70x50xf32>) outs(%init : !y) -> !y
  %y = linalg.generic {indexing_maps = [#all, #column, #all], iterator_types = ["parallel", "parallel"]}
      ins(%product, %bias : !y, tensor<50xf32>) outs(%empty : !y) {
  ^bb0(%p: f32, %b: f32, %out: f32):
    %sum = arith.addf %p, %b : f32
    %relu = arith.maximumf %sum, %zero : f32
    linalg.yield %relu : f32
  } -> !y
  return %y : !y
}

func.func private @integers(%a: tensor<33x64xi8>, %b: tensor<64x40xi8>) -> tensor<33x40xi32> {
  %zero = arith.constant 0 : i32
  %empty = tensor.empty() : tensor<33x40xi32>
  %init = linalg.fill ins(%zero : i32) outs(%empty : tensor<33x40xi32>) -> tensor<33x40xi32>
  %c = linalg.matmul ins(%a, %b : tensor<33x64xi8>, tensor<64x40xi8>) outs(%init : tensor<33x40xi32>) -> tensor<33x40xi32>
  return %c : tensor<33x40xi32>
}

func.func private @softmax(%x: !rows) -> !rows {
  %empty = tensor.empty() : !rows
  %y = linalg.softmax dimension(1) ins(%x : !rows) outs(%empty : !rows) -> !rows
  return %y : !rows
}

func.func private @row_sums(%x: !rows) -> tensor<45xf32> {
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : tensor<45xf32>
  %init = linalg.fill ins(%zero : f32) outs(%empty : tensor<45xf32>) -> tensor<45xf32>
  %sums = linalg.reduce { arith.addf } ins(%x : !rows) outs(%init : tensor<45xf32>) dimensions = [1]
  return %sums : tensor<45xf32>
}

func.func private @transpose(%x: !rows) -> tensor<300x45xf32> {
  %empty = tensor.empty() : tensor<300x45xf32>
  %y = linalg.transpose ins(%x : !rows) outs(%empty : tensor<300x45xf32>) permutation = [1, 0]
  return %y : tensor<300x45xf32>
}

func.func private @convolution(%image: !image, %filter: !filter) -> !features {
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : !features
  %init = linalg.fill ins(%zero : f32) outs(%empty : !features) -> !features
  %y = linalg.conv_2d_nhwc_hwcf ins(%image, %filter : !image, !filter) outs(%init : !features) -> !features
  return %y : !features
}

func.func @main(%x: !x, %w: tensor<70x50xf32>, %bias: tensor<50xf32>, %a: tensor<33x64xi8>, %b: tensor<64x40xi8>,
                %rows: !rows, %image: !image, %filter: !filter)
    -> (!y, tensor<33x40xi32>, !rows, tensor<45xf32>, tensor<300x45xf32>, !features) {
  %0 = call @layer(%x, %w, %bias) : (!x, tensor<70x50xf32>, tensor<50xf32>) -> !y
  %1 = call @integers(%a, %b) : (tensor<33x64xi8>, tensor<64x40xi8>) -> tensor<33x40xi32>
  %2 = call @softmax(%rows) : (!rows) -> !rows
  %3 = call @row_sums(%rows) : (!rows) -> tensor<45xf32>
  %4 = call @transpose(%rows) : (!rows) -> tensor<300x45xf32>
  %5 = call @convolution(%image, %filter) : (!image, !filter) -> !features
  return %0, %1, %2, %3, %4, %5 : !y, tensor<33x40xi32>, !rows, tensor<45xf32>, tensor<300x45xf32>, !features
}
