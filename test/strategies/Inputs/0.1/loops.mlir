!any = !transform.any_op

module attributes {transform.with_named_sequence} {
  // Vectorizes every innermost loop, or else the loop around it. Where only a
  // possible overlap of buffers is in the way, a test at run time chooses
  // between the vector code and the loop as it was.
  transform.named_sequence @tenon_vectorize_loops(%root: !any {transform.readonly}) {
    %inner = transform.collect_matching @tenon_inner_loop_needs_test in %root : (!any) -> !any
    transform.tenon.split_on_disjoint %inner {skip_refused} : !any
    transform.tenon.vectorize %root {within, skip_refused} : !any
    %outer = transform.collect_matching @tenon_outer_loop_needs_test in %root : (!any) -> !any
    transform.tenon.split_on_disjoint %outer {skip_refused} : !any
    transform.tenon.vectorize %root {within, skip_refused, height = 2} : !any
    transform.yield
  }

  transform.named_sequence private @tenon_inner_loop_needs_test(%op: !any {transform.readonly}) -> !any {
    transform.tenon.match.vectorize_if_disjoint %op : !any
    transform.yield %op : !any
  }

  transform.named_sequence private @tenon_outer_loop_needs_test(%op: !any {transform.readonly}) -> !any {
    transform.tenon.match.vectorize_if_disjoint %op {height = 2} : !any
    transform.yield %op : !any
  }

  // Unrolls every innermost loop by 4.
  transform.named_sequence @tenon_unroll_loops(%root: !any {transform.readonly}) {
    transform.tenon.unroll %root {within, skip_refused, factor = 4} : !any
    transform.yield
  }

  // Unrolls by 2, and jams, the two loops around every innermost loop.
  transform.named_sequence @tenon_jam_loops(%root: !any {transform.readonly}) {
    transform.tenon.unroll_and_jam %root {within, skip_refused, factor = 2} : !any
    transform.yield
  }

  // Turns every vector transfer into loads or stores.
  transform.named_sequence @tenon_lower_transfers(%root: !any {transform.readonly}) {
    transform.tenon.lower_transfer %root {within, skip_refused} : !any
    transform.yield
  }
}
