!any = !transform.any_op
!param = !transform.any_param

module attributes {transform.with_named_sequence} {
  transform.named_sequence private @tenon_bufferize(!any {transform.readonly})
  transform.named_sequence private @tenon_plan_buffers(!any {transform.readonly})
  transform.named_sequence private @tenon_lay_out_images(!any {transform.readonly}, !param {transform.readonly})
  transform.named_sequence private @tenon_pack_convolution_weights(!any {transform.readonly})
  transform.named_sequence private @tenon_schedule_convolution(!any {transform.readonly}, !param {transform.readonly})
  transform.named_sequence private @tenon_lower_packs(!any {transform.readonly})
  transform.named_sequence private @tenon_lower_threads(!any {transform.readonly})
  transform.named_sequence private @tenon_lower_tosa(!any {transform.readonly})
  transform.named_sequence private @tenon_prepare_narrow_types(!any {transform.readonly}, !param {transform.readonly})
  transform.named_sequence private @tenon_schedule_attention(!any {transform.readonly}, !param {transform.readonly})
  transform.named_sequence private @tenon_schedule_elementwise(!any {transform.readonly}, !param {transform.readonly})
  transform.named_sequence private @tenon_schedule_long_sums(!any {transform.readonly}, !param {transform.readonly})
  transform.named_sequence private @tenon_schedule_normalization(!any {transform.readonly}, !param {transform.readonly})
  transform.named_sequence private @tenon_schedule_reduction(!any {transform.readonly}, !param {transform.readonly})
  transform.named_sequence private @tenon_simplify(!any {transform.readonly}, !param {transform.readonly})
  transform.named_sequence private @tenon_vectorize_kernels(!any {transform.readonly}, !param {transform.readonly})

  // Linalg or TOSA on tensors becomes blocked, vectorized, threaded code on
  // buffers. `%relaxed` is what lets float results change in their last bits.
  transform.named_sequence @tenon_cpu(%root: !any {transform.readonly}) {
    %relaxed = transform.param.constant true -> !param
    transform.include @tenon_cpu_make_kernels failures(propagate) (%root, %relaxed) : (!any, !param) -> ()
    transform.include @tenon_cpu_schedule failures(propagate) (%root, %relaxed) : (!any, !param) -> ()
    transform.tenon.approximate_math %root {within, skip_refused, reciprocals} : !any
    transform.include @tenon_cpu_finish failures(propagate) (%root) : (!any) -> ()
    transform.yield
  }

  // The same, with the bits of the plain loops.
  transform.named_sequence @tenon_cpu_exact(%root: !any {transform.readonly}) {
    %relaxed = transform.param.constant false -> !param
    transform.include @tenon_cpu_make_kernels failures(propagate) (%root, %relaxed) : (!any, !param) -> ()
    transform.include @tenon_cpu_schedule failures(propagate) (%root, %relaxed) : (!any, !param) -> ()
    transform.include @tenon_cpu_finish failures(propagate) (%root) : (!any) -> ()
    transform.yield
  }

  // Only contractions are tuned, and every call packs the weights, as a BLAS does.
  transform.named_sequence @tenon_cpu_runtime_packing(%root: !any {transform.readonly}) {
    transform.include @tenon_cpu_prepare failures(propagate) (%root) : (!any) -> ()
    %ops = transform.collect_matching @tenon_cpu_match_contraction in %root : (!any) -> !any
    %tile, %block, %pack = transform.tenon.match.cpu_tiles %ops {always_pack} : (!any) -> (!param, !param, !param)
    transform.include @tenon_cpu_kernels failures(propagate) (%ops, %tile, %block, %pack)
      : (!any, !param, !param, !param) -> ()
    transform.include @tenon_cpu_finish failures(propagate) (%root) : (!any) -> ()
    transform.yield
  }

  transform.named_sequence @tenon_cpu_prepare(%root: !any {transform.readonly}) {
    transform.tenon.match.target %root : !any
    transform.include @tenon_lower_tosa failures(propagate) (%root) : (!any) -> ()
    transform.tenon.record_equal_sizes %root {within, skip_refused, tenon.internal} : !any
    transform.include @tenon_lower_packs failures(propagate) (%root) : (!any) -> ()
    transform.yield
  }

