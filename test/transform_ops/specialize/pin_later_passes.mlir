// A pinned branch gets no static size from which MLIR's passes would make invalid IR.
// RUN: tenon-opt %s --transform-interpreter=entry-point=tenon_pin_annotated -o %t.mlir
// RUN: FileCheck %s < %t.mlir
// RUN: mlir-opt %t.mlir --canonicalize | FileCheck %s --check-prefix=FOLDED --implicit-check-not='tensor<0x'
// RUN: mlir-opt %t.mlir --canonicalize | %{execute} --compare %s

// The loop writes 4 elements, which only the second size has.
// CHECK-DAG: func.func private @carried_pinned_2(%{{[^)]*}}tensor<?xf32>
// CHECK-DAG: func.func private @carried_pinned_4(%{{[^)]*}}tensor<4xf32>, %{{[^)]*}}tensor<4xf32>
func.func @carried(%t: tensor<?xf32>, %u: tensor<4xf32>, %k: index) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = tensor.dim {pin_to_constants = [2, 4]} %t, %c0 : tensor<?xf32>
  %r = scf.for %i = %c0 to %k step %c1 iter_args(%a = %t) -> tensor<?xf32> {
    %b = tensor.insert_slice %u into %a[0] [4] [1] : tensor<4xf32> into tensor<?xf32>
    scf.yield %b : tensor<?xf32>
  }
  return %r : tensor<?xf32>
}

// Canonicalization would take the carried tensor to keep its size.
// FOLDED-LABEL: func.func private @grows_pinned_3(
// FOLDED-NOT: tensor<3xf32>
// FOLDED: return
func.func @grows(%t: tensor<?xf32>, %k: index) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = tensor.dim {pin_to_constants = [3]} %t, %c0 : tensor<?xf32>
  %r = scf.for %i = %c0 to %k step %c1 iter_args(%a = %t) -> tensor<?xf32> {
    %b = tensor.empty(%i) : tensor<?xf32>
    scf.yield %b : tensor<?xf32>
  }
  %size = tensor.dim %r, %c0 : tensor<?xf32>
  return %size : index
}

// All but the first of one element.
func.func @rest(%t: tensor<?xf32>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = tensor.dim {pin_to_constants = [1]} %t, %c0 : tensor<?xf32>
  %fewer = arith.subi %n, %c1 : index
  %rest = tensor.empty(%fewer) : tensor<?xf32>
  return %rest : tensor<?xf32>
}

func.func @main() {
  %c3 = arith.constant 3 : index
  %c6 = arith.constant 6 : index
  %t = tensor.empty(%c3) : tensor<?xf32>
  %size = call @grows(%t, %c6) : (tensor<?xf32>, index) -> index
  vector.print %size : index
  return
}
