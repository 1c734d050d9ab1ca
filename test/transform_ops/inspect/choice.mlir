// RUN: tenon-opt %s --split-input-file --transform-interpreter --verify-diagnostics | FileCheck %s

// Only the nearest dictionary counts.

// CHECK-LABEL: @nested
// CHECK: } {got = 2 : i64}
// CHECK: } {got = 8 : i64, tenon.choices
// CHECK: } {got = 4 : i64, tenon.choices
func.func @nested() attributes {tenon.choices = {unroll = 2}} {
  affine.for %i = 0 to 8 {
  }
  affine.for %i = 0 to 8 {
  } {tenon.choices = {unroll = 8}}
  affine.for %i = 0 to 8 {
  } {tenon.choices = {other = 8}}
  return
}

!any = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !any {transform.readonly}) {
    %loops = transform.structured.match ops{["affine.for"]} in %root : (!any) -> !any
    %got = transform.tenon.match.choice %loops {name = "unroll", otherwise = 4} : (!any) -> !transform.any_param
    transform.annotate %loops "got" = %got : !any, !transform.any_param
    transform.yield
  }
}

// -----

!any = !transform.any_op
// expected-note @below {{the target is here}}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !any {transform.readonly}) {
    // expected-error @below {{no match: no 'unroll' was chosen for the op}}
    transform.tenon.match.choice %root {name = "unroll"} : !any
    transform.yield
  }
}
