memref.global "private" @count : memref<i64> = dense<0>
memref.global "private" constant @table : memref<3xi32> = dense<[7, 8, 9]>

func.func @forward(%x: tensor<?x3xf32>, %bias: f32) -> tensor<?x2xf32> {
  %w = arith.constant dense<[[1.0, 2.0], [3.0, 4.0], [5.0, 6.0]]> : tensor<3x2xf32>
  %c0 = arith.constant 0 : index
  %rows = tensor.dim %x, %c0 : tensor<?x3xf32>
  %empty = tensor.empty(%rows) : tensor<?x2xf32>
  %init = linalg.fill ins(%bias : f32) outs(%empty : tensor<?x2xf32>) -> tensor<?x2xf32>
  %y = linalg.matmul ins(%x, %w : tensor<?x3xf32>, tensor<3x2xf32>) outs(%init : tensor<?x2xf32>) -> tensor<?x2xf32>
  return %y : tensor<?x2xf32>
}

func.func @add(%a: tensor<?xf32>, %b: tensor<?xf32> {bufferization.writable = true}) -> tensor<?xf32> {
  %sum = linalg.add ins(%a, %b : tensor<?xf32>, tensor<?xf32>) outs(%b : tensor<?xf32>) -> tensor<?xf32>
  return %sum : tensor<?xf32>
}

func.func @address(%x: tensor<?x3xf32>) -> index {
  %buffer = bufferization.to_buffer %x read_only : tensor<?x3xf32> to memref<?x3xf32>
  %address = memref.extract_aligned_pointer_as_index %buffer : memref<?x3xf32> -> index
  return %address : index
}

func.func @reverse(%x: tensor<4xi32>, %out: memref<4xi32>) {
  affine.for %i = 0 to 4 {
    %j = affine.apply affine_map<(i) -> (3 - i)>(%i)
    %v = tensor.extract %x[%j] : tensor<4xi32>
    affine.store %v, %out[%i] : memref<4xi32>
  }
  return
}

func.func @copy(%from: memref<2x2xi16, strided<[1, 3], offset: 5>>, %to: memref<2x2xi16>) {
  memref.copy %from, %to : memref<2x2xi16, strided<[1, 3], offset: 5>> to memref<2x2xi16>
  return
}

func.func @shared(%m: memref<4xi32>) -> (memref<4xi32>, memref<3xi32>, memref<4xi32>, memref<2xi32, strided<[2]>>) {
  %table = memref.get_global @table : memref<3xi32>
  %new = memref.alloc() : memref<4xi32>
  memref.copy %m, %new : memref<4xi32> to memref<4xi32>
  %even = memref.subview %new[0] [2] [2] : memref<4xi32> to memref<2xi32, strided<[2]>>
  return %m, %table, %new, %even : memref<4xi32>, memref<3xi32>, memref<4xi32>, memref<2xi32, strided<[2]>>
}

func.func @scalars(%a: i1, %b: i8, %c: complex<f64>, %d: f16, %e: ui16, %f: i4) -> (i4, ui16, f16, complex<f64>, i8, i1) {
  return %f, %e, %d, %c, %b, %a : i4, ui16, f16, complex<f64>, i8, i1
}

func.func @halves(%x: tensor<3xbf16>) -> tensor<3xbf16> {
  %y = arith.addf %x, %x : tensor<3xbf16>
  return %y : tensor<3xbf16>
}

func.func @next() -> i64 {
  %one = arith.constant 1 : i64
  %count = memref.get_global @count : memref<i64>
  %old = memref.atomic_rmw addi %one, %count[] : (i64, memref<i64>) -> i64
  return %old : i64
}

func.func @divide(%a: i32, %b: i32) -> i32 {
  %quotient = arith.divsi %a, %b : i32
  return %quotient : i32
}

func.func @at(%x: tensor<?xf32>, %i: index) -> f32 {
  %v = tensor.extract %x[%i] : tensor<?xf32>
  return %v : f32
}

// Sets the first flag, and returns once another thread has set the second.
func.func @wait(%flags: memref<2xi64>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  memref.atomic_rmw assign %one, %flags[%c0] : (i64, memref<2xi64>) -> i64
  scf.while : () -> () {
    %flag = memref.atomic_rmw addi %zero, %flags[%c1] : (i64, memref<2xi64>) -> i64
    %unset = arith.cmpi eq, %flag, %zero : i64
    scf.condition(%unset)
  } do {
    scf.yield
  }
  return
}
