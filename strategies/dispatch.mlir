!any = !transform.any_op
!param = !transform.any_param

// Code generation for a host that forms its own kernels, as IREE forms dispatches. Each sequence takes one
// function on tensors, changes nothing outside it, and leaves buffers and each `scf.forall` to the host.
module attributes {transform.with_named_sequence} {
  transform.named_sequence private @tenon_cpu_schedule(!any {transform.readonly}, !param {transform.readonly})
  transform.named_sequence private @tenon_prepare_narrow_types(!any {transform.readonly}, !param {transform.readonly})
  transform.named_sequence private @tenon_simplify(!any {transform.readonly}, !param {transform.readonly})

  // Float results change as under @tenon_cpu.
  transform.named_sequence @tenon_cpu_dispatch(%function: !any {transform.readonly}) {
    %relaxed = transform.param.constant true -> !param
    transform.include @tenon_schedule_dispatch failures(propagate) (%function, %relaxed) : (!any, !param) -> ()
    transform.tenon.approximate_math %function {within, skip_refused, reciprocals} : !any
    transform.yield
  }

  // The same, with the bits of the plain loops.
  transform.named_sequence @tenon_cpu_dispatch_exact(%function: !any {transform.readonly}) {
    %relaxed = transform.param.constant false -> !param
    transform.include @tenon_schedule_dispatch failures(propagate) (%function, %relaxed) : (!any, !param) -> ()
    transform.yield
  }

  transform.named_sequence private @tenon_schedule_dispatch(%function: !any {transform.readonly},
      %relaxed: !param {transform.readonly}) {
    transform.tenon.match.target %function : !any
    transform.tenon.lower_softmax %function {within, skip_refused} : !any
    transform.include @tenon_simplify failures(propagate) (%function, %relaxed) : (!any, !param) -> ()
    transform.include @tenon_prepare_narrow_types failures(propagate) (%function, %relaxed) : (!any, !param) -> ()
    transform.include @tenon_cpu_schedule failures(propagate) (%function, %relaxed) : (!any, !param) -> ()
    transform.yield
  }
}
