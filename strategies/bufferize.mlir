!any = !transform.any_op

module attributes {transform.with_named_sequence} {
  // What the strategies run in place of `canonicalize` and `cse`.
  transform.named_sequence @tenon_clean_up(%root: !any {transform.readonly}) attributes {tenon.internal} {
    transform.tenon.clean_up %root : !any
    transform.yield
  }

  // Packs and unpacks become transposes and reshapes, which have a buffer form.
  transform.named_sequence @tenon_expand_packs(%root: !any {transform.readonly}) attributes {tenon.internal} {
    %packs = transform.structured.match ops{["linalg.pack", "linalg.unpack"]} in %root : (!any) -> !any
    transform.tenon.decompose_tensor_op %packs : !any
    transform.yield
  }

  // The same for every op that has no buffer form. It decides nothing about
  // which tensors share a buffer.
  transform.named_sequence @tenon_decompose_tensor_ops(%root: !any {transform.readonly}) attributes {tenon.internal} {
    transform.tenon.decompose_tensor_op %root {within, skip_refused} : !any
    // This fails, with the reason, if one was refused.
    transform.tenon.match.decompose_tensor_op %root {within} : !any
    transform.yield
  }

  // Tensors become contiguous buffers, each freed after its last use. A public
  // function leaves its tensor arguments as they were, and its caller frees what
  // it returns. The caller's handles to functions stay valid.
  transform.named_sequence @tenon_bufferize(%root: !any {transform.readonly}) attributes {tenon.internal} {
    transform.include @tenon_decompose_tensor_ops failures(propagate) (%root) : (!any) -> ()
    // A slice is updated in place only if it is put back at the same offsets.
    transform.tenon.clean_up %root : !any
    transform.tenon.bufferize %root : !any
    transform.tenon.clean_up %root : !any

    // A payload may have come with MLIR's ops for ownership at run time.
    %dynamic = transform.structured.match ops{["bufferization.clone", "bufferization.dealloc"]} in %root
      : (!any) -> !any
    %modules = transform.get_parent_op %dynamic {op_name = "builtin.module", deduplicate} : (!any) -> !any
    %1 = transform.apply_registered_pass "bufferization-lower-deallocations" to %modules : (!any) -> !any
    transform.apply_registered_pass "convert-bufferization-to-memref" to %1 : (!any) -> !any
    transform.yield
  }

  // Temporary buffers leave the heap, for the stack or an arena. It goes after
  // `serialize_forall`, and before the remaining parallel loops are lowered.
  transform.named_sequence @tenon_plan_buffers(%root: !any {transform.readonly}) attributes {tenon.internal} {
    transform.tenon.plan_buffers %root {within, skip_refused} : !any
    // Inlined kernels would add up their stack frames, and be compiled once for each call.
    %kinds, %kernels = transform.tenon.match.has_attribute %root {within, name = "tenon.kernel"}
      : (!any) -> (!transform.any_param, !any)
    %apart = transform.param.constant ["noinline"] -> !transform.any_param
    transform.annotate %kernels "passthrough" = %apart : !any, !transform.any_param
    transform.yield
  }
}
