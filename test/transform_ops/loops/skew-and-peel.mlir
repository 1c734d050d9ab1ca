// RUN: tenon-opt %s --transform-interpreter --mlir-print-local-scope | FileCheck %s
// RUN: %{contract} %s skew 'factor = 2'
// RUN: %{contract} %s peel 'first = 1'

!any = !transform.any_op
!m = memref<64x64xi32>

// Each loop of that level moves by two of its own steps for each outer iteration.
// CHECK-LABEL: func @skew(
// CHECK:       affine.for %[[T:[^ ,:)]+]] = 0 to 8
// CHECK-NEXT:    affine.for %{{.*}} = affine_map<(d0) -> (d0 * 2)>(%[[T]]) to affine_map<(d0) -> (d0 * 2 + 9)>(%[[T]]) {
// CHECK:         } {moved}
// CHECK-NEXT:    affine.for %{{.*}} = affine_map<(d0) -> (d0 * 6 + 1)>(%[[T]]) to {{.*}} step 3 {
// CHECK:         } {moved}
func.func @skew(%m: !m, %x: i32) {
  affine.for %t = 0 to 8 {
    affine.for %i = 0 to 9 {
      affine.store %x, %m[%t, %i] : !m
    }
    affine.for %i = 1 to 9 step 3 {
      affine.store %x, %m[%i, %t] : !m
    }
  } {accept, skew}
  return
}

// The main loop has no branch left.
// CHECK-LABEL: func @guards(
// CHECK:       scf.for %{{.*}} = %c0{{.*}} to %c2
// CHECK-NOT:     memref.store
// CHECK:       } {edge, interior}
// CHECK:       scf.for %{{.*}} = %c2{{.*}} to %c60
// CHECK-NOT:     scf.if
// CHECK:         memref.store
// CHECK-NEXT:  } {interior, main}
// CHECK:       scf.for %{{.*}} = %c60{{.*}} to %c64
// CHECK-NOT:     memref.store
// CHECK:       } {edge, interior}
func.func @guards(%m: !m, %x: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c60 = arith.constant 60 : index
  %c64 = arith.constant 64 : index
  scf.for %i = %c0 to %c64 step %c1 {
    %started = arith.cmpi sge, %i, %c2 : index
    %going = arith.cmpi slt, %i, %c60 : index
    %inside = arith.andi %started, %going : i1
    scf.if %inside {
      memref.store %x, %m[%i, %i] : !m
    }
  } {interior}
  return
}

// CHECK-LABEL: func @counts(
// CHECK:       %[[HEAD:[^ ,:)]+]] = affine.for %{{.*}} = 0 to 3 step 3 iter_args
// CHECK:       %[[MAIN:[^ ,:)]+]] = affine.for %{{.*}} = 3 to 14 step 3 iter_args(%{{.*}} = %[[HEAD]])
// CHECK:       %[[TAIL:[^ ,:)]+]] = affine.for %{{.*}} = 15 to 20 step 3 iter_args(%{{.*}} = %[[MAIN]])
// CHECK:       return %[[TAIL]]
func.func @counts(%x: f32) -> f32 {
  %all = affine.for %i = 0 to 20 step 3 iter_args(%sum = %x) -> f32 {
    %next = arith.mulf %sum, %sum : f32
    affine.yield %next : f32
  } {counts}
  return %all : f32
}

// CHECK-LABEL: func @common(
// CHECK:       affine.for %[[T:[^ ,:)]+]] = 0 to 64 step 4
// CHECK-NEXT:    affine.for %[[I:[^ ,:)]+]] =
// CHECK-NEXT:      affine.for %{{.*}} = 0 to affine_map<(d0) -> (d0)>(%[[T]])
// CHECK:           affine.for %{{.*}} = affine_map<(d0) -> (d0)>(%[[T]]) to affine_map<(d0) -> (d0)>(%[[I]])
func.func @common(%m: !m, %x: i32) {
  affine.for %t = 0 to 64 step 4 {
    affine.for %i = affine_map<(t) -> (t)>(%t) to affine_map<(t) -> (t + 4)>(%t) {
      affine.for %j = 0 to affine_map<(i) -> (i)>(%i) {
        affine.store %x, %m[%i, %j] : !m
      } {shared}
    }
  }
  %other = arith.addi %x, %x {refuse} : i32
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !any {transform.readonly}) {
    %skew = transform.structured.match attributes {skew} in %root : (!any) -> !any
    %outer, %inner = transform.tenon.skew %skew {factor = 2} : (!any) -> (!any, !any)
    transform.annotate %inner "moved" : !any
    %interior = transform.structured.match attributes {interior} in %root : (!any) -> !any
    %main, %edges = transform.tenon.peel %interior : (!any) -> (!any, !any)
    transform.annotate %main "main" : !any
    transform.annotate %edges "edge" : !any
    %counts = transform.structured.match attributes {counts} in %root : (!any) -> !any
    transform.tenon.peel %counts {first = 1, last = 2} : !any
    %common = transform.structured.match attributes {shared} in %root : (!any) -> !any
    transform.tenon.peel %common {common} : !any
    transform.yield
  }
}
