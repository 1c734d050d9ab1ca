defvar Tenon_ReorderReassociate = (ins
  Tenon_Flag<"Lets float reductions in `iter_args` be reordered without `fastmath<reassoc>`.">:$reassociate);

let advisedWith = ["sizes = [32, 32]", "sizes = [32, 32, 32]"] in
defm TileLoopNest : Tenon_Rewrite<"tile", "tile",
    "Runs a loop nest block by block", [{
  Cuts each loop that has a positive size into a *tile loop*, which steps from
  block to block, and a *point loop* over one block. All tile loops go outside
  all other loops of the nest. `sizes` has an entry for each level from the
  target inwards. With `within`, the targets are the nests of that many levels.

  ```mlir before
  func.func @lower(%m: memref<100x100xf32>, %zero: f32) {
    affine.for %i = 0 to 100 {
      affine.for %j = 0 to affine_map<(i) -> (i + 1)>(%i) {
        affine.store %zero, %m[%i, %j] : memref<100x100xf32>
      }
    }
    return
  }
  ```

  ```mlir script
  transform.tenon.tile %root {within, sizes = [32, 16]} : !any
  ```

  ```mlir after
  func.func @lower(%arg0: memref<100x100xf32>, %arg1: f32) {
    affine.for %arg2 = 0 to 100 step 32 {
      affine.for %arg3 = 0 to min affine_map<(d0) -> (d0 + 32, 100)>(%arg2) step 16 {
        affine.for %arg4 = max affine_map<(d0, d1) -> (d0, d1)>(%arg2, %arg3) to min affine_map<(d0) -> (d0 + 32, 100)>(%arg2) {
          affine.for %arg5 = affine_map<(d0) -> (d0)>(%arg3) to min affine_map<(d0, d1) -> (d0 + 1, d1 + 16)>(%arg4, %arg3) {
            affine.store %arg1, %arg0[%arg4, %arg5] : memref<100x100xf32>
          }
        }
      }
    }
    return
  }
  ```

  The loops may be `affine.for` or `scf.for`, with bounds that are run-time
  values or linear in the outer induction variables. A nest that is not perfect
  is first taken apart: the statements between loops, and each inner loop, get
  a nest of their own, which is tiled at the levels that it has. Arithmetic, and
  loads of what the nest doesn't write, move into the loops that use them.

  It refuses an order that reverses a dependence, and then names the skew that
  would allow it, if there is one. It also refuses an op that may not return,
  and carried values other than reductions that pass straight through a perfect
  nest. Tiling the target alone keeps the order, and is refused for none of these.

  It takes at most 8 levels, 64 parts and steps that are constants of at most
  2^32. A bound is the least or greatest of at most 16 sums, each below 2^60.
  Where a run-time value could make a new bound overflow, an `scf.if` keeps the
  loops as they were for values beyond 2^40.
}], erasesTarget = true,
    options = !con((ins Tenon_Option<I64ArrayAttr, "The iterations in a block, for each level; "
                                                   "0 leaves a loop whole.">:$sizes),
                   Tenon_ReorderReassociate),
    produced = [Tenon_Handle<"tiles", "The tile loops, outermost first, of each nest that has all the levels.">,
                Tenon_Handle<"points", "The loops inside them, one for each size.">]>;

