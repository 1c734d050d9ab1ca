module attributes {transform.with_named_sequence} {
  transform.named_sequence @approximate(%root: !transform.any_op {transform.readonly}) {
    transform.tenon.approximate_math %root {within, warn_refused, reciprocals} : !transform.any_op
    transform.yield
  }
}
