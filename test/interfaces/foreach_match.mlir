// An action may erase or move the ops that `foreach_match` has yet to visit.
// RUN: env MALLOC_PERTURB_=165 tenon-opt %s --split-input-file --transform-interpreter --verify-diagnostics | FileCheck %s
// RUN: env MALLOC_PERTURB_=165 %{stock-opt} %s --split-input-file --transform-interpreter --verify-diagnostics | FileCheck %s

!any = !transform.any_op
module attributes {transform.with_named_sequence} {

// The op after each target is erased.
// CHECK-LABEL: @erases_next(
// CHECK-NOT: linalg.{{(un)?}}pack
// CHECK: return
func.func @erases_next(%a: tensor<20x8xf32>, %b: tensor<8x20xf32>, %c: tensor<20x20xf32>) -> (tensor<20x20xf32>, tensor<20x20xf32>) {
  %x = linalg.matmul ins(%a, %b : tensor<20x8xf32>, tensor<8x20xf32>) outs(%c : tensor<20x20xf32>) -> tensor<20x20xf32>
  %y = linalg.matmul ins(%a, %b : tensor<20x8xf32>, tensor<8x20xf32>) outs(%c : tensor<20x20xf32>) -> tensor<20x20xf32>
  return %x, %y : tensor<20x20xf32>, tensor<20x20xf32>
}
transform.named_sequence @packed(%op: !any {transform.readonly}) -> !any {
  transform.match.operation_name %op ["linalg.generic"] : !any
  transform.tenon.match.lower_packs %op : !any
  transform.yield %op : !any
}
transform.named_sequence @lower(%op: !any {transform.consumed}) {
  transform.tenon.lower_packs %op : !any
  transform.yield
}
transform.named_sequence @__transform_main(%root: !any) {
  %products = transform.structured.match ops{["linalg.matmul"]} in %root : (!any) -> !any
  transform.foreach %products : !any {
  ^bb0(%product: !any):
    transform.structured.pack %product packed_sizes = [10, 5, 4] : (!any) -> !any
  }
  %function = transform.structured.match ops{["func.func"]} in %root : (!any) -> !any
  transform.foreach_match in %function @packed -> @lower : (!any) -> !any
  transform.yield
}

}

// -----

!any = !transform.any_op
module attributes {transform.with_named_sequence} {

// The later ops move into a branch, and are still visited there, once. Their copies are not.
// CHECK-LABEL: @moves_rest(
// CHECK: scf.if
// CHECK: } else {
// CHECK: arith.muli {{.*}} {visited}
// CHECK: arith.subi {{.*}} {visited}
func.func @moves_rest(%x: i32) -> i32 {
  %a = arith.addi %x, %x : i32
  // expected-remark @below {{visited}}
  %b = arith.muli %a, %a : i32
  // expected-remark @below {{visited}}
  %c = arith.subi %b, %a : i32
  return %c : i32
}
transform.named_sequence @sum(%op: !any {transform.readonly}) -> !any {
  transform.match.operation_name %op ["arith.addi"] : !any
  transform.yield %op : !any
}
transform.named_sequence @split(%op: !any {transform.readonly}) -> !any {
  transform.tenon.split_on_constant %op {constants = [4]} : !any
  transform.yield %op : !any
}
transform.named_sequence @later(%op: !any {transform.readonly}) -> !any {
  transform.match.operation_name %op ["arith.muli", "arith.subi"] : !any
  transform.yield %op : !any
}
transform.named_sequence @mark(%op: !any {transform.readonly}) -> !any {
  transform.annotate %op "visited" : !any
  transform.yield %op : !any
}
transform.named_sequence @__transform_main(%root: !any) {
  %function = transform.structured.match ops{["func.func"]} in %root : (!any) -> !any
  %same, %seen = transform.foreach_match in %function @sum -> @split, @later -> @mark : (!any) -> (!any, !any)
  %first, %second, %third = transform.split_handle %seen : (!any) -> (!any, !any, !any)
  transform.debug.emit_remark_at %second, "visited" : !any
  transform.debug.emit_remark_at %third, "visited" : !any
  transform.yield
}

}

