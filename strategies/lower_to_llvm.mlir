!any = !transform.any_op

module attributes {transform.with_named_sequence} {
  transform.named_sequence private @tenon_bufferize(!any {transform.readonly})
  transform.named_sequence private @tenon_lower_tosa(!any {transform.readonly})

  // The outermost parallel loops on buffers become OpenMP's. No result changes, so
  // a sum of floats stays on one thread.
  transform.named_sequence @tenon_lower_threads(%root: !any {transform.readonly}) {
    transform.tenon.lower_to_openmp %root {within, skip_refused} : !any
    transform.yield
  }

  // Lowers a module to what `mlir-translate` takes. It optimizes nothing, and
  // takes any mix of tensors, buffers, loops and vectors.
  transform.named_sequence @tenon_lower_to_llvm(%root: !any {transform.readonly}) {
    transform.include @tenon_lower_tosa failures(propagate) (%root) : (!any) -> ()
    transform.tenon.record_equal_sizes %root {within} : !any
    transform.include @tenon_bufferize failures(propagate) (%root) : (!any) -> ()
    transform.tenon.check_arguments %root {within, skip_refused, warn_refused} : !any
    transform.include @tenon_lower_buffers failures(propagate) (%root) : (!any) -> ()
    transform.yield
  }

  // The rest of that lowering, once no tensor is left. The reference of `tenon-run --check`
  // has buffers of its own, and takes this stage for the ops and types that LLVM lacks.
  transform.named_sequence @tenon_lower_buffers(%root: !any {transform.readonly}) {
    %0 = transform.cast %root : !any to !any
    %1 = transform.apply_registered_pass "convert-linalg-to-loops" to %0 : (!any) -> !any
    %2 = transform.apply_registered_pass "lower-affine" to %1 : (!any) -> !any
    %3 = transform.apply_registered_pass "scf-forall-to-for" to %2 : (!any) -> !any
    %functions = transform.structured.match ops{["func.func"]} in %3 : (!any) -> !any
    transform.apply_patterns to %functions {
      transform.apply_patterns.vector.lower_masked_transfers
      transform.apply_patterns.vector.lower_multi_reduction
      transform.apply_patterns.vector.lower_scan
    } : !any
    %4 = transform.apply_registered_pass "convert-vector-to-scf"
      with options = {"full-unroll" = true} to %3 : (!any) -> !any
    %5 = transform.apply_registered_pass "expand-realloc" to %4 : (!any) -> !any
    %6 = transform.apply_registered_pass "expand-strided-metadata" to %5 : (!any) -> !any
    %7 = transform.apply_registered_pass "lower-affine" to %6 : (!any) -> !any
    transform.tenon.flatten_alloca_scope %7 {within, skip_refused} : !any
    %8 = transform.apply_registered_pass "convert-scf-to-cf" to %7 : (!any) -> !any
    %9 = transform.apply_registered_pass "arith-expand" to %8 : (!any) -> !any
    %10 = transform.apply_registered_pass "convert-vector-to-llvm" to %9 : (!any) -> !any
    %11 = transform.apply_registered_pass "convert-math-to-llvm" to %10 : (!any) -> !any
    %12 = transform.apply_registered_pass "convert-math-to-libm" to %11 : (!any) -> !any
    %13 = transform.apply_registered_pass "convert-to-llvm" to %12 : (!any) -> !any
    %14 = transform.apply_registered_pass "reconcile-unrealized-casts" to %13 : (!any) -> !any
    transform.tenon.store_as_bytes %14 {within, skip_refused} : !any
    transform.yield
  }
}
