!any = !transform.any_op
!param = !transform.any_param

module attributes {transform.with_named_sequence} {
  // Takes away what exporters wrap their work in. Results keep their bits,
  // unless `%relaxed` lets a softmax multiply by a reciprocal, and a factor leave a sum.
  transform.named_sequence @tenon_simplify(%root: !any {transform.readonly}, %relaxed: !param {transform.readonly})
      attributes {tenon.internal} {
    transform.tenon.resolve_size %root {within, skip_refused} : !any
    transform.tenon.drop_unused_results %root {within, skip_refused} : !any
    transform.tenon.drop_unit_dims %root {within, skip_refused} : !any
    transform.tenon.fold_views %root {within, skip_refused} : !any
    transform.tenon.fold_constants %root {within, skip_refused} : !any
    transform.tenon.merge_rows %root {within, skip_refused} : !any
    transform.tenon.relax_softmax %root with (reciprocal = %relaxed) {within, skip_refused} : (!any, !param) -> ()
    transform.tenon.factor_sum %root with (reassociate = %relaxed) {within, skip_refused} : (!any, !param) -> ()
    transform.yield
  }
}
