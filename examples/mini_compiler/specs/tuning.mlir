// Picks a kernel for each matmul by its shape. The first matcher that succeeds decides, and a
// matmul that none takes is left to the compiler's default.

!any = !transform.any_op
!param = !transform.any_param
#lhs = affine_map<(m, n, k) -> (m, k)>
#rhs = affine_map<(m, n, k) -> (k, n)>
#out = affine_map<(m, n, k) -> (m, n)>
module @tenon_matmul_spec attributes {iree_codegen.tuning_spec_with_default_entrypoint, transform.with_named_sequence} {
  // By now a matmul may be a `linalg.generic`, so this goes by what the op computes.
  transform.named_sequence @tenon_spec_is_matmul(%op: !any {transform.readonly}) {
    transform.tenon.match.native %op {constraint = "TenonIsContraction"} : !any
    transform.tenon.match.native %op {constraint = "TenonHasIndexingMaps", arguments = [[#lhs, #rhs, #out]]} : !any
    transform.yield
  }

  // The number of rows may be dynamic, as long as it is sure to be small.
  transform.named_sequence @tenon_spec_few_rows(%op: !any {transform.readonly}) -> (!any, !param) {
    transform.include @tenon_spec_is_matmul failures(propagate) (%op) : (!any) -> ()
    transform.tenon.match.dim_bounds %op {operand = 0, dim = 0, upper = 4} : !any
    %kernel = transform.param.constant "few_rows" -> !param
    transform.yield %op, %kernel : !any, !param
  }

  transform.named_sequence @tenon_spec_whole_tiles(%op: !any {transform.readonly}) -> (!any, !param) {
    transform.include @tenon_spec_is_matmul failures(propagate) (%op) : (!any) -> ()
    transform.tenon.match.dim_multiple_of %op {dim = 0, factor = 8} : !any
    transform.tenon.match.dim_multiple_of %op {dim = 1, factor = 16} : !any
    %kernel = transform.param.constant "tiles_8x16" -> !param
    transform.yield %op, %kernel : !any, !param
  }

  // In IREE, the attribute would be `compilation_info`.
  transform.named_sequence @tenon_spec_choose(%op: !any {transform.readonly}, %kernel: !param {transform.readonly}) {
    transform.annotate %op "mini.kernel" = %kernel : !any, !param
    transform.yield
  }

  transform.named_sequence @__kernel_config(%function: !any {transform.consumed}) -> !any
      attributes {iree_codegen.tuning_spec_entrypoint} {
    %tuned = transform.foreach_match in %function
        @tenon_spec_few_rows -> @tenon_spec_choose,
        @tenon_spec_whole_tiles -> @tenon_spec_choose : (!any) -> !any
    transform.yield %tuned : !any
  }
}
