// RUN: tenon-opt %s --transform-interpreter --split-input-file --verify-diagnostics | FileCheck %s

// The body gets strides that are computed from the sizes.
// CHECK-LABEL: func.func @rows(
// CHECK-SAME:    %[[X:.*]]: memref<?x?xf32>) -> memref<?x?xf32> {
// CHECK-NEXT:    memref.alloca()
// CHECK:         call @[[CHECK:tenon.check1_0]](
// CHECK:         %[[RESET:.*]] = memref.reinterpret_cast %[[X]] to offset: [0]
// CHECK:         call @tenon.expect(
// CHECK:         return %[[RESET]]
// Arguments of one type share their check.
// CHECK:       func.func @others(
// CHECK:         call @tenon.check2(
// CHECK:         call @[[CHECK]](
// CHECK:         call @abort()
// CHECK:       error: %s is %lld, but must be arg0.sizes[0], which is %lld
// CHECK-NEXT:  @rows: arg0.sizes[1]
// CHECK-NEXT:  func.func private @tenon.check2(
// CHECK-NOT:     arith.cmpi ne, %offset
module attributes {transform.with_named_sequence} {
  func.func private @abort()
  func.func private @tenon.check1()
  func.func @rows(%x: memref<?x?xf32>) -> memref<?x?xf32>
      attributes {tenon.equal_sizes = affine_map<()[s0, s1] -> (s1, s0)>} {
    %unused = arith.constant 0 : index
    %scratch = memref.alloca() : memref<4xf32>
    return %x : memref<?x?xf32>
  }
  func.func @others(%n: i32, %x: memref<4xf32, strided<[2], offset: ?>>, %y: memref<?x?xf32>) {
    return
  }
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    transform.tenon.check_arguments %root {within} : !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: func.func @many(
// CHECK:       func.func private @tenon.check1({{.*}}passthrough = ["noinline"]
!m = memref<f32>
module attributes {transform.with_named_sequence} {
  func.func @many(%a: !m, %b: !m, %c: !m, %d: !m, %e: !m, %f: !m, %g: !m, %h: !m, %i: !m) {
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
