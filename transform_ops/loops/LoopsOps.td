include "interfaces/Rewrite.td"
include "transform_ops/loops/ParallelOps.td"
include "transform_ops/loops/PromotionOps.td"
include "transform_ops/loops/ReorderOps.td"
include "transform_ops/loops/ScheduleOps.td"
include "transform_ops/loops/StencilOps.td"
include "transform_ops/loops/VectorAndUnrollOps.td"

defm ForwardStores : Tenon_Rewrite<"forward_stores", "forward stores",
    "Removes loads whose values are at hand, and stores that nothing reads", [{
  Works on the ops inside the target, which may be a loop, a function or a
  module. A load takes the value of the store or load of the same element that
  runs before it on every path, if no write between them may touch the element.
  A store goes if it writes what is already there, or if nothing may read its
  value before it is overwritten or its local buffer ends. A local buffer that
  is then only written goes, with its views. `within` takes functions.

  ```mlir before
  func.func @square(%a: memref<8xf32>) {
    %t = memref.alloc() : memref<8xf32>
    affine.for %i = 0 to 8 {
      %v = affine.load %a[%i] : memref<8xf32>
      affine.store %v, %t[%i] : memref<8xf32>
      %x = memref.load %t[%i] : memref<8xf32>
      %y = affine.load %a[%i] : memref<8xf32>
      %p = arith.mulf %x, %y : f32
      affine.store %p, %a[%i] : memref<8xf32>
    }
    memref.dealloc %t : memref<8xf32>
    return
  }
  ```

  ```mlir script
  transform.tenon.forward_stores %root : !any
  ```

  ```mlir after
  func.func @square(%a: memref<8xf32>) {
    affine.for %i = 0 to 8 {
      %v = affine.load %a[%i] : memref<8xf32>
      %p = arith.mulf %v, %v : f32
      affine.store %p, %a[%i] : memref<8xf32>
    }
    return
  }
  ```

  Scalar accesses match through views and index arithmetic. Vector accesses
  match if they have one memref, type and permutation, no mask, and no lane that
  may be out of bounds. No value is passed from one iteration to the next, or
  into a region that may run later or elsewhere.

  It refuses if nothing can go, and then names the first write that stands
  between two accesses to one element.

  An access stays if more than 128 others would have to be compared with it.
  Accesses to unrelated buffers, or at a constant distance from it, do not
  count. Addresses that are themselves loaded are followed 3 levels deep.

  It erases ops only inside the target.
}], erasesTarget = false>;

defvar Tenon_FuseOptions = (ins
  Tenon_Option<I64Attr, "How many of the consumer's loops hold the slice; as "
                        "many as can by default.">:$depth,
  Tenon_Option<I64Attr, "The most iterations to add, in percent of the "
                        "producer's; 200 by default.">:$max_recompute,
  Tenon_Flag<"Shifts the loops without looking for a slice, also under `within`.">:$shift,
  Tenon_Flag<"Shifts them, and keeps all iterations in the fused loop, under guards.">:$guards);

