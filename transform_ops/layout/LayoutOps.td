include "interfaces/Rewrite.td"

defm BlockContraction : Tenon_Rewrite<"block_contraction", "block",
    "Turns a matmul-like op into packs, a blocked contraction and an unpack", [{
    The target is a linalg op on tensors, named or generic, with two inputs that
    share a reduction loop. It may be batched, and any operand may be
    transposed. `tiles` gives the tile for m, n and k; where the op has several
    loops of a kind, the innermost one is blocked. The operands become:

    | Operand | Layout |
    |---|---|
    | left | `[batch][M/m][K/k][m][k]` |
    | right | `[batch][N/n][K/k][k][n]` |
    | result | `[batch][M/m][N/n][m][n]` |

    A tile of 0 leaves its dimension whole, and an operand with nothing blocked
    gets no pack. The blocked `linalg.generic` has the target's loops, and then
    one for each tile. Each sum keeps its order.

    A size that is dynamic, or that its tile does not divide, is padded. Along k
    one input of a float contraction is padded with -1 and the other with 0,
    since only adding -0.0 leaves every sum as it is.

    ```mlir before
    func.func @f(%x: tensor<8x32xf32>, %w: tensor<32x64xf32>, %y: tensor<8x64xf32>) -> tensor<8x64xf32> {
      %r = linalg.matmul ins(%x, %w : tensor<8x32xf32>, tensor<32x64xf32>)
          outs(%y : tensor<8x64xf32>) -> tensor<8x64xf32>
      return %r : tensor<8x64xf32>
    }
    ```

    ```mlir script
    transform.tenon.block_contraction %root {within, tiles = [0, 16, 0]} : !any
    ```

    ```mlir after
    func.func @f(%x: tensor<8x32xf32>, %w: tensor<32x64xf32>, %y: tensor<8x64xf32>) -> tensor<8x64xf32> {
      %0 = tensor.empty() : tensor<4x32x16xf32>
      %panels = linalg.pack %w outer_dims_perm = [1, 0] inner_dims_pos = [1] inner_tiles = [16]
          into %0 : tensor<32x64xf32> -> tensor<4x32x16xf32>
      %1 = tensor.empty() : tensor<8x4x16xf32>
      %init = linalg.pack %y inner_dims_pos = [1] inner_tiles = [16]
          into %1 : tensor<8x64xf32> -> tensor<8x4x16xf32>
      %blocked = linalg.generic {
          indexing_maps = [affine_map<(M, N, K, n) -> (M, K)>,
                           affine_map<(M, N, K, n) -> (N, K, n)>,
                           affine_map<(M, N, K, n) -> (M, N, n)>],
          iterator_types = ["parallel", "parallel", "reduction", "parallel"]}
          ins(%x, %panels : tensor<8x32xf32>, tensor<4x32x16xf32>) outs(%init : tensor<8x4x16xf32>) {
      ^bb0(%a: f32, %b: f32, %c: f32):
        %product = arith.mulf %a, %b : f32
        %sum = arith.addf %c, %product : f32
        linalg.yield %sum : f32
      } -> tensor<8x4x16xf32>
      %r = linalg.unpack %blocked inner_dims_pos = [1] inner_tiles = [16]
          into %y : tensor<8x4x16xf32> -> tensor<8x64xf32>
      return %r : tensor<8x64xf32>
    }
    ```

    It refuses an op on buffers or on tensors with an encoding, a body with side
    effects or `linalg.index`, tiles that block nothing, and a tile for k when
    another reduction loop is inside k. Where it has to pad, it refuses a body
    that is not a multiply-add of integers or floats, with or without
    conversions. It refuses to pad k of a float sum whose product cannot be
    -0.0, as that of two unsigned inputs cannot.

    A tile is at most 65,536.
  }],
  erasesTarget = true,
  options = (ins Tenon_Option<I64ArrayAttr,
      "The tiles for m, n and k; 0 leaves one unblocked. Required.">:$tiles),
  produced = [Tenon_Handle<"blocked", "The blocked contraction.">,
              Tenon_Handle<"packs", "The packs, in the order of the operands.">,
              Tenon_Handle<"unpack", "The unpack, unless only k is blocked.">]>;

