defvar Tenon_ParallelizeOptions = (ins
    Tenon_Flag<"Allows float reductions to be reordered.">:$reassociate,
    Tenon_Option<I64Attr, "The fewest ops that pay for threads; 0 by default.">:$min_ops);

defm Parallelize : Tenon_Rewrite<"parallelize", "parallelize",
    "Turns a loop whose iterations are independent into an `scf.forall`", [{
  The target is an `scf.for` or an `affine.for`, with any bounds. The new loop has
  the attribute `tenon.shares`, so `@tenon_lower_to_llvm` gives it OpenMP's threads:
  in `"equal"` stretches, or `"on_demand"` if some iterations may take longer than
  others, as in a triangle. Affine ops that depend on its induction variable become
  `scf` and `memref` ops. With `within`, the targets are the loops that are in no
  parallel loop, outermost first; with `skip_refused` too, each nest gets its
  outermost loops that can be parallel.

  A temporary that each iteration writes before it reads gets a private copy in each:

  ```mlir before
  func.func @negate(%m: memref<8xf32>) {
    %t = memref.alloca() : memref<f32>
    affine.for %i = 0 to 8 {
      %v = affine.load %m[%i] : memref<8xf32>
      memref.store %v, %t[] : memref<f32>
      %w = memref.load %t[] : memref<f32>
      %n = arith.negf %w : f32
      affine.store %n, %m[%i] : memref<8xf32>
    }
    return
  }
  ```

  ```mlir script
  transform.tenon.parallelize %root {within} : !any
  ```

  ```mlir after
  func.func @negate(%m: memref<8xf32>) {
    %t = memref.alloca() : memref<f32>
    scf.forall (%i) in (8) {
      %own = memref.alloc() {alignment = 64} : memref<f32>
      %v = memref.load %m[%i] : memref<8xf32>
      memref.store %v, %own[] : memref<f32>
      %w = memref.load %own[] : memref<f32>
      %n = arith.negf %w : f32
      memref.store %n, %m[%i] : memref<8xf32>
      memref.dealloc %own : memref<f32>
    } {tenon.shares = "equal"}
    return
  }
  ```

  If other code may read the temporary, all iterations must write the same elements,
  and the last one works on the buffer itself. It needs the identity layout, and the loop
  must access it under one name.

  A loop with reductions in `iter_args` is cut into at most 64 runs. Each is reduced
  in order, and then their results are, so the number of threads changes no bit. For
  a sum in memory, apply `promote_reduction` first.

  With `min_ops`, it refuses a loop that is estimated to run fewer ops, or four
  times that if it is inside another loop; a loop with no constant bound counts as 256
  iterations. If the target's own count is not a constant, the attribute
  `tenon.min_iterations` leaves the choice to run time.

  It refuses a dependence between iterations, a carried value that is not a reduction,
  a float reduction that may not be reordered, and an `affine.parallel` or a DMA that
  depends on the loop.
}], erasesTarget = true, options = Tenon_ParallelizeOptions,
    produced = [Tenon_Handle<"forall", "The parallel loop.">,
                Tenon_Handle<"runs", "With reductions, the loop over the iterations of one run.">]>;

defm ParallelizeIfDisjoint : Tenon_Matcher<"parallelize_if_disjoint",
    "Matches a nest that `parallelize` could work on after a test of overlap", [{
  Succeeds on a loop if `parallelize` would take it, or a loop in it, once
  `transform.tenon.split_on_disjoint` has tested its buffers, and not before. With
  `within`, it finds the outermost loops that match.

  ```mlir before
  func.func @copy(%a: memref<8xf32>, %b: memref<8xf32>) {
    affine.for %i = 0 to 8 {
      %v = affine.load %a[%i] : memref<8xf32>
      affine.store %v, %b[%i] : memref<8xf32>
    }
    return
  }
  ```

  ```mlir script
  %nests = transform.tenon.match.parallelize_if_disjoint %root {within} : (!any) -> !any
  transform.annotate %nests "needs_test" : !any
  ```

  ```mlir after
  func.func @copy(%a: memref<8xf32>, %b: memref<8xf32>) {
    affine.for %i = 0 to 8 {
      %v = affine.load %a[%i] : memref<8xf32>
      affine.store %v, %b[%i] : memref<8xf32>
    } {needs_test}
    return
  }
  ```
}], options = Tenon_ParallelizeOptions,
    produced = [Tenon_Handle<"nests", "The targets.">]>;
