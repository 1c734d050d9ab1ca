// What only shows after some rewriting is still a refusal of both twins, with the payload untouched.
// RUN: tenon-opt %s --split-input-file --transform-interpreter --verify-diagnostics | FileCheck %s

!any = !transform.any_op
module attributes {transform.with_named_sequence} {

// Each call fits the budget, but the second doesn't once the first has its copy.
// CHECK-NOT: @same_
// CHECK: func.func @calls()
// CHECK-SAME: attributes {each_fits}
// CHECK: call @same(
// CHECK: call @same(
func.func private @same(%x: i32) -> i32 {
  return %x : i32
}
func.func @calls() {
  %one = arith.constant 1 : i32
  %two = arith.constant 2 : i32
  call @same(%one) : (i32) -> i32
  call @same(%two) : (i32) -> i32
  return
}
transform.named_sequence @ask(%calls: !any {transform.readonly}, %mark: !any {transform.readonly}) {
  transform.tenon.match.specialize_call %calls {max_ops = 3} : !any
  transform.annotate %mark "accepted" : !any
  transform.yield
}
transform.named_sequence @apply(%calls: !any {transform.readonly}, %mark: !any {transform.readonly}) {
  transform.tenon.specialize_call %calls {max_ops = 3} : !any
  transform.annotate %mark "accepted" : !any
  transform.yield
}
transform.named_sequence @__transform_main(%root: !any) {
  %calls = transform.structured.match ops{["func.call"]} in %root : (!any) -> !any
  %caller = transform.get_parent_op %calls {deduplicate} : (!any) -> !any
  transform.foreach %calls : !any {
  ^bb0(%call: !any):
    transform.tenon.match.specialize_call %call {max_ops = 3} : !any
  }
  transform.annotate %caller "each_fits" : !any
  transform.sequence %root : !any failures(suppress) {
  ^bb0(%unused: !any):
    transform.include @ask failures(propagate) (%calls, %caller) : (!any, !any) -> ()
    transform.include @apply failures(propagate) (%calls, %caller) : (!any, !any) -> ()
  }
  transform.yield
}

}

// -----

!any = !transform.any_op
module attributes {transform.with_named_sequence} {

// Once the product's rows are merged, two reshapes lie between it and its reader.
func.func @explained(%x: tensor<4x3x8xf32>, %w: tensor<8x8xf32>, %out: tensor<2x2x3x8xf32>) -> tensor<2x2x3x8xf32> {
  %y = linalg.contract
      indexing_maps = [affine_map<(b, m, n, k) -> (b, m, k)>, affine_map<(b, m, n, k) -> (k, n)>, affine_map<(b, m, n, k) -> (b, m, n)>]
      ins(%x, %w : tensor<4x3x8xf32>, tensor<8x8xf32>) outs(%x : tensor<4x3x8xf32>) -> tensor<4x3x8xf32>
  %split = tensor.expand_shape %y [[0, 1], [2], [3]] output_shape [2, 2, 3, 8] : tensor<4x3x8xf32> into tensor<2x2x3x8xf32>
  // expected-note @below {{the target is here}}
  %z = linalg.abs ins(%split : tensor<2x2x3x8xf32>) outs(%out : tensor<2x2x3x8xf32>) -> tensor<2x2x3x8xf32>
  return %z : tensor<2x2x3x8xf32>
}
transform.named_sequence @__transform_main(%root: !any) {
  %ops = transform.structured.match ops{["linalg.contract", "linalg.abs"]} in %root : (!any) -> !any
  // expected-error @below {{cannot merge rows}}
  // expected-note @below {{this is so once the earlier targets are rewritten}}
  transform.tenon.match.merge_rows %ops : !any
  transform.yield
}

}

// -----

!any = !transform.any_op
module attributes {transform.with_named_sequence} {

// Patterns that don't converge. An odd number of swaps would show.
// CHECK-LABEL: func.func @swapped(%arg0: i32, %arg1: i32) -> i32 {
// CHECK-NEXT: arith.addi %arg0, %arg1
func.func @swapped(%x: i32, %y: i32) -> i32 {
  %sum = arith.addi %x, %y : i32
  return %sum : i32
}
pdl.pattern @swap : benefit(1) {
  %type = pdl.type
  %left = pdl.operand
  %right = pdl.operand
  %sum = pdl.operation "arith.addi"(%left, %right : !pdl.value, !pdl.value) -> (%type : !pdl.type)
  pdl.rewrite %sum {
    %new = pdl.operation "arith.addi"(%right, %left : !pdl.value, !pdl.value) -> (%type : !pdl.type)
    pdl.replace %sum with %new
  }
}
transform.named_sequence @ask(%function: !any {transform.readonly}) {
  transform.tenon.match.apply_pdl %function {max_rewrites = 3} : !any
  transform.annotate %function "accepted" : !any
  transform.yield
}
transform.named_sequence @apply(%function: !any {transform.readonly}) {
  transform.tenon.apply_pdl %function {max_rewrites = 3, skip_refused} : !any
  transform.annotate %function "accepted" : !any
  transform.yield
}
transform.named_sequence @__transform_main(%root: !any) {
  %function = transform.structured.match ops{["func.func"]} in %root : (!any) -> !any
  transform.tenon.match.apply_pdl %function {once} : !any
  transform.sequence %root : !any failures(suppress) {
  ^bb0(%unused: !any):
    transform.include @ask failures(propagate) (%function) : (!any) -> ()
    transform.include @apply failures(propagate) (%function) : (!any) -> ()
  }
  transform.yield
}

}