defm LowerPacks : Tenon_Rewrite<"lower_packs", "lower packs",
    "Turns the packs and unpacks around a linalg op into views", [{
    A pack into the target becomes a `tensor.expand_shape`, an unpack of its
    result becomes a `tensor.collapse_shape`, and their permutations move into
    the indexing maps, so nothing is transposed at run time. Padding becomes a
    `tensor.pad` before and a `tensor.extract_slice` after. A filled or empty
    init is made anew in the new shape. A named op becomes a `linalg.generic`.
    The loops and their order do not change. A slice with dynamic strides that may
    reach a call or a return is copied, for the reason that `copy_strided_views` gives.

    The pack of a constant input is kept, since `fold_constant_layout` makes it
    free. A pack with other users stays for them.

    The rewrite follows a result that stays blocked: the elementwise ops after
    the target are lowered with it, and so is any linalg op that reads or
    accumulates into a result whose layout changes. `keep` holds for the target,
    and for those of the others that have a reduction loop.

    The target may also be a pack or an unpack. It is lowered through the linalg
    ops next to it, or alone if it leaves the elements in their order.

    ```mlir before
    #blocked = affine_map<(I, J, i, j) -> (I, J, i, j)>
    func.func @f(%x: tensor<4x6xf32>) -> tensor<4x6xf32> {
      %0 = tensor.empty() : tensor<2x2x2x3xf32>
      %packed = linalg.pack %x inner_dims_pos = [0, 1] inner_tiles = [2, 3]
          into %0 : tensor<4x6xf32> -> tensor<2x2x2x3xf32>
      %negated = linalg.generic {indexing_maps = [#blocked],
          iterator_types = ["parallel", "parallel", "parallel", "parallel"]}
          outs(%packed : tensor<2x2x2x3xf32>) {
      ^bb0(%a: f32):
        %b = arith.negf %a : f32
        linalg.yield %b : f32
      } -> tensor<2x2x2x3xf32>
      %r = linalg.unpack %negated inner_dims_pos = [0, 1] inner_tiles = [2, 3]
          into %x : tensor<2x2x2x3xf32> -> tensor<4x6xf32>
      return %r : tensor<4x6xf32>
    }
    ```

    ```mlir script
    %op = transform.structured.match ops{["linalg.generic"]} in %root : (!any) -> !any
    transform.tenon.lower_packs %op : !any
    ```

    ```mlir after
    #view = affine_map<(I, J, i, j) -> (I, i, J, j)>
    func.func @f(%x: tensor<4x6xf32>) -> tensor<4x6xf32> {
      %view = tensor.expand_shape %x [[0, 1], [2, 3]] output_shape [2, 2, 2, 3]
          : tensor<4x6xf32> into tensor<2x2x2x3xf32>
      %negated = linalg.generic {indexing_maps = [#view],
          iterator_types = ["parallel", "parallel", "parallel", "parallel"]}
          outs(%view : tensor<2x2x2x3xf32>) {
      ^bb0(%a: f32):
        %b = arith.negf %a : f32
        linalg.yield %b : f32
      } -> tensor<2x2x2x3xf32>
      %r = tensor.collapse_shape %negated [[0, 1], [2, 3]] : tensor<2x2x2x3xf32> into tensor<4x6xf32>
      return %r : tensor<4x6xf32>
    }
    ```

    It lowers each operand that it can, and refuses when there is none. An init
    and its result keep their pack and unpack if the two disagree on the layout,
    if the result is also needed blocked, or if the init only exists blocked. It
    refuses buffers and tensors with an encoding.

    It has no limits.
  }],
  erasesTarget = true,
  options = (ins Tenon_Option<I64ArrayAttr,
      "The positions of operands that stay packed. None by default.">:$keep),
  produced = [Tenon_Handle<"lowered",
      "The op that replaces the target; for a pack or an unpack, the linalg ops next to it.">]>;

