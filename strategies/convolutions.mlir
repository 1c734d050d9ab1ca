!any = !transform.any_op
!param = !transform.any_param

// The steps of @tenon_cpu for convolutions and poolings, in the order of their use.
module attributes {transform.with_named_sequence} {
  transform.named_sequence private @tenon_cpu_finish(!any {transform.readonly})
  transform.named_sequence private @tenon_cpu_group(!any {transform.readonly}, !param {transform.readonly})
  transform.named_sequence private @tenon_cpu_schedule(!any {transform.readonly}, !param {transform.readonly})
  transform.named_sequence private @tenon_cpu_share(!any {transform.readonly})
  transform.named_sequence private @tenon_vectorize_kernels(!any {transform.readonly}, !param {transform.readonly})

  // Channels come last from the first layer to the last, and a batch norm
  // computes at run time only what depends on the image. With very few
  // channels, vectors are better filled along the rows.
  transform.named_sequence @tenon_lay_out_images(%root: !any {transform.readonly}, %relaxed: !param {transform.readonly})
      attributes {tenon.internal} {
    transform.tenon.put_channels_last %root with (reassociate = %relaxed) {within, skip_refused, min_channels = 6}
      : (!any, !param) -> ()
    transform.tenon.propagate_layout %root {within, skip_refused, among_convolutions} : !any
    %hoisted = transform.tenon.hoist_constant_work %root {within, skip_refused} : (!any) -> !any
    transform.tenon.fold_constants %hoisted {skip_refused} : !any
    transform.tenon.fold_scale_and_shift %root with (reassociate = %relaxed) {within, skip_refused} : (!any, !param) -> ()
    transform.yield
  }

  transform.named_sequence @tenon_pack_convolution_weights(%root: !any {transform.readonly}) {
    %ops = transform.collect_matching @tenon_is_convolution in %root : (!any) -> !any
    %tile, %layout = transform.tenon.match.convolution_registers %ops : (!any) -> (!param, !param)
    %packs = transform.tenon.pack_weights %ops with (layout = %layout) {keep_width, skip_refused} : (!any, !param) -> !any
    transform.tenon.fold_constant_layout %packs {skip_refused} : !any
    transform.yield
  }

  // A tile is a few rows of an image, and for a large weight some of the channels.
  transform.named_sequence @tenon_schedule_convolution(%scope: !any {transform.readonly}, %relaxed: !param {transform.readonly}) {
    %last = transform.collect_matching @tenon_ends_convolution in %scope : (!any) -> !any
    %tile = transform.tenon.match.convolution_tiles %last : (!any) -> !param
    %loops = transform.tenon.tile_convolution %last with (tile = %tile) {skip_refused} : (!any, !param) -> !any
    transform.include @tenon_stream_weights failures(propagate) (%loops) : (!any) -> ()
    transform.include @tenon_stream_weights failures(propagate) (%loops) : (!any) -> ()
    // Only loops over channels are unrolled. Windows overlap, so their pixels would stay in registers and spill the sums.
    %deep = transform.collect_matching @tenon_has_many_channels in %loops : (!any) -> !any
    %terms = transform.include @tenon_vectorize_convolutions failures(propagate) (%deep, %relaxed) : (!any, !param) -> !any
    %factors = transform.tenon.match.choice %terms {name = "unroll", otherwise = 4} : (!any) -> !param
    transform.tenon.unroll %terms with (factor = %factors) {skip_refused} : (!any, !param) -> ()
    %others = transform.collect_matching @tenon_has_weight in %loops : (!any) -> !any
    %short = transform.include @tenon_vectorize_convolutions failures(propagate) (%others, %relaxed) : (!any, !param) -> !any
    // A pooling goes before the transpose that may follow it, which would take it along.
    %poolings = transform.collect_matching @tenon_reduces in %loops : (!any) -> !any
    transform.tenon.vectorize_kernel %poolings with (reassociate = %relaxed) {skip_refused} : (!any, !param) -> ()
    transform.include @tenon_vectorize_kernels failures(propagate) (%loops, %relaxed) : (!any, !param) -> ()
    %all = transform.collect_matching @tenon_is_loop in %loops : (!any) -> !any
    %as_is = transform.param.constant #llvm.loop_annotation<unroll = <disable = true>> -> !param
    transform.annotate %all "loop_annotation" = %as_is : !any, !param
    transform.yield
  }