let advisedOn = ["loop"] in
defm Interchange : Tenon_Rewrite<"interchange", "interchange",
    "Nests loops in another order", [{
  Rebuilds a nest with its levels in the given `order`: `[2, 0, 1]` makes the
  third loop the outermost. With `within`, the targets are the nests of that
  many levels.

  ```mlir before
  func.func @lower(%m: memref<8x8xf32>, %zero: f32) {
    affine.for %j = 0 to 8 {
      affine.for %i = affine_map<(j) -> (j)>(%j) to 8 {
        affine.store %zero, %m[%i, %j] : memref<8x8xf32>
      }
    }
    return
  }
  ```

  ```mlir script
  transform.tenon.interchange %root {within, order = [1, 0]} : !any
  ```

  ```mlir after
  func.func @lower(%arg0: memref<8x8xf32>, %arg1: f32) {
    affine.for %arg2 = 0 to 8 {
      affine.for %arg3 = 0 to affine_map<(d0) -> (d0 + 1)>(%arg2) {
        affine.store %arg1, %arg0[%arg2, %arg3] : memref<8x8xf32>
      }
    }
    return
  }
  ```

  It takes the nests that `transform.tenon.tile` takes, and has its refusals and
  limits. Loops whose bounds don't depend on each other keep them as they are,
  and then need no test against overflow.
}], erasesTarget = true,
    options = !con((ins Tenon_Option<I64ArrayAttr, "The old level of each new loop, outermost first; "
                                                   "`[1, 0]` by default.">:$order),
                   Tenon_ReorderReassociate),
    produced = [Tenon_Handle<"loops", "The new loops, outermost first, of each nest that has all the levels.">]>;

defm Skew : Tenon_Rewrite<"skew", "skew",
    "Shifts an inner loop's range further with each outer iteration", [{
  Adds `factor` iterations to the bounds of the inner loops for each iteration of
  the target, and takes them off again in the body. The order of the iterations
  stays the same, but dependences that pointed backwards in the inner loop no
  longer do, so that `tile` and `interchange` can follow. With `within`, the
  targets are the nests whose innermost loops are at `level`.

  ```mlir before
  func.func @smooth(%m: memref<9xi32>) {
    affine.for %t = 0 to 4 {
      affine.for %i = 0 to 8 {
        %a = affine.load %m[%i] : memref<9xi32>
        %b = affine.load %m[%i + 1] : memref<9xi32>
        %sum = arith.addi %a, %b : i32
        affine.store %sum, %m[%i] : memref<9xi32>
      }
    }
    return
  }
  ```

  ```mlir script
  transform.tenon.skew %root {within, factor = 1} : !any
  ```

  ```mlir after
  func.func @smooth(%arg0: memref<9xi32>) {
    affine.for %arg1 = 0 to 4 {
      affine.for %arg2 = affine_map<(d0) -> (d0)>(%arg1) to affine_map<(d0) -> (d0 + 8)>(%arg1) {
        %0 = affine.apply affine_map<(d0, d1) -> (-d0 + d1)>(%arg1, %arg2)
        %1 = affine.load %arg0[%0] : memref<9xi32>
        %2 = affine.load %arg0[%0 + 1] : memref<9xi32>
        %3 = arith.addi %1, %2 : i32
        affine.store %3, %arg0[%0] : memref<9xi32>
      }
    }
    return
  }
  ```

  The nest need not be perfect: every loop at that level is skewed, also inside
  a branch. It refuses an `affine.for` inside another kind of target. It has the
  limits on bounds of `transform.tenon.tile`, and its test against overflow.
}], erasesTarget = true, options = (ins
    Tenon_Option<I64Attr, "The shift for each iteration of the target, from -2^16 to 2^16; 1 by default.">:$factor,
    Tenon_Option<I64Attr, "How many levels inside the target the skewed loops are; 1 by default.">:$level),
    produced = [Tenon_Handle<"outer", "The loop that stands for the target.">,
                Tenon_Handle<"inner", "The skewed loops.">]>;

