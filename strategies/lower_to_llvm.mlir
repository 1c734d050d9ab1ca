!any = !transform.any_op

module attributes {transform.with_named_sequence} {
  transform.named_sequence private @tenon_bufferize(!any {transform.readonly})
  transform.named_sequence private @tenon_lower_tosa(!any {transform.readonly})

  // The outermost parallel loops on buffers become OpenMP's. No result changes, so
  // a sum of floats stays on one thread.
  transform.named_sequence @tenon_lower_threads(%root: !any {transform.readonly}) attributes {tenon.internal} {
    transform.tenon.lower_to_openmp %root {within, skip_refused} : !any
    transform.yield
  }

  // Lowers a module to what `mlir-translate` takes. It optimizes nothing, and
  // takes any mix of tensors, buffers, loops and vectors.
  transform.named_sequence @tenon_lower_to_llvm(%root: !any {transform.readonly}) attributes {tenon.internal} {
    transform.tenon.expand_complex %root {within} : !any
    transform.include @tenon_lower_tosa failures(propagate) (%root) : (!any) -> ()
    transform.tenon.record_equal_sizes %root {within} : !any
    transform.include @tenon_bufferize failures(propagate) (%root) : (!any) -> ()
    transform.tenon.check_arguments %root {within, skip_refused, warn_refused} : !any
    transform.tenon.lower_to_openmp %root {within, skip_refused, only_marked} : !any
    transform.include @tenon_lower_buffers failures(propagate) (%root) : (!any) -> ()
    transform.yield
  }

  // The rest of that lowering, once no tensor is left. The reference of `tenon-run --check`
  // has buffers of its own, and takes this stage for the ops and types that LLVM lacks.
  transform.named_sequence @tenon_lower_buffers(%root: !any {transform.readonly}) attributes {tenon.internal} {
    transform.tenon.expand_complex %root {within} : !any
    transform.tenon.free_library_name %root {within, skip_refused} : !any
    transform.tenon.lower_to_loops %root {within} : !any
    transform.tenon.lower_transfer %root {within, skip_refused} : !any
    transform.tenon.lower_vectors %root {within} : !any
    transform.tenon.expand_arithmetic %root {within} : !any
    transform.tenon.flatten_alloca_scope %root {within, skip_refused} : !any
    transform.tenon.lower_to_branches %root {within} : !any
    transform.tenon.convert_to_llvm %root : !any
    transform.tenon.match.lowered %root : !any
    transform.tenon.store_as_bytes %root {within, skip_refused} : !any
    transform.yield
  }
}
