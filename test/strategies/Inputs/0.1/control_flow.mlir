module attributes {transform.with_named_sequence} {
  // Takes invariant ops out of loops, from under branches too, and then sinks
  // what one arm alone uses. An op leaves its branch only to leave a loop.
  transform.named_sequence @tenon_hoist(%root: !transform.any_op {transform.readonly}) {
    transform.tenon.hoist_invariants %root {within, skip_refused, through_conditionals} : !transform.any_op
    transform.tenon.sink %root {within, skip_refused} : !transform.any_op
    transform.yield
  }

  // Takes invariant conditionals out of as many loops as the budget allows.
  transform.named_sequence @tenon_unswitch(%root: !transform.any_op {transform.readonly}) {
    transform.tenon.unswitch %root {within, skip_refused} : !transform.any_op
    transform.yield
  }
}
