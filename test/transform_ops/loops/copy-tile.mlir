// RUN: tenon-opt %s --transform-interpreter --mlir-print-local-scope | FileCheck %s
// RUN: %{contract} %s copy_tile ''

!any = !transform.any_op
!m = memref<64x64xf32>

// The multiplication moves into the copy. The loop that is left reads rows of the buffer.
// CHECK-LABEL: func @scaled(
// CHECK-SAME:    %[[IN:[^ ,:)]+]]: memref
// CHECK:       %[[TILE:[^ ,:)]+]] = memref.alloc() {alignment = 64 : i64, made} : memref<8x16xf32>
// CHECK:       affine.for %[[K:[^ ,:)]+]] = 0 to 8
// CHECK-NEXT:    affine.for %[[J:[^ ,:)]+]] = 16 to 32
// CHECK:           affine.load %[[IN]][%[[J]], %[[K]]]
// CHECK-NEXT:      arith.mulf
// CHECK-NEXT:      memref.store %{{.*}}, %[[TILE]][%[[K]], %
// CHECK:       affine.for %{{.*}} = 0 to 64
// CHECK-NOT:     arith.mulf
// CHECK:         memref.load %[[TILE]]
// CHECK:       memref.dealloc %[[TILE]]
func.func @scaled(%in: !m {llvm.noalias}, %out: !m, %alpha: f32) {
  affine.for %i = 0 to 64 {
    affine.for %k = 0 to 8 {
      affine.for %j = 16 to 32 {
        %v = affine.load %in[%j, %k] : !m
        %scaled = arith.mulf %v, %alpha : f32
        affine.store %scaled, %out[%i, %j + %k] : !m
      }
    }
  } {accept, mark}
  return
}

// Nothing is read unless the target runs, and the buffer has its sizes from the bounds.
// CHECK-LABEL: func @dynamic(
// CHECK:       %[[RUNS:[^ ,:)]+]] = arith.cmpi sge, %{{.*}}, %c0
// CHECK:       memref.alloc(%{{.*}}) {{.*}} : memref<?x4xf32>
// CHECK-NEXT:  scf.if %[[RUNS]]
func.func @dynamic(%in: memref<?x?xf32> {llvm.noalias}, %out: !m, %rows: i32, %depth: i32) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  scf.for %i = %c0 to %rows step %c1 : i32 {
    scf.for %k = %c0 to %depth step %c1 : i32 {
      %column = arith.index_cast %k : i32 to index
      %from = arith.constant 0 : index
      %to = arith.constant 4 : index
      %one = arith.constant 1 : index
      scf.for %j = %from to %to step %one {
        %v = memref.load %in[%j, %column] : memref<?x?xf32>
        memref.store %v, %out[%j, %j] : !m
      }
    }
  } {accept, mark}
  return
}

func.func @rewritten(%m: !m) {
  affine.for %i = 0 to 64 {
    affine.for %k = 0 to 64 {
      affine.for %j = 0 to 64 {
        %v = affine.load %m[%k, %j] : !m
        affine.store %v, %m[%i, %j] : !m
      }
    }
  } {refuse}
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !any {transform.readonly}) {
    %loops = transform.structured.match attributes {mark} in %root : (!any) -> !any
    %new, %buffers = transform.tenon.copy_tile %loops : (!any) -> (!any, !any)
    transform.annotate %buffers "made" : !any
    transform.yield
  }
}
