!any = !transform.any_op
!param = !transform.any_param

module attributes {transform.with_named_sequence} {
  // Gives contractions of narrow types the form that kernels are fast on, and
  // keeps their weights compressed. `%relaxed` lets float sums round differently.
  transform.named_sequence @tenon_prepare_narrow_types(%root: !any {transform.readonly},
      %relaxed: !param {transform.readonly}) attributes {tenon.internal} {
    transform.tenon.widen_sum %root with (extra_precision = %relaxed) {within, skip_refused} : (!any, !param) -> ()
    transform.tenon.form_dot_products %root with (bf16 = %relaxed) {within, skip_refused} : (!any, !param) -> ()
    transform.tenon.hoist_conversions %root {within, skip_refused} : !any
    // A weight whose sums for a zero point are left to the run time would be stored twice.
    transform.tenon.fold_constants %root {within, skip_refused, max_ops = 1073741824} : !any
    transform.tenon.join_constants %root {within, skip_refused} : !any
    transform.tenon.fold_constants %root {within, skip_refused} : !any
    transform.tenon.pack_nibbles %root {within, skip_refused} : !any
    transform.yield
  }
}
