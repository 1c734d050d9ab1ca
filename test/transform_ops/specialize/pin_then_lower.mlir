// Pinned code that verifies must also get through MLIR's lowerings.

// RUN: tenon-opt %s --transform-interpreter=entry-point=tenon_pin_annotated -o %t
// RUN: FileCheck %s --implicit-check-not='memref<1xi32>' < %t
// RUN: %{execute} --compare %s < %t

// The two casts would fold into one from 3 elements to 1.
// CHECK-LABEL: func.func @cast_before(
// CHECK:         to memref<3xi32>
func.func @cast_before(%static: memref<3xi32>) {
  %c0 = arith.constant 0 : index
  %m = memref.cast %static : memref<3xi32> to memref<?xi32>
  %size = memref.dim {pin_to_constants = [1, 3]} %m, %c0 : memref<?xi32>
  %v = memref.load %m[%c0] : memref<?xi32>
  vector.print %v : i32
  vector.print %size : index
  return
}

// CHECK: linalg.pack {{.*}} : tensor<2x4xi32> -> tensor<2x2x2xi32>
func.func @packed(%t: tensor<?x4xi32>, %into: tensor<2x?x2xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = tensor.dim {pin_to_constants = [2]} %t, %c0 : tensor<?x4xi32>
  %0 = linalg.pack %t outer_dims_perm = [1, 0] inner_dims_pos = [1] inner_tiles = [2] into %into
      : tensor<?x4xi32> -> tensor<2x?x2xi32>
  %v = tensor.extract %0[%c1, %c0, %c1] : tensor<2x?x2xi32>
  vector.print %v : i32
  vector.print %rows : index
  return
}

// With 7 elements, which it never gets, the padding would be negative.
func.func @padded(%t: tensor<?xi32>) {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %nine = arith.constant 9 : i32
  %size = tensor.dim {pin_to_constants = [7, 2]} %t, %c0 : tensor<?xi32>
  %missing = affine.apply affine_map<()[size] -> (5 - size)>()[%size]
  %five = tensor.pad %t low[0] high[%missing] {
  ^bb0(%i: index):
    tensor.yield %nine : i32
  } : tensor<?xi32> to tensor<?xi32>
  %v = tensor.extract %five[%c4] : tensor<?xi32>
  vector.print %v : i32
  return
}

memref.global "private" constant @three : memref<3xi32> = dense<[7, 8, 9]>

func.func @main() {
  %three = memref.get_global @three : memref<3xi32>
  call @cast_before(%three) : (memref<3xi32>) -> ()
  %static = arith.constant dense<[[1, 2, 3, 4], [5, 6, 7, 8]]> : tensor<2x4xi32>
  %t = tensor.cast %static : tensor<2x4xi32> to tensor<?x4xi32>
  %c2 = arith.constant 2 : index
  %pair = tensor.empty(%c2) : tensor<?xi32>
  call @padded(%pair) : (tensor<?xi32>) -> ()
  %into = tensor.empty(%c2) : tensor<2x?x2xi32>
  call @packed(%t, %into) : (tensor<?x4xi32>, tensor<2x?x2xi32>) -> ()
  return
}
