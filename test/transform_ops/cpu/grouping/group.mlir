// RUN: %{python} %S/../Inputs/rewrite.py %s group | FileCheck %s
// RUN: %{contract} %s group

!t = tensor<?x6xf32>
!w = tensor<6x6xf32>
!row = tensor<?xf32>

// CHECK-LABEL: @contraction
// CHECK-NOT:     linalg
// CHECK:         scf.execute_region
// CHECK:           linalg.transpose
// CHECK:           linalg.matmul
// CHECK:           linalg.abs
// CHECK:         } {tenon.kernel = "contraction"}
func.func @contraction(%x: !t, %w: !w) -> !t {
  %turned = linalg.transpose ins(%w : !w) outs(%w : !w) permutation = [1, 0]
  %0 = linalg.matmul ins(%x, %turned : !t, !w) outs(%x : !t) -> !t
  %1 = linalg.abs {accept} ins(%0 : !t) outs(%x : !t) -> !t
  return %1 : !t
}

// CHECK-LABEL: @normalization
// CHECK-NOT:     linalg
// CHECK:         scf.execute_region
// CHECK:         } {tenon.kernel = "normalization"}
func.func @normalization(%x: !t, %start: !row) -> !t {
  %sum = linalg.reduce { arith.addf } ins(%x : !t) outs(%start : !row) dimensions = [1]
  %sums = linalg.broadcast ins(%sum : !row) outs(%x : !t) dimensions = [1]
  %0 = linalg.sub {accept} ins(%x, %sums : !t, !t) outs(%x : !t) -> !t
  return %0 : !t
}

// The init is copied into a tensor of the kernel's own.
// CHECK-LABEL: @reduction
// CHECK-NOT:     linalg
// CHECK:         scf.execute_region
// CHECK:           linalg.square
// CHECK:           linalg.copy ins(%arg1
// CHECK:         } {tenon.kernel = "reduction"}
func.func @reduction(%x: !t, %start: !row) -> !row {
  %0 = linalg.square ins(%x : !t) outs(%x : !t) -> !t
  %1 = linalg.reduce { arith.addf } ins(%0 : !t) outs(%start : !row) dimensions = [1] {accept}
  return %1 : !row
}

// CHECK-LABEL: @concat
// CHECK:         scf.execute_region
// CHECK:           tensor.concat
// CHECK:           linalg.copy
// CHECK:         } {tenon.kernel = "elementwise"}
func.func @concat(%x: !t, %w: !w) -> !t {
  %0 = tensor.concat dim(0) %x, %w {accept} : (!t, !w) -> !t
  return %0 : !t
}

// CHECK-LABEL: @left_out
// CHECK:         linalg.square
// CHECK:         linalg.negf
// CHECK:         scf.execute_region
// CHECK:         tenon.left_out = [
// CHECK-DAG:       "linalg.square: several tiles would compute the same elements of it"
// CHECK-DAG:       "linalg.negf: an op outside the kernel reads it too"
func.func @left_out(%x: !t, %w: !w) -> (!t, !t) {
  %weight = linalg.square ins(%w : !w) outs(%w : !w) -> !w
  %shared = linalg.negf ins(%x : !t) outs(%x : !t) -> !t
  %0 = linalg.matmul {accept} ins(%x, %weight : !t, !w) outs(%shared : !t) -> !t
  return %0, %shared : !t, !t
}

// The body's size goes with the producer that it asks.
// CHECK-LABEL: @size_of_producer
// CHECK-NOT:     linalg
// CHECK:         tensor.dim %arg0
// CHECK:         scf.execute_region
func.func @size_of_producer(%x: !row) -> !row {
  %c0 = arith.constant 0 : index
  %0 = linalg.square ins(%x : !row) outs(%x : !row) -> !row
  %size = tensor.dim %0, %c0 : !row
  %1 = linalg.map ins(%0 : !row) outs(%x : !row) {accept} (%a: f32, %unused: f32) {
    %whole = arith.index_cast %size : index to i32
    %count = arith.sitofp %whole : i32 to f32
    %share = arith.divf %a, %count : f32
    linalg.yield %share : f32
  }
  return %1 : !row
}

func.func private @refusals(%x: !w, %z: tensor<4xcomplex<f32>>) {
  // expected-warning @below {{cannot group: the op is not a linalg op, a pad or a concat on tensors}}
  %0 = tensor.empty() {refuse} : !w
  // expected-warning @below {{has no vector form}}
  %1 = linalg.copy {refuse} ins(%z : tensor<4xcomplex<f32>>) outs(%z : tensor<4xcomplex<f32>>) -> tensor<4xcomplex<f32>>
  %2 = scf.execute_region -> !w {
    // expected-warning @below {{the op is in a kernel already}}
    %3 = linalg.abs {refuse} ins(%x : !w) outs(%0 : !w) -> !w
    scf.yield %3 : !w
  } {tenon.kernel = "elementwise"}
  return
}
