// RUN: tenon-opt %s --transform-preload-library=transform-library-paths=%S/Inputs/scripts.mlir \
// RUN:   --transform-interpreter=entry-point=plan_buffers --verify-diagnostics=only-expected | FileCheck %s

func.func private @use(memref<4096xf32>)
func.func private @use_rows(memref<?x8xf32>)

// The third buffer takes the place of the first. The two that are live together
// are not a multiple of 4096 bytes apart.
// CHECK-LABEL: @by_liveness
// CHECK:         %[[BYTES:.*]] = arith.constant 36352
// CHECK:         %[[LOAN:.*]]:2 = call @tenon_pool_borrow(%[[BYTES]], %false)
// CHECK-NEXT:    arith.constant 0
// CHECK-NEXT:    memref.view %[[LOAN]]#0
// CHECK-NEXT:    arith.constant 18176
// CHECK-NEXT:    memref.view %[[LOAN]]#0
// CHECK:         arith.constant 0
// CHECK-NEXT:    memref.view %[[LOAN]]#0
// CHECK-NOT:     dealloc
// CHECK:         call @tenon_pool_give_back(%[[LOAN]]#0, %[[LOAN]]#1)
func.func @by_liveness() attributes {accept} {
  %a = memref.alloc() : memref<4096xf32>
  %b = memref.alloc() : memref<4096xf32>
  call @use(%a) : (memref<4096xf32>) -> ()
  memref.dealloc %a : memref<4096xf32>
  %c = memref.alloc() : memref<4096xf32>
  call @use(%b) : (memref<4096xf32>) -> ()
  call @use(%c) : (memref<4096xf32>) -> ()
  memref.dealloc %b : memref<4096xf32>
  memref.dealloc %c : memref<4096xf32>
  return
}

// A size that is known at the start joins the arena. A loaded one gets its own block.
// CHECK-LABEL: @dynamic
// CHECK-NEXT:    arith.muli
// CHECK:         call @tenon_pool_borrow
// CHECK:         memref.view
// CHECK:         memref.load
// CHECK:         call @tenon_pool_borrow
// CHECK-COUNT-2: call @tenon_pool_give_back
func.func @dynamic(%n: index, %size: memref<index>) {
  %square = arith.muli %n, %n : index
  %a = memref.alloc(%square) : memref<?x8xf32>
  call @use_rows(%a) : (memref<?x8xf32>) -> ()
  memref.dealloc %a : memref<?x8xf32>
  %loaded = memref.load %size[] : memref<index>
  %b = memref.alloc(%loaded) : memref<?x8xf32>
  call @use_rows(%b) : (memref<?x8xf32>) -> ()
  memref.dealloc %b : memref<?x8xf32>
  return
}

// Scratch leaves the inner loop: a partial tile for the stack, and a panel for the thread's arena.
// CHECK-LABEL: @per_thread
// CHECK-NEXT:    scf.forall
// CHECK-NEXT:      memref.alloca() {{.*}} memref<192xi8>
// CHECK:           call @tenon_pool_borrow(%{{.*}}, %true)
// CHECK-NEXT:      affine.for
// CHECK-NOT:       memref.alloc
// CHECK:           call @tenon_pool_give_back
func.func @per_thread(%n: index) {
  scf.forall (%i) in (%n) {
    affine.for %j = 0 to 10 {
      %rows = affine.min affine_map<(i) -> (6, i)>(%i)
      %tile = memref.alloc(%rows) : memref<?x8xf32>
      %panel = memref.alloc() : memref<65536xf32>
      memref.dealloc %tile : memref<?x8xf32>
      memref.dealloc %panel : memref<65536xf32>
    }
  }
  return
}

// expected-warning @below {{cannot plan the buffers: no block of the function allocates and frees}}
func.func @result() -> memref<8xf32> attributes {refuse} {
  %a = memref.alloc() : memref<8xf32>
  return %a : memref<8xf32>
}
// RUN: %{contract} %s plan_buffers ''
