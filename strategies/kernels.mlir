!any = !transform.any_op
!param = !transform.any_param

// One schedule for each kind of kernel. Each works alone on a function, adds no
// symbol, and leaves an `scf.forall` for the host to distribute. `%relaxed` lets
// sums be fused and reordered.
module attributes {transform.with_named_sequence} {
  transform.named_sequence private @tenon_cpu_contractions(!any {transform.readonly}, !param {transform.readonly},
      !param {transform.readonly})

  // A tile is a few queries. Only their scores exist at any time.
  transform.named_sequence @tenon_schedule_attention(%scope: !any {transform.readonly}, %relaxed: !param {transform.readonly}) {
    %ops = transform.collect_matching @tenon_is_attention in %scope : (!any) -> !any
    %loops = transform.include @tenon_tile_for_threads failures(propagate) (%ops) : (!any) -> !any
    %steps = transform.param.constant 4 -> !param
    transform.include @tenon_cpu_contractions failures(propagate) (%loops, %relaxed, %steps)
      : (!any, !param, !param) -> ()
    transform.include @tenon_vectorize_kernels failures(propagate) (%loops, %relaxed) : (!any, !param) -> ()
    transform.yield
  }

  // A tile is a few rows, which come from memory once and then stay in L1.
  transform.named_sequence @tenon_schedule_normalization(%scope: !any {transform.readonly}, %relaxed: !param {transform.readonly}) {
    %ops = transform.collect_matching @tenon_is_normalization in %scope : (!any) -> !any
    %loops = transform.include @tenon_tile_for_threads failures(propagate) (%ops) : (!any) -> !any
    transform.include @tenon_vectorize_kernels failures(propagate) (%loops, %relaxed) : (!any, !param) -> ()
    transform.yield
  }

  // A tile is some of the results.
  transform.named_sequence @tenon_schedule_reduction(%scope: !any {transform.readonly}, %relaxed: !param {transform.readonly}) {
    %ops = transform.collect_matching @tenon_is_reduction in %scope : (!any) -> !any
    %loops = transform.include @tenon_tile_for_threads failures(propagate) (%ops) : (!any) -> !any
    transform.include @tenon_vectorize_kernels failures(propagate) (%loops, %relaxed) : (!any, !param) -> ()
    transform.yield
  }

  // A tile is a run of elements, or a square of them for a transpose.
  transform.named_sequence @tenon_schedule_elementwise(%scope: !any {transform.readonly}, %relaxed: !param {transform.readonly}) {
    %ops = transform.collect_matching @tenon_is_elementwise in %scope : (!any) -> !any
    %loops = transform.include @tenon_tile_for_threads failures(propagate) (%ops) : (!any) -> !any
    transform.include @tenon_vectorize_kernels failures(propagate) (%loops, %relaxed) : (!any, !param) -> ()
    transform.yield
  }

  // A sum with too few results to share out is cut into parts of a fixed size.
  transform.named_sequence @tenon_schedule_long_sums(%scope: !any {transform.readonly}, %relaxed: !param {transform.readonly}) {
    %ops = transform.collect_matching @tenon_is_long_sum in %scope : (!any) -> !any
    %size = transform.tenon.match.long_sum %ops : (!any) -> !param
    %loops = transform.tenon.split_sum %ops with (size = %size, reassociate = %relaxed) {skip_refused}
      : (!any, !param, !param) -> !any
    %steps = transform.param.constant 4 -> !param
    transform.include @tenon_cpu_contractions failures(propagate) (%loops, %relaxed, %steps)
      : (!any, !param, !param) -> ()
    transform.include @tenon_vectorize_kernels failures(propagate) (%loops, %relaxed) : (!any, !param) -> ()
    transform.yield
  }

  // Turns all the linalg ops in a scope into vector loops, on one thread.
  transform.named_sequence @tenon_vectorize_kernels(%scope: !any {transform.readonly}, %relaxed: !param {transform.readonly}) {
    transform.tenon.vectorize_kernel %scope with (fma = %relaxed, reassociate = %relaxed) {within, skip_refused}
      : (!any, !param, !param) -> ()
    transform.yield
  }

  transform.named_sequence private @tenon_tile_for_threads(%ops: !any {transform.consumed}) -> !any {
    %sizes, %innermost = transform.tenon.match.kernel %ops : (!any) -> (!param, !param)
    %loops = transform.tenon.tile_and_fuse %ops with (sizes = %sizes, innermost = %innermost) {threads, skip_refused}
      : (!any, !param, !param) -> !any
    transform.yield %loops : !any
  }

  transform.named_sequence private @tenon_is_attention(%op: !any {transform.readonly}) -> !any {
    transform.tenon.match.kernel %op {kind = "attention"} : !any
    transform.yield %op : !any
  }

  transform.named_sequence private @tenon_is_normalization(%op: !any {transform.readonly}) -> !any {
    transform.tenon.match.kernel %op {kind = "normalization"} : !any
    transform.yield %op : !any
  }

  transform.named_sequence private @tenon_is_reduction(%op: !any {transform.readonly}) -> !any {
    transform.tenon.match.kernel %op {kind = "reduction"} : !any
    transform.yield %op : !any
  }

  transform.named_sequence private @tenon_is_elementwise(%op: !any {transform.readonly}) -> !any {
    transform.tenon.match.kernel %op {kind = "elementwise"} : !any
    transform.yield %op : !any
  }

  transform.named_sequence private @tenon_is_long_sum(%op: !any {transform.readonly}) -> !any {
    transform.tenon.match.long_sum %op : !any
    transform.yield %op : !any
  }
}
