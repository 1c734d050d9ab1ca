include "interfaces/Rewrite.td"

let cppNamespace = "::tenon::cpu" in {

defm FormDotProducts : Tenon_Rewrite<"form_dot_products", "form dot products",
    "Gives a contraction of narrow types the form that a dot instruction takes", [{
    The target sums products of integers of up to 16 bits into i32, or of bf16 into f32: a matmul
    or a convolution, quantized or not. Each factor may have a zero point, in the body or in an op
    before it: a scalar, or one for each row or channel. A reduction loop is split, so that the last loop has the two or four terms that the
    processor multiplies in one 32-bit lane. A kernel makes a `vector.contract` of that loop, for
    `select_dot`. Terms that are left over get a second contraction.

    The inputs are converted to the widths and signs that the instruction takes. Zero points become
    a correction after the sum, which `fold_constants` computes for a constant weight. Integer
    results stay exact: nothing saturates.

    ```mlir before
    func.func @f(%x: tensor<3x8xi16>, %w: tensor<8x5xi16>, %y: tensor<3x5xi32>) -> tensor<3x5xi32> {
      %r = linalg.matmul ins(%x, %w : tensor<3x8xi16>, tensor<8x5xi16>) outs(%y : tensor<3x5xi32>) -> tensor<3x5xi32>
      return %r : tensor<3x5xi32>
    }
    ```

    ```mlir script
    transform.tenon.form_dot_products %root {within, triple = "x86_64", cpu = "haswell"} : !any
    ```

    ```mlir after
    #map = affine_map<(d0, d1, d2, d3) -> (d0, d2 * 2 + d3)>
    #map1 = affine_map<(d0, d1, d2, d3) -> (d2 * 2 + d3, d1)>
    #map2 = affine_map<(d0, d1, d2, d3) -> (d2, d3)>
    #map3 = affine_map<(d0, d1, d2, d3) -> (d0, d1)>
    func.func @f(%arg0: tensor<3x8xi16>, %arg1: tensor<8x5xi16>, %arg2: tensor<3x5xi32>) -> tensor<3x5xi32> {
      %0 = tensor.empty() : tensor<4x2xi8>
      %1 = linalg.generic {indexing_maps = [#map, #map1, #map2, #map3], iterator_types = ["parallel", "parallel", "reduction", "reduction"]}
          ins(%arg0, %arg1, %0 : tensor<3x8xi16>, tensor<8x5xi16>, tensor<4x2xi8>) outs(%arg2 : tensor<3x5xi32>) {
      ^bb0(%in: i16, %in_0: i16, %in_1: i8, %out: i32):
        %2 = arith.extsi %in : i16 to i32
        %3 = arith.extsi %in_0 : i16 to i32
        %4 = arith.muli %2, %3 {tenon.dot} : i32
        %5 = arith.addi %out, %4 : i32
        linalg.yield %5 : i32
      } -> tensor<3x5xi32>
      return %1 : tensor<3x5xi32>
    }
    ```

    It refuses other types and bodies, a processor with no such instruction, and reductions that are
    all shorter than the instruction or run over a window.
  }],
  erasesTarget = true,
  options = (ins
      Tenon_Option<StrAttr, "LLVM's target triple; by default as for `match.target`.">:$triple,
      Tenon_Option<StrAttr, "LLVM's name of the processor.">:$cpu,
      Tenon_Flag<"Allows `vdpbf16ps`, which reorders a sum and takes denormals for zeros.">:$bf16),
  produced = [Tenon_Handle<"contraction", "The contraction with the split loop.">]>;

defm SelectDot : Tenon_Rewrite<"select_dot", "select a dot instruction",
    "Turns a `vector.contract` of narrow types into the processor's dot instructions", [{
    The target has any shape and maps. Its operands are narrow, or are extended just before it, with
    `arith.extui` for unsigned ones. It is fastest where the terms of each result lie side by side.

    | Operands | Sum | Instruction |
    |---|---|---|
    | unsigned and signed bytes | i32 | `vpdpbusd`, with AVX-512 VNNI or AVX-VNNI |
    | bytes of one sign | i32 | `sdot` or `udot`, with NEON's dot products |
    | any bytes, or signed 16-bit integers | i32 | `vpdpwssd` with VNNI, or else `pmaddwd` and an addition |
    | bf16 | f32 | `vdpbf16ps`, with `bf16` |

    None of the integer instructions saturates, so results stay exact.

    ```mlir before
    func.func @f(%a: vector<2xi16>, %b: vector<4x2xi16>, %c: vector<4xi32>) -> vector<4xi32> {
      %r = vector.contract {iterator_types = ["parallel", "reduction"], indexing_maps = [
          affine_map<(n, k) -> (k)>, affine_map<(n, k) -> (n, k)>, affine_map<(n, k) -> (n)>]}
          %a, %b, %c : vector<2xi16>, vector<4x2xi16> into vector<4xi32>
      return %r : vector<4xi32>
    }
    ```

    ```mlir script
    transform.tenon.select_dot %root {within, triple = "x86_64", cpu = "haswell"} : !any
    ```

    ```mlir after
    func.func @f(%arg0: vector<2xi16>, %arg1: vector<4x2xi16>, %arg2: vector<4xi32>) -> vector<4xi32> {
      %0 = vector.bitcast %arg0 : vector<2xi16> to vector<1xi32>
      %1 = vector.extract %0[0] : i32 from vector<1xi32>
      %2 = vector.broadcast %1 : i32 to vector<4xi32>
      %3 = vector.bitcast %2 : vector<4xi32> to vector<8xi16>
      %4 = vector.shape_cast %arg1 : vector<4x2xi16> to vector<8xi16>
      %5 = llvm.call_intrinsic "llvm.x86.sse2.pmadd.wd"(%3, %4) : (vector<8xi16>, vector<8xi16>) -> vector<4xi32>
      %6 = arith.addi %arg2, %5 : vector<4xi32>
      return %6 : vector<4xi32>
    }
    ```

    It refuses other types, a masked or scalable op, a scalar result, over 262,144 products, and a
    processor with no such instruction.
  }],
  erasesTarget = true,
  options = (ins
      Tenon_Option<StrAttr, "LLVM's target triple; by default as for `match.target`.">:$triple,
      Tenon_Option<StrAttr, "LLVM's name of the processor.">:$cpu,
      Tenon_Flag<"Allows `vdpbf16ps`, which reorders a sum and takes denormals for zeros.">:$bf16,
      Tenon_Flag<"Writes the instruction out as plain vector ops, to test a kernel on a machine that lacks it.">:$emulate)>;

defm WidenSum : Tenon_Rewrite<"widen_sum", "widen the sum",
    "Keeps a sum of f16 or bf16 in f32, and rounds it once", [{
    A product that is the term is computed in f32 too. The result is closer to the true value, and the
    kernel converts nothing in its inner loop.

    ```mlir before
    func.func @f(%x: tensor<8xbf16>, %sum: tensor<bf16>) -> tensor<bf16> {
      %r = linalg.reduce { arith.addf } ins(%x : tensor<8xbf16>) outs(%sum : tensor<bf16>) dimensions = [0]
      return %r : tensor<bf16>
    }
    ```

    ```mlir script
    transform.tenon.widen_sum %root {within, extra_precision} : !any
    ```

    ```mlir after
    #map = affine_map<() -> ()>
    #map1 = affine_map<(d0) -> (d0)>
    #map2 = affine_map<(d0) -> ()>
    func.func @f(%arg0: tensor<8xbf16>, %arg1: tensor<bf16>) -> tensor<bf16> {
      %0 = tensor.empty() : tensor<f32>
      %1 = linalg.generic {indexing_maps = [#map, #map], iterator_types = []}
          ins(%arg1 : tensor<bf16>) outs(%0 : tensor<f32>) {
      ^bb0(%in: bf16, %out: f32):
        %5 = arith.extf %in : bf16 to f32
        linalg.yield %5 : f32
      } -> tensor<f32>
      %2 = linalg.generic {indexing_maps = [#map1, #map2], iterator_types = ["reduction"]}
          ins(%arg0 : tensor<8xbf16>) outs(%1 : tensor<f32>) {
      ^bb0(%in: bf16, %out: f32):
        %5 = arith.extf %in : bf16 to f32
        %6 = arith.addf %out, %5 : f32
        linalg.yield %6 : f32
      } -> tensor<f32>
      %3 = tensor.empty() : tensor<bf16>
      %4 = linalg.generic {indexing_maps = [#map, #map], iterator_types = []}
          ins(%2 : tensor<f32>) outs(%3 : tensor<bf16>) {
      ^bb0(%in: f32, %out: bf16):
        %5 = arith.truncf %in : f32 to bf16
        linalg.yield %5 : bf16
      } -> tensor<bf16>
      return %4 : tensor<bf16>
    }
    ```

    It refuses any other reduction, and any target without `extra_precision`.
  }],
  erasesTarget = true,
  options = (ins Tenon_Flag<"Allows the change of rounding.">:$extra_precision),
  produced = [Tenon_Handle<"sum", "The reduction in f32.">]>;

defm HoistConversions : Tenon_Rewrite<"hoist_conversions", "hoist conversions",
    "Moves the widening of a contraction's inputs into ops of their own", [{
    Inside the body, an element is converted each time it is read. As ops of their own, the rows are
    converted once, by the kernel that produces them, and a weight a panel at a time. No bit changes.

    ```mlir before
    func.func @f(%x: tensor<3x8xf32>, %w: tensor<8x5xbf16>, %y: tensor<3x5xf32>) -> tensor<3x5xf32> {
      %r = linalg.matmul ins(%x, %w : tensor<3x8xf32>, tensor<8x5xbf16>) outs(%y : tensor<3x5xf32>) -> tensor<3x5xf32>
      return %r : tensor<3x5xf32>
    }
    ```

    ```mlir script
    transform.tenon.hoist_conversions %root {within} : !any
    ```

    ```mlir after
    #map = affine_map<(d0, d1) -> (d0, d1)>
    #map1 = affine_map<(d0, d1, d2) -> (d0, d2)>
    #map2 = affine_map<(d0, d1, d2) -> (d2, d1)>
    #map3 = affine_map<(d0, d1, d2) -> (d0, d1)>
    func.func @f(%arg0: tensor<3x8xf32>, %arg1: tensor<8x5xbf16>, %arg2: tensor<3x5xf32>) -> tensor<3x5xf32> {
      %0 = tensor.empty() : tensor<8x5xf32>
      %1 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel"]}
          ins(%arg1 : tensor<8x5xbf16>) outs(%0 : tensor<8x5xf32>) {
      ^bb0(%in: bf16, %out: f32):
        %3 = arith.extf %in : bf16 to f32
        linalg.yield %3 : f32
      } -> tensor<8x5xf32>
      %2 = linalg.generic {indexing_maps = [#map1, #map2, #map3], iterator_types = ["parallel", "parallel", "reduction"]}
          ins(%arg0, %1 : tensor<3x8xf32>, tensor<8x5xf32>) outs(%arg2 : tensor<3x5xf32>) {
      ^bb0(%in: f32, %in_0: f32, %out: f32):
        %3 = arith.mulf %in, %in_0 : f32
        %4 = arith.addf %out, %3 : f32
        linalg.yield %4 : f32
      } -> tensor<3x5xf32>
      return %2 : tensor<3x5xf32>
    }
    ```

    It refuses a contraction that converts no input to a wider float, and one that `form_dot_products` made.
  }],
  erasesTarget = true,
  produced = [Tenon_Handle<"contraction", "The contraction of the wide inputs.">]>;

defm JoinConstants : Tenon_Rewrite<"join_constants", "join constants",
    "Makes one constant of a `tensor.concat` of integer constants", [{
    An export often unpacks the low and the high halves of a weight's bytes apart, and then stacks
    them. `fold_constants` computes the halves, and this op joins them for `pack_nibbles`.

    ```mlir before
    func.func @f() -> tensor<2x2xi8> {
      %low = arith.constant dense<[[1], [2]]> : tensor<2x1xi8>
      %high = arith.constant dense<[[3], [4]]> : tensor<2x1xi8>
      %r = tensor.concat dim(1) %low, %high : (tensor<2x1xi8>, tensor<2x1xi8>) -> tensor<2x2xi8>
      return %r : tensor<2x2xi8>
    }
    ```

    ```mlir script
    transform.tenon.join_constants %root {within} : !any
    ```

    ```mlir after
    func.func @f() -> tensor<2x2xi8> {
      %cst = arith.constant dense<[[1, 3], [2, 4]]> : tensor<2x2xi8>
      return %cst : tensor<2x2xi8>
    }
    ```

    It refuses other element types, dynamic sizes, and a piece that is a splat or has another use.
  }],
  erasesTarget = true,
  produced = [Tenon_Handle<"constant", "The new constant.">]>;

defm PackNibbles : Tenon_Rewrite<"pack_nibbles", "pack nibbles",
    "Stores a constant weight of 4-bit values eight to a word", [{
    The target is a contraction whose weight is computed from a constant of integers. If that passes
    through an integer with at most 16 values, those values are computed now and stored in 32-bit
    words, with eight terms of one column in each. A vector of words then gives eight vectors of the
    weight, for two ops each. It does not matter how the export stored them: as `i4` elements, or
    as parts of bytes or words in any order, signed or not. For a sum of floats, a constant of over
    65,536 wider integers counts too, if they span at most 16 values. No bit of the result changes.

    ```mlir before
    func.func @f(%x: tensor<8xf32>, %y: tensor<2xf32>) -> tensor<2xf32> {
      %stored = arith.constant dense<[[0, 1, 2, 3, 4, 5, 6, 7], [-1, -2, -3, -4, -5, -6, -7, -8]]> : tensor<2x8xi4>
      %empty = tensor.empty() : tensor<2x8xf32>
      %w = linalg.copy ins(%stored : tensor<2x8xi4>) outs(%empty : tensor<2x8xf32>) -> tensor<2x8xf32>
      %r = linalg.matvec ins(%w, %x : tensor<2x8xf32>, tensor<8xf32>) outs(%y : tensor<2xf32>) -> tensor<2xf32>
      return %r : tensor<2xf32>
    }
    ```

    ```mlir script
    transform.tenon.pack_nibbles %root {within} : !any
    ```

    ```mlir after
    #map = affine_map<(d0, d1, d2) -> (d0, d1)>
    #map1 = affine_map<(d0, d1, d2) -> (d0, d1, d2)>
    #map2 = affine_map<(d0, d1) -> (d0, d1)>
    func.func @f(%arg0: tensor<8xf32>, %arg1: tensor<2xf32>) -> tensor<2xf32> {
      %0 = tensor.empty() : tensor<2x8xf32>
      %cst = arith.constant dense<[[-19088744], [19088743]]> : tensor<2x1xi32>
      %1 = tensor.empty() : tensor<2x1x8xf32>
      %2 = linalg.generic {indexing_maps = [#map, #map1], iterator_types = ["parallel", "parallel", "parallel"]}
          ins(%cst : tensor<2x1xi32>) outs(%1 : tensor<2x1x8xf32>) {
      ^bb0(%in: i32, %out: f32):
        %5 = linalg.index 2 : index
        %6 = arith.index_cast %5 : index to i32
        %c4_i32 = arith.constant 4 : i32
        %7 = arith.muli %6, %c4_i32 : i32
        %c15_i32 = arith.constant 15 : i32
        %c16_i32 = arith.constant 16 : i32
        %8 = arith.andi %7, %c16_i32 : i32
        %9 = arith.shrui %in, %8 : i32
        %c15_i32_0 = arith.constant 15 : i32
        %10 = arith.andi %7, %c15_i32_0 : i32
        %c150_i32 = arith.constant 150 : i32
        %11 = arith.subi %c150_i32, %10 : i32
        %c23_i32 = arith.constant 23 : i32
        %12 = arith.shli %11, %c23_i32 : i32
        %13 = arith.shli %c15_i32, %10 : i32
        %14 = arith.ori %12, %13 : i32
        %c2139095040_i32 = arith.constant 2139095040 : i32
        %15 = arith.ori %9, %c2139095040_i32 : i32
        %16 = arith.andi %15, %14 : i32
        %17 = arith.bitcast %12 : i32 to f32
        %cst_1 = arith.constant -8.000000e+00 : f32
        %18 = arith.subf %17, %cst_1 : f32
        %19 = arith.bitcast %16 : i32 to f32
        %20 = arith.subf %19, %18 : f32
        linalg.yield %20 : f32
      } -> tensor<2x1x8xf32>
      %collapsed = tensor.collapse_shape %2 [[0], [1, 2]] : tensor<2x1x8xf32> into tensor<2x8xf32>
      %3 = linalg.generic {indexing_maps = [#map2, #map2], iterator_types = ["parallel", "parallel"]}
          ins(%collapsed : tensor<2x8xf32>) outs(%0 : tensor<2x8xf32>) {
      ^bb0(%in: f32, %out: f32):
        linalg.yield %in : f32
      } -> tensor<2x8xf32>
      %4 = linalg.matvec
          ins(%3, %arg0 : tensor<2x8xf32>, tensor<8xf32>) outs(%arg1 : tensor<2xf32>) -> tensor<2xf32>
      return %4 : tensor<2xf32>
    }
    ```

    It refuses what `tile_contraction` does, and a weight with no such integer.
  }],
  erasesTarget = false,
  produced = [Tenon_Handle<"words", "The new constants.">]>;

} // let cppNamespace
