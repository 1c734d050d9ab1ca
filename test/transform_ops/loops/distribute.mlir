// RUN: tenon-opt %s --transform-interpreter | FileCheck %s
// RUN: %{contract} %s distribute ''

!any = !transform.any_op
!v = memref<64xi32>

// The second statement goes first, since the first reads what it wrote an iteration before.
// The load of %c is repeated, and the sum takes its carried value along.
// CHECK-LABEL: func @reordered(
// CHECK-SAME:    %[[A:[^ ,:)]+]]: memref{{[^%]*}}%[[B:[^ ,:)]+]]: memref{{[^%]*}}%[[C:[^ ,:)]+]]: memref
// CHECK:       affine.for
// CHECK-NEXT:    affine.load %[[C]]
// CHECK-NEXT:    affine.store %{{.*}}, %[[B]]
// CHECK:       affine.for
// CHECK-NEXT:    affine.load %[[B]]
// CHECK-NEXT:    affine.store %{{.*}}, %[[A]]
// CHECK:       %[[SUM:[^ ,:)]+]] = affine.for {{.*}} iter_args
// CHECK-NEXT:    affine.load %[[C]]
// CHECK:       return %[[SUM]]
func.func @reordered(%a: !v {llvm.noalias}, %b: !v {llvm.noalias}, %c: !v, %x: i32) -> i32 {
  %total = affine.for %i = 1 to 64 iter_args(%sum = %x) -> i32 {
    %before = affine.load %b[%i - 1] : !v
    affine.store %before, %a[%i] : !v
    %v = affine.load %c[%i] : !v
    affine.store %v, %b[%i] : !v
    %next = arith.subi %v, %sum : i32
    affine.yield %next : i32
  } {accept}
  return %total : i32
}

// CHECK-LABEL: func @cycle(
// CHECK:       affine.for
// CHECK-NOT:   affine.for
func.func @cycle(%a: !v {llvm.noalias}, %b: !v) {
  affine.for %i = 1 to 64 {
    %before = affine.load %b[%i - 1] : !v
    affine.store %before, %a[%i] : !v
    %v = affine.load %a[%i] : !v
    affine.store %v, %b[%i] : !v
  } {refuse}
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !any {transform.readonly}) {
    transform.tenon.distribute %root {within, skip_refused} : !any
    transform.yield
  }
}
