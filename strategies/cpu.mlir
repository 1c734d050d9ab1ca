!any = !transform.any_op
!param = !transform.any_param

module attributes {transform.with_named_sequence} {
  transform.named_sequence private @tenon_bufferize(!any {transform.readonly})
  transform.named_sequence private @tenon_plan_buffers(!any {transform.readonly})
  transform.named_sequence private @tenon_lower_packs(!any {transform.readonly})
  transform.named_sequence private @tenon_lower_tosa(!any {transform.readonly})

  // Linalg or TOSA on tensors becomes blocked, vectorized, threaded code on
  // buffers. To set a size or the processor, copy this sequence and give the same
  // options to both uses of `match.cpu_tiles`.
  transform.named_sequence @tenon_cpu(%root: !any {transform.readonly}) {
    transform.include @tenon_cpu_prepare failures(propagate) (%root) : (!any) -> ()

    // Constant weights are laid out in panels now, and the rest stays in place.
    %weighted = transform.collect_matching @tenon_cpu_match_weighted in %root : (!any) -> !any
    %choice:4 = transform.tenon.match.cpu_tiles %weighted : (!any) -> (!param, !param, !param, !param)
    transform.tenon.block_contraction %weighted with (tiles = %choice#3) {skip_refused} : (!any, !param) -> ()
    transform.include @tenon_lower_packs failures(propagate) (%root) : (!any) -> ()

    %ops = transform.collect_matching @tenon_cpu_match_contraction in %root : (!any) -> !any
    %tile, %block, %pack, %layout, %few_tile, %few_block = transform.tenon.match.cpu_tiles %ops :
      (!any) -> (!param, !param, !param, !param, !param, !param)
    %loops, %inner, %inner_tile = transform.tenon.tile_contraction %ops
      with (register_tile = %tile, block = %block, pack = %pack, few_rows_tile = %few_tile, few_rows_block = %few_block)
      {pack_others, skip_refused} : (!any, !param, !param, !param, !param, !param) -> (!any, !any, !param)
    transform.include @tenon_cpu_vectorize failures(propagate) (%inner, %inner_tile) : (!any, !param) -> ()
    transform.include @tenon_cpu_finish failures(propagate) (%root) : (!any) -> ()
    transform.yield
  }

  // The same kernels, but every call packs the weights, as a BLAS does.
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
    transform.include @tenon_lower_tosa failures(propagate) (%root) : (!any) -> ()
    transform.include @tenon_lower_packs failures(propagate) (%root) : (!any) -> ()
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

  // Each contraction, with the elementwise ops around it, becomes a parallel loop
  // of register kernels.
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
    // A short reduction spills if LLVM unrolls it whole.
    %as_is = transform.param.constant #llvm.loop_annotation<unroll = <disable = true>> -> !param
    transform.annotate %reductions "loop_annotation" = %as_is : !any, !param
    transform.tenon.unroll %reductions {factor = 4, skip_refused} : !any
    transform.yield
  }

  // Buffers, prefetches and threads.
  transform.named_sequence @tenon_cpu_finish(%root: !any {transform.readonly}) {
    transform.include @tenon_bufferize failures(propagate) (%root) : (!any) -> ()
    %2 = transform.tenon.release_handles %root : (!any) -> !any
    transform.tenon.serialize_forall %2 {within, skip_refused} : !any
    %functions = transform.structured.match ops{["func.func"]} in %2 : (!any) -> !any
    transform.apply_patterns to %functions {
      transform.apply_patterns.vector.lower_transpose lowering_strategy = "shuffle_1d"
    } : !any
    transform.tenon.prefetch %2
      {within, skip_refused, streams_only, min_stride = 64, min_bytes = 262144, stream_lead = 4096} : !any
    transform.include @tenon_plan_buffers failures(propagate) (%2) : (!any) -> ()
    %3 = transform.apply_registered_pass "scf-forall-to-parallel" to %2 : (!any) -> !any
    transform.apply_registered_pass "convert-scf-to-openmp" to %3 : (!any) -> !any
    transform.yield
  }
}
