func.func @buckets(%keys: memref<64xi32>) {
  %eight = arith.constant 8 : i32
  %ten = arith.constant 10 : i32
  affine.for %i = 0 to 64 {
    %key = affine.load %keys[%i] : memref<64xi32>
    %digit = arith.remui %key, %ten : i32
    %bucket = arith.remui %digit, %eight : i32
    affine.store %bucket, %keys[%i] : memref<64xi32>
  }
  return
}
