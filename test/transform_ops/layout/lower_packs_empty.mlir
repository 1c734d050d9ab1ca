// RUN: tenon-opt %s --transform-preload-library=transform-library-paths=%S/Inputs/scripts.mlir \
// RUN:   --transform-interpreter=entry-point=lower | FileCheck %s --implicit-check-not=linalg.unpack

// A slice of a tensor with no elements would not verify.
// CHECK-LABEL: @no_rows(
// CHECK-SAME:    %[[PLAIN:[a-z0-9]+]]: tensor<0x40xf32>
// CHECK:         return %[[PLAIN]]
!blocked = tensor<0x3x16xf32>
func.func @no_rows(%plain: tensor<0x40xf32>, %zero: f32) -> tensor<0x40xf32> {
  %empty = tensor.empty() : !blocked
  %0 = linalg.pack %plain padding_value(%zero : f32) inner_dims_pos = [1] inner_tiles = [16] into %empty
      : tensor<0x40xf32> -> !blocked
  %1 = linalg.abs ins(%0 : !blocked) outs(%empty : !blocked) -> !blocked
  %2 = linalg.unpack %1 inner_dims_pos = [1] inner_tiles = [16] into %plain : !blocked -> tensor<0x40xf32>
  return %2 : tensor<0x40xf32>
}
