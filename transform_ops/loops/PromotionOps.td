defm PromoteReduction : Tenon_Rewrite<"promote_reduction", "promote the reduction",
    "Makes a loop carry the elements that it updates in memory", [{
  Finds each element, or vector of elements, that an `scf.for` or an
  `affine.for` both reads and writes at an address that stays the same, and that
  no other access in the loop may touch. It is loaded once before the loop,
  carried in `iter_args`, and stored once after it. The update may be anything,
  and may be inside inner loops and branches. `within` takes the loops that have
  such an address, innermost first.

  ```mlir before
  func.func @sum(%s: memref<1xi32> {llvm.noalias}, %x: memref<64xi32>) {
    affine.for %j = 0 to 64 {
      %old = affine.load %s[0] : memref<1xi32>
      %v = affine.load %x[%j] : memref<64xi32>
      %new = arith.addi %old, %v : i32
      affine.store %new, %s[0] : memref<1xi32>
    }
    return
  }
  ```

  ```mlir script
  transform.tenon.promote_reduction %root {within} : !any
  ```

  ```mlir after
  func.func @sum(%s: memref<1xi32> {llvm.noalias}, %x: memref<64xi32>) {
    %first = affine.load %s[0] : memref<1xi32>
    %last = affine.for %j = 0 to 64 iter_args(%old = %first) -> i32 {
      %v = affine.load %x[%j] : memref<64xi32>
      %new = arith.addi %old, %v : i32
      affine.yield %new : i32
    }
    affine.store %last, %s[0] : memref<1xi32>
    return
  }
  ```

  No element is accessed that was not before. If the loop may run zero times,
  the load and the store are each in an `scf.if`, unless the code beside the
  loop makes the same access. If the loop stores only under a condition, it also
  carries whether it has.

  It refuses a loop in which no element qualifies, or with an op that may not
  return. An element that is accessed only under conditions qualifies if the
  code beside the loop accesses it too.
}], erasesTarget = true,
    options = (ins Tenon_Flag<"Makes `within` take only loops that hold no other.">:$innermost),
    produced = [Tenon_Handle<"loop", "The loop that carries the elements.">]>;
