// The matchers with which `@tenon_loops` chooses its steps. With `within`, each
// takes the loops that it would accept. All refuse the copy of a loop that runs
// only when a test of its buffers or its bounds has failed.

defm LoopRun : Tenon_Matcher<"loop_run",
    "Finds neighboring nests that can share one test of overlap", [{
  Succeeds on the first of a run of outermost loops in one block. A run ends at a
  call or another op with a region, at `length` loops, and where it would have
  more buffers than `transform.tenon.split_on_disjoint` compares. With `within`,
  it finds all runs.

  ```mlir before
  func.func @clear(%a: memref<8xf32>, %b: memref<8xf32>, %zero: f32) {
    affine.for %i = 0 to 8 {
      affine.store %zero, %a[%i] : memref<8xf32>
    }
    affine.for %i = 0 to 8 {
      affine.store %zero, %b[%i] : memref<8xf32>
    }
    return
  }
  ```

  ```mlir script
  %first, %last = transform.tenon.match.loop_run %root {within} : (!any) -> (!any, !any)
  transform.annotate %first "first" : !any
  transform.annotate %last "last" : !any
  ```

  ```mlir after
  func.func @clear(%arg0: memref<8xf32>, %arg1: memref<8xf32>, %arg2: f32) {
    affine.for %arg3 = 0 to 8 {
      affine.store %arg2, %arg0[%arg3] : memref<8xf32>
    } {first}
    affine.for %arg3 = 0 to 8 {
      affine.store %arg2, %arg1[%arg3] : memref<8xf32>
    } {last}
    return
  }
  ```
}], options = (ins Tenon_Option<I64Attr, "The most loops in a run; 32 by default.">:$length),
    produced = [Tenon_Handle<"first", "The first loop of each run.">,
                Tenon_Handle<"last", "The last loop of each run.">]>;

defm ShortLoop : Tenon_Matcher<"short_loop",
    "Matches inner loops that are too short to fill a vector", [{
  Succeeds on a loop directly inside another, if it and the loops in it each run a
  fixed number of times, at most 7, and come to at most 512 ops when unrolled.
  With `within`, it finds all such loops, the inner first.

  ```mlir before
  func.func @clear(%m: memref<64x3xf32>, %zero: f32) {
    affine.for %i = 0 to 64 {
      affine.for %j = 0 to 3 {
        affine.store %zero, %m[%i, %j] : memref<64x3xf32>
      }
    }
    return
  }
  ```

  ```mlir script
  %loops = transform.tenon.match.short_loop %root {within} : (!any) -> !any
  transform.annotate %loops "short" : !any
  ```

  ```mlir after
  func.func @clear(%arg0: memref<64x3xf32>, %arg1: f32) {
    affine.for %arg2 = 0 to 64 {
      affine.for %arg3 = 0 to 3 {
        affine.store %arg1, %arg0[%arg2, %arg3] : memref<64x3xf32>
      } {short}
    }
    return
  }
  ```
}], produced = [Tenon_Handle<"loop", "The target.">]>;

defm WorthDistributing : Tenon_Matcher<"worth_distributing",
    "Matches loops whose statements would be faster apart", [{
  Succeeds on an outer loop that stands between an innermost loop and its best
  place, or that is one of the three loops of a matrix product. It also succeeds
  on an innermost loop in which a reduction keeps another statement from being
  vectorized. It does not ask whether `transform.tenon.distribute` may split the
  loop. With `within`, it finds all such loops, the inner first.

  ```mlir before
  func.func @last(%m: memref<8xf32>, %last: memref<f32>, %x: f32) {
    affine.for %i = 0 to 8 {
      affine.store %x, %m[%i] : memref<8xf32>
      affine.store %x, %last[] : memref<f32>
    }
    return
  }
  ```

  ```mlir script
  %loops, %to_expand = transform.tenon.match.worth_distributing %root {within} : (!any) -> (!any, !any)
  transform.annotate %loops "apart" : !any
  ```

  ```mlir after
  func.func @last(%arg0: memref<8xf32>, %arg1: memref<f32>, %arg2: f32) {
    affine.for %arg3 = 0 to 8 {
      affine.store %arg2, %arg0[%arg3] : memref<8xf32>
      affine.store %arg2, %arg1[] : memref<f32>
    } {apart}
    return
  }
  ```
}], produced = [Tenon_Handle<"loop", "The target.">,
                Tenon_Handle<"to_expand", "The target, if it needs `expand_buffers` first to be a product's rows.">]>;

