// Unsigned weights in a resource.
func.func @f() -> tensor<4xi32> {
  %w = "tosa.const"() <{values = dense_resource<bytes> : tensor<4xui8>}> : () -> tensor<4xui8>
  %r = tosa.cast %w : (tensor<4xui8>) -> tensor<4xi32>
  return %r : tensor<4xi32>
}
{-# dialect_resources: {builtin: {bytes: "0x01000000007F80FF"}} #-}
// RUN: --strategy tenon_cpu
// EXPECT: result 0: 4xi32=0 127 128 255