defm Distribute : Tenon_Rewrite<"distribute", "distribute",
    "Gives each statement of a loop a loop of its own", [{
  Splits a loop into as many loops as its dependences allow. A *statement* is
  an op with an effect or a region, or a carried value, with all others that it
  takes values from or gives values to. Arithmetic, and loads of what the loop
  doesn't write, are repeated in each loop that needs them.

  ```mlir before
  func.func @totals(%m: memref<8x8xi32>, %sums: memref<8xi32> {llvm.noalias}, %zero: i32) {
    affine.for %j = 0 to 8 {
      affine.store %zero, %sums[%j] : memref<8xi32>
      affine.for %i = 0 to 8 {
        %v = affine.load %m[%i, %j] : memref<8x8xi32>
        %s = affine.load %sums[%j] : memref<8xi32>
        %next = arith.addi %s, %v : i32
        affine.store %next, %sums[%j] : memref<8xi32>
      }
    } {outer}
    return
  }
  ```

  ```mlir script
  %loop = transform.structured.match attributes {outer} in %root : (!any) -> !any
  transform.tenon.distribute %loop : !any
  ```

  ```mlir after
  func.func @totals(%arg0: memref<8x8xi32>, %arg1: memref<8xi32> {llvm.noalias}, %arg2: i32) {
    affine.for %arg3 = 0 to 8 {
      affine.store %arg2, %arg1[%arg3] : memref<8xi32>
    } {outer}
    affine.for %arg3 = 0 to 8 {
      affine.for %arg4 = 0 to 8 {
        %0 = affine.load %arg0[%arg4, %arg3] : memref<8x8xi32>
        %1 = affine.load %arg1[%arg3] : memref<8xi32>
        %2 = arith.addi %1, %0 : i32
        affine.store %2, %arg1[%arg3] : memref<8xi32>
      }
    } {outer}
    return
  }
  ```

  Statements that depend on each other in a cycle share a loop. The loops follow
  the order of the text, except where a statement needs what a later one did in
  an earlier iteration. With `within`, all loops are targets, the inner first.

  It refuses a loop that would stay whole, and an op that may not return. The
  body has at most 512 ops with effects and carried values.
}], erasesTarget = true,
    options = (ins Tenon_Flag<"Puts sums first where the order is free. While a sum waits for itself, the data for the other loops arrives.">:$sums_first),
    produced = [Tenon_Handle<"loops", "The new loops, in the order in which they run.">]>;

defm ExpandBuffers : Tenon_Rewrite<"expand_buffers", "expand the buffers",
    "Gives each iteration of a loop its own part of a temporary", [{
  A local buffer that each iteration fills and then reads ties the loop's
  statements together, although nothing passes from one iteration to the next.
  This op makes the loop use a new buffer with one more dimension, for its
  iterations, so that `transform.tenon.distribute` can follow.

  ```mlir before
  func.func @through(%m: memref<8xf32>, %x: f32) {
    %t = memref.alloca() : memref<f32>
    affine.for %i = 0 to 8 {
      affine.store %x, %t[] : memref<f32>
      %v = affine.load %t[] : memref<f32>
      affine.store %v, %m[%i] : memref<8xf32>
    }
    return
  }
  ```

  ```mlir script
  transform.tenon.expand_buffers %root {within} : !any
  ```

  ```mlir after
  func.func @through(%arg0: memref<8xf32>, %arg1: f32) {
    %alloca = memref.alloca() : memref<f32>
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %alloc = memref.alloc() {alignment = 64 : i64} : memref<8xf32>
    affine.for %arg2 = 0 to 8 {
      memref.store %arg1, %alloc[%arg2] : memref<8xf32>
      %0 = memref.load %alloc[%arg2] : memref<8xf32>
      affine.store %0, %arg0[%arg2] : memref<8xf32>
    }
    memref.dealloc %alloc : memref<8xf32>
    return
  }
  ```

  It takes each buffer that it can, and refuses if there is none. An iteration
  must write each element that it reads first, by plain loads and stores, and
  nothing may read the buffer after the loop. Its size and the loop's iterations
  need known limits. The old allocation stays; `forward_stores` removes it.
}], erasesTarget = false,
    options = (ins Tenon_Option<I64Attr, "The most bytes in one new buffer; 16 MiB by default.">:$max_bytes),
    produced = [Tenon_Handle<"buffers", "The `memref.alloc` of each new buffer.">]>;

