// RUN: tenon-opt %s --transform-preload-library=transform-library-paths=%S/Inputs/scripts.mlir \
// RUN:   --transform-interpreter=entry-point=block_and_lower > %t
// RUN: FileCheck %s --implicit-check-not=linalg.unpack --implicit-check-not=linalg.copy < %t
// RUN: %{execute} --compare %s < %t

!t = tensor<?x?xi32>

// Bufferization would return the slice as if its rows had no gaps.
// CHECK-LABEL: @returned
// CHECK:         tensor.extract_slice
// CHECK:         linalg.copy
func.func @returned(%x: !t, %w: !t) -> !t {
  %0 = linalg.matmul {target} ins(%x, %w : !t, !t) outs(%w : !t) -> !t
  %1 = linalg.add ins(%w, %0 : !t, !t) outs(%0 : !t) -> !t
  return %1 : !t
}

// CHECK-LABEL: @only_read
// CHECK:         tensor.extract_slice
func.func @only_read(%x: !t, %w: !t) -> i32 {
  %c1 = arith.constant 1 : index
  %0 = linalg.matmul {target} ins(%x, %w : !t, !t) outs(%w : !t) -> !t
  %1 = tensor.extract %0[%c1, %c1] : !t
  return %1 : i32
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %static = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %t = tensor.cast %static : tensor<2x3xi32> to !t
  %square = arith.constant dense<[[1, 2], [3, 5]]> : tensor<2x2xi32>
  %x = tensor.cast %square : tensor<2x2xi32> to !t
  %y = call @returned(%x, %t) : (!t, !t) -> !t
  %first = tensor.extract %y[%c1, %c0] : !t
  %last = tensor.extract %y[%c1, %c2] : !t
  vector.print %first : i32
  vector.print %last : i32
  return
}
