// RUN: tenon-opt %s --transform-interpreter=entry-point=tenon_fuse_loops | FileCheck %s

// Rows are computed three times, which the limit allows. Elements would be nine times.
// CHECK-LABEL: @stencil(
// CHECK: %[[T:.*]] = memref.alloc() : memref<3x10xindex>
// CHECK-NEXT: affine.for %[[I:.*]] = 0 to 8
// CHECK-NEXT: affine.for %[[ROW:.*]] = #{{.*}}(%[[I]]) to #{{.*}}(%[[I]])
// CHECK: affine.store %{{.*}}, %[[T]][-%[[I]] + %[[ROW]], %{{.*}}]
// CHECK: affine.load %[[T]][0, %{{.*}}]
// CHECK: affine.load %[[T]][2, %{{.*}} + 2]
func.func @stencil(%out: memref<8x8xindex>) {
  %t = memref.alloc() : memref<10x10xindex>
  affine.for %i = 0 to 10 {
    affine.for %j = 0 to 10 {
      %v = arith.muli %i, %j : index
      affine.store %v, %t[%i, %j] : memref<10x10xindex>
    }
  }
  affine.for %i = 0 to 8 {
    affine.for %j = 0 to 8 {
      %v = affine.load %t[%i, %j] : memref<10x10xindex>
      %w = affine.load %t[%i + 2, %j + 2] : memref<10x10xindex>
      %sum = arith.addi %v, %w : index
      affine.store %sum, %out[%i, %j] : memref<8x8xindex>
    }
  }
  return
}

// CHECK-LABEL: @transposed(
// CHECK: %[[T:.*]] = memref.alloca() : memref<1x1xindex>
// CHECK-NEXT: affine.for %[[I:.*]] = 0 to 6
// CHECK-NEXT: affine.for %[[J:.*]] = 0 to 4
// CHECK-NEXT: arith.subi %[[J]], %[[I]]
func.func @transposed(%out: memref<6x4xindex>) {
  %t = memref.alloca() : memref<4x6xindex>
  affine.for %i = 0 to 4 {
    affine.for %j = 0 to 6 {
      %v = arith.subi %i, %j : index
      affine.store %v, %t[%i, %j] : memref<4x6xindex>
    }
  }
  affine.for %i = 0 to 6 {
    affine.for %j = 0 to 4 {
      %v = affine.load %t[%j, %i] : memref<4x6xindex>
      affine.store %v, %out[%i, %j] : memref<6x4xindex>
    }
  }
  return
}

// CHECK-LABEL: @run_time_size(
// CHECK: memref.alloc() : memref<1xindex>
// CHECK: scf.for
// CHECK-NOT: scf.for
func.func @run_time_size(%out: memref<?xindex>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %t = memref.alloc(%n) : memref<?xindex>
  scf.for %i = %c0 to %n step %c1 {
    memref.store %i, %t[%i] : memref<?xindex>
  }
  %size = memref.dim %t, %c0 : memref<?xindex>
  scf.for %i = %c0 to %size step %c1 {
    %v = memref.load %t[%i] : memref<?xindex>
    memref.store %v, %out[%i] : memref<?xindex>
  }
  memref.dealloc %t : memref<?xindex>
  return
}

// The caller sees %mid, so the last tile stops where the producer did.
// CHECK-LABEL: @tiled_consumer(
// CHECK-NEXT: affine.for %[[T:.*]] = 0 to %[[N:.*]] step 4
// CHECK-NEXT: affine.for %{{.*}} = #{{.*}}(%[[T]]) to min #{{.*}}(%[[T]])[%[[N]]]
func.func @tiled_consumer(%mid: memref<?xindex> {llvm.noalias}, %n: index) {
  affine.for %i = 0 to %n {
    affine.store %i, %mid[%i] : memref<?xindex>
  }
  affine.for %t = 0 to %n step 4 {
    %v = affine.load %mid[%t] : memref<?xindex>
    vector.print %v : index
  }
  return
}

// CHECK-LABEL: @siblings(
// CHECK-NEXT: %[[R:.*]]:2 = affine.for
// CHECK-NOT: affine.for
// CHECK: %[[TWICE:.*]] = arith.addf %[[R]]#1, %[[R]]#1
// CHECK-NEXT: return %[[TWICE]], %[[R]]#0
func.func @siblings(%a: memref<8xf32>, %x: f32) -> (f32, f32) {
  %sum = affine.for %i = 0 to 8 iter_args(%s = %x) -> f32 {
    %v = affine.load %a[%i] : memref<8xf32>
    %next = arith.addf %s, %v : f32
    affine.yield %next : f32
  }
  %twice = arith.addf %sum, %sum : f32
  %product = affine.for %i = 0 to 8 iter_args(%p = %x) -> f32 {
    %v = affine.load %a[%i] : memref<8xf32>
    %next = arith.mulf %p, %v : f32
    affine.yield %next : f32
  }
  return %twice, %product : f32, f32
}

// CHECK-LABEL: @narrow_siblings(
// CHECK-NEXT: scf.for %[[I:[^ ]*]] =
// CHECK-NEXT: memref.store %[[I]]
// CHECK-NEXT: memref.store %[[I]]
func.func @narrow_siblings(%a: memref<i8> {llvm.noalias}, %b: memref<i8>, %from: i8, %to: i8, %by: i8) {
  scf.for %i = %from to %to step %by : i8 {
    memref.store %i, %a[] : memref<i8>
  }
  scf.for %i = %from to %to step %by : i8 {
    memref.store %i, %b[] : memref<i8>
  }
  return
}

// CHECK-LABEL: @guarded_chain(
// CHECK: scf.if
// CHECK-NEXT: memref.assume_alignment {{.*}} {tenon.disjoint
// CHECK: affine.for
// CHECK-NOT: affine.for
// CHECK: } else {
// CHECK-COUNT-2: affine.for
func.func @guarded_chain(%in: memref<8xf32>, %out: memref<8xf32>) {
  %t = memref.alloc() : memref<8xf32>
  affine.for %i = 0 to 8 {
    %v = affine.load %in[%i] : memref<8xf32>
    affine.store %v, %t[%i] : memref<8xf32>
  }
  %u = memref.alloc() : memref<8xf32>
  affine.for %i = 0 to 8 {
    %v = affine.load %t[%i] : memref<8xf32>
    affine.store %v, %u[%i] : memref<8xf32>
  }
  memref.dealloc %t : memref<8xf32>
  affine.for %i = 0 to 8 {
    %v = affine.load %u[%i] : memref<8xf32>
    affine.store %v, %out[%i] : memref<8xf32>
  }
  memref.dealloc %u : memref<8xf32>
  return
}

// Each step reads what the one before left in %t.
// CHECK-LABEL: @kept_across_steps(
// CHECK-NEXT: memref.alloc() : memref<8xindex>
// CHECK-COUNT-2: affine.for
// CHECK-NOT: affine.for
func.func @kept_across_steps(%out: memref<8xindex>) {
  %t = memref.alloc() : memref<8xindex>
  affine.for %step = 0 to 4 {
    affine.for %i = 0 to 8 {
      affine.if affine_set<(step) : (step == 0)>(%step) {
        affine.store %i, %t[%i] : memref<8xindex>
      }
    }
    affine.for %i = 0 to 8 {
      %v = affine.load %t[%i] : memref<8xindex>
      affine.store %v, %out[%i] : memref<8xindex>
    }
  }
  return
}
