// RUN: tenon-opt %s --transform-interpreter | FileCheck %s
// RUN: sed '/^module /,$d' %s > %t
// RUN: %{contract} %t vectorize

!any = !transform.any_op

// CHECK-LABEL: @partial_last_vector
// CHECK:      scf.for %[[I:.*]] = %{{.*}} to %[[END:.*]] step
// CHECK-NEXT:   vector.load %arg0[%[[I]]] : memref<37xi16>, vector<16xi16>
// CHECK:      vector.maskedload %arg0[%[[END]]], %[[MASK:[a-z_0-9]*]],
// CHECK:      vector.maskedstore %arg0[%[[END]]], %[[MASK]],
func.func @partial_last_vector(%a: memref<37xi16>) {
  affine.for %i = 0 to 37 {
    %v = affine.load %a[%i] : memref<37xi16>
    %w = arith.muli %v, %v : i16
    affine.store %w, %a[%i] : memref<37xi16>
  } {accept}
  return
}

// CHECK-LABEL: @uniform_values_stay_scalar
// CHECK:      scf.for
// CHECK:        memref.load
// CHECK-NEXT:   math.sqrt %{{.*}} : f64
// CHECK-NEXT:   vector.broadcast %{{.*}} : f64 to vector<4xf64>
// CHECK-NEXT:   vector.store
func.func @uniform_values_stay_scalar(%a: memref<64xf64>) {
  affine.for %i = 0 to 32 {
    %v = affine.load %a[63] : memref<64xf64>
    %root = math.sqrt %v : f64
    affine.store %root, %a[%i] : memref<64xf64>
  } {accept}
  return
}

// CHECK-LABEL: @partial_sums_may_overflow
// CHECK:      %[[SUMS:.*]] = scf.for
// CHECK:        arith.addi %{{[a-z0-9]*}}, %{{[a-z0-9]*}} : vector<8xi32>
// CHECK:      vector.reduction <add>, %[[SUMS]], %arg1
func.func @partial_sums_may_overflow(%a: memref<64xi32>, %init: i32) -> i32 {
  %sum = affine.for %i = 0 to 64 iter_args(%s = %init) -> i32 {
    %v = affine.load %a[%i] : memref<64xi32>
    %next = arith.addi %s, %v overflow<nsw> : i32
    affine.yield %next : i32
  } {accept}
  return %sum : i32
}

// CHECK-LABEL: @narrow_index_needs_no_gather
// CHECK-NOT:  vector.gather
// CHECK:      vector.load
// CHECK-NOT:  vector.gather
// CHECK:      return
func.func @narrow_index_needs_no_gather(%a: memref<?xi32>, %from: i32, %to: i32) {
  %one = arith.constant 1 : i32
  scf.for %i = %from to %to step %one : i32 {
    %j = arith.index_cast %i : i32 to index
    %v = memref.load %a[%j] : memref<?xi32>
    %w = arith.addi %v, %i : i32
    memref.store %w, %a[%j] : memref<?xi32>
  } {accept}
  return
}

// CHECK-LABEL: @float_sum
// CHECK: vector.reduction <add>, %{{.*}}, %arg1 fastmath<reassoc> : vector<5xf32>
func.func @float_sum(%a: memref<10xf32>, %init: f32) -> f32 {
  %sum = affine.for %i = 0 to 10 iter_args(%s = %init) -> f32 {
    %v = affine.load %a[%i] : memref<10xf32>
    %next = arith.addf %s, %v : f32
    affine.yield %next : f32
  } {refuse}
  return %sum : f32
}

// CHECK-LABEL: @scalar_loop_between_dimensions
// CHECK-COUNT-3: scf.for
// CHECK: arith.mulf %{{.*}} : vector<2x8xf32>
func.func @scalar_loop_between_dimensions(%c: memref<4x16xf32>, %x: f32) {
  affine.for %i = 0 to 4 {
    affine.for %k = 0 to 3 {
      affine.for %j = 0 to 16 {
        %v = affine.load %c[%i, %j] : memref<4x16xf32>
        %w = arith.mulf %v, %x : f32
        affine.store %w, %c[%i, %j] : memref<4x16xf32>
      }
    }
  } {nest}
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !any {transform.readonly}) {
    %accept = transform.structured.match attributes {accept} in %root : (!any) -> !any
    %triple = transform.param.constant "x86_64" -> !transform.any_param
    %cpu = transform.param.constant "haswell" -> !transform.any_param
    transform.annotate %root "tenon.target_triple" = %triple : !any, !transform.any_param
    transform.annotate %root "tenon.target_cpu" = %cpu : !any, !transform.any_param
    transform.tenon.vectorize %accept : !any
    %refuse = transform.structured.match attributes {refuse} in %root : (!any) -> !any
    transform.tenon.vectorize %refuse {reassociate, sizes = [5]} : !any
    %nest = transform.structured.match attributes {nest} in %root : (!any) -> !any
    transform.tenon.vectorize %nest {sizes = [2, 0, 8]} : !any
    transform.yield
  }
}
