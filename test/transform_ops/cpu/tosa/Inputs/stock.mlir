!any = !transform.any_op

module attributes {transform.with_named_sequence} {
  // MLIR's own conversions, as a user's script might run them.
  transform.named_sequence @__transform_main(%root: !any {transform.readonly}) {
    %0 = transform.structured.match ops{["func.func"]} in %root : (!any) -> !any
    %1 = transform.apply_registered_pass "tosa-to-linalg-named" to %0 : (!any) -> !any
    %2 = transform.apply_registered_pass "tosa-to-linalg" to %1 : (!any) -> !any
    %3 = transform.apply_registered_pass "tosa-to-arith" to %2 : (!any) -> !any
    transform.apply_registered_pass "tosa-to-tensor" to %3 : (!any) -> !any
    %softmaxes = transform.structured.match ops{["linalg.softmax"]} in %root : (!any) -> !any
    transform.structured.decompose_interface %softmaxes : (!any) -> !any
    transform.yield
  }
}
