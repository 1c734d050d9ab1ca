module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    transform.tenon.prefetch %root {within, warn_refused, distance = 2, stream_lead = 256} : !transform.any_op
    transform.yield
  }

  transform.named_sequence @streams_only(%root: !transform.any_op {transform.readonly}) {
    transform.tenon.prefetch %root {within, warn_refused, streams_only, stream_lead = 256} : !transform.any_op
    transform.yield
  }
}
