// A pass in an included sequence leaves no handle of the caller dangling.
// RUN: env MALLOC_PERTURB_=165 tenon-opt %s --transform-interpreter --verify-diagnostics | FileCheck %s
// RUN: env MALLOC_PERTURB_=165 %{stock-opt} %s --transform-interpreter --verify-diagnostics | FileCheck %s

!any = !transform.any_op

module attributes {transform.with_named_sequence} {

// CHECK-LABEL: @twice(
// CHECK-NEXT: arith.addi {{.*}} {kept}
// CHECK-NEXT: arith.muli
func.func @twice(%x: i32) -> i32 {
  %a = arith.addi %x, %x : i32
  %b = arith.addi %x, %x : i32
  %c = arith.muli %a, %b : i32
  return %c : i32
}

transform.named_sequence @merge(%root: !any {transform.readonly}) {
  %own = transform.cast %root : !any to !any
  transform.apply_registered_pass "cse" to %own : (!any) -> !any
  transform.yield
}

transform.named_sequence @__transform_main(%root: !any) {
  %function = transform.structured.match ops{["func.func"]} in %root : (!any) -> !any
  %sums = transform.structured.match ops{["arith.addi"]} in %root : (!any) -> !any
  %values = transform.get_result %sums[0] : (!any) -> !transform.any_value
  transform.include @merge failures(propagate) (%function) : (!any) -> ()
  %count = transform.num_associations %sums : (!any) -> !transform.param<i64>
  // expected-remark @below {{1 : i64}}
  transform.debug.emit_param_as_remark %count : !transform.param<i64>
  transform.annotate %sums "kept" : !any
  // To consume a handle, the interpreter looks at the contents of all the others.
  transform.apply_registered_pass "cse" to %function : (!any) -> !any
  transform.yield
}

}
