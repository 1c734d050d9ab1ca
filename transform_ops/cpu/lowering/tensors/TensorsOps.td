include "interfaces/Rewrite.td"

let advisedWith = []<string> in
defm CleanUp : Tenon_Rewrite<"clean_up", "clean up",
    "Folds constants, merges equal ops and erases unused ones, in one pass", [{
    A safe part of `canonicalize` and `cse`, some of whose rules change results. In the
    body of each target, it:

    - folds integer arithmetic on constants, identities such as `x + 0`, known sizes, casts
      that change nothing, and a select on a constant;
    - inlines an `scf.if` on a constant, and an `scf.for` that runs at most once;
    - merges equal ops that have no effect and no region, other than `tensor.empty`;
    - erases the ops that have no effect and no use.

    It leaves float arithmetic as it is. Under `within` it takes the functions.

    ```mlir before
    func.func @f(%t: tensor<4xf32>, %x: index) -> (index, index) {
      %c0 = arith.constant 0 : index
      %size = tensor.dim %t, %c0 : tensor<4xf32>
      %same = arith.addi %x, %c0 : index
      %a = arith.muli %same, %size : index
      %b = arith.muli %x, %size : index
      return %a, %b : index, index
    }
    ```

    ```mlir script
    transform.tenon.clean_up %root : !any
    ```

    ```mlir after
    func.func @f(%t: tensor<4xf32>, %x: index) -> (index, index) {
      %size = arith.constant 4 : index
      %a = arith.muli %x, %size : index
      return %a, %a : index, index
    }
    ```

    It refuses an op with no region. It erases ops inside the target.
  }], erasesTarget = false>;

let advisedWith = []<string> in
defm DecomposeTensorOp : Tenon_Rewrite<"decompose_tensor_op", "decompose",
    "Rewrites a tensor op that has no form on buffers into ops that have one", [{
    | Target | Becomes |
    |---|---|
    | `linalg.pack`, `linalg.unpack` | a transpose, a reshape, and a fill or a slice for the padding |
    | `tensor.pad`, `concat`, `splat` | fills and insertions |
    | `tensor.generate`, `gather`, `bitcast`; a pad whose value varies | a `linalg.generic` |
    | `tensor.scatter`, a Winograd transform | loops |
    | `arith.select` of tensors on one bit | an `scf.if` |
    | `vector.mask` around an access to a tensor | that access, with a mask |
    | a function or `scf.execute_region` whose blocks pass tensors on | the same with `scf` ops for its branches |
    | `ml_program.global`, with its loads and stores | a `memref.global`, and copies |
    | a `dense_resource` of rank 0, or of `i1`, `i4`, `index` and the like | a `dense` constant |

    Sizes, and a pack's tiles, may be dynamic.

    ```mlir before
    func.func @f(%a: tensor<2xf32>, %b: tensor<2xf32>, %p: i1) -> tensor<2xf32> {
      %r = arith.select %p, %a, %b : tensor<2xf32>
      return %r : tensor<2xf32>
    }
    ```

    ```mlir script
    transform.tenon.decompose_tensor_op %root {within} : !any
    ```

    ```mlir after
    func.func @f(%a: tensor<2xf32>, %b: tensor<2xf32>, %p: i1) -> tensor<2xf32> {
      %r = scf.if %p -> tensor<2xf32> {
        scf.yield %a : tensor<2xf32>
      } else {
        scf.yield %b : tensor<2xf32>
      }
      return %r : tensor<2xf32>
    }
    ```

    It refuses any other op, a global whose size may change, a resource of the wrong
    length, and a Winograd transform of dynamic size.
  }], erasesTarget = true>;

let advisedWith = []<string> in
defm Bufferize : Tenon_Rewrite<"bufferize", "bufferize",
    "Turns a module's tensors into buffers, and frees each after its last use", [{
    An op writes into its destination unless that would destroy elements that are still
    to be read. A public function leaves its tensor arguments as they were, and each of
    its results is a buffer of its own, which the caller frees. A private function may
    overwrite its arguments, and leave its results in them. [Memory](../memory.md) has
    the rules. It takes one pass over each function, whereas MLIR's one-shot analysis
    is quadratic, and wrong for some ops.

    ```mlir before
    func.func @f(%x: tensor<4xf32>, %i: index, %v: f32) -> f32 {
      %a = tensor.insert %v into %x[%i] : tensor<4xf32>
      %r = tensor.extract %a[%i] : tensor<4xf32>
      return %r : f32
    }
    ```

    ```mlir script
    transform.tenon.bufferize %root : !any
    ```

    ```mlir after
    func.func @f(%x: memref<4xf32>, %i: index, %v: f32) -> f32 {
      %a = memref.alloc() {alignment = 64} : memref<4xf32>
      memref.copy %x, %a : memref<4xf32> to memref<4xf32>
      memref.store %v, %a[%i] : memref<4xf32>
      %r = memref.load %a[%i] : memref<4xf32>
      memref.dealloc %a : memref<4xf32>
      return %r : f32
    }
    ```

    It refuses a target that is not a module, and names the first op that has no form
    on buffers; `decompose_tensor_op` removes most of those. An op of another dialect
    needs MLIR's `BufferizableOpInterface`. It refuses sparse tensors too.
  }], erasesTarget = false>;