  // @tenon_cpu, with Winograd's method for 3 by 3 convolutions. It is for finite inputs.
  transform.named_sequence @tenon_cpu_fast(%root: !any {transform.readonly}) {
    %relaxed = transform.param.constant true -> !param
    transform.include @tenon_cpu_group failures(propagate) (%root, %relaxed) : (!any, !param) -> ()
    transform.include @tenon_schedule_winograd failures(propagate) (%root) : (!any) -> ()
    transform.include @tenon_cpu_share failures(propagate) (%root) : (!any) -> ()
    transform.include @tenon_cpu_schedule failures(propagate) (%root, %relaxed) : (!any, !param) -> ()
    transform.tenon.approximate_math %root {within, skip_refused, reciprocals} : !any
    transform.include @tenon_cpu_finish failures(propagate) (%root) : (!any) -> ()
    transform.yield
  }

  // It needs the weights as constants. The products that it leaves are contractions like any other.
  transform.named_sequence @tenon_schedule_winograd(%scope: !any {transform.readonly}) {
    %last = transform.collect_matching @tenon_ends_winograd in %scope : (!any) -> !any
    %tile = transform.tenon.match.convolution_tiles %last {winograd} : (!any) -> !param
    %loops, %ops = transform.tenon.tile_convolution %last with (tile = %tile) {skip_refused}
      : (!any, !param) -> (!any, !any)
    transform.tenon.winograd %ops {skip_refused} : !any
    transform.yield
  }

  transform.named_sequence private @tenon_vectorize_convolutions(%ops: !any {transform.consumed},
      %relaxed: !param {transform.readonly}) -> !any {
    %tile = transform.tenon.match.convolution_registers %ops : (!any) -> !param
    %reductions = transform.tenon.vectorize_contraction %ops
      with (register_tile = %tile, fma = %relaxed, reassociate = %relaxed) {skip_refused}
      : (!any, !param, !param, !param) -> !any
    transform.yield %reductions : !any
  }

  // Takes one loop of the window out of the loop over the pixels. Once both are out, the pixels share a short piece
  // of the weight, and prefetch the next.
  transform.named_sequence private @tenon_stream_weights(%scope: !any {transform.readonly}) {
    %ops = transform.collect_matching @tenon_is_streamed in %scope : (!any) -> !any
    %choice:3 = transform.tenon.match.convolution_registers %ops : (!any) -> (!param, !param, !param)
    transform.tenon.tile_and_fuse %ops with (sizes = %choice#2) {skip_refused} : (!any, !param) -> ()
    transform.yield
  }

  transform.named_sequence private @tenon_is_streamed(%op: !any {transform.readonly}) -> !any {
    transform.tenon.match.convolution_registers %op {streamed} : !any
    transform.yield %op : !any
  }

  transform.named_sequence private @tenon_reduces(%op: !any {transform.readonly}) -> !any {
    transform.match.structured %op : !any {
    ^bb0(%structured: !any):
      transform.match.structured.dim %structured[-1] {reduction} : !any
    }
    transform.yield %op : !any
  }

  transform.named_sequence private @tenon_is_loop(%op: !any {transform.readonly}) -> !any {
    transform.match.operation_name %op ["scf.for"] : !any
    transform.yield %op : !any
  }

  transform.named_sequence private @tenon_is_convolution(%op: !any {transform.readonly}) -> !any {
    transform.tenon.match.convolution %op {channels_last} : !any
    transform.tenon.match.convolution_registers %op : !any
    transform.yield %op : !any
  }

  transform.named_sequence private @tenon_has_many_channels(%op: !any {transform.readonly}) -> !any {
    transform.tenon.match.convolution_registers %op {min_terms = 16} : !any
    transform.yield %op : !any
  }

  transform.named_sequence private @tenon_has_weight(%op: !any {transform.readonly}) -> !any {
    transform.tenon.match.convolution_registers %op : !any
    transform.yield %op : !any
  }

  transform.named_sequence private @tenon_ends_convolution(%op: !any {transform.readonly}) -> !any {
    transform.tenon.match.kernel %op {kind = "convolution"} : !any
    transform.yield %op : !any
  }

  transform.named_sequence private @tenon_ends_winograd(%op: !any {transform.readonly}) -> !any {
    transform.tenon.match.kernel %op {kind = "convolution"} : !any
    transform.tenon.match.convolution_tiles %op {winograd} : !any
    transform.yield %op : !any
  }
}
