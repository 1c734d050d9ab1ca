// RUN: tenon-opt %s --transform-interpreter=entry-point=tenon_bufferize \
// RUN:   | FileCheck %s --implicit-check-not=.copy --implicit-check-not=memref.alloc --implicit-check-not=dealloc

// A kernel writes its slices in place, and its scratch belongs to one iteration.
// CHECK-LABEL: func private @kernel
// CHECK-SAME:    memref<8x?xf32>) {
// CHECK:         scf.forall
// CHECK:           memref.alloc
// CHECK:           linalg.exp
// CHECK:           linalg.add
// CHECK-NEXT:      memref.dealloc
func.func private @kernel(%x: tensor<8x?xf32>, %n: index, %y: tensor<8x?xf32>) -> tensor<8x?xf32> {
  %scratch = tensor.empty(%n) : tensor<?xf32>
  %r = scf.forall (%i) in (8) shared_outs(%all = %y) -> tensor<8x?xf32> {
    %in = tensor.extract_slice %x[%i, 0] [1, %n] [1, 1] : tensor<8x?xf32> to tensor<?xf32>
    %out = tensor.extract_slice %all[%i, 0] [1, %n] [1, 1] : tensor<8x?xf32> to tensor<?xf32>
    %e = linalg.exp ins(%in : tensor<?xf32>) outs(%scratch : tensor<?xf32>) -> tensor<?xf32>
    %s = linalg.add ins(%e, %in : tensor<?xf32>, tensor<?xf32>) outs(%out : tensor<?xf32>) -> tensor<?xf32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %s into %all[%i, 0] [1, %n] [1, 1] : tensor<?xf32> into tensor<8x?xf32>
    }
  }
  return %r : tensor<8x?xf32>
}

// Each buffer is freed after its last use, and the last call writes the output.
// CHECK-LABEL: func @layers
// CHECK-SAME:    %[[OUT:[^ ]*]]: memref<?xf32>)
// CHECK:         %[[A:.*]] = memref.alloc
// CHECK-NEXT:    call @kernel({{.*}}, %[[A]])
// CHECK-NEXT:    %[[B:.*]] = memref.alloc
// CHECK-NEXT:    call @kernel(%[[A]], {{.*}}, %[[B]])
// CHECK-NEXT:    memref.dealloc %[[A]]
// CHECK-NEXT:    %[[C:.*]] = memref.reinterpret_cast %[[OUT]]
// CHECK-NEXT:    call @kernel(%[[B]], {{.*}}, %[[C]])
// CHECK-NEXT:    memref.dealloc %[[B]]
func.func @layers(%x: tensor<8x?xf32>, %n: index, %out: memref<?xf32>) {
  %e = tensor.empty(%n) : tensor<8x?xf32>
  %a = call @kernel(%x, %n, %e) : (tensor<8x?xf32>, index, tensor<8x?xf32>) -> tensor<8x?xf32>
  %b = call @kernel(%a, %n, %e) : (tensor<8x?xf32>, index, tensor<8x?xf32>) -> tensor<8x?xf32>
  %c = call @kernel(%b, %n, %e) : (tensor<8x?xf32>, index, tensor<8x?xf32>) -> tensor<8x?xf32>
  %flat = tensor.collapse_shape %c [[0, 1]] : tensor<8x?xf32> into tensor<?xf32>
  bufferization.materialize_in_destination %flat in restrict writable %out : (tensor<?xf32>, memref<?xf32>) -> ()
  return
}

// CHECK-LABEL: func @updated_in_place
// CHECK:         scf.for
// CHECK-NOT:       iter_args
// CHECK:           scf.if
// CHECK-NEXT:        memref.store
func.func @updated_in_place(%x: tensor<?xi32> {bufferization.writable = true}, %n: index, %p: i1, %v: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%t = %x) -> tensor<?xi32> {
    %u = scf.if %p -> tensor<?xi32> {
      %w = tensor.insert %v into %t[%i] : tensor<?xi32>
      scf.yield %w : tensor<?xi32>
    } else {
      scf.yield %t : tensor<?xi32>
    }
    scf.yield %u : tensor<?xi32>
  }
  %first = tensor.extract %r[%c0] : tensor<?xi32>
  return %first : i32
}

