// RUN: %{case} %s
// A vector.store runs past the end of a row, but stays in the buffer.
func.func @kernel(%m: memref<?x?xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %one = arith.constant 1 : i32
  %twos = arith.constant dense<2> : vector<8xi32>
  memref.store %one, %m[%c1, %c0] : memref<?x?xi32>
  vector.store %twos, %m[%c0, %c0] : memref<?x?xi32>, vector<8xi32>
  %v = memref.load %m[%c1, %c0] : memref<?x?xi32>
  return %v : i32
}
func.func @main() {
  %m = memref.alloc() : memref<2x4xi32>
  %d = memref.cast %m : memref<2x4xi32> to memref<?x?xi32>
  %r = call @kernel(%d) : (memref<?x?xi32>) -> i32
  vector.print %r : i32
  return
}
// STRATEGY: tenon_forward_stores
// EXPECT: 2
