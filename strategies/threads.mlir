!any = !transform.any_op
!param = !transform.any_param

module attributes {transform.with_named_sequence} {
  // Shares the outermost independent loops of each nest among threads, and reorders no
  // float op that does not allow it. Where only a possible overlap of buffers is in the
  // way, a test at run time chooses between threads and the nest as it was. It is
  // fastest after `@tenon_loops`.
  transform.named_sequence @tenon_parallelize_loops(%root: !any {transform.readonly}) {
    // Waking other threads takes microseconds.
    %worth = transform.param.constant 100000 -> !param
    %nests = transform.tenon.match.parallelize_if_disjoint %root with (min_ops = %worth) {within}
      : (!any, !param) -> !any
    transform.tenon.split_on_disjoint %nests {skip_refused} : !any
    transform.tenon.parallelize %root with (min_ops = %worth) {within, skip_refused} : (!any, !param) -> ()
    transform.yield
  }
}
