// RUN: tenon-opt %s --transform-interpreter --mlir-print-local-scope --split-input-file --verify-diagnostics | FileCheck %s

!v = tensor<?xf32>
!m = tensor<?x?xf32>
module {
  // Sizes pass through results, allocations and calls.
  // CHECK-LABEL: @chain(
  // CHECK-SAME: affine_map<()[s0, s1, s2] -> (s1, s0, s2, s0)>
  func.func @chain(%a: !v, %b: !v, %c: !v) -> !v {
    %ab = call @add(%a, %b) : (!v, !v) -> !v
    %again = call @add(%b, %a) : (!v, !v) -> !v
    %abc = call @add(%ab, %c) : (!v, !v) -> !v
    return %abc : !v
  }
  // CHECK-LABEL: private @add(
  // CHECK-NOT: equal_sizes
  func.func private @add(%a: !v, %b: !v) -> !v {
    %c0 = arith.constant 0 : index
    %n = tensor.dim %a, %c0 : !v
    %empty = tensor.empty(%n) : !v
    %sum = linalg.add ins(%a, %b : !v, !v) outs(%empty : !v) -> !v
    return %sum : !v
  }

  // CHECK-LABEL: @flattened(
  // CHECK-SAME: -> (s2, s0 * s1)>
  func.func @flattened(%a: !m, %b: !v) -> !v {
    %flat = tensor.collapse_shape %a [[0, 1]] : !m into !v
    %sum = arith.addf %b, %flat : !v
    return %sum : !v
  }

  // CHECK-LABEL: @joined(
  // CHECK-SAME: -> (s3, s1, s0 + s2, 8, s1, 2)>
  func.func @joined(%a: !m, %b: !m) -> tensor<8x2xf32> {
    %both = tensor.concat dim(0) %a, %b : (!m, !m) -> !m
    %fixed = tensor.cast %both : !m to tensor<8x2xf32>
    return %fixed : tensor<8x2xf32>
  }

  // CHECK-LABEL: @in_rows(
  // CHECK-SAME: -> ((s0 floordiv 4) * 4, s0)>
  func.func @in_rows(%a: !v) -> tensor<?x4xf32> {
    %c0 = arith.constant 0 : index
    %c4 = arith.constant 4 : index
    %n = tensor.dim %a, %c0 : !v
    %rows = arith.divsi %n, %c4 : index
    %r = tensor.expand_shape %a [[0, 1]] output_shape [%rows, 4] : !v into tensor<?x4xf32>
    return %r : tensor<?x4xf32>
  }

  // CHECK-LABEL: @looped(
  // CHECK-SAME: -> (s0, s1)>
  func.func @looped(%a: memref<?xf32>, %b: memref<?xf32>) {
    %c1 = arith.constant 1 : index
    %c4 = arith.constant 4 : index
    scf.for %i = %c1 to %c4 step %c1 {
      memref.copy %a, %b : memref<?xf32> to memref<?xf32>
    }
    return
  }

  // An op that may not run needs nothing, nor does a window or a slice.
  // CHECK-LABEL: @free(
  // CHECK-NOT: equal_sizes
  // CHECK: transform.named_sequence
  func.func @free(%a: !v, %b: !v, %c: !v, %n: index, %taken: i1) {
    %c1 = arith.constant 1 : index
    scf.if %taken {
      %sum = arith.addf %a, %b : !v
    }
    scf.for %i = %c1 to %n step %c1 {
      %sum = arith.addf %a, %b : !v
    }
    %window = linalg.conv_1d ins(%a, %b : !v, !v) outs(%c : !v) -> !v
    %part = tensor.extract_slice %a[0] [%n] [1] : !v to !v
    %sum = arith.addf %part, %b : !v
    call @free(%a, %b, %c, %n, %taken) : (!v, !v, !v, index, i1) -> ()
    return
  }
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    transform.tenon.record_equal_sizes %root {within} : !transform.any_op
    transform.tenon.record_equal_sizes %root {within} : !transform.any_op
    transform.yield
  }
}

// -----

module attributes {transform.with_named_sequence} {
  // expected-note @below {{}}
  func.func private @declared(tensor<?xf32>)
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{the target is not a public 'func.func' with a body}}
    transform.tenon.record_equal_sizes %f : !transform.any_op
    transform.yield
  }
}
