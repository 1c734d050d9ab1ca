module attributes {transform.with_named_sequence} {
  transform.named_sequence @approximate(%root: !transform.any_op {transform.readonly}) {
    transform.tenon.approximate_math %root {within, warn_refused, reciprocals} : !transform.any_op
    transform.yield
  }

  transform.named_sequence @threads(%root: !transform.any_op {transform.readonly}) {
    transform.tenon.lower_to_openmp %root {within, warn_refused} : !transform.any_op
    transform.yield
  }

  transform.named_sequence @threads_for_sums(%root: !transform.any_op {transform.readonly}) {
    transform.tenon.lower_to_openmp %root {within, skip_refused, reassociate} : !transform.any_op
    transform.yield
  }

  transform.named_sequence @bytes(%root: !transform.any_op {transform.readonly}) {
    transform.tenon.store_as_bytes %root {within, skip_refused, min_bytes = 4} : !transform.any_op
    transform.yield
  }
}
