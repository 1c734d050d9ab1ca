// A product of a matrix and a vector, and then one of two matrices.
func.func @f(%a: memref<?x64xf32> {llvm.noalias}, %x: memref<64xf32> {llvm.noalias}, %y: memref<?xf32> {llvm.noalias},
             %c: memref<64x64xf32> {llvm.noalias}) {
  affine.for %i = 0 to 64 {
    affine.for %j = 0 to 64 {
      %element = affine.load %a[%i, %j] : memref<?x64xf32>
      %factor = affine.load %x[%i] : memref<64xf32>
      %sum = affine.load %y[%j] : memref<?xf32>
      %term = arith.mulf %element, %factor : f32
      %next = arith.addf %sum, %term : f32
      affine.store %next, %y[%j] : memref<?xf32>
    }
  }
  affine.for %i = 0 to 64 {
    affine.for %j = 0 to 64 {
      affine.for %k = 0 to 64 {
        %left = affine.load %a[%i, %k] : memref<?x64xf32>
        %right = affine.load %a[%k, %j] : memref<?x64xf32>
        %sum = affine.load %c[%i, %j] : memref<64x64xf32>
        %term = arith.mulf %left, %right : f32
        %next = arith.addf %sum, %term : f32
        affine.store %next, %c[%i, %j] : memref<64x64xf32>
      }
    }
  }
  return
}
