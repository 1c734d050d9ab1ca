defm SharedRows : Tenon_Matcher<"shared_rows",
    "Matches a nest that is worth fusing, row by row, with an earlier one", [{
  Succeeds on a nest of two or more levels if the nearest such nest before it
  goes through the same rows of some buffers, if those are too many to stay in
  the cache, and if `transform.tenon.fuse` with `guards` would join the two.

  ```mlir before
  func.func @sums(%m: memref<500x500xi32> {llvm.noalias}, %top: memref<500xi32> {llvm.noalias}, %x: i32) {
    affine.for %i = 0 to 500 {
      affine.for %j = 0 to 500 {
        affine.store %x, %m[%i, %j] : memref<500x500xi32>
      }
    }
    affine.for %i = 0 to 500 {
      affine.for %j = 0 to 500 {
        %v = affine.load %m[%i, %j] : memref<500x500xi32>
        affine.store %v, %top[%j] : memref<500xi32>
      }
    } {second}
    return
  }
  ```

  ```mlir script
  %loop = transform.structured.match attributes {second} in %root : (!any) -> !any
  %first = transform.tenon.match.shared_rows %loop {min_bytes = 100000} : (!any) -> !any
  transform.tenon.match.fuse %loop with (producer = %first) {guards} : (!any, !any) -> ()
  ```

  It fails for a nest that goes through a whole matrix for each row, as a product
  does, for a shift of more than 16 rows, and in the fallback of a test at run
  time. A trip count that is not known counts as 1,024.

  It looks back over 8 loops. A nest has at most 256 accesses, and no effects but
  loads and stores of scalars.
}], options = (ins
    Tenon_Option<I64Attr, "The least data to share; by default a quarter of the "
                          "processor's second cache.">:$min_bytes),
    produced = [Tenon_Handle<"producer", "The earlier nest.">]>;

defm SharedElements : Tenon_Matcher<"shared_elements",
    "Matches an innermost loop whose fusion with an earlier one saves loads", [{
  Succeeds on an innermost loop if the nearest one before it accesses some of the
  same elements, and if `transform.tenon.fuse` with `guards` would join the two
  into a loop that is parallel.

  ```mlir before
  func.func @twice(%a: memref<64xi32> {llvm.noalias}, %b: memref<64xi32>, %x: i32) {
    affine.for %i = 0 to 64 {
      affine.store %x, %a[%i] : memref<64xi32>
    }
    affine.for %i = 1 to 64 {
      %v = affine.load %a[%i] : memref<64xi32>
      affine.store %v, %b[%i] : memref<64xi32>
    } {second}
    return
  }
  ```

  ```mlir script
  %loop = transform.structured.match attributes {second} in %root : (!any) -> !any
  %first = transform.tenon.match.shared_elements %loop : (!any) -> !any
  transform.tenon.match.fuse %loop with (producer = %first) {guards} : (!any, !any) -> ()
  ```

  Both loops must have more than 16 iterations, and go along the last dimension
  of at most 12 rows in all. It has the limits of
  `transform.tenon.match.shared_rows`.
}], produced = [Tenon_Handle<"producer", "The earlier loop.">]>;

defm TimeTiles : Tenon_Matcher<"time_tiles",
    "Chooses the skew and the tile sizes for a stencil's time loop", [{
  Succeeds on a loop whose every step sweeps the same rows, in one nest, if they
  are too many to stay in the cache. It returns the least skew that lets the two
  loops be tiled, and as many steps to a tile as keep the rows in flight in the
  cache. Ops around the row loop count as part of its first or last iteration,
  where `transform.tenon.absorb_neighbors` puts them. With `within`, it finds all
  such loops.

  ```mlir before
  func.func @raise(%m: memref<1000x512xf32>) {
    affine.for %t = 0 to 100 {
      affine.for %i = 0 to 999 {
        affine.for %j = 0 to 512 {
          %v = affine.load %m[%i + 1, %j] : memref<1000x512xf32>
          affine.store %v, %m[%i, %j] : memref<1000x512xf32>
        }
      }
    }
    return
  }
  ```

  ```mlir script
  %time, %rows, %skew, %sizes = transform.tenon.match.time_tiles %root {within, cache_bytes = 262144}
    : (!any) -> (!any, !any, !transform.any_param, !transform.any_param)
  transform.annotate %time "sizes" = %sizes : !any, !transform.any_param
  transform.annotate %rows "skew" = %skew : !any, !transform.any_param
  ```

  ```mlir after
  func.func @raise(%m: memref<1000x512xf32>) {
    affine.for %t = 0 to 100 {
      affine.for %i = 0 to 999 {
        affine.for %j = 0 to 512 {
          %v = affine.load %m[%i + 1, %j] : memref<1000x512xf32>
          affine.store %v, %m[%i, %j] : memref<1000x512xf32>
        }
      } {skew = 1}
    } {sizes = [50, 4]}
    return
  }
  ```

  It fails if the elements of a row depend on each other, if no skew from 1 to 16
  is needed and enough, if the rows of two steps do not fit, and in the fallback of
  a test at run time. A trip count that is not known counts as 1,024.

  The loop has at most 256 accesses, and no effects but loads and stores of
  scalars.
}], options = (ins
    Tenon_Option<I64Attr, "The time steps in a tile, whatever fits.">:$steps,
    Tenon_Option<I64Attr, "The rows in a tile; 4 by default.">:$rows,
    Tenon_Option<I64Attr, "The size of the cache; by default the processor's second, or its last if two steps do not fit that.">:$cache_bytes),
    produced = [Tenon_Handle<"time", "The time loop.">,
                Tenon_Handle<"rows", "The row loop.">,
                Tenon_Param<"skew", "The `factor` for `transform.tenon.skew`.">,
                Tenon_Param<"sizes", "The `sizes` for `transform.tenon.tile`, as one array.">]>;

