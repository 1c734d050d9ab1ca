// RUN: tenon-opt %s --transform-interpreter -o %t.mlir
// RUN: FileCheck %s --check-prefix=IR < %t.mlir
// RUN: %{execute} %t.mlir --compare %s
// To show which arm runs, the copy's marked constant becomes 1.
// RUN: sed 's/{in_copy} 0 : i32/1 : i32/' %t.mlir | %{execute} | FileCheck %s

!view = memref<?x?xi32, strided<[?, ?], offset: ?>>
!any = !transform.any_op

module attributes {transform.with_named_sequence} {

// IR-LABEL: @show_arm(
// IR: %[[ARM:.*]] = scf.if
// IR-NEXT: %[[P:.*]] = memref.assume_alignment %arg0, 1 {tenon.disjoint = distinct[0]<>}
// IR-NEXT: %[[Q:.*]] = memref.assume_alignment %arg1, 1 {tenon.disjoint = distinct[1]<>}
// IR: memref.load %[[P]][
// IR: memref.store %{{.*}}, %[[Q]][
// IR: } else {
// IR: memref.load %arg0
// IR: vector.print %[[ARM]]
func.func @show_arm(%a: !view, %b: !view) {
  %c0 = arith.constant 0 : index
  %arm = scf.execute_region -> i32 {
    %v = memref.load %a[%c0, %c0] : !view
    memref.store %v, %b[%c0, %c0] : !view
    %zero = arith.constant 0 : i32
    scf.yield %zero : i32
  } {split}
  vector.print %arm : i32
  return
}

// Compares elements 20 to 25 with a 2x3 view.
func.func @try(%all: memref<64xi32>, %offset: index, %row: index, %column: index) {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c20 = arith.constant 20 : index
  %a = memref.reinterpret_cast %all to offset: [%c20], sizes: [%c2, %c3], strides: [%c3, %c1] : memref<64xi32> to !view
  %b = memref.reinterpret_cast %all to offset: [%offset], sizes: [%c2, %c3], strides: [%row, %column] : memref<64xi32> to !view
  call @show_arm(%a, %b) : (!view, !view) -> ()
  return
}

func.func @main() {
  %all = memref.alloc() : memref<64xi32>
  %back = arith.constant -3 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c14 = arith.constant 14 : index
  %c15 = arith.constant 15 : index
  %c25 = arith.constant 25 : index
  %c26 = arith.constant 26 : index
  %c28 = arith.constant 28 : index
  %c29 = arith.constant 29 : index
  // Next to it, and one element closer, on each side.
  // CHECK: 1
  // CHECK-NEXT: 0
  // CHECK-NEXT: 1
  // CHECK-NEXT: 0
  call @try(%all, %c14, %c3, %c1) : (memref<64xi32>, index, index, index) -> ()
  call @try(%all, %c15, %c3, %c1) : (memref<64xi32>, index, index, index) -> ()
  call @try(%all, %c26, %c3, %c1) : (memref<64xi32>, index, index, index) -> ()
  call @try(%all, %c25, %c3, %c1) : (memref<64xi32>, index, index, index) -> ()
  // A wider stride reaches it.
  // CHECK-NEXT: 0
  call @try(%all, %c14, %c3, %c2) : (memref<64xi32>, index, index, index) -> ()
  // A negative stride reaches down.
  // CHECK-NEXT: 1
  // CHECK-NEXT: 0
  call @try(%all, %c29, %back, %c1) : (memref<64xi32>, index, index, index) -> ()
  call @try(%all, %c28, %back, %c1) : (memref<64xi32>, index, index, index) -> ()
  return
}

  transform.named_sequence @__transform_main(%root: !any) {
    %target = transform.structured.match attributes {split} in %root : (!any) -> !any
    %copy = transform.tenon.split_on_disjoint %target : (!any) -> !any
    %constant = transform.structured.match ops{["arith.constant"]} in %copy : (!any) -> !any
    transform.annotate %constant "in_copy" : !any
    transform.yield
  }
}
