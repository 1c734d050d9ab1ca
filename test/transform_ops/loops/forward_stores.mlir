// RUN: tenon-opt %s --transform-interpreter=entry-point=tenon_forward_stores | FileCheck %s

func.func private @unknown()
memref.global "private" @table : memref<4xi32> = dense<0>

// CHECK-LABEL: @through_views(
// CHECK-SAME: %[[X:[^:]*]]: i32
// CHECK-NOT: load
// CHECK: return %[[X]]
func.func @through_views(%x: i32, %y: i32, %a: memref<8xi32>, %i: index) -> i32 {
  %c1 = arith.constant 1 : index
  %tail = memref.subview %a[1] [4] [1] : memref<8xi32> to memref<4xi32, strided<[1], offset: 1>>
  %next = arith.addi %i, %c1 : index
  memref.store %x, %a[%next] : memref<8xi32>
  memref.store %y, %a[%i] : memref<8xi32>
  %v = affine.load %tail[%i] : memref<4xi32, strided<[1], offset: 1>>
  return %v : i32
}

// CHECK-LABEL: @global(
// CHECK-NOT: load
// CHECK: return %arg0
func.func @global(%x: i32) -> i32 {
  %p = memref.get_global @table : memref<4xi32>
  %q = memref.get_global @table : memref<4xi32>
  affine.store %x, %p[1] : memref<4xi32>
  %v = affine.load %q[1] : memref<4xi32>
  return %v : i32
}

// CHECK-LABEL: @past_loop_and_other_arm(
// CHECK-NOT: load
// CHECK: scf.yield %arg0
func.func @past_loop_and_other_arm(%x: i32, %y: i32, %a: memref<8xi32>, %c: i1) -> i32 {
  affine.store %x, %a[0] : memref<8xi32>
  affine.for %i = 1 to 8 {
    affine.store %y, %a[%i] : memref<8xi32>
  }
  %r = scf.if %c -> i32 {
    affine.store %y, %a[0] : memref<8xi32>
    scf.yield %y : i32
  } else {
    %v = affine.load %a[0] : memref<8xi32>
    scf.yield %v : i32
  }
  return %r : i32
}

// A call cannot reach a local buffer.
// CHECK-LABEL: @local_buffers(
// CHECK-NEXT: call @unknown
// CHECK-NEXT: return %arg0
func.func @local_buffers(%x: i32) -> i32 {
  %t = memref.alloc() : memref<8xi32>
  %u = memref.alloca() : memref<8xi32>
  %view = memref.cast %t : memref<8xi32> to memref<?xi32>
  linalg.fill ins(%x : i32) outs(%t : memref<8xi32>)
  affine.store %x, %view[2] : memref<?xi32>
  call @unknown() : () -> ()
  %v = affine.load %t[2] : memref<8xi32>
  memref.copy %t, %u : memref<8xi32> to memref<8xi32>
  memref.dealloc %t : memref<8xi32>
  return %v : i32
}

// CHECK-LABEL: @needless_stores(
// CHECK-NEXT: affine.store %arg1, %arg2[0]
// CHECK-NEXT: affine.load %arg2[1]
// CHECK-NEXT: return
func.func @needless_stores(%x: i32, %y: i32, %a: memref<8xi32>) {
  affine.store %x, %a[0] : memref<8xi32>
  affine.store %y, %a[0] : memref<8xi32>
  affine.store %y, %a[0] : memref<8xi32>
  %v = affine.load %a[1] : memref<8xi32>
  affine.store %v, %a[1] : memref<8xi32>
  return
}

// CHECK-LABEL: @stores_that_may_be_read(
// CHECK-COUNT-4: affine.store
func.func @stores_that_may_be_read(%x: i32, %y: i32, %a: memref<8xi32>, %b: memref<8xi32>, %c: i1) -> i32 {
  affine.store %x, %a[0] : memref<8xi32>
  %v = affine.load %b[5] : memref<8xi32>
  affine.store %y, %a[0] : memref<8xi32>
  affine.store %x, %a[1] : memref<8xi32>
  scf.if %c {
    affine.store %y, %a[1] : memref<8xi32>
  }
  return %v : i32
}

// CHECK-LABEL: @vectors(
// CHECK-NOT: vector.load
// CHECK: %[[PADDED:.*]] = vector.transfer_read
// CHECK: return %arg0, %[[PADDED]]
func.func @vectors(%v: vector<4xi32>, %w: vector<4xi32>, %a: memref<10xi32>, %pad: i32)
    -> (vector<4xi32>, vector<4xi32>) {
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : index
  vector.transfer_write %v, %a[%c0] {in_bounds = [true]} : vector<4xi32>, memref<10xi32>
  vector.transfer_write %w, %a[%c8] : vector<4xi32>, memref<10xi32>
  %whole = vector.load %a[%c0] : memref<10xi32>, vector<4xi32>
  %padded = vector.transfer_read %a[%c8], %pad : memref<10xi32>, vector<4xi32>
  return %whole, %padded : vector<4xi32>, vector<4xi32>
}

// CHECK-LABEL: @loaded_subscript(
// CHECK-COUNT-1: memref.load
// CHECK-NOT: load
// CHECK: return %arg0
func.func @loaded_subscript(%x: i32, %at: memref<index>, %a: memref<8xi32> {llvm.noalias}) -> i32 {
  %i = memref.load %at[] : memref<index>
  memref.store %x, %a[%i] : memref<8xi32>
  %j = memref.load %at[] : memref<index>
  %v = memref.load %a[%j] : memref<8xi32>
  return %v : i32
}

// CHECK-LABEL: @branches(
// CHECK: ^bb1:
// CHECK-NEXT: %[[V:.*]] = memref.load %arg1
// CHECK-NEXT: arith.addi %[[V]], %arg0
func.func @branches(%x: i32, %a: memref<i32>, %b: memref<i32> {llvm.noalias}, %again: i1) {
  memref.store %x, %a[] : memref<i32>
  memref.store %x, %b[] : memref<i32>
  cf.br ^head
^head:
  %v = memref.load %a[] : memref<i32>
  %w = memref.load %b[] : memref<i32>
  %sum = arith.addi %v, %w : i32
  cf.cond_br %again, ^latch, ^exit
^latch:
  memref.store %sum, %a[] : memref<i32>
  cf.br ^head
^exit:
  return
}

// CHECK-LABEL: @other_thread(
// CHECK: async.await
// CHECK-NEXT: memref.load
func.func @other_thread(%x: i32, %y: i32, %go: !async.token) -> i32 {
  %t = memref.alloc() : memref<i32>
  %done = async.execute [%go] {
    memref.store %y, %t[] : memref<i32>
    async.yield
  }
  memref.store %x, %t[] : memref<i32>
  async.await %done : !async.token
  %v = memref.load %t[] : memref<i32>
  return %v : i32
}

// The branch is taken when the sum wraps.
// CHECK-LABEL: @tests_for_overflow(
// CHECK: %[[V:.*]] = memref.load
// CHECK: return %[[V]]
func.func @tests_for_overflow(%x: i64, %a: memref<?xi64>, %i: index, %j: index) -> i64 {
  %one = arith.constant 1 : i64
  memref.store %x, %a[%i] : memref<?xi64>
  %next = arith.addi %x, %one : i64
  %wraps = arith.cmpi slt, %next, %x : i64
  scf.if %wraps {
    memref.store %one, %a[%j] : memref<?xi64>
  }
  %v = memref.load %a[%i] : memref<?xi64>
  return %v : i64
}
