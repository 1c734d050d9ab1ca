include "interfaces/Rewrite.td"

let cppNamespace = "::tenon::cpu" in {

defm VectorizeKernel : Tenon_Rewrite<"vectorize_kernel", "vectorize",
    "Turns any linalg op, with the producers that need no buffer, into vector loops", [{
    The target is a linalg op on tensors, a pad or a concat: elementwise, a row or column
    reduction, a transpose or a gather. It becomes loops over register tiles, with the
    lanes along the result's last dimension. `within` takes consumers first, so each
    takes the producers that it can, and the rest become loops of their own.

    These producers are computed where they are read, and never stored:

    - Views: slices, reshapes, transposes, broadcasts, fills, packs and unpacks.
    - Concats and pads. A loop that crosses a seam becomes one loop for each piece.
    - Elementwise ops and reductions that only the target needs, once for each element.
    - An op that widens its input, as dequantization does, and one or two cheap ops on a
      tensor that is stored anyway.

    A load whose lanes are far apart is transposed in registers, or gathered. An op that
    could trap never sees a lane that holds no element, and assertions are kept.

    Sums keep their order. With `reassociate`, a sum along a row is split among the lanes
    and a few registers, in an order that only the shape and the processor decide.
    Integer sums, maxima and minima are split without it.

    ```mlir before
    func.func @f(%x: tensor<8xf32>, %y: tensor<8xf32>) -> tensor<8xf32> {
      %empty = tensor.empty() : tensor<8xf32>
      %square = linalg.square ins(%x : tensor<8xf32>) outs(%empty : tensor<8xf32>) -> tensor<8xf32>
      %sum = linalg.add ins(%square, %y : tensor<8xf32>, tensor<8xf32>) outs(%y : tensor<8xf32>) -> tensor<8xf32>
      return %sum : tensor<8xf32>
    }
    ```

    ```mlir script
    transform.tenon.vectorize_kernel %root {within, skip_refused, register_tile = [1, 8, 8]} : !any
    transform.apply_patterns to %root { transform.apply_patterns.canonicalization } : !any
    ```

    ```mlir after
    func.func @f(%arg0: tensor<8xf32>, %arg1: tensor<8xf32>) -> tensor<8xf32> {
      %c0 = arith.constant 0 : index
      %cst = arith.constant 0.000000e+00 : f32
      %0 = vector.transfer_read %arg0[%c0], %cst {in_bounds = [true]} : tensor<8xf32>, vector<8xf32>
      %1 = arith.mulf %0, %0 : vector<8xf32>
      %2 = vector.transfer_read %arg1[%c0], %cst {in_bounds = [true]} : tensor<8xf32>, vector<8xf32>
      %3 = arith.addf %1, %2 : vector<8xf32>
      %4 = vector.transfer_write %3, %arg1[%c0] {in_bounds = [true]} : vector<8xf32>, tensor<8xf32>
      return %4 : tensor<8xf32>
    }
    ```

    It refuses buffers, elements that are not signless integers or floats, a body with
    regions or with side effects other than assertions, and loops with no steps. It reads
    through 24 ops in a row, and through concats and pads two deep.
  }],
  erasesTarget = true,
  options = (ins
      Tenon_Option<I64ArrayAttr, "The rows, the columns and the lanes of a vector. By default they suit the loads and the processor.">:$register_tile,
      Tenon_Flag<"Lets a reduction's multiply and add be fused, with one rounding.">:$fma,
      Tenon_Flag<"Lets a float sum be split among lanes and registers.">:$reassociate),
  produced = [Tenon_Handle<"reductions", "The innermost `scf.for` of each reduction, if unrolling it pays.">]>;

defm VectorizeContraction : Tenon_Rewrite<"vectorize_contraction", "vectorize",
    "Turns a contraction and its elementwise neighbours into register kernels", [{
    The target's nest, as `tile_contraction` describes it, becomes loops over register
    tiles. Each tile is computed in vectors from the first op of the nest to the last,
    and written once. Operands are read as `vectorize_kernel` reads them.

    The rows are shared out evenly among as few tiles as can hold them: seven rows
    in tiles of six become four and three. There is one kernel for each size that a
    tile can have. Columns that are left over are masked. Each sum keeps its
    rounding unless `fma` is set, and its order unless `reassociate` is.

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
        %b = vector.transfer_read %w[%k, %c0], %zero {in_bounds = [true]} : tensor<4x8xf32>, vector<8xf32>
        %a = vector.broadcast %element : f32 to vector<8xf32>
        %product = arith.mulf %a, %b : vector<8xf32>
        %sum = arith.addf %c, %product : vector<8xf32>
        scf.yield %sum : vector<8xf32>
      }
      %r = vector.transfer_write %sums, %y[%c0, %c0] {in_bounds = [true]} : vector<8xf32>, tensor<1x8xf32>
      return %r : tensor<1x8xf32>
    }
    ```

    It has the refusals and limits of `tile_contraction`.
  }],
  erasesTarget = true,
  options = (ins
      Tenon_Option<I64ArrayAttr, "The rows, the columns and the lanes of a vector. Required.">:$register_tile,
      Tenon_Flag<"Lets a contraction's multiply and add be fused, with one rounding.">:$fma,
      Tenon_Flag<"Lets a float sum be split among lanes and registers.">:$reassociate),
  produced = [Tenon_Handle<"reductions", "The innermost `scf.for` of each reduction, if unrolling it pays.">]>;

} // let cppNamespace
