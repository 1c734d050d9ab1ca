// RUN: %{case} %s
// An empty range whose end is the least index (the identity of a max). Nothing in the payload wraps.
func.func @kernel(%lo: index, %hi: index) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = affine.for %i = %lo to %hi iter_args(%acc = %c0) -> index {
    %s = arith.addi %acc, %c1 : index
    affine.yield %s : index
  }
  return %r : index
}
func.func @main() {
  %lo = arith.constant 9223372036854775800 : index
  %hi = arith.constant -9223372036854775808 : index
  %r = call @kernel(%lo, %hi) : (index, index) -> index
  vector.print %r : index
  return
}
// STRATEGY: tenon_unroll_loops
// EXPECT: 0
