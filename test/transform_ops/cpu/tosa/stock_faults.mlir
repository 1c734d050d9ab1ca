// MLIR's own conversions compute each of these wrongly. With them in a script, --check fails.

// DEFINE: %{stock} = not tenon-run %s --script %S/Inputs/stock.mlir --check
// RUN: %{stock} --function masked_row --input 2xf32=-inf 2>&1 | FileCheck %s --check-prefix=MASKED
// RUN: %{stock} --function times_zero --input 2xf32=1,inf 2>&1 | FileCheck %s --check-prefix=ZERO
// RUN: %{stock} --function cast_true 2>&1 | FileCheck %s --check-prefix=TRUE
// RUN: %{stock} --function long_softmax --input 1024xbf16=3 2>&1 | FileCheck %s --check-prefix=SOFTMAX

// MASKED: check failed: {{.*}} is -3.4028235e+38, expected -inf
func.func @masked_row(%x: tensor<2xf32>) -> tensor<1xf32> {
  %r = tosa.reduce_max %x {axis = 0 : i32} : (tensor<2xf32>) -> tensor<1xf32>
  return %r : tensor<1xf32>
}

// ZERO: check failed: {{.*}} is 0, expected {{-?}}nan
func.func @times_zero(%x: tensor<2xf32>) -> tensor<2xf32> {
  %zero = "tosa.const"() {values = dense<0.0> : tensor<2xf32>} : () -> tensor<2xf32>
  %shift = "tosa.const"() {values = dense<0> : tensor<1xi8>} : () -> tensor<1xi8>
  %r = tosa.mul %x, %zero, %shift : (tensor<2xf32>, tensor<2xf32>, tensor<1xi8>) -> tensor<2xf32>
  return %r : tensor<2xf32>
}

// TRUE: check failed: {{.*}} is -1, expected 1
func.func @cast_true() -> tensor<2xf32> {
  %true = "tosa.const"() {values = dense<true> : tensor<2xi1>} : () -> tensor<2xi1>
  %r = tosa.cast %true : (tensor<2xi1>) -> tensor<2xf32>
  return %r : tensor<2xf32>
}

// SOFTMAX: check failed: {{.*}} is 0.0039{{[0-9]*}}, expected 0.00097
func.func @long_softmax(%x: tensor<1024xbf16>) -> tensor<1024xbf16> {
  %empty = tensor.empty() : tensor<1024xbf16>
  %r = linalg.softmax dimension(0) ins(%x : tensor<1024xbf16>) outs(%empty : tensor<1024xbf16>) -> tensor<1024xbf16>
  return %r : tensor<1024xbf16>
}