defm LoopOrder : Tenon_Matcher<"loop_order",
    "Chooses the innermost loop of a nest by its strides", [{
  Succeeds on an innermost loop that strides through memory, if an outer loop of
  its perfect nest would walk through more adjacent elements, and may take its
  place. The results suit `transform.tenon.interchange`. With `within`, it finds
  all such nests.

  ```mlir before
  func.func @clear(%m: memref<8x8xf32>, %zero: f32) {
    affine.for %j = 0 to 8 {
      affine.for %i = 0 to 8 {
        affine.store %zero, %m[%i, %j] : memref<8x8xf32>
      }
    }
    return
  }
  ```

  ```mlir script
  %nest, %order = transform.tenon.match.loop_order %root {within} : (!any) -> (!any, !transform.any_param)
  transform.annotate %nest "order" = %order : !any, !transform.any_param
  ```

  ```mlir after
  func.func @clear(%arg0: memref<8x8xf32>, %arg1: f32) {
    affine.for %arg2 = 0 to 8 {
      affine.for %arg3 = 0 to 8 {
        affine.store %arg1, %arg0[%arg3, %arg2] : memref<8x8xf32>
      }
    } {order = [1, 0]}
    return
  }
  ```
}], produced = [Tenon_Handle<"nest", "The loop that should move inwards.">,
                Tenon_Param<"order", "The order that moves it.">]>;

defm ProductTiles : Tenon_Matcher<"product_tiles",
    "Chooses the tiles of three loops that work like a matrix product", [{
  Succeeds on a perfect nest of three loops, in any order and with any arithmetic,
  that may be tiled and whose loops play these parts:

  | Loop | Its accesses |
  |---|---|
  | columns | Each store moves to the next element. |
  | depth | Each store stays in place. |
  | rows | Some load that moves with both other loops stays in place. |

  It chooses a tile of results that fills the processor's vector registers, and a
  *panel* of the operand that all rows share, which fits its L2 cache. With
  `within`, it finds all such nests.

  ```mlir before
  func.func @sums(%b: memref<64x64xi32> {llvm.noalias}, %c: memref<64x64xi32>)
      attributes {tenon.target_triple = "x86_64-unknown-linux-gnu", tenon.target_cpu = "haswell"} {
    affine.for %i = 0 to 64 {
      affine.for %j = 0 to 64 {
        affine.for %k = 0 to 64 {
          %x = affine.load %b[%k, %j] : memref<64x64xi32>
          %old = affine.load %c[%i, %j] : memref<64x64xi32>
          %new = arith.addi %old, %x : i32
          affine.store %new, %c[%i, %j] : memref<64x64xi32>
        }
      }
    }
    return
  }
  ```

  ```mlir script
  %nest, %order, %sizes, %rows, %vectors = transform.tenon.match.product_tiles %root {within}
    : (!any) -> (!any, !transform.any_param, !transform.any_param, !transform.any_param, !transform.any_param)
  transform.annotate %nest "order" = %order : !any, !transform.any_param
  transform.annotate %nest "sizes" = %sizes : !any, !transform.any_param
  ```

  ```mlir after
  func.func @sums(%arg0: memref<64x64xi32> {llvm.noalias}, %arg1: memref<64x64xi32>)
      attributes {tenon.target_cpu = "haswell", tenon.target_triple = "x86_64-unknown-linux-gnu"} {
    affine.for %arg2 = 0 to 64 {
      affine.for %arg3 = 0 to 64 {
        affine.for %arg4 = 0 to 64 {
          %0 = affine.load %arg0[%arg4, %arg3] : memref<64x64xi32>
          %1 = affine.load %arg1[%arg2, %arg3] : memref<64x64xi32>
          %2 = arith.addi %1, %0 : i32
          affine.store %2, %arg1[%arg2, %arg3] : memref<64x64xi32>
        }
      }
    } {order = [1, 0, 2], sizes = [96, 0, 64]}
    return
  }
  ```
}], options = (ins
    Tenon_Option<I64Attr, "Overrides the rows of the tile in registers.">:$rows,
    Tenon_Option<I64Attr, "Overrides the vectors in each of its rows.">:$vectors,
    Tenon_Option<I64Attr, "Overrides the columns of a panel, which are rounded up to whole tiles.">:$columns,
    Tenon_Option<I64Attr, "Overrides the depth of a panel.">:$depth),
    produced = [Tenon_Handle<"nest", "The target.">,
                Tenon_Param<"order", "The order that nests the loops as columns, rows, depth.">,
                Tenon_Param<"sizes", "The sizes of a panel for `tile`, in that order.">,
                Tenon_Param<"tile_rows", "The rows of the tile in registers.">,
                Tenon_Param<"tile_vectors", "The vectors in each of them.">,
                Tenon_Param<"lanes", "The lanes of one vector.">]>;

defvar Tenon_RowOptions = (ins Tenon_Option<I64Attr, "Overrides the rows that run side by side.">:$rows);

