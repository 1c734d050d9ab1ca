// RUN: tenon-opt %s --transform-interpreter=entry-point=tenon_outline_annotated -o %t
// RUN: FileCheck %s --implicit-check-not=linalg.copy < %t
// RUN: %{execute} --compare %s < %t

!t = tensor<?x?xi32>

// Bufferization would pass a slice on as if its rows had no gaps.
// CHECK-LABEL: func.func @f(
// CHECK:         linalg.copy
// CHECK:         call @reads_columns
// CHECK:         call @reads_rows
// CHECK:         call @gives_columns
// CHECK-LABEL: func.func private @gives_columns(
// CHECK:         linalg.copy
func.func @f(%t: !t, %n: index) {
  %c1 = arith.constant 1 : index
  %left = tensor.extract_slice %t[0, 0] [%n, %n] [1, 1] : !t to !t
  %a = tensor.extract %left[%c1, %c1] {tenon.outline = "reads_columns"} : !t
  %columns = tensor.dim %t, %c1 : !t
  %top = tensor.extract_slice %t[0, 0] [%n, %columns] [1, 1] : !t to !t
  %b = tensor.extract %top[%c1, %c1] {tenon.outline = "reads_rows"} : !t
  %given = tensor.extract_slice %t[0, 0] [%n, %n] [1, 1] {tenon.outline = "gives_columns"} : !t to !t
  %c = tensor.extract %given[%c1, %c1] : !t
  vector.print %a : i32
  vector.print %b : i32
  vector.print %c : i32
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %static = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %t = tensor.cast %static : tensor<2x3xi32> to !t
  call @f(%t, %c2) : (!t, index) -> ()
  return
}
