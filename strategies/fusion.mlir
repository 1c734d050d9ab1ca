module attributes {transform.with_named_sequence} {
  // Removes the loads whose values are at hand, then the stores and the local
  // buffers that nothing reads.
  transform.named_sequence @tenon_forward_stores(%root: !transform.any_op {transform.readonly}) {
    transform.tenon.forward_stores %root {skip_refused} : !transform.any_op
    transform.yield
  }

  // Fuses producers into consumers, and siblings. Where only an overlap of
  // buffers could forbid that, it tests for one at run time and fuses a copy.
  // One `fuse` adds up what it recomputes, so only the last may recompute.
  transform.named_sequence @tenon_fuse_loops(%root: !transform.any_op {transform.readonly}) {
    transform.tenon.fuse %root {within, skip_refused, max_recompute = 0} : !transform.any_op
    %first, %last = transform.tenon.match.fusable_if_disjoint %root
      : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.tenon.split_on_disjoint %first with (through = %last) {skip_refused}
      : (!transform.any_op, !transform.any_op) -> ()
    transform.tenon.fuse %root {within, skip_refused} : !transform.any_op
    transform.yield
  }
}
