// RUN: tenon-opt %s --transform-interpreter --mlir-print-local-scope -o %t
// RUN: FileCheck %s < %t
// RUN: %{execute} --compare %s < %t

!any = !transform.any_op

module attributes {transform.with_named_sequence} {
  // Eight of these elements fill a line.
  // CHECK-LABEL: func @add_element(
  // CHECK:       affine.for %{{.*}} = 0 to 8
  // CHECK:       affine.for %{{.*}} = 8 to 16
  // CHECK:       affine.for %{{.*}} = 16 to 20
  func.func @add_element(%m: memref<20xi64>) {
    affine.for %i = 0 to 20 {
      %a = affine.load %m[%i] : memref<20xi64>
      %b = affine.load %m[11] : memref<20xi64>
      %sum = arith.addi %a, %b : i64
      affine.store %sum, %m[%i] : memref<20xi64>
    } {cut}
    return
  }

  func.func @main() {
    %m = memref.alloca() : memref<20xi64>
    %c0 = arith.constant 0 : index
    %ones = arith.constant dense<1> : vector<20xi64>
    vector.store %ones, %m[%c0] : memref<20xi64>, vector<20xi64>
    call @add_element(%m) : (memref<20xi64>) -> ()
    %all = vector.load %m[%c0] : memref<20xi64>, vector<20xi64>
    vector.print %all : vector<20xi64>
    return
  }

  transform.named_sequence @__transform_main(%root: !any {transform.readonly}) {
    %loop = transform.structured.match attributes {cut} in %root : (!any) -> !any
    %independent = transform.tenon.isolate %loop {whole_line} : (!any) -> !any
    transform.tenon.match.parallel %independent : !any
    transform.yield
  }
}