defm AlignedRange : Tenon_Matcher<"aligned_range",
    "Counts the iterations to peel for aligned vectors", [{
  Succeeds on a parallel innermost loop with constant bounds if, after a few
  iterations, more of its accesses would be at a multiple of the vector's size
  from the start of their buffer. It returns those iterations, and the ones that
  then fill no whole vector at the end. Only speed rests on the buffer's own
  alignment. With `within`, it finds all such loops.

  ```mlir before
  func.func @interior(%m: memref<8x128xf32>, %x: f32) {
    affine.for %i = 0 to 8 {
      affine.for %j = 1 to 127 {
        affine.store %x, %m[%i, %j] : memref<8x128xf32>
      }
    }
    return
  }
  ```

  ```mlir script
  %loop, %first, %last = transform.tenon.match.aligned_range %root {within, lanes = 4}
    : (!any) -> (!any, !transform.any_param, !transform.any_param)
  transform.tenon.peel %loop with (first = %first, last = %last)
    : (!any, !transform.any_param, !transform.any_param) -> ()
  ```

  ```mlir after
  func.func @interior(%m: memref<8x128xf32>, %x: f32) {
    affine.for %i = 0 to 8 {
      affine.for %j = 1 to 4 {
        affine.store %x, %m[%i, %j] : memref<8x128xf32>
      }
      affine.for %j = 4 to 124 {
        affine.store %x, %m[%i, %j] : memref<8x128xf32>
      }
      affine.for %j = 124 to 127 {
        affine.store %x, %m[%i, %j] : memref<8x128xf32>
      }
    }
    return
  }
  ```

  It fails if the rows' lengths are no multiple of the lanes, with fewer than 3
  vectors for each iteration to peel, and in the fallback of a test at run time.
}], options = (ins
    Tenon_Option<I64Attr, "The lanes of a vector; by default the widest elements "
                          "fill the processor's arithmetic units.">:$lanes),
    produced = [Tenon_Handle<"loop", "The loop.">,
                Tenon_Param<"first", "The iterations to peel from the start.">,
                Tenon_Param<"last", "Those to peel from the end.">]>;

defm GuardedLoop : Tenon_Matcher<"guarded_loop",
    "Matches a loop whose body branches on its own induction variable", [{
  Succeeds on a loop that has, directly in its body, a branch on a linear
  condition in which its induction variable occurs. Those are the loops from
  which `transform.tenon.peel` takes out the guards of a fusion. With `within`,
  it finds them all.

  ```mlir before
  func.func @skip_first(%m: memref<8xindex>) {
    affine.for %i = 0 to 8 {
      affine.if affine_set<(i) : (i - 1 >= 0)>(%i) {
        affine.store %i, %m[%i - 1] : memref<8xindex>
      }
    }
    return
  }
  ```

  ```mlir script
  %loop = transform.tenon.match.guarded_loop %root {within} : (!any) -> !any
  transform.tenon.peel %loop : !any
  ```

  ```mlir after
  func.func @skip_first(%m: memref<8xindex>) {
    affine.for %i = 0 to 1 {
    }
    affine.for %i = 1 to 8 {
      affine.store %i, %m[%i - 1] : memref<8xindex>
    }
    return
  }
  ```

  It fails in the fallback of a test at run time, and for a loop with more than
  2,048 ops, of which `peel` would make several copies.
}], produced = [Tenon_Handle<"loop", "The loop.">]>;

defm RereadRows : Tenon_Matcher<"reread_rows",
    "Chooses how many rows or planes of a stencil to jam", [{
  Succeeds on a loop whose neighboring iterations read some of the same rows, so
  that `transform.tenon.unroll_and_jam` and `transform.tenon.forward_stores` would
  save loads. It takes 4 rows of a band, such as a time tile has, if that saves a
  fifth of the loads, and 2 planes of a nest of three levels if that saves an
  eighth. With `within`, it finds all such loops.

  ```mlir before
  func.func @pairs(%a: memref<9x64xi32> {llvm.noalias}, %b: memref<8x64xi32>) {
    affine.for %i = 0 to 8 {
      affine.for %j = 0 to 64 {
        %up = affine.load %a[%i, %j] : memref<9x64xi32>
        %down = affine.load %a[%i + 1, %j] : memref<9x64xi32>
        %sum = arith.addi %up, %down : i32
        affine.store %sum, %b[%i, %j] : memref<8x64xi32>
      }
    }
    return
  }
  ```

  ```mlir script
  %loop, %factor = transform.tenon.match.reread_rows %root {within} : (!any) -> (!any, !transform.any_param)
  transform.annotate %loop "factor" = %factor : !any, !transform.any_param
  ```

  ```mlir after
  func.func @pairs(%a: memref<9x64xi32> {llvm.noalias}, %b: memref<8x64xi32>) {
    affine.for %i = 0 to 8 {
      affine.for %j = 0 to 64 {
        %up = affine.load %a[%i, %j] : memref<9x64xi32>
        %down = affine.load %a[%i + 1, %j] : memref<9x64xi32>
        %sum = arith.addi %up, %down : i32
        affine.store %sum, %b[%i, %j] : memref<8x64xi32>
      }
    } {factor = 4}
    return
  }
  ```

  A band has at most 16 rows. The innermost loops must be long and parallel, go
  along rows, and have at most 64 loads once jammed. It does not ask whether the
  jam is legal.
}], options = (ins
    Tenon_Option<I64Attr, "The iterations to jam, wherever that saves a load.">:$rows),
    produced = [Tenon_Handle<"loop", "The loop.">,
                Tenon_Param<"factor", "The `factor` for `transform.tenon.unroll_and_jam`.">]>;