defm Wavefront : Tenon_Matcher<"wavefront",
    "Chooses the skew that lets the rows of a recurrence run side by side", [{
  Succeeds on a perfect nest of two loops in which each element needs the one
  before it, and a later column of the row above. It finds the least skew, up to
  4, after which the elements of one column are independent. With `within`, it
  finds all such nests.

  ```mlir before
  func.func @sweep(%m: memref<33x34xi32>) {
    affine.for %i = 1 to 33 {
      affine.for %j = 1 to 33 {
        %left = affine.load %m[%i, %j - 1] : memref<33x34xi32>
        %above = affine.load %m[%i - 1, %j + 1] : memref<33x34xi32>
        %sum = arith.addi %left, %above : i32
        affine.store %sum, %m[%i, %j] : memref<33x34xi32>
      }
    }
    return
  }
  ```

  ```mlir script
  %nest, %factor, %sizes = transform.tenon.match.wavefront %root {within}
    : (!any) -> (!any, !transform.any_param, !transform.any_param)
  transform.annotate %nest "skew" = %factor : !any, !transform.any_param
  ```

  ```mlir after
  func.func @sweep(%arg0: memref<33x34xi32>) {
    affine.for %arg1 = 1 to 33 {
      affine.for %arg2 = 1 to 33 {
        %0 = affine.load %arg0[%arg1, %arg2 - 1] : memref<33x34xi32>
        %1 = affine.load %arg0[%arg1 - 1, %arg2 + 1] : memref<33x34xi32>
        %2 = arith.addi %0, %1 : i32
        affine.store %2, %arg0[%arg1, %arg2] : memref<33x34xi32>
      }
    } {skew = 2 : i64}
    return
  }
  ```
}], options = Tenon_RowOptions,
    produced = [Tenon_Handle<"nest", "The target.">,
                Tenon_Param<"factor", "The factor for `skew`.">,
                Tenon_Param<"sizes", "The rows of one front, as sizes for `tile`.">]>;

defm TriangleRows : Tenon_Matcher<"triangle_rows",
    "Chooses how many rows of a triangle to take together", [{
  Succeeds on the outer loop of a triangular nest of two or three levels, whose
  innermost loop waits for its own earlier iterations. A tile of its rows has a
  rectangle in common, which can be jammed. With `within`, it finds all such nests.

  ```mlir before
  func.func @solve(%x: memref<64xf32>) {
    affine.for %i = 0 to 64 {
      affine.for %j = 0 to affine_map<(i) -> (i)>(%i) {
        %known = affine.load %x[%j] : memref<64xf32>
        %old = affine.load %x[%i] : memref<64xf32>
        %new = arith.subf %old, %known : f32
        affine.store %new, %x[%i] : memref<64xf32>
      }
    }
    return
  }
  ```

  ```mlir script
  %nest, %sizes = transform.tenon.match.triangle_rows %root {within} : (!any) -> (!any, !transform.any_param)
  transform.annotate %nest "sizes" = %sizes : !any, !transform.any_param
  ```

  ```mlir after
  func.func @solve(%arg0: memref<64xf32>) {
    affine.for %arg1 = 0 to 64 {
      affine.for %arg2 = 0 to affine_map<(d0) -> (d0)>(%arg1) {
        %0 = affine.load %arg0[%arg2] : memref<64xf32>
        %1 = affine.load %arg0[%arg1] : memref<64xf32>
        %2 = arith.subf %1, %0 : f32
        affine.store %2, %arg0[%arg1] : memref<64xf32>
      }
    } {sizes = [8]}
    return
  }
  ```
}], options = Tenon_RowOptions,
    produced = [Tenon_Handle<"nest", "The target.">,
                Tenon_Param<"sizes", "The rows, as sizes for `tile`.">]>;

defm JamFactor : Tenon_Matcher<"jam_factor",
    "Chooses how many iterations of an outer loop to jam", [{
  Succeeds where `transform.tenon.unroll_and_jam` is legal and pays: an innermost
  loop waits for its own earlier iterations, so that several rows hide each
  other's latency, or it reads data that all rows share. It prefers the loop
  directly around the innermost to the next one out. With `within`, it finds all
  such loops.

  ```mlir before
  func.func @repeat(%row: memref<8xf32> {llvm.noalias}, %m: memref<8x8xf32>) {
    affine.for %i = 0 to 8 {
      affine.for %j = 0 to 8 {
        %v = affine.load %row[%j] : memref<8xf32>
        affine.store %v, %m[%i, %j] : memref<8x8xf32>
      }
    }
    return
  }
  ```

  ```mlir script
  %loop, %factor = transform.tenon.match.jam_factor %root {within} : (!any) -> (!any, !transform.any_param)
  transform.annotate %loop "factor" = %factor : !any, !transform.any_param
  ```

  ```mlir after
  func.func @repeat(%arg0: memref<8xf32> {llvm.noalias}, %arg1: memref<8x8xf32>) {
    affine.for %arg2 = 0 to 8 {
      affine.for %arg3 = 0 to 8 {
        %0 = affine.load %arg0[%arg3] : memref<8xf32>
        affine.store %0, %arg1[%arg2, %arg3] : memref<8x8xf32>
      }
    } {factor = 8 : i64}
    return
  }
  ```
}], options = Tenon_RowOptions,
    produced = [Tenon_Handle<"loop", "The target.">,
                Tenon_Param<"factor", "The factor for `unroll_and_jam`.">]>;

