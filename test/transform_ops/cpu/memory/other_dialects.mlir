// An op that the bufferizer doesn't know converts itself, through MLIR's interface.
// A pad and a splat that were not decomposed are such ops.

// RUN: tenon-run %s --script %S/Inputs/scripts.mlir --entry-point bufferize_alone --input 2xi32=1,2 --input i32=7 \
// RUN:   | FileCheck %s
// CHECK: result 0: 4xi32=7 1 2 7
// CHECK: result 1: 2xi32=7 7
func.func @f(%x: tensor<?xi32>, %v: i32) -> (tensor<?xi32>, tensor<2xi32>) {
  %padded = tensor.pad %x low[1] high[1] {
  ^bb0(%i: index):
    tensor.yield %v : i32
  } : tensor<?xi32> to tensor<?xi32>
  %same = tensor.splat %v : tensor<2xi32>
  return %padded, %same : tensor<?xi32>, tensor<2xi32>
}
