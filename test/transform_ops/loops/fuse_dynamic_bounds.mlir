// Bounds such as `n + 2` could wrap, but not in a loop whose accesses are in bounds.
// RUN: tenon-opt %s --transform-interpreter=entry-point=tenon_fuse_loops -o %t
// RUN: FileCheck %s < %t
// RUN: %{execute} --compare %s < %t

!m = memref<?xindex>

// CHECK-LABEL: @padded
// CHECK:         memref.alloc() : memref<3xindex>
func.func @padded(%n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %size = arith.addi %n, %c2 : index
  %t = memref.alloc(%size) : !m
  scf.for %i = %c0 to %size step %c1 {
    memref.store %i, %t[%i] : !m
  }
  scf.for %i = %c0 to %n step %c1 {
    %far = arith.addi %i, %c2 : index
    %a = memref.load %t[%i] : !m
    %b = memref.load %t[%far] : !m
    %p = arith.muli %a, %b : index
    vector.print %p : index
  }
  return
}

// CHECK-LABEL: @padded_affine
// CHECK:         memref.alloc() : memref<3xindex>
func.func @padded_affine(%n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %size = arith.addi %n, %c2 : index
  %t = memref.alloc(%size) : !m
  affine.for %i = 0 to %size {
    memref.store %i, %t[%i] : !m
  }
  affine.for %i = 0 to %n {
    %far = arith.addi %i, %c2 : index
    %a = memref.load %t[%i] : !m
    %b = memref.load %t[%far] : !m
    %p = arith.muli %a, %b : index
    vector.print %p : index
  }
  return
}

// The slice is cut off at a bound that wraps for the greatest %n.
// CHECK-LABEL: @clamped
// CHECK:         affine.for
// CHECK-NOT:     }
// CHECK:         affine.for {{.*}} to min
func.func @clamped(%n: index) {
  %c2 = arith.constant 2 : index
  %size = arith.addi %n, %c2 : index
  %t = memref.alloc() : memref<16xindex>
  affine.for %i = 0 to %size {
    affine.store %i, %t[%i] : memref<16xindex>
  }
  affine.for %i = 0 to 4 {
    %a = affine.load %t[%i] : memref<16xindex>
    %b = affine.load %t[%i + 1] : memref<16xindex>
    %p = arith.muli %a, %b : index
    vector.print %p : index
  }
  return
}

func.func @main() {
  %n = arith.constant 5 : index
  call @padded(%n) : (index) -> ()
  call @padded_affine(%n) : (index) -> ()
  call @clamped(%n) : (index) -> ()
  return
}
