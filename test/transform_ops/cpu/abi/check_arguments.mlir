// RUN: tenon-opt %s --transform-interpreter --split-input-file --verify-diagnostics | FileCheck %s

// The body gets strides that are computed from the sizes.
// CHECK-LABEL: func.func @rows(
// CHECK-SAME:    %[[X:.*]]: memref<?x?xf32>) -> memref<?x?xf32> {
// CHECK:         call @rows.check_0(
// CHECK:         %[[RESET:.*]] = memref.reinterpret_cast %[[X]] to offset: [0]
// CHECK:         return %[[RESET]]
// CHECK:       error: @rows: arg0.sizes[1] is %lld, but must be arg0.sizes[0], which is %lld
// CHECK:         call @abort()
// CHECK:       error: @100%%: arg1.sizes[0] is
// CHECK-SAME:    arg1.strides[0] is
// CHECK-NOT:     offset is
module attributes {transform.with_named_sequence} {
  func.func private @abort()
  func.func private @rows.check()
  func.func @rows(%x: memref<?x?xf32>) -> memref<?x?xf32>
      attributes {tenon.equal_sizes = affine_map<()[s0, s1] -> (s1, s0)>} {
    return %x : memref<?x?xf32>
  }
  func.func @"100%"(%n: i32, %x: memref<4xf32, strided<[2], offset: ?>>) {
    return
  }
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    transform.tenon.check_arguments %root {within} : !transform.any_op
    transform.yield
  }
}

// -----

module attributes {transform.with_named_sequence} {
  // expected-note @below {{}}
  func.func @early(%x: memref<4xf32>, %y: tensor<4xf32>) {
    return
  }
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    // expected-error @below {{argument 1 is not yet a strided memref}}
    transform.tenon.check_arguments %root {within} : !transform.any_op
    transform.yield
  }
}

// -----

module attributes {transform.with_named_sequence} {
  // expected-note @below {{by this}}
  func.func @abort(%x: memref<4xf32>) {
    return
  }
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    // expected-error @below {{the check calls C's 'abort', but that name is taken}}
    transform.tenon.check_arguments %root {within} : !transform.any_op
    transform.yield
  }
}

// -----

// expected-note @below {{}}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    // expected-error @below {{the target is not a public 'func.func' with a body and a memref argument}}
    transform.tenon.check_arguments %root : !transform.any_op
    transform.yield
  }
}
