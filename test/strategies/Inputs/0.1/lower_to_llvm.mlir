!any = !transform.any_op
!pack = !transform.op<"linalg.pack">
!unpack = !transform.op<"linalg.unpack">

module attributes {transform.with_named_sequence} {
  // Lowers a module to what `mlir-translate` takes. It optimizes nothing, and
  // takes any mix of tensors, buffers, loops and vectors.
  transform.named_sequence @tenon_lower_to_llvm(%root: !any {transform.readonly}) {
    transform.include @tenon_lower_tosa failures(propagate) (%root) : (!any) -> ()
    transform.include @tenon_bufferize failures(propagate) (%root) : (!any) -> ()

    %0 = transform.tenon.release_handles %root : (!any) -> !any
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

  // TOSA, arithmetic on whole tensors and softmax become linalg loop nests.
  transform.named_sequence @tenon_lower_tosa(%root: !any {transform.readonly}) {
    %functions = transform.structured.match ops{["func.func"]} in %root : (!any) -> !any
    %0 = transform.tenon.release_handles %functions {skip_refused} : (!any) -> !any
    %1 = transform.apply_registered_pass "tosa-to-linalg-named" to %0 : (!any) -> !any
    %2 = transform.apply_registered_pass "tosa-to-linalg" to %1 : (!any) -> !any
    %3 = transform.apply_registered_pass "tosa-to-arith" to %2 : (!any) -> !any
    %4 = transform.apply_registered_pass "tosa-to-tensor" to %3 : (!any) -> !any
    transform.apply_registered_pass "convert-elementwise-to-linalg" to %4 : (!any) -> !any
    %softmaxes = transform.structured.match ops{["linalg.softmax"]} in %root : (!any) -> !any
    transform.structured.decompose_interface %softmaxes : (!any) -> !any
    transform.yield
  }

  // Packs have no buffer form. This takes the general route, since MLIR's
  // shortcuts through slices are not always right.
  transform.named_sequence @tenon_expand_packs(%root: !any {transform.readonly}) {
    %packs = transform.structured.match ops{["linalg.pack"]} in %root : (!any) -> !pack
    %p:3 = transform.structured.lower_pack %packs {lowerPadLikeWithInsertSlice = false}
      : (!pack) -> (!transform.op<"tensor.pad">, !transform.op<"tensor.expand_shape">,
                    !transform.op<"linalg.transpose">)
    %unpacks = transform.structured.match ops{["linalg.unpack"]} in %root : (!any) -> !unpack
    %u:4 = transform.structured.lower_unpack %unpacks {lowerUnpadLikeWithExtractSlice = false}
      : (!unpack) -> (!transform.op<"tensor.empty">, !transform.op<"linalg.transpose">,
                      !transform.op<"tensor.collapse_shape">, !transform.op<"tensor.extract_slice">)
    transform.yield
  }

  // Tensors become contiguous buffers. A public function leaves its tensor
  // arguments as they were, and its caller frees what it returns.
  transform.named_sequence @tenon_bufferize(%root: !any {transform.readonly}) {
    transform.include @tenon_expand_packs failures(propagate) (%root) : (!any) -> ()
    transform.tenon.protect_arguments %root {within, skip_refused} : !any
    transform.tenon.copy_strided_views %root {within, skip_refused} : !any
    %owners = transform.collect_matching @tenon_can_deallocate in %root : (!any) -> !any
    transform.include @tenon_one_shot_bufferize failures(propagate) (%root) : (!any) -> ()

    // Buffers that loops still carry would need ownership checks at run time.
    %merged = transform.apply_registered_pass "cse" to %owners : (!any) -> !any
    %plain = transform.apply_registered_pass "canonicalize" to %merged : (!any) -> !any
    %0 = transform.apply_registered_pass "ownership-based-buffer-deallocation" to %plain : (!any) -> !any
    %1 = transform.apply_registered_pass "canonicalize" to %0 : (!any) -> !any
    %2 = transform.apply_registered_pass "buffer-deallocation-simplification" to %1 : (!any) -> !any
    %module = transform.tenon.release_handles %root : (!any) -> !any
    %3 = transform.apply_registered_pass "bufferization-lower-deallocations" to %module : (!any) -> !any
    %4 = transform.apply_registered_pass "convert-bufferization-to-memref" to %3 : (!any) -> !any
    transform.yield
  }

  transform.named_sequence private @tenon_can_deallocate(%op: !any {transform.readonly}) -> !any {
    transform.tenon.match.can_deallocate %op : !any
    transform.yield %op : !any
  }

  // Functions are changed in place, so the caller's handles to them stay valid.
  transform.named_sequence private @tenon_one_shot_bufferize(%root: !any {transform.readonly}) {
    %functions = transform.structured.match ops{["func.func"]} in %root : (!any) -> !any
    transform.tenon.release_handles %functions {skip_refused} : !any
    transform.apply_patterns to %functions {
      transform.apply_patterns.tensor.decompose_concat
    } : !any
    %module = transform.cast %root : !any to !any
    // Otherwise a branch that yields a new tensor gets a buffer of unknown strides.
    %allocating = transform.apply_registered_pass "empty-tensor-to-alloc-tensor" to %module : (!any) -> !any
    %0 = transform.apply_registered_pass "one-shot-bufferize" with options = {
      "bufferize-function-boundaries" = true,
      "allow-return-allocs-from-loops" = true,
      "function-boundary-type-conversion" = "identity-layout-map"
    } to %allocating : (!any) -> !any
    transform.yield
  }
}