defm VectorSizes : Tenon_Matcher<"vector_sizes",
    "Chooses the lanes of a loop that is worth vectorizing", [{
  Succeeds where `transform.tenon.vectorize` is legal and needs no gather: each
  access stays in place or moves to the next element. With `outer`, the target is
  the loop around innermost loops that wait for their own earlier iterations, and
  gets enough vectors to hide that latency. With `within`, it finds all such loops.

  ```mlir before
  func.func @clear(%m: memref<64xf32>, %zero: f32)
      attributes {tenon.target_triple = "x86_64-unknown-linux-gnu", tenon.target_cpu = "haswell"} {
    affine.for %i = 0 to 64 {
      affine.store %zero, %m[%i] : memref<64xf32>
    }
    return
  }
  ```

  ```mlir script
  %loop, %sizes = transform.tenon.match.vector_sizes %root {within} : (!any) -> (!any, !transform.any_param)
  transform.annotate %loop "sizes" = %sizes : !any, !transform.any_param
  ```

  ```mlir after
  func.func @clear(%arg0: memref<64xf32>, %arg1: f32)
      attributes {tenon.target_cpu = "haswell", tenon.target_triple = "x86_64-unknown-linux-gnu"} {
    affine.for %arg2 = 0 to 64 {
      affine.store %arg1, %arg0[%arg2] : memref<64xf32>
    } {sizes = [8]}
    return
  }
  ```
}], options = (ins
    Tenon_Flag<"Takes nests of two levels, not innermost loops.">:$outer,
    Tenon_Option<I64Attr, "Overrides the vector registers that the lanes fill.">:$vectors,
    Tenon_Option<I64Attr, "Overrides the lanes of each.">:$lanes),
    produced = [Tenon_Handle<"loop", "The target.">,
                Tenon_Param<"sizes", "The sizes for `vectorize`.">,
                Tenon_Param<"copies", "A `factor` for `unroll`, which is 1 unless the vectors are narrower than a register.">]>;

defm SecondPass : Tenon_Matcher<"second_pass",
    "Matches a loop that has time to prefetch the next rows of a matrix", [{
  Succeeds on an innermost loop that follows one with four or more sums, if both
  read a matrix that may be too large for the caches. The sums wait for memory.
  The target finds its rows in the cache, so it can prefetch a quarter of the next
  ones at no cost. With `within`, it finds all such loops.

  ```mlir before
  func.func @twice(%m: memref<?x?xi32>, %n: index, %zero: i32) {
    affine.for %i = 0 to %n {
      %sums:4 = affine.for %j = 0 to %n iter_args(%a = %zero, %b = %zero, %c = %zero, %d = %zero) -> (i32, i32, i32, i32) {
        %v = affine.load %m[%i, %j] : memref<?x?xi32>
        %e = arith.addi %a, %v : i32
        affine.yield %b, %c, %d, %e : i32, i32, i32, i32
      }
      affine.for %j = 0 to %n {
        %v = affine.load %m[%i, %j] : memref<?x?xi32>
        %w = arith.subi %v, %sums#0 : i32
        affine.store %w, %m[%i, %j] : memref<?x?xi32>
      }
    }
    return
  }
  ```

  ```mlir script
  %loop, %rows = transform.tenon.match.second_pass %root {within} : (!any) -> (!any, !transform.any_param)
  transform.annotate %loop "rows" = %rows : !any, !transform.any_param
  ```

  ```mlir after
  func.func @twice(%m: memref<?x?xi32>, %n: index, %zero: i32) {
    affine.for %i = 0 to %n {
      %sums:4 = affine.for %j = 0 to %n iter_args(%a = %zero, %b = %zero, %c = %zero, %d = %zero) -> (i32, i32, i32, i32) {
        %v = affine.load %m[%i, %j] : memref<?x?xi32>
        %e = arith.addi %a, %v : i32
        affine.yield %b, %c, %d, %e : i32, i32, i32, i32
      }
      affine.for %j = 0 to %n {
        %v = affine.load %m[%i, %j] : memref<?x?xi32>
        %w = arith.subi %v, %sums#0 : i32
        affine.store %w, %m[%i, %j] : memref<?x?xi32>
      } {rows = 1}
    }
    return
  }
  ```
}], produced = [Tenon_Handle<"loop", "The target.">,
                Tenon_Param<"rows", "The `max_lines` for `prefetch`.">]>;