defm Fuse : Tenon_Rewrite<"fuse", "fuse",
    "Moves an earlier loop into the target, in slices or shifted", [{
  Runs a slice of the producer at the start of each iteration of the target, the
  consumer, and removes the producer. Both are `affine.for` or `scf.for` loops
  of one block. A local buffer that only the two use shrinks to what one
  iteration needs, and stays allocated where it was.

  ```mlir before
  func.func @mirror(%x: index, %out: memref<8xindex>) {
    %t = memref.alloc() : memref<8xindex>
    affine.for %i = 0 to 8 {
      %v = arith.muli %i, %x : index
      affine.store %v, %t[%i] : memref<8xindex>
    }
    affine.for %i = 0 to 8 {
      %v = affine.load %t[7 - %i] : memref<8xindex>
      affine.store %v, %out[%i] : memref<8xindex>
    } {consumer}
    memref.dealloc %t : memref<8xindex>
    return
  }
  ```

  ```mlir script
  %loop = transform.structured.match attributes {consumer} in %root : (!any) -> !any
  %fused, %percent = transform.tenon.fuse %loop : (!any) -> (!any, !transform.param<i64>)
  ```

  ```mlir after
  func.func @mirror(%x: index, %out: memref<8xindex>) {
    %t = memref.alloc() : memref<1xindex>
    affine.for %i = 0 to 8 {
      %j = affine.apply affine_map<(d0) -> (-d0 + 7)>(%i)
      %v = arith.muli %j, %x : index
      affine.store %v, %t[0] : memref<1xindex>
      %w = affine.load %t[0] : memref<1xindex>
      affine.store %w, %out[%i] : memref<8xindex>
    } {consumer}
    memref.dealloc %t : memref<1xindex>
    return
  }
  ```

  If the loops' iterations pair up, forwards, backwards, transposed or in tiles,
  each iteration of the producer still runs once. This also fuses siblings,
  whose `iter_args` are joined. Otherwise, if the producer writes only buffers
  that are local to the two loops, each slice computes just what its iteration
  reads, and slices may overlap. Ops between the loops that depend on the
  producer move past the consumer.

  If no slice fits, the loops are *shifted*: the producer runs the least number
  of iterations ahead that its dependences need, and nothing is recomputed. The
  loops need one type and one constant step, but their ranges may differ, in
  run-time values too. Iterations that only one of them has are peeled into
  loops before and after the fused one. With `guards` they stay in it, and each
  body goes under a branch on the induction variable. That keeps a nest perfect
  and lets a chain of any length fuse; `transform.tenon.peel` takes the branches
  out again. A shift leaves buffers to `transform.tenon.shrink_buffers`.

  Affine and other loops mix. Affine ops whose indices stop being dimensions are
  lowered.

  Without `producer`, it tries up to 3 of the 8 loops before the target: those
  that write what the target reads, then those that share a buffer with it,
  then, if none of the first kind was refused, the nearest. `within` takes all
  loops, and with `skip_refused` fuses whole chains. It shifts only if asked to.

  It refuses if a dependence would be broken, if the consumer needs a result of
  the producer, if the producer may not return, or if no slice fits within
  `max_recompute` and no shift leaves the loops two iterations in common. Guards,
  and steps above 1, need loops whose starts are a constant apart. One op's limit covers all its fusions of a chain together.

  Slices are at most 8 loops deep. It refuses loops tied by more than 4,096
  pairs of accesses, and a join of more than 64 `iter_args`. A buffer with more
  than 256 accesses is not local. One with views keeps its size, and a dynamic
  size becomes static only below 4,096. A shift is at most 2^20 more than
  lines up the loops' starts. Its bounds never overflow. Under `within`, an op takes part in at most 64 fusions.

  It erases only the target and loops before it, but moves ops from before the
  target to after it.
}], erasesTarget = true, options = Tenon_FuseOptions,
    produced = [Tenon_Handle<"fused", "The loop that runs both.">,
                Tenon_Param<"recompute", "For each fusion, the iterations added, in percent of the producer's. It is estimated for an iteration away from the edges.">],
    handles = [Tenon_Handle<"producer", "The loop to move.">],
    facts = [Tenon_Param<"depth", "How many of the target's loops would hold the producer.">,
             Tenon_Param<"recompute", "The iterations that it would add, in percent of the producer's.">,
             Tenon_Param<"shift", "By how many iterations the loops would be shifted.">]>;

defm ShrinkBuffers : Tenon_Rewrite<"shrink_buffers", "shrink buffers",
    "Keeps only the rows of a local buffer that a loop still needs", [{
  Takes each local buffer that is accessed in the target loop alone, and a
  dimension through which the iterations move a few subscripts at a time. That
  dimension becomes a ring: its size is the next power of two, and its subscripts
  are taken modulo that. The buffer starts a cache line, unless it has an
  alignment. `within` takes all loops, the inner first.

  ```mlir before
  func.func @delay(%out: memref<64xindex>) {
    %t = memref.alloc() : memref<64xindex>
    affine.for %i = 0 to 64 {
      affine.store %i, %t[%i] : memref<64xindex>
      affine.if affine_set<(i) : (i - 1 >= 0)>(%i) {
        %v = affine.load %t[%i - 1] : memref<64xindex>
        affine.store %v, %out[%i] : memref<64xindex>
      }
    }
    memref.dealloc %t : memref<64xindex>
    return
  }
  ```

  ```mlir script
  transform.tenon.shrink_buffers %root {within} : !any
  ```

  ```mlir after
  func.func @delay(%out: memref<64xindex>) {
    %t = memref.alloc() {alignment = 64} : memref<2xindex>
    affine.for %i = 0 to 64 {
      affine.store %i, %t[%i mod 2] : memref<2xindex>
      affine.if affine_set<(i) : (i - 1 >= 0)>(%i) {
        %v = affine.load %t[(%i - 1) mod 2] : memref<2xindex>
        affine.store %v, %out[%i] : memref<64xindex>
      }
    }
    memref.dealloc %t : memref<2xindex>
    return
  }
  ```

  The iterations then share elements, so the loop is no longer parallel.

  It refuses if no buffer shrinks. One keeps its size if it has views, if a
  vector lies along the dimension, if a parallel loop around the target shares
  it, or if the loop may read what an earlier run of it left there.

  A buffer has at most 256 accesses. A dynamic size becomes static only below
  4,096.
}], erasesTarget = false, options = (ins
    Tenon_Flag<"Leaves the last dimension whole, so that loops along it still vectorize.">:$rows),
    produced = [Tenon_Handle<"buffers", "The allocations that shrank.">]>;

