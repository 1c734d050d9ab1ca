// RUN: tenon-opt %s --transform-interpreter --mlir-print-local-scope | FileCheck %s
// RUN: %{contract} %s isolate ''

!any = !transform.any_op
!m = memref<64x64xi32>

// The step of Floyd-Warshall. The two parts are parallel, as the script checks.
// CHECK-LABEL: func @shortest(
// CHECK:       affine.for %[[K:[^ ,:)]+]] = 0 to 64
// CHECK:         affine.for %{{.*}} = 0 to affine_map<(d0) -> (d0)>(%[[K]])
// CHECK:         affine.for %{{.*}} = affine_map<(d0) -> (d0)>(%[[K]]) to affine_map<(d0) -> (d0 + 1)>(%[[K]])
// CHECK:         } {accept, alone, mark}
// CHECK:         affine.for %{{.*}} = affine_map<(d0) -> (d0 + 1)>(%[[K]]) to 64
func.func @shortest(%d: !m) {
  affine.for %k = 0 to 64 {
    affine.for %j = 0 to 64 {
      %to = affine.load %d[5, %k] : !m
      %from = affine.load %d[%k, %j] : !m
      %direct = affine.load %d[5, %j] : !m
      %through = arith.addi %to, %from : i32
      %least = arith.minsi %direct, %through : i32
      affine.store %least, %d[5, %j] : !m
    } {accept, mark}
  }
  return
}

// CHECK-LABEL: func @mirror(
// CHECK:       affine.for %{{.*}} = 0 to 31
// CHECK:       affine.for %{{.*}} = 31 to 32
// CHECK:       affine.for %{{.*}} = 32 to 64
func.func @mirror(%m: !m) {
  affine.for %i = 0 to 64 {
    %v = affine.load %m[0, 63 - %i] : !m
    affine.store %v, %m[0, %i] : !m
  } {accept, mark}
  affine.for %i = 1 to 64 {
    %v = affine.load %m[0, %i - 1] : !m
    affine.store %v, %m[0, %i] : !m
  } {refuse}
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !any {transform.readonly}) {
    %loops = transform.structured.match attributes {mark} in %root : (!any) -> !any
    %independent, %isolated = transform.tenon.isolate %loops : (!any) -> (!any, !any)
    transform.tenon.match.parallel %independent : !any
    transform.annotate %isolated "alone" : !any
    transform.yield
  }
}
