!any = !transform.any_op

module attributes {transform.with_named_sequence} {
  // TOSA, arithmetic on whole tensors and softmax become linalg loop nests.
  transform.named_sequence @tenon_lower_tosa(%root: !any {transform.readonly}) {
    %functions = transform.structured.match ops{["func.func"]} in %root : (!any) -> !any
    %0 = transform.tenon.release_handles %functions {skip_refused} : (!any) -> !any
    %1 = transform.apply_registered_pass "tosa-to-linalg-named" to %0 : (!any) -> !any
    %2 = transform.apply_registered_pass "tosa-to-linalg" to %1 : (!any) -> !any
    %3 = transform.apply_registered_pass "tosa-to-arith" to %2 : (!any) -> !any
    %4 = transform.apply_registered_pass "tosa-to-tensor" to %3 : (!any) -> !any
    transform.apply_registered_pass "convert-elementwise-to-linalg" to %4 : (!any) -> !any
    %softmaxes = transform.structured.match ops{["linalg.softmax"]} in %root : (!any) -> !any
    transform.structured.decompose_interface %softmaxes : (!any) -> !any
    transform.yield
  }
}
