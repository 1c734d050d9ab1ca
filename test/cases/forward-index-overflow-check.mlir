// RUN: %{case} %s
// The usual test for overflow, on index.
func.func @kernel(%m: memref<1xi32>, %n: index) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %ok = arith.constant 0 : i32
  %error = arith.constant 1 : i32
  memref.store %ok, %m[%c0] : memref<1xi32>
  %next = arith.addi %n, %c1 : index
  %wrapped = arith.cmpi slt, %next, %n : index
  scf.if %wrapped {
    %p = arith.remui %n, %c1 : index
    memref.store %error, %m[%p] : memref<1xi32>
  }
  %v = memref.load %m[%c0] : memref<1xi32>
  return %v : i32
}
func.func @main() {
  %m = memref.alloca() : memref<1xi32>
  %n = arith.constant 9223372036854775807 : index
  %r = call @kernel(%m, %n) : (memref<1xi32>, index) -> i32
  vector.print %r : i32
  return
}
// STRATEGY: tenon_forward_stores
// EXPECT: 1
