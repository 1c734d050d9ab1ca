!any = !transform.any_op

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !any {transform.readonly}) {
    transform.acme.use_mask %root {within, skip_refused} : !any
    transform.tenon.unroll %root {within, factor = 2} : !any
    transform.yield
  }
}
