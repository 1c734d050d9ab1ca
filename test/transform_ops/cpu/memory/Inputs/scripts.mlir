!any = !transform.any_op

module attributes {transform.with_named_sequence} {
  transform.named_sequence @plan_buffers(%root: !any {transform.readonly}) {
    transform.tenon.plan_buffers %root {within, warn_refused} : !any
    transform.yield
  }

  transform.named_sequence @bufferize(%root: !any {transform.readonly}) {
    %modules = transform.structured.match attributes {test.case} in %root : (!any) -> !any
    transform.tenon.decompose_tensor_op %modules {within, warn_refused} : !any
    transform.tenon.bufferize %modules {warn_refused} : !any
    transform.yield
  }

  transform.named_sequence @bufferize_alone(%root: !any {transform.readonly}) {
    transform.tenon.bufferize %root : !any
    transform.yield
  }
}