defm FoldConstantLayout : Tenon_Rewrite<"fold_constant_layout", "fold",
    "Packs or transposes a constant at compile time", [{
    The target is a `linalg.pack`, a `linalg.transpose`, or another linalg op
    that only permutes its input. Its source is an `arith.constant`, directly or
    through more such ops, static reshapes and casts. The constant is `dense` or
    `dense_resource`, of integers, floats or complex numbers of any width.

    A resource gives a new resource, aligned to at least 64 bytes, which
    all targets with the same layout of it share. Ops that lose their last use
    are erased, and a resource that no op uses is not printed. The original's
    data stays in the context, which other modules may share.

    ```mlir before
    func.func @f() -> tensor<2x2x2xi32> {
      %w = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
      %zero = arith.constant 0 : i32
      %0 = tensor.empty() : tensor<2x2x2xi32>
      %packed = linalg.pack %w padding_value(%zero : i32) outer_dims_perm = [1, 0]
          inner_dims_pos = [1] inner_tiles = [2] into %0 : tensor<2x3xi32> -> tensor<2x2x2xi32>
      return %packed : tensor<2x2x2xi32>
    }
    ```

    ```mlir script
    transform.tenon.fold_constant_layout %root {within} : !any
    ```

    ```mlir after
    func.func @f() -> tensor<2x2x2xi32> {
      %packed = arith.constant dense<[[[1, 2], [4, 5]], [[3, 0], [6, 0]]]> : tensor<2x2x2xi32>
      return %packed : tensor<2x2x2xi32>
    }
    ```

    It refuses a source, a tile size or a needed padding value that is only
    known at run time, a resource that is elided or whose size does not fit its
    type, and tensors with an encoding.

    It also refuses when the constant is more than 16 ops away, and when padding
    would enlarge the stored data by more than `max_growth`. A splat that is
    padded with its own value stays a splat, whatever its size.
  }],
  erasesTarget = true,
  options = (ins Tenon_Option<I64Attr,
      "The bytes that padding may add to a constant. 256 MiB by default.">:$max_growth),
  produced = [Tenon_Handle<"constant", "The new constant.">]>;

defm BindWeights : Tenon_Rewrite<"bind_weights", "bind weights",
    "Makes constants of the weights in .safetensors files", [{
    A weight that is a constant can be packed at compile time. The target is
    one of these, and its name picks a tensor from `files`:

    | Target | Its name | Afterwards |
    |---|---|---|
    | A public function | For each argument: the attribute `tenon.weight`, an exporter's attribute such as `onnx.name`, or a name location | It has constants in place of those arguments. |
    | An op with a `dense_resource` that has no data | The resource's | It has the data. |
    | An `ml_program.global` that is `#ml_program.extern` | Its symbol | It has an initial value. If nothing can write it, its loads are constants. |
    | A constant `memref.global` with no value | Its symbol | It has the data. |

    Names that differ only in punctuation match, as do those with an exporter's
    prefix: `p_fc_weight` and `params['fc']['weight']` both find `fc.weight`.
    `names` gives any other, and names an argument by its position:
    `{arg1 = "fc.weight"}`. An argument whose name is in no file is an input,
    unless it has `tenon.weight`, or its name starts or ends as a tensor's does.
    An empty name in `names` keeps any argument as an input.

    ```sh
    printf '\x3a\0\0\0\0\0\0\0{"fc.w":{"dtype":"I8","shape":[2],"data_offsets":[0,2]}}  \x05\x07' > fc.safetensors
    ```

    ```mlir before
    func.func @f(%x: tensor<2xi8>, %w: tensor<2xi8> {tenon.weight = "fc.w"}) -> tensor<2xi8> {
      %y = arith.muli %x, %w : tensor<2xi8>
      return %y : tensor<2xi8>
    }
    ```

    ```mlir script
    transform.tenon.bind_weights %root {within, files = ["fc.safetensors"]} : !any
    ```

    ```mlir after
    func.func @f(%x: tensor<2xi8>) -> tensor<2xi8> {
      %w = arith.constant dense<[5, 7]> : tensor<2xi8>
      %y = arith.muli %x, %w : tensor<2xi8>
      return %y : tensor<2xi8>
    }
    ```

    A weight of over 256 bytes becomes a resource, which all its uses share.
    Nothing is converted, but a signless integer takes either sign.

    It refuses a file that is cut off or damaged, a name that is missing or
    could mean two tensors, and a tensor of another shape or element type. It
    also refuses an argument that is a buffer, and a function that has a caller.
  }],
  erasesTarget = false,
  options = (ins
      Tenon_Option<StrArrayAttr,
          "The files. A relative path starts at the script's folder.">:$files,
      Tenon_Option<DictionaryAttr,
          "For names in the model, their tensors' names in the files.">:$names),
  produced = [Tenon_Handle<"constants", "The ops that now hold the data.">]>;

