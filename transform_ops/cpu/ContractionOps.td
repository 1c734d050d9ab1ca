include "interfaces/Rewrite.td"

defvar Tenon_RegisterTileHelp =
    "The rows, the columns and the lanes of a vector. Required.";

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
              Tenon_Param<"layout", "The `tiles` with which `block_contraction` makes panels of the weight.">,
              Tenon_Param<"few_rows_tile", "For `tile_contraction`; all 0 if the number of rows is static.">,
              Tenon_Param<"few_rows_block", "For `tile_contraction`.">]>;

defm TileContraction : Tenon_Rewrite<"tile_contraction", "tile",
    "Splits a contraction and its elementwise neighbours into blocks for threads", [{
    The target is a linalg op on tensors with two inputs and one reduction loop. Its
    *chain* is the target with the elementwise ops and other contractions around it
    whose results nothing else reads. Fills, broadcasts and transposes that feed the
    chain are read through, and so are the views that `lower_packs` leaves around a
    contraction with blocked columns.

    The chain becomes one `scf.forall` over the batch, the blocks of rows and the
    panels of columns. A panel is as wide as the register tile, unless `block` gives
    more columns and the weight is not blocked. The tile may span
    several panels of a blocked weight. With a depth in `block`, the longest
    reduction is cut into pieces of that length. Each sum keeps its order.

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
    transform.apply_patterns to %root { transform.apply_patterns.canonicalization } : !any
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

    It refuses a body that is not elementwise or that could trap, elements that are
    not 8, 16, 32 or 64 bits wide, indexing maps that are not permutations, and a
    result or a reduction with no elements.

    A chain has at most 16 ops; the others stay as they are. A register tile has at
    most 64 vectors of 64 lanes. The partial sums, the packed piece, and the other
    packed weights together each take at most 512 KiB, since they are meant for a
    thread's stack. It is not safe as a
    `foreach_match` action, since it erases the ops after the target.
  }],
  erasesTarget = true,
  options = (ins
      Tenon_Option<I64ArrayAttr, Tenon_RegisterTileHelp>:$register_tile,
      Tenon_Option<I64ArrayAttr, "The rows, the columns and the depth of a block; by default all rows, one tile's columns and the whole depth.">:$block,
      Tenon_Flag<"Copies the weight into panels at run time.">:$pack,
      Tenon_Flag<"Does so for the chain's shorter contractions, where it pays.">:$pack_others,
      Tenon_Option<I64ArrayAttr, "The register tile for a dynamic number of rows that turns out small; all 0 for none.">:$few_rows_tile,
      Tenon_Option<I64ArrayAttr, "The block that goes with that tile. By default its rows are the tile's.">:$few_rows_block),
  produced = [Tenon_Handle<"loop", "Each `scf.forall`.">,
              Tenon_Handle<"contractions", "The contractions inside it.">,
              Tenon_Param<"register_tiles", "The register tile of each of those.">]>;

defm VectorizeContraction : Tenon_Rewrite<"vectorize_contraction", "vectorize",
    "Turns a contraction and its elementwise neighbours into register kernels", [{
    The target's chain, as `tile_contraction` describes it, has a result of rank 1 or
    2. It becomes loops over register tiles, each of which is computed in vectors
    from the first op of the chain to the last, and written once.

    The rows are shared out evenly among as few tiles as can hold them: seven rows
    in tiles of six become four and three. There is one kernel for each size that a
    tile can have. Columns that are left over are masked. Each sum keeps its order,
    and its rounding unless `fma` is set.

    ```mlir before
    func.func @f(%x: tensor<1x4xf32>, %w: tensor<4x8xf32>, %y: tensor<1x8xf32>) -> tensor<1x8xf32> {
      %r = linalg.matmul ins(%x, %w : tensor<1x4xf32>, tensor<4x8xf32>)
          outs(%y : tensor<1x8xf32>) -> tensor<1x8xf32>
      return %r : tensor<1x8xf32>
    }
    ```

    ```mlir script
    transform.tenon.vectorize_contraction %root {within, register_tile = [1, 8, 8]} : !any
    transform.apply_patterns to %root { transform.apply_patterns.canonicalization } : !any
    ```

    ```mlir after
    func.func @f(%x: tensor<1x4xf32>, %w: tensor<4x8xf32>, %y: tensor<1x8xf32>) -> tensor<1x8xf32> {
      %c1 = arith.constant 1 : index
      %c4 = arith.constant 4 : index
      %c0 = arith.constant 0 : index
      %zero = arith.constant 0.0 : f32
      %init = vector.transfer_read %y[%c0, %c0], %zero {in_bounds = [true]} : tensor<1x8xf32>, vector<8xf32>
      %sums = scf.for %k = %c0 to %c4 step %c1 iter_args(%c = %init) -> (vector<8xf32>) {
        %element = tensor.extract %x[%c0, %k] : tensor<1x4xf32>
        %a = vector.broadcast %element : f32 to vector<8xf32>
        %b = vector.transfer_read %w[%k, %c0], %zero {in_bounds = [true]} : tensor<4x8xf32>, vector<8xf32>
        %product = arith.mulf %a, %b : vector<8xf32>
        %sum = arith.addf %c, %product : vector<8xf32>
        scf.yield %sum : vector<8xf32>
      }
      %r = vector.transfer_write %sums, %y[%c0, %c0] {in_bounds = [true]} : vector<8xf32>, tensor<1x8xf32>
      return %r : tensor<1x8xf32>
    }
    ```

    It has the refusals and limits of `tile_contraction`, and also refuses a higher
    rank and a blocked contraction. It is not safe as a `foreach_match` action.
  }],
  erasesTarget = true,
  options = (ins
      Tenon_Option<I64ArrayAttr, Tenon_RegisterTileHelp>:$register_tile,
      Tenon_Flag<"Lets a contraction's multiply and add be fused, with one rounding.">:$fma),
  produced = [Tenon_Handle<"reductions", "The `scf.for` over the reduction of each kernel.">]>;