// A tile that starts as an empty tensor is computed where it will be inserted.
// CHECK-LABEL: func @tile_goes_to_its_place
// CHECK-NEXT:    %[[TILE:.*]] = memref.subview
// CHECK-NEXT:    linalg.fill {{.*}} outs(%[[TILE]]
func.func @tile_goes_to_its_place(%x: tensor<64xi32> {bufferization.writable = true}, %i: index, %v: i32) -> i32 {
  %tile = tensor.splat %v : tensor<8xi32>
  %y = tensor.insert_slice %tile into %x[%i] [8] [1] : tensor<8xi32> into tensor<64xi32>
  %r = tensor.extract %y[%i] : tensor<64xi32>
  return %r : i32
}

// CHECK-LABEL: func @choice_is_a_view
// CHECK:         scf.if {{.*}} -> (memref<64xi32>)
func.func @choice_is_a_view(%a: tensor<64xi32>, %b: tensor<64xi32>, %p: i1, %i: index) -> i32 {
  %t = arith.select %p, %a, %b : tensor<64xi32>
  %r = tensor.extract %t[%i] : tensor<64xi32>
  return %r : i32
}

// CHECK-LABEL: func @small_slice_moves_aside
// CHECK:         memref.alloc() {{.*}} : memref<2xi32>
// CHECK-NEXT:    linalg.copy
// CHECK:         memref.dealloc
func.func @small_slice_moves_aside(%x: tensor<1000xi32> {bufferization.writable = true}, %i: index, %v: i32) -> (i32, i32) {
  %s = tensor.extract_slice %x[%i] [2] [1] : tensor<1000xi32> to tensor<2xi32>
  %y = tensor.insert %v into %x[%i] : tensor<1000xi32>
  %old = tensor.extract %s[%i] : tensor<2xi32>
  %new = tensor.extract %y[%i] : tensor<1000xi32>
  return %old, %new : i32, i32
}

// An argument, a constant, and a view are each copied.
// CHECK-LABEL: func @results_are_owned
// CHECK:         memref.alloc
// CHECK-NEXT:    memref.copy
// CHECK:         memref.alloc
// CHECK-NEXT:    memref.copy
// CHECK:         memref.alloc
// CHECK-NEXT:    memref.copy
// CHECK-NEXT:    return
func.func @results_are_owned(%x: tensor<2x2xi32>) -> (tensor<2x2xi32>, tensor<2xi32>, tensor<4xi32>) {
  %flat = tensor.collapse_shape %x [[0, 1]] : tensor<2x2xi32> into tensor<4xi32>
  %k = arith.constant dense<[1, 2]> : tensor<2xi32>
  return %x, %k, %flat : tensor<2x2xi32>, tensor<2xi32>, tensor<4xi32>
}

// CHECK-LABEL: func @returned_twice
// CHECK:         %[[A:.*]] = memref.alloc
// CHECK:         %[[B:.*]] = memref.alloc
// CHECK-NEXT:    memref.copy %[[A]], %[[B]]
// CHECK-NEXT:    return %[[A]], %[[B]]
func.func @returned_twice(%v: i32) -> (tensor<2xi32>, tensor<2xi32>) {
  %t = tensor.splat %v : tensor<2xi32>
  return %t, %t : tensor<2xi32>, tensor<2xi32>
}

// CHECK-LABEL: func @huge_splat
// CHECK:         memref.alloc
// CHECK:         linalg.fill
// CHECK:         memref.dealloc
func.func @huge_splat(%i: index) -> f32 {
  %t = arith.constant dense<0.5> : tensor<1000000000xf32>
  %r = tensor.extract %t[%i] : tensor<1000000000xf32>
  return %r : f32
}
