// Tuned by Tenon 0.3.0 on znver3, with 1 thread(s).

!any = !transform.any_op
!param = !transform.any_param

module attributes {transform.with_named_sequence} {
  transform.named_sequence private @tenon_cpu_group(!any {transform.readonly}, !param {transform.readonly})
  transform.named_sequence private @tenon_cpu_share(!any {transform.readonly})
  transform.named_sequence private @tenon_cpu_schedule(!any {transform.readonly}, !param {transform.readonly})
  transform.named_sequence private @tenon_cpu_finish(!any {transform.readonly})

  transform.named_sequence @__transform_main(%root: !any {transform.readonly}) {
    %relaxed = transform.param.constant true -> !param
    transform.include @tenon_cpu_group failures(propagate) (%root, %relaxed) : (!any, !param) -> ()

    %kernels0 = transform.tenon.match.signature %root {within,
      equals = "convolution: addf 12x12x48xf32[d0, d1, d2] <- 14x14x8xf32[d0 + d3, d1 + d4, d5], 3x3x8x48xf32[d3, d4, d5, d2]"}
      : (!any) -> !any
    %choices0 = transform.param.constant {tile_rows = 2, tile_vectors = 6, thread_rows = 4} -> !param
    transform.annotate %kernels0 "tenon.choices" = %choices0 : !any, !param

    %kernels1 = transform.tenon.match.signature %root {within,
      equals = "contraction: addf 50x100xf32[d0, d1] <- 50x64xf32[d0, d2], 64x100xf32[d2, d1]"}
      : (!any) -> !any
    %choices1 = transform.param.constant {tile_rows = 5, tile_vectors = 2, block_rows = 24, block_columns = 48, block_depth = 16, unroll = 4, pack = true} -> !param
    transform.annotate %kernels1 "tenon.choices" = %choices1 : !any, !param

    %kernels2 = transform.tenon.match.signature %root {within,
      equals = "elementwise: mulf 40000xf32[d0] <- 40000xf32[d0]"}
      : (!any) -> !any
    %choices2 = transform.param.constant {thread_elements = 2048} -> !param
    transform.annotate %kernels2 "tenon.choices" = %choices2 : !any, !param

    %kernels3 = transform.tenon.match.signature %root {within,
      equals = "normalization: maxnumf 50xf32[d0] <- 50x64xf32[d0, d1]; addf 50xf32[d0] <- 50x64xf32[d0, d1]"}
      : (!any) -> !any
    %choices3 = transform.param.constant {thread_rows = 2} -> !param
    transform.annotate %kernels3 "tenon.choices" = %choices3 : !any, !param

    transform.include @tenon_cpu_share failures(propagate) (%root) : (!any) -> ()
    transform.include @tenon_cpu_schedule failures(propagate) (%root, %relaxed) : (!any, !param) -> ()
    transform.tenon.approximate_math %root {within, skip_refused, reciprocals} : !any
    transform.include @tenon_cpu_finish failures(propagate) (%root) : (!any) -> ()
    transform.yield
  }
}