  // Each group of ops that is worth fusing becomes a function, and equal ones
  // become one. Constant weights are laid out in panels before that hides them.
  transform.named_sequence @tenon_cpu_make_kernels(%root: !any {transform.readonly}, %relaxed: !param {transform.readonly}) {
    transform.include @tenon_cpu_group failures(propagate) (%root, %relaxed) : (!any, !param) -> ()
    transform.include @tenon_cpu_share failures(propagate) (%root) : (!any) -> ()
    transform.yield
  }

  transform.named_sequence @tenon_cpu_group(%root: !any {transform.readonly}, %relaxed: !param {transform.readonly}) {
    transform.tenon.match.target %root : !any
    transform.include @tenon_lower_tosa failures(propagate) (%root) : (!any) -> ()
    transform.tenon.record_equal_sizes %root {within, skip_refused, tenon.internal} : !any
    transform.tenon.lower_packs %root {within, skip_refused} : !any
    transform.include @tenon_lay_out_images failures(propagate) (%root, %relaxed) : (!any, !param) -> ()
    transform.include @tenon_simplify failures(propagate) (%root, %relaxed) : (!any, !param) -> ()
    transform.include @tenon_prepare_narrow_types failures(propagate) (%root, %relaxed) : (!any, !param) -> ()
    transform.tenon.group %root {within, skip_refused} : !any
    transform.yield
  }

