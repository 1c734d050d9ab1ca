// RUN: tenon-opt %s --transform-preload-library=transform-library-paths=%S/Inputs/scripts.mlir \
// RUN:   --transform-interpreter=entry-point=block_and_lower | FileCheck %s --implicit-check-not=linalg.unpack

// A slice of a tensor with no elements would not verify.
// CHECK-LABEL: @no_rows(
// CHECK-SAME:    %[[Y:[a-z0-9]+]]: tensor<0x41xf32>
// CHECK:         return %[[Y]]
func.func @no_rows(%x: tensor<0x8xf32>, %w: tensor<8x41xf32>, %y: tensor<0x41xf32>) -> tensor<0x41xf32> {
  %0 = linalg.matmul {target} ins(%x, %w : tensor<0x8xf32>, tensor<8x41xf32>)
      outs(%y : tensor<0x41xf32>) -> tensor<0x41xf32>
  return %0 : tensor<0x41xf32>
}