let advisedWith = ["first = 1"] in
defm Peel : Tenon_Rewrite<"peel", "peel",
    "Gives the first and last iterations of a loop loops of their own", [{
  Cuts a loop into a main loop and loops for its edges, which keeps the order of
  the iterations. Each copy then loses the bounds, minima, maxima and branches
  that its range decides.

  | Options | The main loop has |
  |---|---|
  | none | the iterations in which inner tiles are whole, and inner branches take their first arm |
  | `first`, `last` | all but that many iterations |
  | `common` | the part of a triangular range that all iterations of the tile around it share |

  ```mlir before
  func.func @clear(%m: memref<10xf32>, %zero: f32) {
    affine.for %t = 0 to 10 step 4 {
      affine.for %i = affine_map<(t) -> (t)>(%t) to min affine_map<(t) -> (t + 4, 10)>(%t) {
        affine.store %zero, %m[%i] : memref<10xf32>
      }
    } {tiles}
    return
  }
  ```

  ```mlir script
  %loop = transform.structured.match attributes {tiles} in %root : (!any) -> !any
  transform.tenon.peel %loop : !any
  ```

  ```mlir after
  func.func @clear(%arg0: memref<10xf32>, %arg1: f32) {
    affine.for %arg2 = 0 to 7 step 4 {
      affine.for %arg3 = affine_map<(d0) -> (d0)>(%arg2) to affine_map<(d0) -> (d0 + 4)>(%arg2) {
        affine.store %arg1, %arg0[%arg3] : memref<10xf32>
      }
    } {tiles}
    affine.for %arg2 = 8 to 10 step 4 {
      affine.for %arg3 = affine_map<(d0) -> (d0)>(%arg2) to 10 {
        affine.store %arg1, %arg0[%arg3] : memref<10xf32>
      }
    } {tiles}
    return
  }
  ```

  A tile is a loop with a lower and an upper bound a constant apart. Loops that
  could never run are left out, and where there is nothing to peel the main loop
  is the target. With `within`, all loops are targets, the inner first.

  It cuts in at most 16 places. It has the limits on bounds of
  `transform.tenon.tile`, and its test against overflow.
}], erasesTarget = true, options = (ins
    Tenon_Option<I64Attr, "The iterations to peel from the start, at most 2^24.">:$first,
    Tenon_Option<I64Attr, "The iterations to peel from the end, at most 2^24.">:$last,
    Tenon_Flag<"Peels what depends on the iteration of a tile around the target.">:$common),
    produced = [Tenon_Handle<"main", "The main loop, unless it could never run.">,
                Tenon_Handle<"edges", "The loops before and after it.">]>;

defm Isolate : Tenon_Rewrite<"isolate", "isolate an iteration",
    "Cuts a loop at the one iteration that its dependences turn on", [{
  In some loops, iterations depend on each other only because one of them writes
  what all others read, or because two subscripts cross. This op finds that
  iteration and gives it a loop of its own. The loops before and after it then
  carry no dependence, so they can be vectorized or shared among threads.

  ```mlir before
  func.func @add_element(%m: memref<8xi32>) {
    affine.for %i = 0 to 8 {
      %a = affine.load %m[%i] : memref<8xi32>
      %b = affine.load %m[3] : memref<8xi32>
      %sum = arith.addi %a, %b : i32
      affine.store %sum, %m[%i] : memref<8xi32>
    }
    return
  }
  ```

  ```mlir script
  transform.tenon.isolate %root {within} : !any
  ```

  ```mlir after
  func.func @add_element(%arg0: memref<8xi32>) {
    affine.for %arg1 = 0 to 3 {
      %0 = affine.load %arg0[%arg1] : memref<8xi32>
      %1 = affine.load %arg0[3] : memref<8xi32>
      %2 = arith.addi %0, %1 : i32
      affine.store %2, %arg0[%arg1] : memref<8xi32>
    }
    affine.for %arg1 = 3 to 4 {
      %0 = affine.load %arg0[%arg1] : memref<8xi32>
      %1 = affine.load %arg0[3] : memref<8xi32>
      %2 = arith.addi %0, %1 : i32
      affine.store %2, %arg0[%arg1] : memref<8xi32>
    }
    affine.for %arg1 = 4 to 8 {
      %0 = affine.load %arg0[%arg1] : memref<8xi32>
      %1 = affine.load %arg0[3] : memref<8xi32>
      %2 = arith.addi %0, %1 : i32
      affine.store %2, %arg0[%arg1] : memref<8xi32>
    }
    return
  }
  ```

  The iteration may depend on outer loops, as in the Floyd-Warshall algorithm.
  With `whole_line`, an innermost loop gives up all the iterations whose elements
  share a cache line with that one, if the buffer's rows start at a line. The
  other two loops then need no partial or misaligned vector on that side.

  `within` takes the nests of up to three levels that hold no vectors yet.

  It refuses a loop that carries no dependence through memory, and one that
  would still carry some. It has the limits on bounds of `transform.tenon.tile`,
  and its test against overflow.
}], erasesTarget = true,
    options = (ins Tenon_Flag<"Isolates a cache line's worth of an innermost loop.">:$whole_line),
    produced = [Tenon_Handle<"independent", "The loops before and after the iteration.">,
                Tenon_Handle<"isolated", "The loop that runs it.">]>;