// -----

!any = !transform.any_op
module attributes {transform.with_named_sequence} {

// The action replaces the loop that the walk is in.
// CHECK-LABEL: @erases_parent(
// CHECK-NOT: affine.for
// CHECK-COUNT-4: vector.print
func.func @erases_parent(%x: i32) {
  affine.for %i = 0 to 2 {
    vector.print %x : i32
    %unvisited = arith.addi %x, %x : i32
  }
  affine.for %i = 0 to 2 {
    vector.print %x : i32
  }
  return
}
transform.named_sequence @loop_of_print(%op: !any {transform.readonly}) -> !any {
  transform.match.operation_name %op ["vector.print"] : !any
  %loop = transform.get_parent_op %op {op_name = "affine.for"} : (!any) -> !any
  transform.yield %loop : !any
}
transform.named_sequence @unroll(%op: !any {transform.consumed}) {
  transform.tenon.unroll %op {fully} : !any
  transform.yield
}
transform.named_sequence @__transform_main(%root: !any) {
  %function = transform.structured.match ops{["func.func"]} in %root : (!any) -> !any
  transform.foreach_match in %function @loop_of_print -> @unroll : (!any) -> !any
  transform.yield
}

}

// -----

!any = !transform.any_op
module attributes {transform.with_named_sequence} {

func.func @refused(%n: index) {
  // expected-note @below {{when applied to this matching payload}}
  affine.for %i = 0 to %n {
  }
  return
}
transform.named_sequence @loop(%op: !any {transform.readonly}) -> !any {
  transform.match.operation_name %op ["affine.for"] : !any
  transform.yield %op : !any
}
// expected-note @below {{failed action: cannot unroll}}
transform.named_sequence @unroll(%op: !any {transform.consumed}) {
  transform.tenon.unroll %op {fully} : !any
  transform.yield
}
transform.named_sequence @__transform_main(%root: !any) {
  // expected-error @below {{actions failed}}
  transform.foreach_match in %root @loop -> @unroll : (!any) -> !any
  transform.yield
}

}

// -----

!any = !transform.any_op
module attributes {transform.with_named_sequence} {

// The loop takes the consumer's place, further on. The contraction in it is not tiled again.
// CHECK-LABEL: @makes_later(
// CHECK: scf.forall
// CHECK-NOT: scf.forall (
func.func @makes_later(%a: tensor<8x8xf32>, %c: tensor<8x8xf32>) -> tensor<8x8xf32> {
  %x = linalg.matmul ins(%a, %a : tensor<8x8xf32>, tensor<8x8xf32>) outs(%c : tensor<8x8xf32>) -> tensor<8x8xf32>
  %empty = tensor.empty() : tensor<8x8xf32>
  %between = arith.constant 0 : index
  %y = linalg.add ins(%x, %a : tensor<8x8xf32>, tensor<8x8xf32>) outs(%empty : tensor<8x8xf32>) -> tensor<8x8xf32>
  return %y : tensor<8x8xf32>
}
transform.named_sequence @contraction(%op: !any {transform.readonly}) -> !any {
  transform.tenon.match.tile_contraction %op {register_tile = [2, 4, 1], block = [4, 4, 0]} : !any
  transform.yield %op : !any
}
transform.named_sequence @tile(%op: !any {transform.consumed}) {
  transform.tenon.tile_contraction %op {register_tile = [2, 4, 1], block = [4, 4, 0]} : !any
  transform.yield
}
transform.named_sequence @__transform_main(%root: !any) {
  %function = transform.structured.match ops{["func.func"]} in %root : (!any) -> !any
  transform.foreach_match in %function @contraction -> @tile : (!any) -> !any
  transform.yield
}

}
