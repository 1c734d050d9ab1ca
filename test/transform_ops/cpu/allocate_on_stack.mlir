// RUN: tenon-opt %s --transform-preload-library=transform-library-paths=%S/Inputs/scripts.mlir \
// RUN:   --transform-interpreter=entry-point=allocate_on_stack --verify-diagnostics=only-expected -o %t
// RUN: FileCheck %s < %t
// RUN: %{execute} --compare %s < %t
// RUN: %{contract} %s allocate_on_stack 'max_bytes = 64'

// The second buffer would pass the budget, and the third still fits.
// CHECK-LABEL: @within_budget
// CHECK:         memref.alloca() {alignment = 64 : i64} : memref<12xi32>
// CHECK-NEXT:    memref.alloc() : memref<5xi32>
// CHECK-NEXT:    memref.alloca() : memref<4xi32>
// CHECK:         memref.dealloc {{.*}} : memref<5xi32>
// CHECK-NOT:     memref.dealloc
// CHECK:         return
func.func @within_budget(%out: memref<4xi32>) {
  %c3 = arith.constant 3 : index
  scf.forall (%i) in (4) {
    %a = memref.alloc() {alignment = 64} : memref<12xi32>
    %b = memref.alloc() : memref<5xi32>
    %c = memref.alloc() : memref<4xi32>
    %v = arith.index_cast %i : index to i32
    linalg.fill ins(%v : i32) outs(%a : memref<12xi32>)
    %w = memref.load %a[%c3] : memref<12xi32>
    memref.store %w, %out[%i] : memref<4xi32>
    memref.dealloc %b : memref<5xi32>
    memref.dealloc %a : memref<12xi32>
    memref.dealloc %c : memref<4xi32>
  } {accept}
  return
}

func.func @refused(%n: index, %p: i1, %kept: memref<memref<2xi32>>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  // expected-warning @below {{cannot allocate on the stack: the loop's own body allocates and frees no static buffer of at most 64 bytes}}
  scf.forall (%i) in (4) {
    scf.for %j = %c0 to %n step %c1 {
      %repeated = memref.alloc() : memref<2xi32>
      memref.dealloc %repeated : memref<2xi32>
    }
    %dynamic = memref.alloc(%n) : memref<?xi32>
    memref.dealloc %dynamic : memref<?xi32>
    %escaping = memref.alloc() : memref<2xi32>
    scf.if %p {
      memref.dealloc %escaping : memref<2xi32>
    } else {
      memref.store %escaping, %kept[] : memref<memref<2xi32>>
    }
  } {refuse}
  return
}

func.func @main() {
  %out = memref.alloca() : memref<4xi32>
  call @within_budget(%out) : (memref<4xi32>) -> ()
  affine.for %i = 0 to 4 {
    %v = affine.load %out[%i] : memref<4xi32>
    vector.print %v : i32
  }
  return
}
