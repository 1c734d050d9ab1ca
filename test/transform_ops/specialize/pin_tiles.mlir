// Pinning a tile's size makes its shapes static, and costs no buffer and no copy.

// RUN: tenon-opt %s --transform-preload-library=transform-library-paths=%S/Inputs/tile_and_pin.mlir \
// RUN:   --transform-interpreter -o %t
// RUN: tenon-opt %t --transform-interpreter=entry-point=tenon_bufferize \
// RUN:   | FileCheck %s --implicit-check-not=memref.alloc --implicit-check-not=copy
// RUN: %{execute} --compare %s < %t
// RUN: tenon-run %t --function all --strategy none --output @%t.got.npy
// RUN: tenon-run %s --function all --strategy none --output @%t.expected.npy --check
// RUN: cmp %t.got.npy %t.expected.npy

// MLIR's bufferization takes it with its default layouts too.
// RUN: mlir-opt %t --one-shot-bufferize='bufferize-function-boundaries allow-return-allocs-from-loops' -o /dev/null

!t = tensor<10x7xi32>
!d = tensor<?x?xi32>

// CHECK-LABEL: func.func @fused(
// CHECK:         memref.alloc() {{.*}} memref<10x7xi32>
// CHECK:       func.func private @fused_pinned_4(%[[TILE:[^:]*]]: memref<4x7xi32, strided<[?, 1], offset: ?>>
// CHECK:         linalg.fill {{.*}} outs(%[[TILE]] :
// CHECK:         linalg.matmul {{.*}} memref<4x7xi32, {{.*}} outs(%[[TILE]] :
// CHECK:         linalg.add {{.*}} outs(%[[TILE]] :
func.func @fused(%a: !t, %b: tensor<7x7xi32>) -> !t {
  %zero = arith.constant 0 : i32
  %empty = tensor.empty() : !t
  %init = linalg.fill {second} ins(%zero : i32) outs(%empty : !t) -> !t
  %product = linalg.matmul {first} ins(%a, %b : !t, tensor<7x7xi32>) outs(%init : !t) -> !t
  %sum = linalg.add {fused} ins(%product, %a : !t, !t) outs(%empty : !t) -> !t
  return %sum : !t
}

// Both sizes are pinned, one inside the other, in tensors of dynamic shape.
// CHECK-LABEL: func.func @both(
// CHECK:         memref.alloc(%{{.*}}) {{.*}} memref<?x?xi32>
// CHECK:       func.func private @both_pinned_4_pinned_4(
// CHECK:         linalg.mul {{.*}} outs(%{{.*}} : memref<4x4xi32, strided<[?, 1], offset: ?>>)
func.func @both(%a: !d) -> !d {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = tensor.dim %a, %c0 : !d
  %columns = tensor.dim %a, %c1 : !d
  %empty = tensor.empty(%rows, %columns) : !d
  %square = linalg.mul {both} ins(%a, %a : !d, !d) outs(%empty : !d) -> !d
  return %square : !d
}

// CHECK-LABEL: func.func @sequential(
// CHECK:         memref.alloc() {{.*}} memref<10x7xi32>
// CHECK:       func.func private @sequential_pinned_4_pinned_4(
// CHECK:         linalg.add {{.*}} outs(%{{.*}} : memref<4x4xi32, strided<[7, 1], offset: ?>>)
func.func @sequential(%a: !t) -> !t {
  %empty = tensor.empty() : !t
  %twice = linalg.add {sequential} ins(%a, %a : !t, !t) outs(%empty : !t) -> !t
  return %twice : !t
}

// The pinned value is the size of a slice, and the tile starts as an empty tensor.
// CHECK-LABEL: func.func @measured(
// CHECK:         memref.alloc() {{.*}} memref<10x7xi32>
// CHECK:       func.func private @measured_pinned_4(
// CHECK:         linalg.add {{.*}} outs(%{{.*}} : memref<4x7xi32, strided<[?, 1], offset: ?>>)
func.func @measured(%a: !t) -> !t {
  %c0 = arith.constant 0 : index
  %empty = tensor.empty() : !t
  %twice = scf.forall (%i) = (0) to (10) step (4) shared_outs(%out = %empty) -> !t {
    %size = affine.min affine_map<(i) -> (10 - i, 4)>(%i)
    %slice = tensor.extract_slice %a[%i, 0] [%size, 7] [1, 1] : !t to tensor<?x7xi32>
    %rows = tensor.dim {pin_to_constants = [4]} %slice, %c0 : tensor<?x7xi32>
    %init = tensor.empty(%rows) : tensor<?x7xi32>
    %tile = linalg.add ins(%slice, %slice : tensor<?x7xi32>, tensor<?x7xi32>) outs(%init : tensor<?x7xi32>) -> tensor<?x7xi32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %tile into %out[%i, 0] [%rows, 7] [1, 1] : tensor<?x7xi32> into !t
    }
  }
  return %twice : !t
}

// A row with gaps can't be passed as it is.
// CHECK-LABEL: func.func @gaps(
// CHECK:         memref.alloc() {{.*}} memref<10x7xi32>
// CHECK-NEXT:    copy
// CHECK:         memref.alloc() {{.*}} memref<10x4xi32>
// CHECK-NEXT:    copy
// CHECK:         call @gaps_pinned_4
// CHECK-NEXT:    copy
func.func @gaps(%a: !t) -> !t {
  %twice = scf.forall (%i) in (2) shared_outs(%out = %a) -> !t {
    %size = affine.apply affine_map<(i) -> (4 - i)>(%i) {pin_to_constants = [4]}
    %slice = tensor.extract_slice %out[0, %i] [10, %size] [1, 2] : !t to tensor<10x?xi32>
    %tile = linalg.add ins(%slice, %slice : tensor<10x?xi32>, tensor<10x?xi32>) outs(%slice : tensor<10x?xi32>) -> tensor<10x?xi32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %tile into %out[0, %i] [10, %size] [1, 2] : tensor<10x?xi32> into !t
    }
  }
  return %twice : !t
}

// CHECK-LABEL: func.func @all(
func.func @all(%a: !t, %b: tensor<7x7xi32>) -> !t {
  %0 = func.call @fused(%a, %b) : (!t, tensor<7x7xi32>) -> !t
  %1 = tensor.cast %0 : !t to !d
  %2 = func.call @both(%1) : (!d) -> !d
  %3 = tensor.cast %2 : !d to !t
  %4 = func.call @sequential(%3) : (!t) -> !t
  %5 = func.call @measured(%4) : (!t) -> !t
  %6 = func.call @gaps(%5) : (!t) -> !t
  return %6 : !t
}

// CHECK-LABEL: func.func @main(
// CHECK:         memref.alloc
// CHECK:         memref.alloc
// CHECK-NEXT:    copy
func.func @main() {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0 : i32
  %a = tensor.generate {
  ^bb0(%i: index, %j: index):
    %number = affine.apply affine_map<(i, j) -> (7 * i + j)>(%i, %j)
    %element = arith.index_cast %number : index to i32
    tensor.yield %element : i32
  } : !t
  %b = tensor.extract_slice %a[1, 0] [7, 7] [1, 1] : !t to tensor<7x7xi32>
  %result = func.call @all(%a, %b) : (!t, tensor<7x7xi32>) -> !t
  %elements = vector.transfer_read %result[%c0, %c0], %zero : !t, vector<10x7xi32>
  vector.print %elements : vector<10x7xi32>
  return
}
