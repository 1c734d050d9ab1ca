include "interfaces/Rewrite.td"

let cppNamespace = "::tenon::cpu" in {

defm TileAndFuse : Tenon_Rewrite<"tile_and_fuse", "tile",
    "Cuts any linalg op into tiles, each of which computes its own producers", [{
    `sizes` has an entry for each loop of the target, and 0 leaves a loop whole. The tiles
    run in `scf.for` loops, or with `threads` in one `scf.forall`. Apply it again to the
    op inside, for a cache and then for registers. The first reduction loop may be cut
    too; its pieces run in order, so results stay the same bit for bit.

    A producer joins if only the tiles read it, and each tile needs elements of it that no
    other tile does. It is then computed once for each tile, into a buffer of that size,
    however many ops read it. Reshapes, transposes and broadcasts between them do not
    matter. Other producers stay where they are.

    ```mlir before
    func.func @f(%x: tensor<64x8xf32>, %sums: tensor<64xf32>) -> tensor<64xf32> {
      %empty = tensor.empty() : tensor<64x8xf32>
      %squares = linalg.square ins(%x : tensor<64x8xf32>) outs(%empty : tensor<64x8xf32>) -> tensor<64x8xf32>
      %r = linalg.reduce { arith.addf } ins(%squares : tensor<64x8xf32>) outs(%sums : tensor<64xf32>) dimensions = [1]
      return %r : tensor<64xf32>
    }
    ```

    ```mlir script
    %sum = transform.structured.match ops{["linalg.reduce"]} in %root : (!any) -> !any
    transform.tenon.tile_and_fuse %sum {sizes = [16, 0], threads} : !any
    ```

    ```mlir after
    #map = affine_map<()[s0] -> (s0 * 16)>
    #map1 = affine_map<(d0, d1) -> (d0, d1)>
    #map2 = affine_map<(d0, d1) -> (d0)>
    func.func @f(%arg0: tensor<64x8xf32>, %arg1: tensor<64xf32>) -> tensor<64xf32> {
      %0 = scf.forall (%arg2) in (4) shared_outs(%arg3 = %arg1) -> (tensor<64xf32>) {
        %1 = affine.apply #map()[%arg2]
        %extracted_slice = tensor.extract_slice %arg3[%1] [16] [1] : tensor<64xf32> to tensor<16xf32>
        %2 = affine.apply #map()[%arg2]
        %extracted_slice_0 = tensor.extract_slice %arg0[%2, 0] [16, 8] [1, 1] : tensor<64x8xf32> to tensor<16x8xf32>
        %3 = tensor.empty() : tensor<16x8xf32>
        %4 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel"]}
            ins(%extracted_slice_0 : tensor<16x8xf32>) outs(%3 : tensor<16x8xf32>) {
        ^bb0(%in: f32, %out: f32):
          %6 = arith.mulf %in, %in : f32
          linalg.yield %6 : f32
        } -> tensor<16x8xf32>
        %5 = linalg.generic {indexing_maps = [#map1, #map2], iterator_types = ["parallel", "reduction"]}
            ins(%4 : tensor<16x8xf32>) outs(%extracted_slice : tensor<16xf32>) {
        ^bb0(%in: f32, %out: f32):
          %6 = arith.addf %out, %in : f32
          linalg.yield %6 : f32
        } -> tensor<16xf32>
        scf.forall.in_parallel {
          tensor.parallel_insert_slice %5 into %arg3[%1] [16] [1] : tensor<16xf32> into tensor<64xf32>
        }
      }
      return %0 : tensor<64xf32>
    }
    ```

    It refuses buffers, a body with side effects other than assertions, a result that is
    not indexed by just the parallel loops, a loop with no steps, and a size for a
    reduction loop other than the first. It fuses at most 64 ops.
  }],
  erasesTarget = true,
  options = (ins
      Tenon_Option<I64ArrayAttr, "The steps of each loop in one tile. Missing ones are 0.">:$sizes,
      Tenon_Flag<"Makes an `scf.forall`.">:$threads,
      Tenon_Flag<"Fuses no producer.">:$alone,
      Tenon_Option<I64Attr, "A loop of the target that becomes the last dimension of each buffer that a reduction reads; -1 for none.">:$innermost),
  produced = [Tenon_Handle<"loop", "The outermost loop.">,
              Tenon_Handle<"tiled", "The target, over one tile.">,
              Tenon_Handle<"fused", "The producers, over one tile.">]>;

defm SplitSum : Tenon_Rewrite<"split_sum", "split the sum",
    "Shares one long reduction out among threads", [{
    The first reduction loop is cut into parts of `size` steps. An `scf.forall` reduces each
    part, with the elementwise ops that feed it, and a `linalg.reduce` combines the parts in
    order. The result depends on `size`, and not on the number of threads.

    ```mlir before
    func.func @f(%x: tensor<64xi32>, %sum: tensor<i32>) -> tensor<i32> {
      %r = linalg.reduce { arith.addi } ins(%x : tensor<64xi32>) outs(%sum : tensor<i32>) dimensions = [0]
      return %r : tensor<i32>
    }
    ```

    ```mlir script
    transform.tenon.split_sum %root {within, size = 16} : !any
    ```

    ```mlir after
    #map = affine_map<() -> ()>
    #map1 = affine_map<()[s0] -> (s0 * 16)>
    #map2 = affine_map<(d0) -> (d0)>
    #map3 = affine_map<(d0) -> ()>
    func.func @f(%arg0: tensor<64xi32>, %arg1: tensor<i32>) -> tensor<i32> {
      %0 = tensor.empty() : tensor<4xi32>
      %1 = scf.forall (%arg2) in (4) shared_outs(%arg3 = %0) -> (tensor<4xi32>) {
        %extracted_slice = tensor.extract_slice %arg3[%arg2] [1] [1] : tensor<4xi32> to tensor<i32>
        %c0_i32 = arith.constant 0 : i32
        %2 = linalg.generic {indexing_maps = [#map, #map], iterator_types = []}
            ins(%c0_i32 : i32) outs(%extracted_slice : tensor<i32>) {
        ^bb0(%in: i32, %out: i32):
          linalg.yield %in : i32
        } -> tensor<i32>
        %3 = affine.apply #map1()[%arg2]
        %extracted_slice_0 = tensor.extract_slice %arg0[%3] [16] [1] : tensor<64xi32> to tensor<16xi32>
        %4 = linalg.generic {indexing_maps = [#map2, #map3], iterator_types = ["reduction"]}
            ins(%extracted_slice_0 : tensor<16xi32>) outs(%2 : tensor<i32>) {
        ^bb0(%in: i32, %out: i32):
          %5 = arith.addi %out, %in : i32
          linalg.yield %5 : i32
        } -> tensor<i32>
        scf.forall.in_parallel {
          tensor.parallel_insert_slice %4 into %arg3[%arg2] [1] [1] : tensor<i32> into tensor<4xi32>
        }
      }
      %reduced = linalg.reduce { arith.addi {overflowFlags = #arith.overflow<none>} }
          ins(%1 : tensor<4xi32>) outs(%arg1 : tensor<i32>) dimensions = [0] 
      return %reduced : tensor<i32>
    }
    ```

    It refuses a body that is not one sum, product, maximum, minimum or bitwise op of a term
    and the result so far. It refuses a float sum or product without `reassociate` or a
    `fastmath` flag that says the same.
  }],
  erasesTarget = true,
  options = (ins
      Tenon_Option<I64Attr, "The steps in one part. Required.">:$size,
      Tenon_Flag<"Lets a float sum change its order.">:$reassociate),
  produced = [Tenon_Handle<"loop", "The `scf.forall`.">,
              Tenon_Handle<"part", "The reduction of one part.">,
              Tenon_Handle<"total", "The reduction of the parts.">]>;

defm LongSum : Tenon_Matcher<"long_sum",
    "Matches a reduction whose results are too few to keep threads busy", [{
    It holds for at most 256 results, and a sum that is dynamic or fills four parts. A
    part is some ten microseconds of work.

    ```mlir before
    func.func @f(%x: tensor<?xf32>, %sum: tensor<f32>) -> tensor<f32> {
      %r = linalg.reduce { arith.addf } ins(%x : tensor<?xf32>) outs(%sum : tensor<f32>) dimensions = [0]
      return %r : tensor<f32>
    }
    ```

    ```mlir script
    %sum = transform.structured.match ops{["linalg.reduce"]} in %root : (!any) -> !any
    %size = transform.tenon.match.long_sum %sum : (!any) -> !transform.any_param
    transform.annotate %sum "size" = %size : !any, !transform.any_param
    ```

    ```mlir after
    func.func @f(%arg0: tensor<?xf32>, %arg1: tensor<f32>) -> tensor<f32> {
      %reduced = linalg.reduce { arith.addf }
          ins(%arg0 : tensor<?xf32>) outs(%arg1 : tensor<f32>) dimensions = [0]  {size = 65536 : i64}
      return %reduced : tensor<f32>
    }
    ```
  }],
  produced = [Tenon_Param<"size", "For `split_sum`.">]>;

defm PackWeights : Tenon_Rewrite<"pack_weights", "pack the weight",
    "Lays a contraction's constant weight out in the order in which a kernel reads it", [{
    The weight is the input that the rows of the result share. It may be read through
    transposes, broadcasts and elementwise ops. Each constant behind it is cut into *panels*
    of a few columns, each of which holds all the terms of those columns in a row.

    The constant is replaced by a `linalg.unpack` of a `linalg.pack`, so the payload means
    what it did. `fold_constant_layout` then folds the pack, and kernels read through the
    unpack.

    ```mlir before
    func.func @f(%x: tensor<8x2xf32>, %y: tensor<8x4xf32>) -> tensor<8x4xf32> {
      %w = arith.constant dense<[[1., 2., 3., 4.], [5., 6., 7., 8.]]> : tensor<2x4xf32>
      %r = linalg.matmul ins(%x, %w : tensor<8x2xf32>, tensor<2x4xf32>) outs(%y : tensor<8x4xf32>) -> tensor<8x4xf32>
      return %r : tensor<8x4xf32>
    }
    ```

    ```mlir script
    transform.tenon.pack_weights %root {within, layout = [0, 2, 0]} : !any
    transform.tenon.fold_constant_layout %root {within} : !any
    ```

    ```mlir after
    func.func @f(%arg0: tensor<8x2xf32>, %arg1: tensor<8x4xf32>) -> tensor<8x4xf32> {
      %cst = arith.constant dense<[[[1.000000e+00, 2.000000e+00], [5.000000e+00, 6.000000e+00]], [[3.000000e+00, 4.000000e+00], [7.000000e+00, 8.000000e+00]]]> : tensor<2x2x2xf32>
      %0 = tensor.empty() : tensor<2x4xf32>
      %unpack = linalg.unpack %cst outer_dims_perm = [1, 0] inner_dims_pos = [1] inner_tiles = [2] into %0 : tensor<2x2x2xf32> -> tensor<2x4xf32>
      %1 = linalg.matmul
          ins(%arg0, %unpack : tensor<8x2xf32>, tensor<2x4xf32>) outs(%arg1 : tensor<8x4xf32>) -> tensor<8x4xf32>
      return %1 : tensor<8x4xf32>
    }
    ```

    It refuses what `tile_contraction` does, and a weight that is not constant, that is in
    panels already, or that is one value.
  }],
  erasesTarget = false,
  options = (ins Tenon_Option<I64ArrayAttr,
      "The width of a panel, as the first or the second of three sizes; `match.cpu_tiles` gives it.">:$layout,
      Tenon_Flag<"Gives a weight the width that an earlier target gave an equal one, so that they are stored once.">:$keep_width),
  produced = [Tenon_Handle<"packs", "The `linalg.pack` ops.">]>;

defm ConstantWeight : Tenon_Matcher<"constant_weight",
    "Matches a contraction whose weight can be laid out ahead of time", [{
    The weight is the input that the rows of the result share. It must be a
    constant, reshaped at most four times, and not yet blocked.

    ```mlir before
    func.func @f(%x: tensor<8x4xf32>, %y: tensor<8x32xf32>) -> tensor<8x32xf32> {
      %w = arith.constant dense<2.0> : tensor<4x32xf32>
      %r = linalg.matmul ins(%x, %w : tensor<8x4xf32>, tensor<4x32xf32>)
          outs(%y : tensor<8x32xf32>) -> tensor<8x32xf32>
      return %r : tensor<8x32xf32>
    }
    ```

    ```mlir script
    %matmul = transform.structured.match ops{["linalg.matmul"]} in %root : (!any) -> !any
    transform.tenon.match.constant_weight %matmul : !any
    ```
  }]>;

defm CpuTiles : Tenon_Matcher<"cpu_tiles",
    "Chooses a contraction's tiles from its shape and the processor", [{
    It holds for a contraction that `tile_contraction` can take, and gives that op's
    options as params, one for each target. A size that an option gives is kept,
    and a size of 0 is left to the rules.

    The processor is the one in `triple` and `cpu`, or else in the attributes
    `tenon.target_triple` and `tenon.target_cpu` of an enclosing op, or else the
    host.

    ```mlir before
    func.func @f(%x: tensor<96x64xf32>, %w: tensor<64x64xf32>, %y: tensor<96x64xf32>) -> tensor<96x64xf32> {
      %r = linalg.matmul ins(%x, %w : tensor<96x64xf32>, tensor<64x64xf32>)
          outs(%y : tensor<96x64xf32>) -> tensor<96x64xf32>
      return %r : tensor<96x64xf32>
    }
    ```

    ```mlir script
    %matmul = transform.structured.match ops{["linalg.matmul"]} in %root : (!any) -> !any
    %tile = transform.tenon.match.cpu_tiles %matmul {triple = "x86_64", cpu = "haswell"}
        : (!any) -> !transform.any_param
    transform.annotate %matmul "tile" = %tile : !any, !transform.any_param
    ```

    ```mlir after
    func.func @f(%x: tensor<96x64xf32>, %w: tensor<64x64xf32>, %y: tensor<96x64xf32>) -> tensor<96x64xf32> {
      %r = linalg.matmul {tile = array<i64: 6, 16, 8>} ins(%x, %w : tensor<96x64xf32>, tensor<64x64xf32>)
          outs(%y : tensor<96x64xf32>) -> tensor<96x64xf32>
      return %r : tensor<96x64xf32>
    }
    ```

    It refuses an unknown triple, an unknown x86 processor, panels too wide for a
    register tile, and given sizes that `tile_contraction` would refuse.
  }],
  options = (ins
      Tenon_Option<StrAttr, "LLVM's target triple.">:$triple,
      Tenon_Option<StrAttr, "LLVM's name of the processor.">:$cpu,
      Tenon_Option<I64ArrayAttr, "The sizes of a core's L1 and L2 data caches.">:$cache_kib,
      Tenon_Option<I64ArrayAttr, "The rows, the columns and the lanes of a vector.">:$register_tile,
      Tenon_Option<I64ArrayAttr, "The rows, the columns and the depth of a cache block.">:$block,
      Tenon_Flag<"Packs at run time even where that does not pay.">:$always_pack),
  produced = [Tenon_Param<"register_tile", "For `tile_contraction`.">,
              Tenon_Param<"block", "For `tile_contraction`.">,
              Tenon_Param<"pack", "For `tile_contraction`.">,
              Tenon_Param<"layout", "The panels of the weight, for `pack_weights` or as the `tiles` of `block_contraction`.">,
              Tenon_Param<"few_rows_tile", "For `tile_contraction`; all 0 if the number of rows is static.">,
              Tenon_Param<"few_rows_block", "For `tile_contraction`.">,
              Tenon_Param<"serial", "For `tile_contraction`; true inside an `scf.forall`.">]>;

defm TileContraction : Tenon_Rewrite<"tile_contraction", "tile",
    "Splits a contraction and its elementwise neighbours into blocks for threads", [{
    The target is a linalg op on tensors that reduces two or more inputs: a matmul or a
    convolution, named or generic. Its *nest* is the target with the elementwise ops and
    other contractions around it whose results nothing else reads. Views are read
    through: fills, broadcasts, transposes, reshapes, slices and unpacks.

    The nest becomes one `scf.forall` over the batch, the blocks of rows and the panels
    of columns; with `serial`, a nest of `scf.for`. A panel is as wide as the register
    tile, unless `block` gives more columns. The tile may span several panels of a
    blocked weight. With a depth in `block`, the first loop of the longest reduction is
    cut into pieces of that length. Each sum keeps its order.

    With `pack`, each piece of that reduction's weight is first copied into a
    contiguous buffer. With `pack_others`, so is the weight of each other
    contraction, if it is transposed or several tiles read it.

    With `few_rows_tile` and a dynamic number of rows, an `scf.if` gives rows that
    fit in one `few_rows_block` a loop of their own. It packs only a transposed weight.

    ```mlir before
    func.func @f(%x: tensor<8x4xf32>, %w: tensor<4x32xf32>, %y: tensor<8x32xf32>) -> tensor<8x32xf32> {
      %r = linalg.matmul ins(%x, %w : tensor<8x4xf32>, tensor<4x32xf32>)
          outs(%y : tensor<8x32xf32>) -> tensor<8x32xf32>
      return %r : tensor<8x32xf32>
    }
    ```

    ```mlir script
    transform.tenon.tile_contraction %root {within, register_tile = [4, 16, 8]} : !any
    transform.apply_cse to %root : !any
    ```

    ```mlir after
    func.func @f(%x: tensor<8x4xf32>, %w: tensor<4x32xf32>, %y: tensor<8x32xf32>) -> tensor<8x32xf32> {
      %r = scf.forall (%panel) in (2) shared_outs(%out = %y) -> (tensor<8x32xf32>) {
        %j = affine.apply affine_map<()[s0] -> (s0 * 16)>()[%panel]
        %init = tensor.extract_slice %out[0, %j] [8, 16] [1, 1] : tensor<8x32xf32> to tensor<8x16xf32>
        %columns = tensor.extract_slice %w[0, %j] [4, 16] [1, 1] : tensor<4x32xf32> to tensor<4x16xf32>
        %block = linalg.generic {iterator_types = ["parallel", "parallel", "reduction"],
            indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (k, n)>,
                             affine_map<(m, n, k) -> (m, n)>]}
            ins(%x, %columns : tensor<8x4xf32>, tensor<4x16xf32>) outs(%init : tensor<8x16xf32>) {
        ^bb0(%a: f32, %b: f32, %c: f32):
          %product = arith.mulf %a, %b : f32
          %sum = arith.addf %c, %product : f32
          linalg.yield %sum : f32
        } -> tensor<8x16xf32>
        scf.forall.in_parallel {
          tensor.parallel_insert_slice %block into %out[0, %j] [8, 16] [1, 1] : tensor<8x16xf32> into tensor<8x32xf32>
        }
      }
      return %r : tensor<8x32xf32>
    }
    ```

    It refuses a body with regions or with values that are not numbers, and a result or a
    reduction with no elements.

    A nest has at most 64 ops; the others stay as they are. A register tile has at most
    64 vectors of 64 lanes. The partial sums, the packed piece, and the other packed
    weights together each take at most 512 KiB, since they are meant for a core's cache.
  }],
  erasesTarget = true,
  options = (ins
      Tenon_Option<I64ArrayAttr, "The rows, the columns and the lanes of a vector. Required.">:$register_tile,
      Tenon_Option<I64ArrayAttr, "The rows, the columns and the depth of a block; by default all rows, one tile's columns and the whole depth.">:$block,
      Tenon_Flag<"Copies the weight into panels at run time.">:$pack,
      Tenon_Flag<"Does so for the nest's shorter contractions, where it pays.">:$pack_others,
      Tenon_Flag<"Makes `scf.for` loops, for a contraction that one thread runs.">:$serial,
      Tenon_Option<I64ArrayAttr, "The register tile for a dynamic number of rows that turns out small; all 0 for none.">:$few_rows_tile,
      Tenon_Option<I64ArrayAttr, "The block that goes with that tile. By default its rows are the tile's.">:$few_rows_block),
  produced = [Tenon_Handle<"loop", "Each outermost loop. With `serial`, one block needs none.">,
              Tenon_Handle<"contractions", "The contractions inside it.">,
              Tenon_Param<"register_tiles", "The register tile of each of those.">]>;

} // let cppNamespace
