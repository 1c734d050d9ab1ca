include "interfaces/Rewrite.td"

let cppNamespace = "::tenon::cpu" in {

defm IsConvolution : Tenon_Matcher<"convolution",
    "Matches a convolution or a pooling by its structure", [{
    It holds for a linalg op on tensors, named or generic, that reads one input, the *image*, at
    `position * stride + offset * dilation` along any number of dimensions. A second input is the weight,
    and the dimensions of the result that it has are the *channels*. A pooling has no weight, and its
    channel is the last dimension that no window slides along.

    A 1 by 1 convolution that has lost its window looks like a batch of matmuls. It counts if it is a few
    ops away from one that has a window.

    ```mlir before
    !x = tensor<1x4x9xf32>
    !w = tensor<8x4x3xf32>
    !y = tensor<1x8x7xf32>
    func.func @f(%x: !x, %w: !w, %y: !y) -> !y {
      %0 = linalg.conv_1d_ncw_fcw ins(%x, %w : !x, !w) outs(%y : !y) -> !y
      return %0 : !y
    }
    ```

    ```mlir script
    %op = transform.structured.match ops{["linalg.conv_1d_ncw_fcw"]} in %root : (!any) -> !any
    transform.tenon.match.convolution %op : !any
    transform.annotate %op "found" : !any
    ```

    ```mlir after
    func.func @f(%arg0: tensor<1x4x9xf32>, %arg1: tensor<8x4x3xf32>, %arg2:
        tensor<1x8x7xf32>) -> tensor<1x8x7xf32> {
      %0 = linalg.conv_1d_ncw_fcw {found} ins(%arg0, %arg1 : tensor<1x4x9xf32>, tensor<8x4x3xf32>) outs(%arg2 :
          tensor<1x8x7xf32>) -> tensor<1x8x7xf32>
      return %0 : tensor<1x8x7xf32>
    }
    ```
  }],
  options = (ins Tenon_Flag<"Holds only if the channels are the last dimensions of the result.">:$channels_last)>;

defm PutChannelsLast : Tenon_Rewrite<"put_channels_last", "put the channels last",
    "Makes the channels the last dimension of a convolution's result", [{
    The target is what `match.convolution` holds for. It becomes a generic op whose result has the channels
    last, and a `linalg.transpose` back, which `propagate_layout` moves on. A transpose of an input
    becomes part of its indexing map. Where the order of the terms does not matter, or with
    `reassociate`, the loop over the image's channels becomes the innermost.

    ```mlir before
    !x = tensor<1x4x9xf32>
    !w = tensor<8x4x3xf32>
    !y = tensor<1x8x7xf32>
    func.func @f(%x: !x, %w: !w, %y: !y) -> !y {
      %0 = linalg.conv_1d_ncw_fcw ins(%x, %w : !x, !w) outs(%y : !y) -> !y
      return %0 : !y
    }
    ```

    ```mlir script
    transform.tenon.put_channels_last %root {within} : !any
    ```

    ```mlir after
    func.func @f(%arg0: tensor<1x4x9xf32>, %arg1: tensor<8x4x3xf32>, %arg2:
        tensor<1x8x7xf32>) -> tensor<1x8x7xf32> {
      %0 = tensor.empty() : tensor<1x7x8xf32>
      %transposed = linalg.transpose ins(%arg2 : tensor<1x8x7xf32>) outs(%0 : tensor<1x7x8xf32>) permutation =
          [0, 2, 1]
      %1 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3, d4) -> (d0, d3, d1 + d4)>,
          affine_map<(d0, d1, d2, d3, d4) -> (d2, d3, d4)>, affine_map<(d0, d1, d2, d3, d4) -> (d0, d1, d2)>],
          iterator_types = ["parallel", "parallel", "parallel", "reduction", "reduction"]} ins(%arg0, %arg1 :
          tensor<1x4x9xf32>, tensor<8x4x3xf32>) outs(%transposed : tensor<1x7x8xf32>) {
      ^bb0(%in: f32, %in_1: f32, %out: f32):
        %3 = arith.mulf %in, %in_1 : f32
        %4 = arith.addf %out, %3 : f32
        linalg.yield %4 : f32
      } -> tensor<1x7x8xf32>
      %2 = tensor.empty() : tensor<1x8x7xf32>
      %transposed_0 = linalg.transpose ins(%1 : tensor<1x7x8xf32>) outs(%2 : tensor<1x8x7xf32>) permutation =
          [0, 2, 1]
      return %transposed_0 : tensor<1x8x7xf32>
    }
    ```

    It refuses any other op, a body with side effects, and an op that is in this form already.
  }],
  erasesTarget = true,
  options = (ins
      Tenon_Option<I64Attr, "Refuses if fewer channels would lie side by side.">:$min_channels,
      Tenon_Flag<"Lets a sum of floats run over the channels last, which changes its rounding.">:$reassociate),
  produced = [Tenon_Handle<"convolution", "The new `linalg.generic`.">]>;

defm PropagateLayout : Tenon_Rewrite<"propagate_layout", "propagate the layout",
    "Moves a transpose from an op's inputs to its result", [{
    The target is an elementwise linalg op, a pad with one value, a concat or a `tensor.collapse_shape`.
    If its inputs come from equal `linalg.transpose` ops, it is done before the transpose in place of
    after. Inputs that are broadcast may have any layout. `within` goes forward, so a transpose moves
    until it meets a convolution, which absorbs it, or an op that needs the old layout.

    ```mlir before
    !t = tensor<3x2xf32>
    func.func @f(%x: tensor<2x3xf32>, %y: !t) -> !t {
      %0 = linalg.transpose ins(%x : tensor<2x3xf32>) outs(%y : !t) permutation = [1, 0]
      %1 = linalg.abs ins(%0 : !t) outs(%y : !t) -> !t
      return %1 : !t
    }
    ```

    ```mlir script
    %op = transform.structured.match ops{["linalg.abs"]} in %root : (!any) -> !any
    transform.tenon.propagate_layout %op : !any
    ```

    ```mlir after
    func.func @f(%arg0: tensor<2x3xf32>, %arg1: tensor<3x2xf32>) -> tensor<3x2xf32> {
      %0 = tensor.empty() : tensor<2x3xf32>
      %1 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>],
          iterator_types = ["parallel", "parallel"]} ins(%arg0 : tensor<2x3xf32>) outs(%0 : tensor<2x3xf32>) {
      ^bb0(%in: f32, %out: f32):
        %3 = math.absf %in : f32
        linalg.yield %3 : f32
      } -> tensor<2x3xf32>
      %2 = tensor.empty() : tensor<3x2xf32>
      %transposed = linalg.transpose ins(%1 : tensor<2x3xf32>) outs(%2 : tensor<3x2xf32>) permutation = [1, 0] 
      return %transposed : tensor<3x2xf32>
    }
    ```

    It refuses if another input would then need a transpose, if the transpose parts dimensions that a
    collapse merges, and a body with side effects or several results.
  }],
  erasesTarget = true,
  options = (ins Tenon_Flag<"Refuses unless a convolution is a few ops away.">:$among_convolutions),
  produced = [Tenon_Handle<"moved", "The op in the layout of its inputs.">]>;

defm HoistConstantWork : Tenon_Rewrite<"hoist_constant_work", "hoist constant work",
    "Gives the arithmetic on a body's broadcast constants an op of its own", [{
    The target is an elementwise `linalg.generic`. Float arithmetic in its body that depends only on
    constant inputs, and is the same along some loop, is done once for each of their elements by a new op.
    No bit changes.

    ```mlir before
    !t = tensor<8x2xf32>
    #all = affine_map<(i, c) -> (i, c)>
    #channel = affine_map<(i, c) -> (c)>
    func.func @f(%x: !t) -> !t {
      %variance = arith.constant dense<[4.0, 16.0]> : tensor<2xf32>
      %0 = linalg.generic {indexing_maps = [#channel, #all], iterator_types = ["parallel", "parallel"]}
          ins(%variance : tensor<2xf32>) outs(%x : !t) {
      ^bb0(%v: f32, %a: f32):
        %1 = math.rsqrt %v : f32
        %2 = arith.mulf %a, %1 : f32
        linalg.yield %2 : f32
      } -> !t
      return %0 : !t
    }
    ```

    ```mlir script
    transform.tenon.hoist_constant_work %root {within} : !any
    ```

    ```mlir after
    func.func @f(%arg0: tensor<8x2xf32>) -> tensor<8x2xf32> {
      %cst = arith.constant dense<[4.000000e+00, 1.600000e+01]> : tensor<2xf32>
      %0 = tensor.empty() : tensor<2xf32>
      %1 = linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>], iterator_types
          = ["parallel"]} ins(%cst : tensor<2xf32>) outs(%0 : tensor<2xf32>) {
      ^bb0(%in: f32, %out: f32):
        %3 = math.rsqrt %in : f32
        linalg.yield %3 : f32
      } -> tensor<2xf32>
      %2 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d1)>, affine_map<(d0, d1) -> (d0, d1)>],
          iterator_types = ["parallel", "parallel"]} ins(%1 : tensor<2xf32>) outs(%arg0 : tensor<8x2xf32>) {
      ^bb0(%in: f32, %out: f32):
        %3 = arith.mulf %out, %in : f32
        linalg.yield %3 : f32
      } -> tensor<8x2xf32>
      return %2 : tensor<8x2xf32>
    }
    ```

    It refuses a body with no such arithmetic. A conversion alone does not count.
  }],
  erasesTarget = false,
  produced = [Tenon_Handle<"hoisted", "The new ops, for `fold_constants`.">]>;

defm FoldScaleAndShift : Tenon_Rewrite<"fold_scale_and_shift", "fold a scale and a shift",
    "Turns sums and products with constants into one product and one sum", [{
    The target is an elementwise `linalg.generic`. If an f32 value goes through three or more additions,
    subtractions, multiplications or divisions by constant inputs of one dimension, as in a batch norm,
    these become a product and a sum that may be fused. The new constants are computed in f64.

    ```mlir before
    !t = tensor<8x2xf32>
    #all = affine_map<(i, c) -> (i, c)>
    #channel = affine_map<(i, c) -> (c)>
    func.func @f(%x: !t) -> !t {
      %mean = arith.constant dense<[1.0, 2.0]> : tensor<2xf32>
      %gain = arith.constant dense<[3.0, 4.0]> : tensor<2xf32>
      %bias = arith.constant dense<[5.0, 6.0]> : tensor<2xf32>
      %0 = linalg.generic {indexing_maps = [#channel, #channel, #channel, #all], iterator_types = ["parallel", "parallel"]}
          ins(%mean, %gain, %bias : tensor<2xf32>, tensor<2xf32>, tensor<2xf32>) outs(%x : !t) {
      ^bb0(%m: f32, %g: f32, %b: f32, %a: f32):
        %1 = arith.subf %a, %m : f32
        %2 = arith.mulf %1, %g : f32
        %3 = arith.addf %2, %b : f32
        linalg.yield %3 : f32
      } -> !t
      return %0 : !t
    }
    ```

    ```mlir script
    transform.tenon.fold_scale_and_shift %root {within, reassociate} : !any
    ```

    ```mlir after
    func.func @f(%arg0: tensor<8x2xf32>) -> tensor<8x2xf32> {
      %cst = arith.constant dense<[3.000000e+00, 4.000000e+00]> : tensor<2xf32>
      %cst_0 = arith.constant dense<[2.000000e+00, -2.000000e+00]> : tensor<2xf32>
      %0 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d1)>, affine_map<(d0, d1) -> (d1)>,
          affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%cst, %cst_0 :
          tensor<2xf32>, tensor<2xf32>) outs(%arg0 : tensor<8x2xf32>) {
      ^bb0(%in: f32, %in_1: f32, %out: f32):
        %1 = arith.mulf %out, %in fastmath<contract> : f32
        %2 = arith.addf %1, %in_1 fastmath<contract> : f32
        linalg.yield %2 : f32
      } -> tensor<8x2xf32>
      return %0 : tensor<8x2xf32>
    }
    ```

    It refuses without `reassociate`, and if a new constant would be subnormal, infinite or NaN.
  }],
  erasesTarget = false,
  options = (ins Tenon_Flag<"Allows results to change by rounding. It is required.">:$reassociate)>;

defm TileConvolution : Tenon_Rewrite<"tile_convolution", "tile the convolution",
    "Cuts a convolution into tiles for threads, each with a buffer for its windows", [{
    The target is a convolution or a pooling with its channels last, or the last elementwise op after
    one. These become an `scf.forall` over tiles. Rows and columns are the last two dimensions of
    positions; along any before them a tile has one step. No bit changes.

    - If the image is padded, concatenated or has its channels apart, each tile copies the part that it
      reads into a buffer, in vector loops. So it does with a weight that is neither a constant nor laid out.
    - A 1 by 1 convolution takes the convolution before it into its tiles, if both weights fit in L2.
    - A depthwise convolution or a pooling whose image is larger than L2 takes the layer before it, if that has
      at most 256 terms. A tile then goes row by row, and keeps only as many rows of that image as a window has.

    ```mlir before
    !x = tensor<1x10x4xf32>
    !w = tensor<3x4x8xf32>
    !y = tensor<1x8x8xf32>
    func.func @f(%x: !x, %w: !w, %y: !y) -> !y {
      %0 = linalg.conv_1d_nwc_wcf ins(%x, %w : !x, !w) outs(%y : !y) -> !y
      return %0 : !y
    }
    ```

    ```mlir script
    %op = transform.structured.match ops{["linalg.conv_1d_nwc_wcf"]} in %root : (!any) -> !any
    transform.tenon.tile_convolution %op {tile = [0, 4, 0]} : !any
    transform.tenon.clean_up %root : !any
    ```

    ```mlir after
    func.func @f(%arg0: tensor<1x10x4xf32>, %arg1: tensor<3x4x8xf32>, %arg2:
        tensor<1x8x8xf32>) -> tensor<1x8x8xf32> {
      %0 = scf.forall (%arg3) in (2) shared_outs(%arg4 = %arg2) -> (tensor<1x8x8xf32>) {
        %1 = affine.apply affine_map<()[s0] -> (s0 * 4)>()[%arg3]
        %extracted_slice = tensor.extract_slice %arg4[0, %1, 0] [1, 4, 8] [1, 1, 1] : tensor<1x8x8xf32> to
            tensor<4x8xf32>
        %extracted_slice_0 = tensor.extract_slice %arg0[0, %1, 0] [1, 6, 4] [1, 1, 1] : tensor<1x10x4xf32> to
            tensor<6x4xf32>
        %2 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d0 + d2, d3)>,
            affine_map<(d0, d1, d2, d3) -> (d2, d3, d1)>, affine_map<(d0, d1, d2, d3) -> (d0, d1)>],
            iterator_types = ["parallel", "parallel", "reduction", "reduction"]} ins(%extracted_slice_0, %arg1 :
            tensor<6x4xf32>, tensor<3x4x8xf32>) outs(%extracted_slice : tensor<4x8xf32>) {
        ^bb0(%in: f32, %in_1: f32, %out: f32):
          %3 = arith.mulf %in, %in_1 : f32
          %4 = arith.addf %out, %3 : f32
          linalg.yield %4 : f32
        } -> tensor<4x8xf32>
        scf.forall.in_parallel {
          tensor.parallel_insert_slice %2 into %arg4[0, %1, 0] [1, 4, 8] [1, 1, 1] : tensor<4x8xf32> into
              tensor<1x8x8xf32>
        }
      }
      return %0 : tensor<1x8x8xf32>
    }
    ```

    It refuses any other op, a body with side effects or no vector form, and a tile that cuts channels or
    columns which a fused layer needs whole.
  }],
  erasesTarget = true,
  options = (ins Tenon_Option<I64ArrayAttr,
      "The rows, the columns and the channels of a tile. 0 leaves a dimension whole.">:$tile),
  produced = [Tenon_Handle<"loop", "The `scf.forall`.">,
              Tenon_Handle<"convolutions", "The convolutions and poolings in it.">]>;

defm ConvolutionTiles : Tenon_Matcher<"convolution_tiles",
    "Chooses the tiles of a convolution that threads take", [{
    It holds for what `tile_convolution` takes. A tile has as many rows as fit in half of L2, up to about
    512 pixels. Its channels are cut too if the weight is large, or the convolution is depthwise.

    ```mlir before
    !x = tensor<1x58x58x64xf32>
    !w = tensor<3x3x64x64xf32>
    !y = tensor<1x56x56x64xf32>
    func.func @f(%x: !x, %w: !w, %y: !y) -> !y {
      %0 = linalg.conv_2d_nhwc_hwcf ins(%x, %w : !x, !w) outs(%y : !y) -> !y
      return %0 : !y
    }
    ```

    ```mlir script
    %op = transform.structured.match ops{["linalg.conv_2d_nhwc_hwcf"]} in %root : (!any) -> !any
    %cpu = transform.param.constant "x86-64-v3" -> !transform.any_param
    transform.annotate %op "tenon.target_cpu" = %cpu : !any, !transform.any_param
    %tile = transform.tenon.match.convolution_tiles %op : (!any) -> !transform.any_param
    transform.annotate %op "tile" = %tile : !any, !transform.any_param
    ```

    ```mlir after
    func.func @f(%arg0: tensor<1x58x58x64xf32>, %arg1: tensor<3x3x64x64xf32>, %arg2:
        tensor<1x56x56x64xf32>) -> tensor<1x56x56x64xf32> {
      %0 = linalg.conv_2d_nhwc_hwcf {tenon.target_cpu = "x86-64-v3", tile = array<i64: 7, 0, 0>} ins(%arg0,
          %arg1 : tensor<1x58x58x64xf32>, tensor<3x3x64x64xf32>) outs(%arg2 :
          tensor<1x56x56x64xf32>) -> tensor<1x56x56x64xf32>
      return %0 : tensor<1x56x56x64xf32>
    }
    ```
  }],
  options = (ins Tenon_Flag<"Holds only where `winograd` gains, and gives tiles for it.">:$winograd),
  produced = [Tenon_Param<"tile", "For `tile_convolution`.">]>;

defm ConvolutionRegisters : Tenon_Matcher<"convolution_registers",
    "Chooses the tile of a convolution that stays in registers", [{
    It holds for a linalg op on tensors that reduces two inputs, and takes the result's last dimension for
    the channels. A tile is a few pixels by one to four vectors of channels, or by one for a depthwise
    convolution. A weight that is in panels already decides the width.

    A *piece* of the weight is one panel for one step of the first reduction loop. Where a weight is over
    twice the size of L2, it pays to let all the pixels of a tile use a piece before the next is read.

    ```mlir before
    !x = tensor<1x58x58x64xf32>
    !w = tensor<3x3x64x64xf32>
    !y = tensor<1x56x56x64xf32>
    func.func @f(%x: !x, %w: !w, %y: !y) -> !y {
      %0 = linalg.conv_2d_nhwc_hwcf ins(%x, %w : !x, !w) outs(%y : !y) -> !y
      return %0 : !y
    }
    ```

    ```mlir script
    %op = transform.structured.match ops{["linalg.conv_2d_nhwc_hwcf"]} in %root : (!any) -> !any
    %cpu = transform.param.constant "x86-64-v3" -> !transform.any_param
    transform.annotate %op "tenon.target_cpu" = %cpu : !any, !transform.any_param
    %tile = transform.tenon.match.convolution_registers %op : (!any) -> !transform.any_param
    transform.annotate %op "tile" = %tile : !any, !transform.any_param
    ```

    ```mlir after
    func.func @f(%arg0: tensor<1x58x58x64xf32>, %arg1: tensor<3x3x64x64xf32>, %arg2:
        tensor<1x56x56x64xf32>) -> tensor<1x56x56x64xf32> {
      %0 = linalg.conv_2d_nhwc_hwcf {tenon.target_cpu = "x86-64-v3", tile = array<i64: 6, 16, 8>} ins(%arg0,
          %arg1 : tensor<1x58x58x64xf32>, tensor<3x3x64x64xf32>) outs(%arg2 :
          tensor<1x56x56x64xf32>) -> tensor<1x56x56x64xf32>
      return %0 : tensor<1x56x56x64xf32>
    }
    ```
  }],
  options = (ins
      Tenon_Option<I64Attr, "Holds only if the last reduction loop has this many steps.">:$min_terms,
      Tenon_Flag<"Holds only for a weight that is worth cutting into pieces.">:$streamed),
  produced = [Tenon_Param<"register_tile", "For `vectorize_contraction`.">,
              Tenon_Param<"layout", "For `pack_weights`.">,
              Tenon_Param<"piece", "The sizes of a piece, for `tile_and_fuse`.">]>;

defm Winograd : Tenon_Rewrite<"winograd", "use Winograd's method",
    "Computes a 3 by 3 convolution with fewer multiplications", [{
    The target is a 3 by 3 convolution of f32 with strides and dilations of 1, and a constant weight. It is
    computed in squares of 4 by 4 results, with 36 multiplications for each pair of channels in place of 144.
    The weight is transformed at compile time. Vector loops transform the image before the products, and
    the products after them, so aim it at the convolution in a tile of `tile_convolution`.

    **Results change by more than rounding**, and an input that is not finite spoils its whole square.
    [Convolutions](../convolutions.md#winograds-method) gives the error.

    ```mlir file=winograd.mlir
    !x = tensor<1x10x10x8xf32>
    !w = tensor<3x3x8x8xf32>
    !y = tensor<1x8x8x8xf32>
    func.func @f(%x: !x, %y: !y) -> !y {
      %w = arith.constant dense<0.5> : !w
      %0 = linalg.conv_2d_nhwc_hwcf ins(%x, %w : !x, !w) outs(%y : !y) -> !y
      return %0 : !y
    }
    module attributes {transform.with_named_sequence} {
      transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
        transform.tenon.winograd %root {within} : !transform.any_op
        transform.yield
      }
    }
    ```

    ```console
    $ tenon-opt winograd.mlir --transform-interpreter | grep 'reduction"'
    ... = linalg.generic ... ins(... : tensor<4x36x8xf32>, tensor<36x8x8xf32>) outs(... : tensor<4x36x8xf32>) {
    ```

    It refuses any other window, type or body, groups, and a weight that is not a constant.
  }],
  erasesTarget = true,
  options = (ins Tenon_Option<I64Attr, "The side of a square of results: 2, or by default 4.">:$side),
  produced = [Tenon_Handle<"products", "The contraction that has all the multiplications by the weight.">]>;

} // let cppNamespace
