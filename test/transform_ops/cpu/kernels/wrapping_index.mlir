// RUN: tenon-run %s --input=i64=4000000000000000000 | FileCheck %s

// Three times the input wraps, so a third of that is not the input.
// CHECK: -2148914691236517205
func.func @third_of_triple(%x: tensor<i64>) -> tensor<i64> {
  %empty = tensor.empty() : tensor<index>
  %triple = linalg.map ins(%x : tensor<i64>) outs(%empty : tensor<index>) (%v: i64, %unused: index) {
    %once = arith.index_cast %v : i64 to index
    %twice = arith.addi %once, %once : index
    %thrice = arith.addi %twice, %once : index
    linalg.yield %thrice : index
  }
  %third = linalg.map ins(%triple : tensor<index>) outs(%x : tensor<i64>) (%v: index, %unused: i64) {
    %three = arith.constant 3 : index
    %quotient = arith.divsi %v, %three : index
    %number = arith.index_cast %quotient : index to i64
    linalg.yield %number : i64
  }
  return %third : tensor<i64>
}
