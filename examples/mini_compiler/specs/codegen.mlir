// Generates the code of each function. The host links nothing, so `tenon-opt --tenon-link-strategies`
// has to define the strategy first.

!any = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence private @tenon_cpu_dispatch(!any {transform.readonly})

  transform.named_sequence @__kernel_config(%function: !any {transform.readonly}) {
    transform.include @tenon_cpu_dispatch failures(propagate) (%function) : (!any) -> ()
    transform.yield
  }
}
