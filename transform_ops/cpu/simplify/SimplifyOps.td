include "interfaces/Rewrite.td"

let cppNamespace = "::tenon::cpu" in {

defm DropUnitDims : Tenon_Rewrite<"drop_unit_dims", "drop unit dimensions",
    "Removes a linalg op's loops and dimensions of size 1", [{
    Operands are collapsed and results expanded again. Where one op's expansion meets the next
    one's collapse, both go. Unlike MLIR's patterns it takes named ops, touches one op at a
    time, and never turns a slice into a strided copy.

    ```mlir before
    !t = tensor<1x8xf32>
    func.func @f(%x: !t) -> !t {
      %empty = tensor.empty() : !t
      %0 = linalg.exp ins(%x : !t) outs(%empty : !t) -> !t
      return %0 : !t
    }
    ```

    ```mlir script
    transform.tenon.drop_unit_dims %root {within} : !any
    ```

    ```mlir after
    #map = affine_map<(d0) -> (d0)>
    func.func @f(%arg0: tensor<1x8xf32>) -> tensor<1x8xf32> {
      %collapsed = tensor.collapse_shape %arg0 [[0, 1]] : tensor<1x8xf32> into tensor<8xf32>
      %0 = tensor.empty() : tensor<8xf32>
      %1 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel"]}
          ins(%collapsed : tensor<8xf32>) outs(%0 : tensor<8xf32>) {
      ^bb0(%in: f32, %out: f32):
        %2 = math.exp %in : f32
        linalg.yield %2 : f32
      } -> tensor<8xf32>
      %expanded = tensor.expand_shape %1 [[0, 1]] output_shape [1, 8] : tensor<8xf32> into tensor<1x8xf32>
      return %expanded : tensor<1x8xf32>
    }
    ```

    It refuses buffers, and an op with nothing to drop.
  }],
  erasesTarget = true,
  produced = [Tenon_Handle<"generic", "The op that replaces the target.">]>;

defm DropUnusedResults : Tenon_Rewrite<"drop_unused_results", "drop results",
    "Removes the results of a linalg op that nothing needs", [{
    An exporter's maximum also computes its position, which a softmax never reads. A result stays
    if the body needs it for another one.

    ```mlir before
    func.func @f(%x: tensor<8xf32>, %a: tensor<f32>) -> tensor<f32> {
      %r:2 = linalg.reduce ins(%x, %x : tensor<8xf32>, tensor<8xf32>) outs(%a, %a : tensor<f32>, tensor<f32>) dimensions = [0]
        (%first: f32, %second: f32, %most: f32, %least: f32) {
          %0 = arith.maximumf %first, %most : f32
          %1 = arith.minimumf %second, %least : f32
          linalg.yield %0, %1 : f32, f32
        }
      return %r#0 : tensor<f32>
    }
    ```

    ```mlir script
    transform.tenon.drop_unused_results %root {within} : !any
    ```

    ```mlir after
    #map = affine_map<(d0) -> (d0)>
    #map1 = affine_map<(d0) -> ()>
    func.func @f(%arg0: tensor<8xf32>, %arg1: tensor<f32>) -> tensor<f32> {
      %0 = linalg.generic {indexing_maps = [#map, #map, #map1], iterator_types = ["reduction"]}
          ins(%arg0, %arg0 : tensor<8xf32>, tensor<8xf32>) outs(%arg1 : tensor<f32>) {
      ^bb0(%in: f32, %in_0: f32, %out: f32):
        %1 = arith.maximumf %in, %out : f32
        linalg.yield %1 : f32
      } -> tensor<f32>
      return %0 : tensor<f32>
    }
    ```

    It refuses buffers, and an op that needs all of its results, or none.
  }],
  erasesTarget = true,
  produced = [Tenon_Handle<"generic", "The op that replaces the target.">]>;

defm FoldViews : Tenon_Rewrite<"fold_views", "fold views",
    "Moves fills, broadcasts and transposes into a linalg op's indexing maps", [{
    A weight that is transposed and broadcast over a batch becomes the plain weight again.
    Reshapes, slices, concats and pads have no such map; kernels read through those instead.

    ```mlir before
    !t = tensor<2x8xf32>
    func.func @f(%x: !t, %bias: tensor<8xf32>) -> !t {
      %rows = linalg.broadcast ins(%bias : tensor<8xf32>) outs(%x : !t) dimensions = [0]
      %0 = linalg.add ins(%x, %rows : !t, !t) outs(%x : !t) -> !t
      return %0 : !t
    }
    ```

    ```mlir script
    transform.tenon.fold_views %root {within} : !any
    ```

    ```mlir after
    #map = affine_map<(d0, d1) -> (d0, d1)>
    #map1 = affine_map<(d0, d1) -> (d1)>
    func.func @f(%arg0: tensor<2x8xf32>, %arg1: tensor<8xf32>) -> tensor<2x8xf32> {
      %0 = linalg.generic {indexing_maps = [#map, #map1, #map], iterator_types = ["parallel", "parallel"]}
          ins(%arg0, %arg1 : tensor<2x8xf32>, tensor<8xf32>) outs(%arg0 : tensor<2x8xf32>) {
      ^bb0(%in: f32, %in_0: f32, %out: f32):
        %1 = arith.addf %in, %in_0 : f32
        linalg.yield %1 : f32
      } -> tensor<2x8xf32>
      return %0 : tensor<2x8xf32>
    }
    ```

    It refuses buffers, and an op with no such input. It keeps a view that alone gives a loop its
    size, and folds 16 in a row.
  }],
  erasesTarget = true,
  produced = [Tenon_Handle<"generic", "The op that replaces the target.">]>;

defm MergeRows : Tenon_Rewrite<"merge_rows", "merge rows",
    "Makes one loop of a batch and its rows", [{
    In a contraction it merges the loops that one weight serves, so the weight is read once for
    the whole batch. In any op it merges the rows that a producer has merged, so the reshape
    between them moves on and at last cancels. `within` takes producers first.

    ```mlir before
    !x = tensor<2x3x4xf32>
    func.func @f(%x: !x, %w: tensor<4x4xf32>, %y: !x) -> !x {
      %0 = linalg.contract indexing_maps = [affine_map<(b, m, n, k) -> (b, m, k)>,
          affine_map<(b, m, n, k) -> (k, n)>, affine_map<(b, m, n, k) -> (b, m, n)>]
          ins(%x, %w : !x, tensor<4x4xf32>) outs(%y : !x) -> !x
      return %0 : !x
    }
    ```

    ```mlir script
    transform.tenon.merge_rows %root {within} : !any
    ```

    ```mlir after
    #map = affine_map<(d0, d1, d2) -> (d0, d2)>
    #map1 = affine_map<(d0, d1, d2) -> (d2, d1)>
    #map2 = affine_map<(d0, d1, d2) -> (d0, d1)>
    func.func @f(%arg0: tensor<2x3x4xf32>, %arg1: tensor<4x4xf32>, %arg2: tensor<2x3x4xf32>) -> tensor<2x3x4xf32> {
      %collapsed = tensor.collapse_shape %arg0 [[0, 1], [2]] : tensor<2x3x4xf32> into tensor<6x4xf32>
      %collapsed_0 = tensor.collapse_shape %arg2 [[0, 1], [2]] : tensor<2x3x4xf32> into tensor<6x4xf32>
      %0 = linalg.generic {indexing_maps = [#map, #map1, #map2], iterator_types = ["parallel", "parallel", "reduction"]}
          ins(%collapsed, %arg1 : tensor<6x4xf32>, tensor<4x4xf32>) outs(%collapsed_0 : tensor<6x4xf32>) {
      ^bb0(%in: f32, %in_1: f32, %out: f32):
        %1 = arith.mulf %in, %in_1 : f32
        %2 = arith.addf %out, %1 : f32
        linalg.yield %2 : f32
      } -> tensor<6x4xf32>
      %expanded = tensor.expand_shape %0 [[0, 1], [2]] output_shape [2, 3, 4] : tensor<6x4xf32> into tensor<2x3x4xf32>
      return %expanded : tensor<2x3x4xf32>
    }
    ```

    It refuses buffers, and loops that some operand has apart or in part, or whose position the
    body asks for.
  }],
  erasesTarget = true,
  produced = [Tenon_Handle<"generic", "The op that replaces the target.">]>;

defm FoldConstants : Tenon_Rewrite<"fold_constants", "fold",
    "Computes a linalg op that reads only constants", [{
    The op is elementwise or a reduction, and reads its constants through any views. The result has
    the bits that the op would give on the machine that compiles. A large one is a resource.

    ```mlir before
    !t = tensor<2xf32>
    func.func @f() -> !t {
      %variance = arith.constant dense<[4.0, 16.0]> : !t
      %empty = tensor.empty() : !t
      %0 = linalg.rsqrt ins(%variance : !t) outs(%empty : !t) -> !t
      return %0 : !t
    }
    ```

    ```mlir script
    transform.tenon.fold_constants %root {within} : !any
    ```

    ```mlir after
    func.func @f() -> tensor<2xf32> {
      %cst = arith.constant dense<[5.000000e-01, 2.500000e-01]> : tensor<2xf32>
      return %cst : tensor<2xf32>
    }
    ```

    It refuses a result of over 64 KiB that is larger than its constants, so compressed weights stay
    compressed. It also refuses dynamic sizes, types other than f16, bf16, f32, f64 and integers, and a
    body with more than arithmetic, comparisons, conversions and the common functions of libm.
  }],
  erasesTarget = true,
  options = (ins Tenon_Option<I64Attr, "The most scalar ops to run; 2^27 by default.">:$max_ops),
  produced = [Tenon_Handle<"constant", "The new constant.">]>;

defm RelaxSoftmax : Tenon_Rewrite<"relax_softmax", "relax the softmax",
    "Makes each step of a softmax cheaper, whoever exported it", [{
    The target holds a `math.exp` of an element less the maximum of its row. That exponent is never
    positive, and the attribute `tenon.at_most_zero` tells `approximate_math` so.

    If the powers are only divided by their sum, one NaN already spoils the whole row, so the maximum
    need not look for NaNs and becomes `arith.maxnumf`. With `reciprocal`, the division also becomes a
    product, which changes results by at most 2 ULP: the sum is at least 1.

    ```mlir before
    !t = tensor<8xf32>
    func.func @f(%x: !t, %least: tensor<f32>) -> !t {
      %most = linalg.reduce { arith.maximumf } ins(%x : !t) outs(%least : tensor<f32>) dimensions = [0]
      %all = linalg.broadcast ins(%most : tensor<f32>) outs(%x : !t) dimensions = [0]
      %less = linalg.sub ins(%x, %all : !t, !t) outs(%x : !t) -> !t
      %powers = linalg.map ins(%less : !t) outs(%x : !t) (%a: f32, %unused: f32) {
        %power = math.exp %a : f32
        %scaled = arith.addf %power, %power : f32
        linalg.yield %scaled : f32
      }
      return %powers : !t
    }
    ```

    ```mlir script
    transform.tenon.relax_softmax %root {within} : !any
    ```

    ```mlir after
    func.func @f(%arg0: tensor<8xf32>, %arg1: tensor<f32>) -> tensor<8xf32> {
      %reduced = linalg.reduce { arith.maximumf }
          ins(%arg0 : tensor<8xf32>) outs(%arg1 : tensor<f32>) dimensions = [0] 
      %broadcasted = linalg.broadcast ins(%reduced : tensor<f32>) outs(%arg0 : tensor<8xf32>) dimensions = [0] 
      %0 = linalg.sub
          ins(%arg0, %broadcasted : tensor<8xf32>, tensor<8xf32>) outs(%arg0 : tensor<8xf32>) -> tensor<8xf32>
      %mapped = linalg.map ins(%0 : tensor<8xf32>) outs(%arg0 : tensor<8xf32>)
        (%in: f32, %init: f32) {
          %1 = math.exp %in {tenon.at_most_zero} : f32
          %2 = arith.addf %1, %1 : f32
          linalg.yield %2 : f32
        }
      return %mapped : tensor<8xf32>
    }
    ```

    It refuses any other exponent.
  }],
  erasesTarget = false,
  options = (ins Tenon_Flag<"Multiplies by the reciprocal of the sum.">:$reciprocal)>;

defm ResolveSize : Tenon_Rewrite<"resolve_size", "resolve the size",
    "Answers a `tensor.dim` from what gave the tensor its size", [{
    An export with dynamic shapes asks each intermediate tensor for its size, which would keep that
    tensor alive. The size is followed back through inits, slices, reshapes, pads and concats. No
    folder runs, as one would under MLIR's patterns for this.

    ```mlir before
    func.func @f(%x: tensor<?xf32>) -> index {
      %c0 = arith.constant 0 : index
      %0 = linalg.exp ins(%x : tensor<?xf32>) outs(%x : tensor<?xf32>) -> tensor<?xf32>
      %size = tensor.dim %0, %c0 : tensor<?xf32>
      return %size : index
    }
    ```

    ```mlir script
    transform.tenon.resolve_size %root {within} : !any
    ```

    ```mlir after
    func.func @f(%arg0: tensor<?xf32>) -> index {
      %c0 = arith.constant 0 : index
      %0 = linalg.exp ins(%arg0 : tensor<?xf32>) outs(%arg0 : tensor<?xf32>) -> tensor<?xf32>
      %c0_0 = arith.constant 0 : index
      %dim = tensor.dim %arg0, %c0_0 : tensor<?xf32>
      return %dim : index
    }
    ```

    It refuses a size that the producer does not tell. It follows 48 ops.
  }],
  erasesTarget = true>;

defm FactorSum : Tenon_Rewrite<"factor_sum", "factor the sum",
    "Takes a factor that all terms of a contraction share out of the sum", [{
    One input of the contraction is a product, of which one side is the same for all the terms of
    a sum: the scale of a quantized channel, or the reciprocal that ends a softmax. Each result is
    then multiplied once, in place of each term. This changes the rounding.

    A scale for each group of 16 or more terms is taken too, if at most four rows share the weight.
    The contraction gets a loop over the groups, and its kernel scales each group's sum.

    ```mlir before
    !x = tensor<2x4xf32>
    func.func @f(%x: !x, %w: tensor<4x4xf32>) -> !x {
      %zero = arith.constant dense<0.0> : !x
      %scales = arith.constant dense<[0.5, 2.0]> : tensor<2xf32>
      %0 = linalg.elementwise kind = #linalg.elementwise_kind<mul> indexing_maps = [affine_map<(i, j) -> (i, j)>,
          affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (i, j)>] ins(%x, %scales : !x, tensor<2xf32>) outs(%x : !x) -> !x
      %1 = linalg.matmul ins(%0, %w : !x, tensor<4x4xf32>) outs(%zero : !x) -> !x
      return %1 : !x
    }
    ```

    ```mlir script
    transform.tenon.factor_sum %root {within, reassociate} : !any
    ```

    ```mlir after
    #map = affine_map<(d0, d1) -> (d0, d1)>
    #map1 = affine_map<(d0, d1) -> (d0)>
    func.func @f(%arg0: tensor<2x4xf32>, %arg1: tensor<4x4xf32>) -> tensor<2x4xf32> {
      %cst = arith.constant dense<0.000000e+00> : tensor<2x4xf32>
      %cst_0 = arith.constant dense<[5.000000e-01, 2.000000e+00]> : tensor<2xf32>
      %0 = linalg.generic {indexing_maps = [#map, #map1, #map], iterator_types = ["parallel", "parallel"]}
          ins(%arg0, %cst_0 : tensor<2x4xf32>, tensor<2xf32>) outs(%arg0 : tensor<2x4xf32>) {
      ^bb0(%in: f32, %in_1: f32, %out: f32):
        linalg.yield %in : f32
      } -> tensor<2x4xf32>
      %1 = linalg.matmul
          ins(%0, %arg1 : tensor<2x4xf32>, tensor<4x4xf32>) outs(%cst : tensor<2x4xf32>) -> tensor<2x4xf32>
      %2 = tensor.empty() : tensor<2x4xf32>
      %3 = linalg.generic {indexing_maps = [#map, #map1, #map], iterator_types = ["parallel", "parallel"]}
          ins(%1, %cst_0 : tensor<2x4xf32>, tensor<2xf32>) outs(%2 : tensor<2x4xf32>) {
      ^bb0(%in: f32, %in_1: f32, %out: f32):
        %4 = arith.mulf %in, %in_1 : f32
        linalg.yield %4 : f32
      } -> tensor<2x4xf32>
      return %3 : tensor<2x4xf32>
    }
    ```

    So that NaNs and infinities stay where they were, it refuses a factor that is neither a constant
    of at most 65,536 in size, nor marked `tenon.softmax_scale` by `relax_softmax`. It also refuses a
    sum that does not start from zero or is narrower than f32, and a product that another op reads.
  }],
  erasesTarget = true,
  options = (ins Tenon_Flag<"Allows the change of rounding, as a `fastmath` flag on the sum also does.">:$reassociate),
  produced = [Tenon_Handle<"scaled", "The op that multiplies the sums.">]>;

} // let cppNamespace
