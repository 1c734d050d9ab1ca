!any = !transform.any_op
!param = !transform.any_param

// A schedule of matrix products with 144 points. The first option of each knob, its default, is a poor one.
module attributes {transform.with_named_sequence} {
  transform.named_sequence private @tenon_cpu_match_contraction(!any {transform.readonly}) -> !any
  transform.named_sequence private @tenon_cpu_finish(!any {transform.readonly})

  transform.named_sequence @__transform_main(%root: !any {transform.readonly}) {
    %tile = transform.tune.knob<"tile"> options = [
        [1, 8, 8], [2, 8, 8], [8, 8, 8], [2, 16, 8], [4, 16, 8], [6, 16, 8], [2, 32, 8], [8, 32, 8]] -> !param
    %block = transform.tune.knob<"block"> options = [[8, 0, 8], [24, 0, 64], [192, 0, 256]] -> !param
    %pack = transform.tune.knob<"pack"> options = [false, true] -> !param
    %steps = transform.tune.knob<"unroll"> options = [1, 2, 4] -> !param

    %ops = transform.collect_matching @tenon_cpu_match_contraction in %root : (!any) -> !any
    %loops, %inner, %tiles = transform.tenon.tile_contraction %ops
      with (register_tile = %tile, block = %block, pack = %pack) : (!any, !param, !param, !param) -> (!any, !any, !param)
    %sums = transform.tenon.vectorize_contraction %inner with (register_tile = %tiles) {fma} : (!any, !param) -> !any
    %as_is = transform.param.constant #llvm.loop_annotation<unroll = <disable = true>> -> !param
    transform.annotate %sums "loop_annotation" = %as_is : !any, !param
    transform.tenon.unroll %sums with (factor = %steps) {skip_refused} : (!any, !param) -> ()
    transform.include @tenon_cpu_finish failures(propagate) (%root) : (!any) -> ()
    transform.yield
  }
}
