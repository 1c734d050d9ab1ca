// A prefetch would bring into the caches what the read asks to keep out of them.
// RUN: tenon-opt %s --transform-interpreter | FileCheck %s

module attributes {transform.with_named_sequence} {

// CHECK-NOT: memref.prefetch %arg0
// CHECK: memref.load %arg0{{.*}} {nontemporal = true}
// CHECK: memref.prefetch %arg1
func.func @rows(%once: memref<64x64xf32>, %kept: memref<64x64xf32>) {
  affine.for %i = 0 to 64 {
    affine.for %j = 0 to 64 {
      %x = memref.load %once[%i, %j] {nontemporal = true} : memref<64x64xf32>
      %y = memref.load %kept[%i, %j] : memref<64x64xf32>
    }
  }
  return
}

transform.named_sequence @__transform_main(%root: !transform.any_op) {
  transform.tenon.prefetch %root {within} : !transform.any_op
  transform.yield
}

}
