// RUN: tenon-opt %s --transform-interpreter --verify-diagnostics --canonicalize -o /dev/null
// RUN: sed '/^module/,$d' %s > %t.payload.mlir
// RUN: %{contract} %t.payload.mlir specialize_call

// expected-note @below {{it is defined here}}
func.func @stride(%step: index) {
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : index
  %advances = arith.cmpi sgt, %step, %c0 : index
  scf.if %advances {
    scf.parallel (%i) = (%c0) to (%c8) step (%step) {
      vector.print %i : index
    }
  }
  return
}

// expected-note @below {{it is defined here}}
func.func @negate(%fits: i1, %n: index, %w: tensor<3xf32>) -> tensor<?xf32> {
  %init = tensor.empty(%n) : tensor<?xf32>
  %r = scf.if %fits -> tensor<?xf32> {
    %y = linalg.negf ins(%w : tensor<3xf32>) outs(%init : tensor<?xf32>) -> tensor<?xf32>
    scf.yield %y : tensor<?xf32>
  } else {
    scf.yield %init : tensor<?xf32>
  }
  return %r : tensor<?xf32>
}

func.func @caller(%fits: i1, %w: tensor<3xf32>) {
  %false = arith.constant false
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  call @stride(%c2) {accept} : (index) -> ()
  // expected-warning @below {{a size or a step in the callee can't be one of these constants}}
  call @stride(%c0) {refuse} : (index) -> ()
  %0 = call @negate(%fits, %c3, %w) {accept} : (i1, index, tensor<3xf32>) -> tensor<?xf32>
  %1 = call @negate(%false, %c2, %w) {accept} : (i1, index, tensor<3xf32>) -> tensor<?xf32>
  // expected-warning @below {{a size or a step in the callee can't be one of these constants}}
  %2 = call @negate(%fits, %c2, %w) {refuse} : (i1, index, tensor<3xf32>) -> tensor<?xf32>
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    transform.tenon.specialize_call %root {within, warn_refused} : !transform.any_op
    transform.yield
  }
}