  transform.named_sequence @tenon_cpu_share(%root: !any {transform.readonly}) {
    transform.include @tenon_pack_convolution_weights failures(propagate) (%root) : (!any) -> ()
    %ops = transform.collect_matching @tenon_cpu_match_contraction in %root : (!any) -> !any
    %choice:4 = transform.tenon.match.cpu_tiles %ops : (!any) -> (!param, !param, !param, !param)
    transform.tenon.pack_weights %ops with (layout = %choice#3) {keep_width, skip_refused} : (!any, !param) -> ()
    transform.tenon.fold_constant_layout %root {within, skip_refused} : !any
    transform.tenon.share_kernel %root {within, skip_refused, tenon.internal} : !any
    transform.yield
  }

  // Gives each kernel that is still linalg the schedule of its kind.
  transform.named_sequence @tenon_cpu_schedule(%scope: !any {transform.readonly}, %relaxed: !param {transform.readonly}) {
    transform.include @tenon_schedule_convolution failures(propagate) (%scope, %relaxed) : (!any, !param) -> ()
    transform.include @tenon_schedule_attention failures(propagate) (%scope, %relaxed) : (!any, !param) -> ()
    transform.include @tenon_schedule_normalization failures(propagate) (%scope, %relaxed) : (!any, !param) -> ()
    transform.include @tenon_schedule_long_sums failures(propagate) (%scope, %relaxed) : (!any, !param) -> ()
    transform.include @tenon_schedule_reduction failures(propagate) (%scope, %relaxed) : (!any, !param) -> ()
    transform.include @tenon_schedule_elementwise failures(propagate) (%scope, %relaxed) : (!any, !param) -> ()
    // A tile that takes every register spills if it is unrolled further.
    %steps = transform.param.constant 2 -> !param
    transform.include @tenon_cpu_contractions failures(propagate) (%scope, %relaxed, %steps)
      : (!any, !param, !param) -> ()
    transform.include @tenon_vectorize_kernels failures(propagate) (%scope, %relaxed) : (!any, !param) -> ()
    transform.yield
  }

  // Each contraction, with the elementwise ops around it, becomes a loop of
  // register kernels, whose sums take `%steps` terms in each round. To set a size,
  // give the same options to this use of `match.cpu_tiles` and to the one that
  // lays out the weights.
  transform.named_sequence @tenon_cpu_contractions(%scope: !any {transform.readonly},
      %relaxed: !param {transform.readonly}, %steps: !param {transform.readonly}) {
    %ops = transform.collect_matching @tenon_cpu_match_contraction in %scope : (!any) -> !any
    %tile, %block, %pack, %layout, %few_tile, %few_block, %serial = transform.tenon.match.cpu_tiles %ops :
      (!any) -> (!param, !param, !param, !param, !param, !param, !param)
    %loops, %inner, %inner_tile = transform.tenon.tile_contraction %ops
      with (register_tile = %tile, block = %block, pack = %pack, few_rows_tile = %few_tile,
            few_rows_block = %few_block, serial = %serial) {pack_others, skip_refused}
      : (!any, !param, !param, !param, !param, !param, !param) -> (!any, !any, !param)
    %reductions = transform.tenon.vectorize_contraction %inner
      with (register_tile = %inner_tile, fma = %relaxed, reassociate = %relaxed) {skip_refused}
      : (!any, !param, !param, !param) -> !any
    transform.tenon.select_dot %scope with (bf16 = %relaxed) {within, skip_refused} : (!any, !param) -> ()
    transform.include @tenon_cpu_unroll failures(propagate) (%reductions, %steps) : (!any, !param) -> ()
    transform.yield
  }

  transform.named_sequence @tenon_cpu_match_weighted(%op: !any {transform.readonly}) -> !any {
    transform.tenon.match.constant_weight %op : !any
    transform.yield %op : !any
  }

  transform.named_sequence @tenon_cpu_match_contraction(%op: !any {transform.readonly}) -> !any {
    transform.tenon.match.cpu_tiles %op : !any
    transform.yield %op : !any
  }

  // The steps of a contraction, for a script that has sizes of its own.
  transform.named_sequence @tenon_cpu_kernels(%ops: !any {transform.consumed}, %tile: !param {transform.readonly},
      %block: !param {transform.readonly}, %pack: !param {transform.readonly}) {
    %loops, %inner, %inner_tile = transform.tenon.tile_contraction %ops
      with (register_tile = %tile, block = %block, pack = %pack) {pack_others, skip_refused}
      : (!any, !param, !param, !param) -> (!any, !any, !param)
    transform.include @tenon_cpu_vectorize failures(propagate) (%inner, %inner_tile) : (!any, !param) -> ()
    transform.yield
  }

  transform.named_sequence @tenon_cpu_vectorize(%ops: !any {transform.consumed}, %tile: !param {transform.readonly}) {
    %reductions = transform.tenon.vectorize_contraction %ops with (register_tile = %tile) {fma, skip_refused}
      : (!any, !param) -> !any
    %steps = transform.param.constant 2 -> !param
    transform.include @tenon_cpu_unroll failures(propagate) (%reductions, %steps) : (!any, !param) -> ()
    transform.yield
  }

  // A short reduction spills if LLVM unrolls it whole.
  transform.named_sequence private @tenon_cpu_unroll(%reductions: !any {transform.consumed},
      %steps: !param {transform.readonly}) attributes {tenon.internal} {
    %as_is = transform.param.constant #llvm.loop_annotation<unroll = <disable = true>> -> !param
    transform.annotate %reductions "loop_annotation" = %as_is : !any, !param
    %factors = transform.tenon.match.choice %reductions with (otherwise = %steps) {name = "unroll"}
      : (!any, !param) -> !param
    transform.tenon.unroll %reductions with (factor = %factors) {skip_refused} : (!any, !param) -> ()
    transform.yield
  }

  // Buffers, prefetches and threads.
  transform.named_sequence @tenon_cpu_finish(%root: !any {transform.readonly}) attributes {tenon.internal} {
    transform.include @tenon_bufferize failures(propagate) (%root) : (!any) -> ()
    transform.tenon.serialize_forall %root {within, skip_refused} : !any
    transform.tenon.prefetch_copies %root {within, skip_refused, min_bytes = 262144} : !any
    transform.tenon.prefetch_tile %root {within, skip_refused, min_bytes = 262144} : !any
    transform.tenon.prefetch %root
      {within, skip_refused, streams_only, min_stride = 64, min_bytes = 262144, stream_lead = 4096} : !any
    transform.include @tenon_plan_buffers failures(propagate) (%root) : (!any) -> ()
    transform.include @tenon_lower_threads failures(propagate) (%root) : (!any) -> ()
    transform.yield
  }
}
