// RUN: tenon-opt %s --transform-preload-library=transform-library-paths=%S/Inputs/scripts.mlir \
// RUN:   --transform-interpreter=entry-point=copy_strided_views --verify-diagnostics=only-expected -o %t
// RUN: FileCheck %s --check-prefix=IR < %t
// RUN: %{execute} < %t | FileCheck %s
// RUN: tenon-opt %s --transform-interpreter=entry-point=tenon_bufferize | %{execute} | FileCheck %s
// RUN: %{contract} %s copy_strided_views ''

// Stock bufferization alone takes the rows to be two apart, and reads the 3.
// CHECK: {{^}}4{{$}}

!t = tensor<?x?xi32>

// IR-LABEL: @left
// IR:         %[[COPY:.*]] = linalg.copy
// IR-NEXT:    return {accept} %[[COPY]]
func.func @left(%t: !t, %n: index, %p: i1) -> !t {
  %slice = tensor.extract_slice %t[0, 0] [%n, %n] [1, 1] : !t to !t
  %either = scf.if %p -> !t {
    scf.yield %slice : !t
  } else {
    scf.yield %slice : !t
  }
  func.return {accept} %either : !t
}

func.func @whole(%t: !t) -> !t {
  // expected-warning @below {{cannot copy views: no operand may be a slice with dynamic strides}}
  func.return {refuse} %t : !t
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %static = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %t = tensor.cast %static : tensor<2x3xi32> to !t
  %true = arith.constant true
  %left = call @left(%t, %c2, %true) : (!t, index, i1) -> !t
  %v = tensor.extract %left[%c1, %c0] : !t
  vector.print %v : i32
  return
}
