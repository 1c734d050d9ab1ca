!any = !transform.any_op

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !any {transform.readonly}) {
    %parallel = transform.structured.match attributes {parallel} in %root : (!any) -> !any
    transform.tenon.match.parallel %parallel : !any
    %unroll = transform.structured.match attributes {unroll} in %root : (!any) -> !any
    transform.tenon.unroll %unroll {factor = 2} : !any
    %jam = transform.structured.match attributes {jam} in %root : (!any) -> !any
    transform.tenon.unroll_and_jam %jam : !any
    %fuse = transform.structured.match attributes {fuse} in %root : (!any) -> !any
    transform.tenon.fuse %fuse : !any
    %vectorize = transform.structured.match attributes {vectorize} in %root : (!any) -> !any
    transform.tenon.vectorize %vectorize {sizes = [4]} : !any
    transform.yield
  }
}
