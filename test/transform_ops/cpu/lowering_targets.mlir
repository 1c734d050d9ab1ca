// RUN: tenon-opt %s --split-input-file --transform-interpreter=entry-point=tenon_lower_to_llvm \
// RUN:   | tenon-opt --split-input-file --transform-preload-library=transform-library-paths=%S/Inputs/lowering_scripts.mlir \
// RUN:     --transform-interpreter=entry-point=bytes | FileCheck %s

// Bytes in this machine's order would be other numbers there.
// CHECK: llvm.mlir.global {{.*}}@weights(dense<[1, 2]> : tensor<2xi32>)
module attributes {tenon.target_triple = "powerpc64-linux-gnu"} {
  memref.global constant @weights : memref<2xi32> = dense<[1, 2]>
}

// -----

// CHECK-LABEL: llvm.func internal @kernel
// CHECK-SAME:    no_inline
// CHECK:         llvm.shl {{.*}} : vector<8xi32>
// CHECK:         llvm.fmul {{.*}}fastmath<contract>} : vector<8xf32>
// CHECK-NOT:     llvm.fptrunc
func.func private @kernel(%x: vector<8xbf16>) -> vector<8xbf16> attributes {tenon.kernel} {
  %y = arith.mulf %x, %x fastmath<contract> : vector<8xbf16>
  return %y : vector<8xbf16>
}

// CHECK-LABEL: llvm.func @transpose
// CHECK-COUNT-24: llvm.shufflevector
// CHECK-NOT:     llvm.shufflevector
func.func @transpose(%x: vector<8x8xf32>) -> vector<8x8xf32> {
  %y = vector.transpose %x, [1, 0] : vector<8x8xf32> to vector<8x8xf32>
  return %y : vector<8x8xf32>
}
