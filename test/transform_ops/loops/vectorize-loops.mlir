// RUN: %{stock-opt} %s --transform-interpreter=entry-point=tenon_vectorize_loops -o %t
// RUN: FileCheck %s < %t
// RUN: %{execute} --compare %s < %t
// A second run finds nothing more to do.
// RUN: %{stock-opt} %t --transform-interpreter=entry-point=tenon_vectorize_loops | diff - %t

!view = memref<3x11xi32, strided<[12, 1], offset: ?>>

// CHECK-LABEL: @may_overlap
// CHECK:       memref.assume_alignment {{.*}} {tenon.disjoint
// CHECK:       vector.load
// CHECK:       } else {
// CHECK-NOT:   vector
// CHECK:       affine.store
func.func @may_overlap(%from: !view, %to: !view, %init: i32) -> i32 {
  %total = affine.for %i = 0 to 3 iter_args(%outer = %init) -> i32 {
    %row = affine.for %j = 0 to 11 iter_args(%s = %outer) -> i32 {
      %v = affine.load %from[%i, %j] : !view
      %w = arith.addi %v, %init : i32
      affine.store %w, %to[%i, %j] : !view
      %next = arith.addi %s, %w : i32
      affine.yield %next : i32
    }
    affine.yield %row : i32
  }
  return %total : i32
}

// CHECK-LABEL: @inner_loop_is_a_recurrence
// CHECK:       memref.assume_alignment {{.*}} {tenon.disjoint
// CHECK:       scf.for
// CHECK:       scf.for
// CHECK:       vector.store
func.func @inner_loop_is_a_recurrence(%from: !view, %to: !view) {
  affine.for %j = 0 to 11 {
    affine.for %i = 1 to 3 {
      %v = affine.load %from[%i, %j] : !view
      %above = affine.load %to[%i - 1, %j] : !view
      %w = arith.subi %v, %above : i32
      affine.store %w, %to[%i, %j] : !view
    }
  }
  return
}

// CHECK-LABEL: @a_test_would_not_help
// CHECK-NOT:   scf.if
// CHECK-NOT:   vector
// CHECK:       return
func.func @a_test_would_not_help(%from: !view, %to: !view) {
  affine.for %j = 1 to 11 {
    %v = affine.load %from[0, %j] : !view
    %left = affine.load %to[0, %j - 1] : !view
    %w = arith.xori %v, %left : i32
    affine.store %w, %to[0, %j] : !view
  }
  return
}

// The second view slides across the first, from apart to apart.
// CHECK-LABEL: @main
func.func @main() {
  %all = memref.alloca() : memref<120xi32>
  %c0 = arith.constant 0 : index
  %c40 = arith.constant 40 : index
  %three = arith.constant 3 : i32
  affine.for %offset = 0 to 80 {
    affine.for %i = 0 to 120 {
      %v = arith.index_cast %i : index to i32
      %square = arith.muli %v, %v : i32
      affine.store %square, %all[%i] : memref<120xi32>
    }
    %from = memref.reinterpret_cast %all to offset: [%c40], sizes: [3, 11], strides: [12, 1] : memref<120xi32> to !view
    %to = memref.reinterpret_cast %all to offset: [%offset], sizes: [3, 11], strides: [12, 1] : memref<120xi32> to !view
    %total = func.call @may_overlap(%from, %to, %three) : (!view, !view, i32) -> i32
    func.call @inner_loop_is_a_recurrence(%from, %to) : (!view, !view) -> ()
    func.call @a_test_would_not_help(%from, %to) : (!view, !view) -> ()
    %contents = vector.load %all[%c0] : memref<120xi32>, vector<120xi32>
    vector.print %total : i32
    vector.print %contents : vector<120xi32>
  }
  return
}
