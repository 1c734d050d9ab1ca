// RUN: tenon-opt %s --transform-interpreter --mlir-print-local-scope | FileCheck %s
// RUN: %{contract} %s tile 'sizes = [4, 8]'
// RUN: %{contract} %s interchange 'order = [1, 0]'

!any = !transform.any_op
!m = memref<64x64xi32>

// Run-time bounds get one test against overflow, which the interchange then relies on.
// CHECK-LABEL: func @dynamic(
// CHECK-SAME:    %[[N:[^ ,:)]+]]: index
// CHECK:       arith.cmpi sle, %[[N]], %c1099511627776
// CHECK:       scf.if
// CHECK:         scf.for %[[IT:[^ ,:)]+]] = %{{.*}} to %[[N]] step %c4
// CHECK:           scf.for %[[JT:[^ ,:)]+]] = %{{.*}} step %c8
// CHECK-NOT:         scf.if
// CHECK:             scf.for %[[J:[^ ,:)]+]] = %[[JT]] to
// CHECK:               %[[FIRST:[^ ,:)]+]] = affine.max affine_map<{{.*}}>({{.*}}%[[J]]
// CHECK:               scf.for %[[I:[^ ,:)]+]] = %[[FIRST]] to
// CHECK:                 memref.store %{{.*}}[%[[I]], %[[J]]]
// CHECK:       } else {
// CHECK:         scf.for
// CHECK:           scf.for
// CHECK:       } {tenon.small_bounds}
func.func @dynamic(%m: !m, %x: i32, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    scf.for %j = %c0 to %i step %c1 {
      memref.store %x, %m[%i, %j] : !m
    }
  } {accept, tile_and_turn}
  return
}

// The statement before the inner loop gets a nest of its own, and the load moves to its use.
// CHECK-LABEL: func @imperfect(
// CHECK:       affine.for %{{.*}} = 0 to 64 step 4
// CHECK-NEXT:    affine.for
// CHECK-NEXT:      affine.store
// CHECK:       affine.for %[[IT:[^ ,:)]+]] = 0 to 64 step 4
// CHECK-NEXT:    affine.for %[[JT:[^ ,:)]+]] = 1 to 64 step 8
// CHECK-NEXT:      affine.for %[[I:[^ ,:)]+]] = {{.*}} to affine_map<(d0) -> (d0 + 4)>(%[[IT]])
// CHECK-NEXT:        affine.for %[[J:[^ ,:)]+]] = {{.*}} to min affine_map<(d0) -> ({{.*}})>(%[[JT]])
// CHECK-NEXT:          affine.load %{{.*}}[%[[I]]]
// CHECK:             } {point}
// CHECK-NEXT:      } {accept, point, tile}
// CHECK-NEXT:    } {block}
// CHECK-NEXT:  } {block}
func.func @imperfect(%m: !m {llvm.noalias}, %row: memref<64xi32>, %x: i32) {
  affine.for %i = 0 to 64 {
    affine.store %x, %m[%i, 0] : !m
    %v = affine.load %row[%i] : memref<64xi32>
    affine.for %j = 1 to 64 {
      %left = affine.load %m[%i, %j - 1] : !m
      %sum = arith.addi %left, %v : i32
      affine.store %sum, %m[%i, %j] : !m
    }
  } {accept, tile}
  return
}

// Independent bounds are kept whatever their type, and need no test.
// CHECK-LABEL: func @narrow(
// CHECK-SAME:    %[[N:[^ ,:)]+]]: i32, %[[K:[^ ,:)]+]]: i32
// CHECK-NOT:   scf.if
// CHECK:       scf.for %{{.*}} to %[[K]] step %c2_i32 iter_args
// CHECK-NEXT:    scf.for %{{.*}} to %[[N]] step %c1_i32 iter_args
// CHECK:           arith.addi %{{[a-z0-9_]+}}, %{{[a-z0-9_]+}} : i32
func.func @narrow(%n: i32, %k: i32) -> i32 {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c2 = arith.constant 2 : i32
  %all = scf.for %i = %c0 to %n step %c1 iter_args(%a = %c0) -> i32 : i32 {
    %row = scf.for %j = %c0 to %k step %c2 iter_args(%b = %a) -> i32 : i32 {
      %term = arith.muli %i, %j : i32
      %next = arith.addi %b, %term overflow<nsw> : i32
      scf.yield %next : i32
    }
    scf.yield %row : i32
  } {accept, turn}
  return %all : i32
}

// The inner bound is looked at only if the outer loop runs, so it may be poison.
// CHECK-LABEL: func private @poison(
// CHECK:       llvm.freeze
// CHECK:       scf.if
func.func private @poison(%m: !m, %x: i32, %n: index, %k: index) {
  affine.for %i = 0 to %n {
    affine.for %j = 0 to %k {
      affine.store %x, %m[%i, %j] : !m
    }
  } {accept, turn}
  return
}

func.func @dependent(%m: !m) {
  affine.for %i = 1 to 64 {
    affine.for %j = 0 to 63 {
      %v = affine.load %m[%i - 1, %j + 1] : !m
      affine.store %v, %m[%i, %j] : !m
    }
  } {refuse}
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !any {transform.readonly}) {
    %both = transform.structured.match attributes {tile_and_turn} in %root : (!any) -> !any
    %outside, %inside = transform.tenon.tile %both {sizes = [4, 8]} : (!any) -> (!any, !any)
    %rows, %columns = transform.split_handle %inside : (!any) -> (!any, !any)
    transform.tenon.interchange %rows : !any
    %tile = transform.structured.match attributes {tile} in %root : (!any) -> !any
    %tiles, %points = transform.tenon.tile %tile {sizes = [4, 8]} : (!any) -> (!any, !any)
    transform.annotate %tiles "block" : !any
    transform.annotate %points "point" : !any
    %turn = transform.structured.match attributes {turn} in %root : (!any) -> !any
    transform.tenon.interchange %turn : !any
    transform.yield
  }
}
