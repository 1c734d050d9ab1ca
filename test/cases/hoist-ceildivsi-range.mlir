// RUN: %{case} %s
// MLIR's range inference negates ceildivsi(INT_MIN, n), which would prove that %d is never 0
// and take the division out of its guard. %d is 0 when %x is the least i8.
func.func @kernel(%x: i8, %m: memref<4xi8>) {
  %zero = arith.constant 0 : i8
  %limit = arith.constant -108 : i8
  %c8 = arith.constant 8 : i8
  %c16 = arith.constant 16 : i8
  %low = arith.minsi %x, %limit : i8
  %q = arith.ceildivsi %low, %c8 : i8
  %d = arith.addi %q, %c16 : i8
  %ok = arith.cmpi ne, %d, %zero : i8
  affine.for %i = 0 to 4 {
    scf.if %ok {
      %r = arith.divui %x, %d : i8
      affine.store %r, %m[%i] : memref<4xi8>
    }
  }
  vector.print %d : i8
  return
}
func.func @main() {
  %m = memref.alloca() : memref<4xi8>
  %x = arith.constant -128 : i8
  call @kernel(%x, %m) : (i8, memref<4xi8>) -> ()
  return
}
// STRATEGY: tenon_hoist
// EXPECT: 0