defm Prefetch : Tenon_Rewrite<"prefetch", "prefetch",
    "Makes a loop prefetch what a later iteration of an outer loop will read", [{
    The target is an `scf.for` or an `affine.for` on buffers; `within` takes the
    innermost ones. For each load in its body that moves with it, the rewrite finds
    the nearest outer loop that also moves the load, through subviews, and
    prefetches what the load will read `distance` iterations of that loop later.
    Loads within one 64-byte line share a prefetch. The indices are clamped to the
    buffer.

    ```mlir before
    func.func @f(%m: memref<64x64xf32>, %out: memref<64xf32>) {
      affine.for %i = 0 to 64 {
        affine.for %j = 0 to 64 {
          %v = affine.load %m[%i, %j] : memref<64x64xf32>
          affine.store %v, %out[%j] : memref<64xf32>
        }
      }
      return
    }
    ```

    ```mlir script
    transform.tenon.prefetch %root {within} : !any
    transform.apply_patterns to %root { transform.apply_patterns.canonicalization } : !any
    ```

    ```mlir after
    func.func @f(%m: memref<64x64xf32>, %out: memref<64xf32>) {
      %c63 = arith.constant 63 : index
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      affine.for %i = 0 to 64 {
        affine.for %j = 0 to 64 {
          %next = arith.addi %i, %c1 : index
          %below = arith.minsi %next, %c63 : index
          %row = arith.maxsi %below, %c0 : index
          memref.prefetch %m[%row, %j], read, locality<2>, data : memref<64x64xf32>
          %v = affine.load %m[%i, %j] : memref<64x64xf32>
          affine.store %v, %out[%j] : memref<64xf32>
        }
      }
      return
    }
    ```

    `stream_lead` is for data that is laid out in the order of its use, as a packed
    weight is. Where an `scf.for` reads a range of a static buffer without gaps, the
    range that follows is taken to be next. If the loop around it, with at most
    one branch between them, reads the same range again and again, each of its
    iterations prefetches an equal share of that next range. If not, the loop
    prefetches into the nearest cache, `stream_lead` bytes ahead of itself. A loop
    with several streams of that kind is refused: the processor follows them faster
    without hints.

    It refuses a loop with no such load, and one whose step is not constant. It
    leaves `nontemporal` reads alone, prefetches at most 16 groups of 64 lines, and
    looks at most 16 ops outwards. `distance`, `stream_lead` and the step are at
    most 2^20.
  }],
  erasesTarget = false,
  options = (ins
      Tenon_Option<I64Attr, "How many outer iterations to look ahead; 1 by default.">:$distance,
      Tenon_Option<I64Attr, "From 0, for data used once, to 3, for the nearest cache; 2 by default.">:$locality,
      Tenon_Option<I64Attr, "Skips loads that move by fewer bytes in an iteration.">:$min_stride,
      Tenon_Option<I64Attr, "Skips static buffers of fewer bytes.">:$min_bytes,
      Tenon_Option<I64Attr, "Of loads that move together, such as those of jammed rows, follows only so many lines.">:$max_lines,
      Tenon_Option<I64Attr, "If not 0, treats ranges as streams, with this lead in bytes.">:$stream_lead,
      Tenon_Flag<"Skips loads that are not streams.">:$streams_only),
  produced = [Tenon_Handle<"prefetches", "The `memref.prefetch` ops.">],
  handles = [Tenon_Handle<"outer", "The outer loop to follow, instead of the nearest.">]>;

