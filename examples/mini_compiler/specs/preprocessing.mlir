// Runs once, on the module, so it may add functions. It declares no strategy, so it needs no linking.

!any = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%module: !any {transform.readonly}) {
    transform.tenon.hoist_invariants %module {within, skip_refused, through_conditionals} : !any
    transform.tenon.pin %module {within, warn_refused} : !any
    transform.tenon.outline %module {within, warn_refused} : !any
    transform.mini.use_reciprocal %module {within, skip_refused} : !any
    transform.yield
  }
}
