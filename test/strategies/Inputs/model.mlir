// Work for each strategy. Every float is a small integer, so no order of summation changes one.
func.func @layer(%x: tensor<5x16xf32>) -> tensor<5x32xf32> {
  %weight = arith.constant dense<2.0> : tensor<16x32xf32>
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : tensor<5x32xf32>
  %init = linalg.fill ins(%zero : f32) outs(%empty : tensor<5x32xf32>) -> tensor<5x32xf32>
  %y = linalg.matmul ins(%x, %weight : tensor<5x16xf32>, tensor<16x32xf32>) outs(%init : tensor<5x32xf32>) -> tensor<5x32xf32>
  return %y : tensor<5x32xf32>
}

func.func @loops(%a: memref<20xi32>, %b: memref<20xi32>, %k: i32, %p: i1) {
  %twice = arith.addi %k, %k {pin_to_constants = [6]} : i32
  affine.for %i = 0 to 20 {
    %square = arith.muli %twice, %twice : i32
    affine.store %square, %a[%i] : memref<20xi32>
  }
  affine.for %i = 0 to 20 {
    %v = affine.load %a[%i] : memref<20xi32>
    %w = scf.if %p -> i32 {
      %sum = arith.addi %v, %k : i32
      scf.yield %sum : i32
    } else {
      scf.yield %v : i32
    }
    affine.store %w, %b[%i] : memref<20xi32>
  }
  return
}

func.func @main() {
  %c3 = arith.constant 3 : index
  %x = arith.constant dense<3.0> : tensor<5x16xf32>
  %y = call @layer(%x) : (tensor<5x16xf32>) -> tensor<5x32xf32>
  %element = tensor.extract %y[%c3, %c3] : tensor<5x32xf32>
  vector.print %element : f32

  %a = memref.alloca() : memref<20xi32>
  %b = memref.alloca() : memref<20xi32>
  %k = arith.constant 3 : i32
  %true = arith.constant true
  call @loops(%a, %b, %k, %true) : (memref<20xi32>, memref<20xi32>, i32, i1) -> ()
  %v = memref.load %b[%c3] : memref<20xi32>
  vector.print %v : i32
  return
}
