func.func @forward(%x: tensor<?x4xi8>) -> tensor<?x32xi32> {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0 : i32
  %point = arith.constant 3 : i32
  %rows = tensor.dim %x, %c0 : tensor<?x4xi8>
  %w = arith.constant dense_resource<w> : tensor<4x32xi8>
  %empty = tensor.empty(%rows) : tensor<?x32xi32>
  %init = linalg.fill ins(%zero : i32) outs(%empty : tensor<?x32xi32>) -> tensor<?x32xi32>
  %y = linalg.quantized_matmul ins(%x, %w, %point, %zero : tensor<?x4xi8>, tensor<4x32xi8>, i32, i32)
      outs(%init : tensor<?x32xi32>) -> tensor<?x32xi32>
  return %y : tensor<?x32xi32>
}
{-# dialect_resources: { builtin: {
  w: "0x40000000F5B165224A58B791DF6AF1D8303E61CDC4BB86C3D1C427103C344C4189EB2F1E7BD5D47E446FCEC2A3D811736110E5781BCCCEA696762E6116C6E9C92D99BF358C2E0718822CE47CA8C74107E66CB0E4B2B3F4D58D82CA6386D2C96E760E819B85C924C3597164C4A6058A00581A22B22DE50472433D2E44FED8B6B8357E44CD"
} } #-}
