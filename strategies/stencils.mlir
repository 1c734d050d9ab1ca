!any = !transform.any_op
!param = !transform.any_param

// Stages for loops that sweep arrays: stencils, image pipelines and products of a matrix with
// vectors. They run in this order, on nests whose inner loops go along rows, and keep every bit.
module attributes {transform.with_named_sequence} {
  // Fuses neighboring nests that go through the same rows, so that a row is used again while it is
  // in a cache. A local buffer between them keeps only the rows that are live.
  transform.named_sequence @tenon_fuse_rows(%root: !any {transform.readonly}) {
    %scope = transform.cast %root : !any to !any
    %once = transform.foreach_match in %scope @tenon_match_shared_rows -> @tenon_fuse_guarded : (!any) -> !any
    // Where the outer loops went through planes, the loops over rows are neighbors now.
    %twice = transform.foreach_match in %once @tenon_match_shared_rows -> @tenon_fuse_guarded : (!any) -> !any
    transform.tenon.shrink_buffers %twice {within, skip_refused, rows} : !any
    transform.yield
  }

  // Runs several time steps on a band of rows before it moves on to the next band.
  transform.named_sequence @tenon_tile_time(%root: !any {transform.readonly}) {
    %scope = transform.cast %root : !any to !any
    transform.foreach_match in %scope @tenon_match_time_loop -> @tenon_skew_and_tile : (!any) -> !any
    transform.yield
  }

  // Takes the guards out of the loops over rows. Then it saves loads, by jamming rows whose windows
  // overlap and by fusing loops along a row, and starts each such loop where its vectors are aligned.
  transform.named_sequence @tenon_fuse_columns(%root: !any {transform.readonly}) {
    %scope = transform.cast %root : !any to !any
    %peeled = transform.foreach_match in %scope @tenon_match_guarded -> @tenon_peel_guards : (!any) -> !any
    %jammed = transform.foreach_match in %peeled @tenon_match_reread_rows -> @tenon_jam_rows : (!any) -> !any
    %fused = transform.foreach_match in %jammed @tenon_match_shared_elements -> @tenon_fuse_guarded : (!any) -> !any
    %plain = transform.foreach_match in %fused @tenon_match_guarded -> @tenon_peel_guards : (!any) -> !any
    transform.tenon.forward_stores %plain {skip_refused} : !any

    // A masked vector would cost more than these few iterations.
    %loops, %first, %last = transform.tenon.match.aligned_range %plain {within} : (!any) -> (!any, !param, !param)
    %main, %ends = transform.tenon.peel %loops with (first = %first, last = %last) {skip_refused}
      : (!any, !param, !param) -> (!any, !any)
    transform.tenon.unroll %ends {fully, skip_refused} : !any
    transform.yield
  }

  transform.named_sequence private @tenon_match_shared_rows(%op: !any {transform.readonly}) -> (!any, !any) {
    %producer = transform.tenon.match.shared_rows %op : (!any) -> !any
    transform.yield %op, %producer : !any, !any
  }

  transform.named_sequence private @tenon_match_shared_elements(%op: !any {transform.readonly}) -> (!any, !any) {
    %producer = transform.tenon.match.shared_elements %op : (!any) -> !any
    transform.yield %op, %producer : !any, !any
  }

  transform.named_sequence private @tenon_fuse_guarded(%loop: !any {transform.consumed},
                                                       %producer: !any {transform.readonly}) {
    transform.tenon.fuse %loop with (producer = %producer) {guards} : (!any, !any) -> ()
    transform.yield
  }

  transform.named_sequence private @tenon_match_time_loop(%op: !any {transform.readonly})
      -> (!any, !any, !param, !param) {
    %time, %rows, %skew, %sizes = transform.tenon.match.time_tiles %op : (!any) -> (!any, !any, !param, !param)
    transform.yield %time, %rows, %skew, %sizes : !any, !any, !param, !param
  }

  transform.named_sequence private @tenon_skew_and_tile(
      %time: !any {transform.consumed}, %rows: !any {transform.consumed},
      %skew: !param {transform.readonly}, %sizes: !param {transform.readonly}) {
    transform.tenon.absorb_neighbors %rows : !any
    %skewed = transform.tenon.skew %time with (factor = %skew) {skip_refused} : (!any, !param) -> !any
    transform.tenon.tile %skewed with (sizes = %sizes) {skip_refused} : (!any, !param) -> ()
    transform.yield
  }

  transform.named_sequence private @tenon_match_guarded(%op: !any {transform.readonly}) -> !any {
    %loop = transform.tenon.match.guarded_loop %op : (!any) -> !any
    transform.yield %loop : !any
  }

  transform.named_sequence private @tenon_peel_guards(%loop: !any {transform.consumed}) {
    transform.tenon.peel %loop {skip_refused} : !any
    transform.yield
  }

  transform.named_sequence private @tenon_match_reread_rows(%op: !any {transform.readonly}) -> (!any, !param) {
    %loop, %factor = transform.tenon.match.reread_rows %op : (!any) -> (!any, !param)
    transform.yield %loop, %factor : !any, !param
  }

  transform.named_sequence private @tenon_jam_rows(%loop: !any {transform.consumed}, %factor: !param {transform.readonly}) {
    transform.tenon.unroll_and_jam %loop with (factor = %factor) {skip_refused} : (!any, !param) -> ()
    transform.yield
  }
}
