// RUN: tenon-opt %s --transform-interpreter | FileCheck %s

// CHECK-LABEL: @streamed
// CHECK:         vector.load {{.*}} {alignment = 1 : i64, nontemporal = true}
// CHECK:         memref.load {{.*}} {nontemporal = true}
// CHECK:         vector.store {{.*}} {nontemporal = true}
// CHECK:         vector.maskedload {{.*}} {alignment = 1 : i64}
func.func @streamed(%from: memref<10xf32> {llvm.noalias}, %to: memref<10xf32> {llvm.noalias}, %scale: memref<f32>) {
  affine.for %i = 0 to 10 {
    %v = memref.load %from[%i] {alignment = 1, nontemporal = true} : memref<10xf32>
    %s = memref.load %scale[] {nontemporal = true} : memref<f32>
    %w = arith.mulf %v, %s : f32
    memref.store %w, %to[%i] {nontemporal = true} : memref<10xf32>
  }
  return
}

// CHECK-LABEL: @pieces
// CHECK:         vector.store {{.*}} {alignment = 64 : i64, nontemporal = true}
// CHECK:         vector.store {{.*}} {alignment = 16 : i64, nontemporal = true}
// CHECK:         vector.store {{.*}} {alignment = 32 : i64, nontemporal = true}
func.func @pieces(%m: memref<?xf32>, %i: index, %v: vector<12xf32>) {
  vector.store %v, %m[%i] {alignment = 64, nontemporal = true} : memref<?xf32>, vector<12xf32>
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    transform.tenon.split_vector %root {within, lanes = 4} : !transform.any_op
    transform.tenon.vectorize %root {within, sizes = [4]} : !transform.any_op
    transform.yield
  }
}
