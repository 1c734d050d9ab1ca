include "interfaces/Rewrite.td"

let advisedWith = []<string> in
defm ProtectArguments : Tenon_Rewrite<"protect_arguments", "protect arguments",
    "Keeps bufferization from writing into a function's tensor arguments", [{
    Sets `bufferization.writable = false` on each tensor argument that doesn't
    have the attribute, so that the compiled function leaves its inputs as they
    were. Under `within` it takes the public functions.

    ```mlir before
    func.func @same(%x: tensor<4xf32>) -> tensor<4xf32> {
      return %x : tensor<4xf32>
    }
    ```

    ```mlir script
    transform.tenon.protect_arguments %root {within} : !any
    ```

    ```mlir after
    func.func @same(%x: tensor<4xf32> {bufferization.writable = false}) -> tensor<4xf32> {
      return %x : tensor<4xf32>
    }
    ```

    It refuses a declaration, and a function with no such argument.
  }], erasesTarget = false>;

let advisedWith = []<string> in
defm CopyStridedViews : Tenon_Rewrite<"copy_strided_views", "copy views",
    "Keeps bufferization from passing a slice on as if it were contiguous", [{
    Where functions take identity layouts, MLIR's bufferization casts a slice to
    that layout if a size past its first is dynamic, though its rows may have gaps.
    This op copies each operand of a `func.call` or a `func.return` that may be such
    a slice. `outline`, `pin` and `lower_packs` do so for the ones that they cause.

    ```mlir before
    func.func @left(%t: tensor<2x?xf32>, %n: index) -> tensor<2x?xf32> {
      %slice = tensor.extract_slice %t[0, 0] [2, %n] [1, 1] : tensor<2x?xf32> to tensor<2x?xf32>
      return %slice : tensor<2x?xf32>
    }
    ```

    ```mlir script
    transform.tenon.copy_strided_views %root {within} : !any
    transform.apply_patterns to %root { transform.apply_patterns.canonicalization } : !any
    ```

    ```mlir after
    func.func @left(%t: tensor<2x?xf32>, %n: index) -> tensor<2x?xf32> {
      %slice = tensor.extract_slice %t[0, 0] [2, %n] [1, 1] : tensor<2x?xf32> to tensor<2x?xf32>
      %empty = tensor.empty(%n) : tensor<2x?xf32>
      %copy = linalg.copy ins(%slice : tensor<2x?xf32>) outs(%empty : tensor<2x?xf32>) -> tensor<2x?xf32>
      return %copy : tensor<2x?xf32>
    }
    ```

    It refuses an op with no such operand. It follows 256 tensors that may share
    the operand's buffer, and copies if there are more.
  }], erasesTarget = false>;

defm CanDeallocate : Tenon_Matcher<"can_deallocate",
    "Matches a tensor function that MLIR's buffer deallocation can follow", [{
    Ask before bufferizing. It holds for a function that has tensors, and whose
    only heap buffers will be those that bufferization makes: it doesn't
    allocate, free or return a memref, or get one from a call. A loop made of
    branches, or an unregistered op, also refuses it.

    ```mlir before
    func.func @fresh() -> tensor<4xf32> {
      %empty = tensor.empty() : tensor<4xf32>
      return %empty : tensor<4xf32>
    }
    ```

    ```mlir script
    %function = transform.structured.match ops{["func.func"]} in %root : (!any) -> !any
    transform.tenon.match.can_deallocate %function : !any
    ```
  }]>;

let advisedWith = []<string> in
defm AllocateOnStack : Tenon_Rewrite<"allocate_on_stack", "allocate on the stack",
    "Moves the buffers of a parallel loop's iteration to the thread's stack", [{
    A buffer of static size that the body of an `scf.forall` itself allocates and
    frees becomes an alloca, while all of them together fit in `max_bytes`. One in an
    inner loop stays on the heap: MLIR's `alloc_to_alloca` takes those too, and the
    stack then grows with each iteration.

    ```mlir before
    func.func private @use(memref<8xf32>)
    func.func @f() {
      scf.forall (%i) in (4) {
        %scratch = memref.alloc() : memref<8xf32>
        func.call @use(%scratch) : (memref<8xf32>) -> ()
        memref.dealloc %scratch : memref<8xf32>
      }
      return
    }
    ```

    ```mlir script
    transform.tenon.allocate_on_stack %root {within} : !any
    ```

    ```mlir after
    func.func private @use(memref<8xf32>)
    func.func @f() {
      scf.forall (%i) in (4) {
        %scratch = memref.alloca() : memref<8xf32>
        func.call @use(%scratch) : (memref<8xf32>) -> ()
      }
      return
    }
    ```

    It refuses a loop with no such buffer.
  }], erasesTarget = false,
  options = (ins Tenon_Option<I64Attr, "The most stack for one loop; 1.5 MiB by default.">:$max_bytes),
  produced = [Tenon_Handle<"buffers", "The `memref.alloca` ops.">]>;

let advisedWith = []<string> in
defm PlanBuffers : Tenon_Rewrite<"plan_buffers", "plan the buffers",
    "Puts a function's temporary buffers on the stack, or in one arena by liveness", [{
    A temporary is a buffer that one block allocates and frees. The smallest ones go on
    the stack. The others become views of an arena, in which buffers that are never live
    together share memory. Each iteration of a parallel loop has a stack and an arena
    of its own. The module keeps the arenas between calls, and frees them when it is
    unloaded; [Memory](../memory.md) says how.

    ```mlir before
    func.func private @use(memref<8xf32>)
    func.func @f(%n: index) {
      affine.for %i = 0 to %n {
        %scratch = memref.alloc() : memref<8xf32>
        func.call @use(%scratch) : (memref<8xf32>) -> ()
        memref.dealloc %scratch : memref<8xf32>
      }
      return
    }
    ```

    ```mlir script
    transform.tenon.plan_buffers %root {within} : !any
    ```

    ```mlir after
    func.func private @use(memref<8xf32>)
    func.func @f(%n: index) {
      %scratch = memref.alloca() {alignment = 64} : memref<8xf32>
      affine.for %i = 0 to %n {
        func.call @use(%scratch) : (memref<8xf32>) -> ()
      }
      return
    }
    ```

    It refuses a function with no temporary, and one that needs an arena if its module
    is outside the interpreter's root.
  }], erasesTarget = false,
  options = (ins Tenon_Option<I64Attr, "The most stack for a function or a loop's iteration; 32 KiB by default. One that calls a function, or has such a loop in it, gets a 32nd of this.">:$max_stack_bytes)>;
