// Quantized types, signed and unsigned, in constants and across a call, as a TFLite import has them.
!s = !quant.uniform<i8:f32, 0.5:-3>
!u = !quant.uniform<u8:f32, 0.5:125>
func.func private @pool(%x: tensor<1x1x2x1x!u>) -> tensor<1x1x1x1x!u> {
  %r = tosa.reduce_max %x {axis = 2 : i32} : (tensor<1x1x2x1x!u>) -> tensor<1x1x1x1x!u>
  return %r : tensor<1x1x1x1x!u>
}
func.func @f(%x: tensor<1x1x2x1xf32>) -> (tensor<1x1x2x1xi32>, tensor<1x1x1x1xf32>) {
  %q = tosa.cast %x : (tensor<1x1x2x1xf32>) -> tensor<1x1x2x1x!s>
  %w = "tosa.const"() <{values = dense<5> : tensor<1x1x1x1xi8>}> : () -> tensor<1x1x1x1x!s>
  %zp = "tosa.const"() <{values = dense<-3> : tensor<1xi8>}> : () -> tensor<1xi8>
  %bias = "tosa.const"() <{values = dense<1> : tensor<1xi32>}> : () -> tensor<1xi32>
  %y = tosa.conv2d %q, %w, %bias, %zp, %zp {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}
      : (tensor<1x1x2x1x!s>, tensor<1x1x1x1x!s>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x1x2x1xi32>
  %u = tosa.cast %x : (tensor<1x1x2x1xf32>) -> tensor<1x1x2x1x!u>
  %peak = call @pool(%u) : (tensor<1x1x2x1x!u>) -> tensor<1x1x1x1x!u>
  %z = tosa.cast %peak : (tensor<1x1x1x1x!u>) -> tensor<1x1x1x1xf32>
  return %y, %z : tensor<1x1x2x1xi32>, tensor<1x1x1x1xf32>
}
// RUN: --input 1x1x2x1xf32=200,7
// EXPECT: result 0: 1x1x2x1xi32=[[[1041][81]]]
// EXPECT: result 1: 1x1x1x1xf32=[[[200]]]
