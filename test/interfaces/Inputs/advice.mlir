func.func @divide(%m: memref<?xi32>, %n: index, %a: i32) {
  affine.for %i = 0 to %n {
    %q = arith.divui %a, %a : i32
    affine.store %q, %m[%i] : memref<?xi32>
  }
  return
}

func.func @copy(%from: memref<64xf32>, %to: memref<64xf32>) {
  affine.for %i = 0 to 64 {
    %v = affine.load %from[%i] : memref<64xf32>
    affine.store %v, %to[%i] : memref<64xf32>
  }
  return
}

func.func @choose(%m: memref<8x8xi32>, %c: i1, %a: i32) {
  affine.for %i = 0 to 8 {
    affine.for %j = 0 to 8 {
      scf.if %c {
        %b = arith.addi %a, %a : i32
        memref.store %b, %m[%i, %j] : memref<8x8xi32>
      }
    }
  }
  return
}

func.func @stencil(%m: memref<64x64xf32>) {
  affine.for %i = 1 to 64 {
    affine.for %j = 0 to 63 {
      %v = affine.load %m[%i - 1, %j + 1] : memref<64x64xf32>
      affine.store %v, %m[%i, %j] : memref<64x64xf32>
    }
  }
  return
}

func.func @caller(%m: memref<?xi32>, %n: index, %x: tensor<8x8xf32>) -> tensor<8x8xf32> {
  %three = arith.constant 3 : i32
  call @divide(%m, %n, %three) : (memref<?xi32>, index, i32) -> ()
  %y = linalg.matmul ins(%x, %x : tensor<8x8xf32>, tensor<8x8xf32>) outs(%x : tensor<8x8xf32>) -> tensor<8x8xf32>
  return %y : tensor<8x8xf32>
}
