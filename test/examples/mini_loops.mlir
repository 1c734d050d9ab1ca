// The loop rewrites on a host's own loop, which implements Tenon's interfaces and none of MLIR's.
// RUN: %{built}/examples/mini_compiler/mini-compile %s --preprocessing-spec=%S/Inputs/mini_loops_spec.mlir \
// RUN:   | FileCheck %s
// RUN: sed 's/{serial}/{parallel}/' %s > %t
// RUN: not %{built}/examples/mini_compiler/mini-compile %t --preprocessing-spec=%S/Inputs/mini_loops_spec.mlir \
// RUN:   2>&1 | FileCheck %s --check-prefix=REFUSED

!m = memref<?xi32>

// CHECK-LABEL: @unrolled
// CHECK:         %[[SUM:.*]] = mini.for %{{.*}} to %[[END:.*]] step 6(%arg2)
// CHECK-COUNT-2:   memref.load
// CHECK:         %[[ALL:.*]] = mini.for %[[END]] to %arg1 step 3(%[[SUM]])
// CHECK:         mini.return %[[ALL]]
mini.func @unrolled(%m: !m, %n: index, %x: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %sum = mini.for %c0 to %n step 3 (%x) : (i32) -> i32 {
  ^bb0(%i: index, %s: i32):
    %v = memref.load %m[%i] : !m
    %t = arith.addi %s, %v : i32
    mini.next %t : i32
  } {unroll}
  mini.return %sum : i32
}

// CHECK-LABEL: @jammed
// CHECK:         mini.for {{.*}} step 2
// CHECK:           mini.for {{.*}} step 1
// CHECK-COUNT-2:     memref.store
// CHECK-NOT:     mini.for
mini.func @jammed(%m: memref<8x8xi32>, %x: i32) {
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : index
  mini.for %c0 to %c8 step 1 () : () -> () {
  ^bb0(%i: index):
    mini.for %c0 to %c8 step 1 () : () -> () {
    ^bb0(%j: index):
      memref.store %x, %m[%i, %j] : memref<8x8xi32>
      mini.next
    } {parallel}
    mini.next
  } {jam}
  mini.return
}

// CHECK-LABEL: @fused
// CHECK:         memref.alloc() : memref<1xi32>
// CHECK:         mini.for
// CHECK-NOT:     mini.for
mini.func @fused(%m: !m, %n: index, %x: i32) {
  %c0 = arith.constant 0 : index
  %t = memref.alloc(%n) : !m
  mini.for %c0 to %n step 1 () : () -> () {
  ^bb0(%i: index):
    memref.store %x, %t[%i] : !m
    mini.next
  }
  mini.for %c0 to %n step 1 () : () -> () {
  ^bb0(%i: index):
    %v = memref.load %t[%i] : !m
    memref.store %v, %m[%i] : !m
    mini.next
  } {fuse}
  mini.return
}

// CHECK-LABEL: @vectorized
// CHECK:         scf.for
// CHECK:           vector.load
// CHECK:         vector.reduction <add>
mini.func @vectorized(%m: !m, %n: index, %x: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %sum = mini.for %c0 to %n step 1 (%x) : (i32) -> i32 {
  ^bb0(%i: index, %s: i32):
    %v = memref.load %m[%i] : !m
    %t = arith.addi %s, %v : i32
    mini.next %t : i32
  } {vectorize}
  mini.return %sum : i32
}

// REFUSED: one iteration depends on another
mini.func @shifted(%m: !m, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  mini.for %c0 to %n step 1 () : () -> () {
  ^bb0(%i: index):
    %v = memref.load %m[%i] : !m
    %next = arith.addi %i, %c1 : index
    memref.store %v, %m[%next] : !m
    mini.next
  } {serial}
  mini.return
}