defm PrefetchTile : Tenon_Rewrite<"prefetch_tile", "prefetch the next tile",
    "Makes the busiest pass over a tile prefetch the next tile", [{
    A softmax waits for memory while it finds a row's maximum, and leaves memory
    idle while it computes the powers. The target is an `scf.forall` on buffers
    whose body has several such loops. The one with the most ops prefetches, from
    the first buffer that it reads along a row, what it will read in the next tile.
    It does the same in up to three buffers of that shape that the tile writes.
    The indices are clamped.

    ```mlir before
    func.func @f(%m: memref<8x64xf32>) {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c64 = arith.constant 64 : index
      %zero = arith.constant 0.0 : f32
      scf.forall (%i) in (8) {
        %sum = scf.for %j = %c0 to %c64 step %c1 iter_args(%s = %zero) -> f32 {
          %v = memref.load %m[%i, %j] : memref<8x64xf32>
          %more = arith.addf %s, %v : f32
          scf.yield %more : f32
        }
        scf.for %j = %c0 to %c64 step %c1 {
          %v = memref.load %m[%i, %j] : memref<8x64xf32>
          %share = arith.divf %v, %sum : f32
          memref.store %share, %m[%i, %j] : memref<8x64xf32>
        }
      }
      return
    }
    ```

    ```mlir script
    transform.tenon.prefetch_tile %root {within} : !any
    transform.apply_patterns to %root { transform.apply_patterns.canonicalization } : !any
    ```

    ```mlir after
    func.func @f(%arg0: memref<8x64xf32>) {
      %c63 = arith.constant 63 : index
      %c7 = arith.constant 7 : index
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c64 = arith.constant 64 : index
      %cst = arith.constant 0.000000e+00 : f32
      scf.forall (%arg1) in (8) {
        %0 = scf.for %arg2 = %c0 to %c64 step %c1 iter_args(%arg3 = %cst) -> (f32) {
          %1 = memref.load %arg0[%arg1, %arg2] : memref<8x64xf32>
          %2 = arith.addf %arg3, %1 : f32
          scf.yield %2 : f32
        }
        scf.for %arg2 = %c0 to %c64 step %c1 {
          %1 = arith.addi %arg1, %c1 : index
          %2 = arith.minsi %1, %c7 : index
          %3 = arith.maxsi %2, %c0 : index
          %4 = arith.minsi %arg2, %c63 : index
          %5 = arith.maxsi %4, %c0 : index
          memref.prefetch %arg0[%3, %5], read, locality<2>, data : memref<8x64xf32>
          %6 = memref.load %arg0[%arg1, %arg2] : memref<8x64xf32>
          %7 = arith.divf %6, %0 : f32
          memref.store %7, %arg0[%arg1, %arg2] : memref<8x64xf32>
        }
      }
      return
    }
    ```

    It refuses a tile that prefetches already, and one whose busiest loop is its
    first, or reads no such row, or more than 512 bytes of it in an iteration.
  }],
  erasesTarget = false,
  options = (ins Tenon_Option<I64Attr, "Skips static buffers of fewer bytes.">:$min_bytes),
  produced = [Tenon_Handle<"prefetches", "The `memref.prefetch` ops.">]>;

defm PrefetchCopies : Tenon_Rewrite<"prefetch_copies", "prefetch for the copies",
    "Makes a tile's sums prefetch what its copies will read and write", [{
    A tile that transposes an image touches a few lines of each of many channels,
    which no processor prefetches by itself. The target is an `scf.forall` on
    buffers. A *sum* in it is a nest whose innermost loop carries values, and a
    *copy* is any other nest. The part of a static buffer that a copy covers is
    prefetched by the sum before it, a line in each iteration. For a copy that comes
    before any sum, the last sum prefetches the next tile's part. The indices are
    clamped.

    ```mlir file=copies.mlir
    func.func @f(%in: memref<32x64xf32>, %out: memref<64x4xf32>, %zero: f32) {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c4 = arith.constant 4 : index
      %c32 = arith.constant 32 : index
      scf.forall (%i) in (64) {
        %column = memref.alloca() : memref<32xf32>
        scf.for %k = %c0 to %c32 step %c1 {
          %v = memref.load %in[%k, %i] : memref<32x64xf32>
          memref.store %v, %column[%k] : memref<32xf32>
        }
        scf.for %j = %c0 to %c4 step %c1 {
          %sum = scf.for %k = %c0 to %c32 step %c1 iter_args(%s = %zero) -> f32 {
            %v = memref.load %column[%k] : memref<32xf32>
            %more = arith.addf %s, %v : f32
            scf.yield %more : f32
          }
          memref.store %sum, %out[%i, %j] : memref<64x4xf32>
        }
      }
      return
    }
    module attributes {transform.with_named_sequence} {
      transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
        transform.tenon.prefetch_copies %root {within} : !transform.any_op
        transform.yield
      }
    }
    ```

    ```console
    $ tenon-opt copies.mlir --transform-interpreter | grep memref.prefetch
    memref.prefetch %arg0[...], read, locality<2>, data : memref<32x64xf32>
    ```

    It refuses a tile with no sum, or whose copies touch fewer than 32 separate
    runs. Loops must count from 0 to a constant, and run at most 2^20 times in all.
  }],
  erasesTarget = false,
  options = (ins Tenon_Option<I64Attr, "Skips buffers of fewer bytes.">:$min_bytes),
  produced = [Tenon_Handle<"prefetches", "The `memref.prefetch` ops.">]>;
