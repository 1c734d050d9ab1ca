// The bf16 sum of a softmax of 1024 equal elements goes on past 256.
func.func @f(%x: tensor<1024xbf16>) -> f32 {
  %e = tensor.empty() : tensor<1024xbf16>
  %y = linalg.softmax dimension(0) ins(%x : tensor<1024xbf16>) outs(%e : tensor<1024xbf16>) -> tensor<1024xbf16>
  %c0 = arith.constant 0 : index
  %first = tensor.extract %y[%c0] : tensor<1024xbf16>
  %r = arith.extf %first : bf16 to f32
  %count = arith.constant 1024.0 : f32
  %total = arith.mulf %r, %count : f32
  return %total : f32
}
// RUN: --input 1024xbf16=3
// EXPECT: result 0: f32=1
