include "interfaces/Rewrite.td"

let cppNamespace = "::tenon::cpu" in {

defm Group : Tenon_Rewrite<"group", "group",
    "Puts an op and the producers worth fusing with it into one region", [{
    The target is a linalg op on tensors, a pad, a concat, a pack or an unpack. It becomes the
    last op of an `scf.execute_region`, a *kernel*, which writes each result into an empty
    tensor of its own. `within` takes consumers first. The attribute `tenon.kernel` has the kind:

    | Kind | Holds |
    |---|---|
    | `contraction` | one long contraction, up to two short ones, and elementwise ops on their results |
    | `convolution` | a convolution or a pooling with its channels last, and what `tile_convolution` fuses with it |
    | `attention` | two contractions with a normalization between them |
    | `normalization` | ops that need a sum or a maximum over each row, and then the row again |
    | `reduction` | a reduction or a pooling, with elementwise ops on its terms and results |
    | `elementwise` | up to 32 elementwise ops, transposes or gathers |

    A producer joins only if no op outside reads it, and if tiles can compute it with nothing
    done twice. Views, concats, pads and widening conversions are copied into each kernel that
    reads them, where they become indexing. Each other producer is listed with its reason in the
    attribute `tenon.left_out`, and in a remark.

    ```mlir before
    !t = tensor<8xf32>
    func.func @f(%x: !t) -> (!t, !t) {
      %0 = linalg.exp ins(%x : !t) outs(%x : !t) -> !t
      %1 = linalg.square ins(%0 : !t) outs(%x : !t) -> !t
      %2 = linalg.abs ins(%1 : !t) outs(%x : !t) -> !t
      return %0, %2 : !t, !t
    }
    ```

    ```mlir script
    %last = transform.structured.match ops{["linalg.abs"]} in %root : (!any) -> !any
    transform.tenon.group %last : !any
    ```

    ```mlir after
    func.func @f(%arg0: tensor<8xf32>) -> (tensor<8xf32>, tensor<8xf32>) {
      %0 = linalg.exp ins(%arg0 : tensor<8xf32>) outs(%arg0 : tensor<8xf32>) -> tensor<8xf32>
      %1 = tensor.empty() : tensor<8xf32>
      %2 = tensor.empty() : tensor<8xf32>
      %3 = scf.execute_region -> tensor<8xf32> no_inline {
        %4 = linalg.square ins(%0 : tensor<8xf32>) outs(%1 : tensor<8xf32>) -> tensor<8xf32>
        %5 = linalg.abs ins(%4 : tensor<8xf32>) outs(%2 : tensor<8xf32>) -> tensor<8xf32>
        scf.yield %5 : tensor<8xf32>
      } {tenon.kernel = "elementwise", tenon.left_out = ["linalg.exp: an op outside the kernel reads it too"]}
      return %0, %3 : tensor<8xf32>, tensor<8xf32>
    }
    ```

    It refuses what `vectorize_kernel` does, since such an op can't be tuned, and an op that is
    in a kernel already.
  }],
  erasesTarget = true,
  handles = [Tenon_Handle<"producer", "An op that must join. If it can't, the target is refused with the reason.">],
  produced = [Tenon_Handle<"kernel", "The `scf.execute_region`.">]>;

defm ShareKernel : Tenon_Rewrite<"share_kernel", "share the kernel",
    "Makes a function of each kernel, and one function of equal ones", [{
    The target is a region that `group` made. Its weights become arguments, so equal layers give
    equal functions, and the targets of one op share those. The last arguments are the tensors
    that the results are written into. The attribute `tenon.flops` is for `tenon-run --profile`.

    ```mlir before
    !t = tensor<8xf32>
    func.func @f(%x: !t, %y: !t) -> (!t, !t) {
      %0 = linalg.exp ins(%x : !t) outs(%x : !t) -> !t
      %1 = linalg.exp ins(%y : !t) outs(%y : !t) -> !t
      return %0, %1 : !t, !t
    }
    ```

    ```mlir script
    transform.tenon.group %root {within} : !any
    transform.tenon.share_kernel %root {within} : !any
    ```

    ```mlir after
    func.func @f(%arg0: tensor<8xf32>, %arg1: tensor<8xf32>) -> (tensor<8xf32>, tensor<8xf32>) {
      %0 = tensor.empty() : tensor<8xf32>
      %1 = call @elementwise_0(%arg0, %0) : (tensor<8xf32>, tensor<8xf32>) -> tensor<8xf32>
      %2 = tensor.empty() : tensor<8xf32>
      %3 = call @elementwise_0(%arg1, %2) : (tensor<8xf32>, tensor<8xf32>) -> tensor<8xf32>
      return %1, %3 : tensor<8xf32>, tensor<8xf32>
    }
    func.func private @elementwise_0(%arg0: tensor<8xf32>, %arg1: tensor<8xf32>) -> tensor<8xf32>
        attributes {tenon.flops = [array<i64: 8>], tenon.kernel = "elementwise"} {
      %0 = linalg.exp ins(%arg0 : tensor<8xf32>) outs(%arg1 : tensor<8xf32>) -> tensor<8xf32>
      return %0 : tensor<8xf32>
    }
    ```

    It refuses any other op, a region with side effects other than assertions, and a module that
    the script may not change.
  }],
  erasesTarget = true,
  produced = [Tenon_Handle<"functions", "Each function, once.">,
              Tenon_Handle<"call", "The call that replaces the target.">]>;

defm KernelTiles : Tenon_Matcher<"kernel",
    "Matches the last op of a kernel, and chooses the tiles that threads take", [{
    It holds for a linalg op that no other one reads, outside any `scf.forall`. The kind is the one
    that `group` would give, so it goes by structure and needs no attribute.

    | Kind | A tile is |
    |---|---|
    | `attention` | two to four vectors of queries of one head |
    | `normalization` | 4 to 16 rows, which stay in the L1 cache between their passes |
    | any other | about 8,192 elements or terms; for a transpose, 32 by 32 |

    ```mlir before
    !t = tensor<64x1024xf32>
    func.func @f(%x: !t) -> !t {
      %0 = linalg.exp ins(%x : !t) outs(%x : !t) -> !t
      return %0 : !t
    }
    ```

    ```mlir script
    %op = transform.structured.match ops{["linalg.exp"]} in %root : (!any) -> !any
    %sizes = transform.tenon.match.kernel %op {kind = "elementwise"} : (!any) -> !transform.any_param
    transform.annotate %op "sizes" = %sizes : !any, !transform.any_param
    ```

    ```mlir after
    func.func @f(%arg0: tensor<64x1024xf32>) -> tensor<64x1024xf32> {
      %0 = linalg.exp {sizes = array<i64: 8, 0>}
          ins(%arg0 : tensor<64x1024xf32>) outs(%arg0 : tensor<64x1024xf32>) -> tensor<64x1024xf32>
      return %0 : tensor<64x1024xf32>
    }
    ```
  }],
  options = (ins Tenon_Option<StrAttr, "The kind that it must be; by default any.">:$kind),
  produced = [Tenon_Param<"sizes", "For `tile_and_fuse`.">,
              Tenon_Param<"innermost", "For `tile_and_fuse`.">]>;

} // let cppNamespace
