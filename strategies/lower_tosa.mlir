!any = !transform.any_op

module attributes {transform.with_named_sequence} {
  // TOSA, arithmetic on whole tensors and softmax become linalg loop nests.
  transform.named_sequence @tenon_lower_tosa(%root: !any {transform.readonly}) attributes {tenon.internal} {
    // One by one, so that each op learns the ranks and sizes of its operands.
    transform.tenon.lower_tosa %root {within, skip_refused} : !any
    // Says why, if an op is left.
    transform.tenon.lower_tosa %root {within} : !any
    transform.tenon.lower_quant_cast %root {within} : !any
    transform.tenon.use_storage_types %root {within} : !any
    transform.tenon.lower_softmax %root {within} : !any
    transform.tenon.lower_elementwise %root {within, skip_refused} : !any
    transform.yield
  }
}
