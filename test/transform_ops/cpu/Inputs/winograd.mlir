module attributes {transform.with_named_sequence} {
  transform.named_sequence @squares_of_2(%root: !transform.any_op {transform.readonly}) {
    transform.tenon.winograd %root {within, skip_refused, side = 2} : !transform.any_op
    transform.yield
  }

  transform.named_sequence @squares_of_4(%root: !transform.any_op {transform.readonly}) {
    transform.tenon.winograd %root {within, skip_refused, warn_refused} : !transform.any_op
    transform.yield
  }
}
