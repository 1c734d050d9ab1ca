// Tuned by Tenon 0.3.0 on znver3, with 1 thread(s).

!any = !transform.any_op
!param = !transform.any_param

module attributes {transform.with_named_sequence} {
  transform.named_sequence private @tenon_loops(!any {transform.readonly})

  transform.named_sequence @__transform_main(%root: !any {transform.readonly}) {

    %kernels0 = transform.tenon.match.signature %root {within,
      equals = "loops: 64(64(64)) 9ce61dc5"}
      : (!any) -> !any
    %choices0 = transform.param.constant {tile_rows = 5, tile_vectors = 2, block_columns = 32, block_depth = 32} -> !param
    transform.annotate %kernels0 "tenon.choices" = %choices0 : !any, !param

    %kernels1 = transform.tenon.match.signature %root {within,
      equals = "loops: 64(64) d7d209da"}
      : (!any) -> !any
    %choices1 = transform.param.constant {joined_rows = 3, vectors = 2} -> !param
    transform.annotate %kernels1 "tenon.choices" = %choices1 : !any, !param

    transform.include @tenon_loops failures(propagate) (%root) : (!any) -> ()
    transform.yield
  }
}
