module attributes {transform.with_named_sequence} {
  // Folds the packs of constants, and turns the other packs and unpacks into
  // views. What would still have to move data is left as it is.
  transform.named_sequence @tenon_lower_packs(%root: !transform.any_op {transform.readonly}) {
    // This goes first, so that a constant init is viewed and not folded: its
    // result has to come out in the plain layout.
    transform.tenon.lower_packs %root {within, skip_refused} : !transform.any_op
    transform.tenon.fold_constant_layout %root {within, skip_refused} : !transform.any_op
    transform.yield
  }
}
