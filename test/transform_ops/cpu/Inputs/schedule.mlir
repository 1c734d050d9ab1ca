!any = !transform.any_op
!param = !transform.any_param

module attributes {transform.with_named_sequence} {
  transform.named_sequence private @tenon_schedule_KIND(!any {transform.readonly}, !param {transform.readonly})

  transform.named_sequence @__transform_main(%root: !any {transform.readonly}) {
    %function = transform.structured.match ops{["func.func"]} in %root : (!any) -> !any
    %relaxed = transform.param.constant true -> !param
    transform.tenon.drop_unused_results %function {within, skip_refused} : !any
    transform.include @tenon_schedule_KIND failures(propagate) (%function, %relaxed) : (!any, !param) -> ()
    transform.yield
  }
}
