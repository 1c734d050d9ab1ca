// RUN: rm -rf %t && mkdir %t && cp %s %S/Inputs/0.3/kinds.json %t
// RUN: tenon-opt %t/options.mlir --split-input-file --verify-diagnostics --transform-interpreter

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    // expected-error @+1 {{option 'share' must be from 0 to 1, not 90 : i64}}
    transform.tenon.pin %root {within, profile = "kinds.json", share = 90} : !transform.any_op
    transform.yield
  }
}

// -----

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    // expected-error @+1 {{option 'min_share' needs a 'profile'}}
    transform.tenon.pin %root {within, min_share = 0.5} : !transform.any_op
    transform.yield
  }
}

// -----

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    // expected-error @+1 {{option 'constants' can't be given with a 'profile'}}
    transform.tenon.split_on_constant %root {within, profile = "kinds.json", constants = [1]} : !transform.any_op
    transform.yield
  }
}
