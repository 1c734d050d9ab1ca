!any = !transform.any_op

module attributes {transform.with_named_sequence} {
  // Pins every op that carries `pin_to_constants = [...]`. An annotation that
  // can't be honoured stays, and gets a warning with the reason.
  transform.named_sequence @tenon_pin_annotated(%root: !any {transform.readonly}) {
    transform.tenon.pin %root {within, warn_refused} : !any
    transform.yield
  }

  // Specializes every call that has constant scalar arguments.
  transform.named_sequence @tenon_specialize_calls(%root: !any {transform.readonly}) {
    transform.tenon.specialize_call %root {within, skip_refused} : !any
    transform.yield
  }

  // Outlines every op that carries `tenon.outline = "name"`. An annotation that
  // can't be honoured stays, and gets a warning with the reason.
  transform.named_sequence @tenon_outline_annotated(%root: !any {transform.readonly}) {
    transform.tenon.outline %root {within, warn_refused} : !any
    transform.yield
  }
}