defm AbsorbNeighbors : Tenon_Rewrite<"absorb_neighbors", "absorb the neighbors",
    "Moves the ops around an inner loop into its first and last iteration", [{
  Makes a nest perfect without changing the order of anything. The target is a
  loop directly inside another. The ops before it go into its first iteration,
  and those after it into its last, under branches on the induction variable.
  Arithmetic ahead of it stays. `within` takes all such loops.

  ```mlir before
  func.func @border(%m: memref<8xindex>) {
    affine.for %t = 0 to 4 {
      affine.store %t, %m[0] : memref<8xindex>
      affine.for %i = 1 to 8 {
        %v = affine.load %m[%i - 1] : memref<8xindex>
        affine.store %v, %m[%i] : memref<8xindex>
      }
    }
    return
  }
  ```

  ```mlir script
  transform.tenon.absorb_neighbors %root {within} : !any
  ```

  ```mlir after
  func.func @border(%m: memref<8xindex>) {
    affine.for %t = 0 to 4 {
      affine.for %i = 1 to 8 {
        affine.if affine_set<(i) : (i - 2 >= 0)>(%i) {
        } else {
          affine.store %t, %m[0] : memref<8xindex>
        }
        %v = affine.load %m[%i - 1] : memref<8xindex>
        affine.store %v, %m[%i] : memref<8xindex>
      }
    }
    return
  }
  ```

  Most iterations take the first arm, so `transform.tenon.peel` takes the branches
  out again. A loop that may be empty gets one iteration, and its body a branch.

  It refuses a loop that is unsigned, has `iter_args` or a step other than 1, an
  allocation beside it, and a value that would have to pass between iterations.
}], erasesTarget = true,
    produced = [Tenon_Handle<"loop", "The loop that stands for the target.">]>;

defm FusableIfDisjoint : Tenon_Matcher<"fusable_if_disjoint",
    "Finds loops that would fuse if their buffers did not overlap", [{
  Returns the runs of loops inside the target that share buffers and that
  `transform.tenon.fuse` refuses only because other buffers may overlap. Its
  results suit `transform.tenon.split_on_disjoint`.

  ```mlir before
  func.func @reverse(%in: memref<8xf32>, %out: memref<8xf32>) {
    %t = memref.alloca() : memref<8xf32>
    affine.for %i = 0 to 8 {
      %v = affine.load %in[%i] : memref<8xf32>
      affine.store %v, %t[%i] : memref<8xf32>
    }
    affine.for %i = 0 to 8 {
      %v = affine.load %t[%i] : memref<8xf32>
      affine.store %v, %out[7 - %i] : memref<8xf32>
    }
    return
  }
  ```

  ```mlir script
  %first, %last = transform.tenon.match.fusable_if_disjoint %root : (!any) -> (!any, !any)
  transform.tenon.match.split_on_disjoint %first with (through = %last) : (!any, !any) -> ()
  ```

  It never fails: with no such loops, the handles are empty. Runs do not overlap
  or nest, and each has at most 16 buffers to test.
}], options = Tenon_FuseOptions,
    produced = [Tenon_Handle<"first", "The first loop of each run.">,
                Tenon_Handle<"last", "The last loop of each run.">]>;