defm CopyTile : Tenon_Rewrite<"copy_tile", "copy a tile",
    "Copies what a loop reads into a contiguous buffer", [{
  Ahead of the target, copies the elements that a load in it will read into a new
  buffer, and makes the load read that. The buffer has a dimension for each loop
  on which the load's subscripts depend, in the order of those loops, so the
  innermost of them walks through adjacent elements.

  ```mlir before
  func.func @repeat(%in: memref<4x64xf32> {llvm.noalias}, %out: memref<9x2x4xf32>) {
    affine.for %i = 0 to 9 {
      affine.for %k = 0 to 2 {
        affine.for %j = 0 to 4 {
          %v = affine.load %in[%j, %k + 7] : memref<4x64xf32>
          affine.store %v, %out[%i, %k, %j] : memref<9x2x4xf32>
        }
      }
    }
    return
  }
  ```

  ```mlir script
  transform.tenon.copy_tile %root {within} : !any
  ```

  ```mlir after
  func.func @repeat(%arg0: memref<4x64xf32> {llvm.noalias}, %arg1: memref<9x2x4xf32>) {
    %alloc = memref.alloc() {alignment = 64 : i64} : memref<2x4xf32>
    affine.for %arg2 = 0 to 2 {
      affine.for %arg3 = 0 to 4 {
        %0 = affine.load %arg0[%arg3, %arg2 + 7] : memref<4x64xf32>
        memref.store %0, %alloc[%arg2, %arg3] : memref<2x4xf32>
      }
    }
    affine.for %arg2 = 0 to 9 {
      affine.for %arg3 = 0 to 2 {
        affine.for %arg4 = 0 to 4 {
          %0 = memref.load %alloc[%arg3, %arg4] : memref<2x4xf32>
          affine.store %0, %arg1[%arg2, %arg3, %arg4] : memref<9x2x4xf32>
        }
      }
    }
    memref.dealloc %alloc : memref<2x4xf32>
    return
  }
  ```

  A *read* is a load of one number, or arithmetic on such loads, which is then
  done once, in the copy. Without `reads`, the op takes each read that moves with
  inner loops but not with the target, unless it only loads one row, and passes
  over those that it would refuse. With `within`, the targets are the nests of
  the given height. No element is copied that the loops would not have read.

  It refuses if the loop may write an element before it reads it, a load under a
  branch or of a vector, an address that needs a value other than the induction
  variables and what the loop leaves unchanged, and an op that may not return.

  It makes at most 16 buffers, of at most 2^28 elements in their static
  dimensions. It has the limits on bounds of `transform.tenon.tile`, and its test
  against overflow.
}], erasesTarget = true,
    options = (ins Tenon_Option<I64Attr, "The levels of loops in the nests that `within` takes; 3 by default.">:$height,
                   Tenon_Flag<"Without `reads`, passes over every load that already moves along rows, and succeeds if that leaves none.">:$keep_rows),
    handles = [Tenon_Handle<"reads", "The reads to copy; those outside a target are passed over.">],
    produced = [Tenon_Handle<"loop", "The loop that stands for the target.">,
                Tenon_Handle<"buffers", "The `memref.alloc` of each buffer.">]>;
