include "interfaces/Rewrite.td"

let advisedWith = []<string> in
defm ReleaseHandles : Tenon_Rewrite<"release_handles", "release handles",
    "Empties every handle of the ops inside the target", [{
    This op removes the target's contents from all handles, the callers' too. Use it before
    an op that erases payload without telling the interpreter. `apply_registered_pass` needs
    no such help: Tenon makes it drop the erased ops from every handle.

    ```mlir before
    func.func private @unused()
    ```

    ```mlir script
    %module = transform.tenon.release_handles %root : (!any) -> !any
    %cleaned = transform.apply_registered_pass "symbol-dce" to %module : (!any) -> !any
    ```

    ```mlir after
    module {
    }
    ```

    It changes no payload and refuses no op.
  }], erasesTarget = false,
  produced = [Tenon_Handle<"scope", "The target, in a handle that may be consumed.">]>;

let advisedWith = []<string> in
defm SerializeForall : Tenon_Rewrite<"serialize_forall", "serialize",
    "Keeps a parallel loop on one thread if it is too short to share", [{
    Waking other threads takes microseconds. An `scf.forall` on buffers that is
    known to run at most `max_ops` ops becomes a nest of `scf.for`. A branch counts
    as its longest side, and a linalg op or a copy counts for each element.

    ```mlir before
    func.func @f(%m: memref<4xf32>, %v: f32) {
      scf.forall (%i) in (4) {
        memref.store %v, %m[%i] : memref<4xf32>
      }
      return
    }
    ```

    ```mlir script
    transform.tenon.serialize_forall %root {within} : !any
    ```

    ```mlir after
    func.func @f(%m: memref<4xf32>, %v: f32) {
      %c0 = arith.constant 0 : index
      %c4 = arith.constant 4 : index
      %c1 = arith.constant 1 : index
      scf.for %i = %c0 to %c4 step %c1 {
        memref.store %v, %m[%i] : memref<4xf32>
      }
      return
    }
    ```

    It refuses a loop that is mapped to a device, and one that holds a call, an
    alloca, a loop with no constant bound, or ops nested over 16 deep.
  }], erasesTarget = true,
  options = (ins Tenon_Option<I64Attr, "The most ops that the loop may run; 100,000 by default.">:$max_ops),
  produced = [Tenon_Handle<"loop", "The outermost `scf.for`.">]>;

let advisedWith = []<string> in
defm LowerToOpenMp : Tenon_Rewrite<"lower_to_openmp", "lower to OpenMP",
    "Shares a parallel loop's iterations among threads", [{
    An `scf.forall` or `scf.parallel` on buffers becomes one OpenMP loop with a static
    schedule: each thread gets one stretch of the iterations, in row-major order. With the
    attribute `tenon.shares = "on_demand"`, a thread that is free takes the next few. With
    `tenon.min_iterations`, a loop that has fewer stays on the calling thread.

    A loop with reductions is cut into at most 64 runs. Each run is reduced in order, and
    then their results are, so the result doesn't depend on the number of threads.

    ```mlir before
    func.func @f(%m: memref<4xf32>, %v: f32) {
      scf.forall (%i) in (4) {
        memref.store %v, %m[%i] : memref<4xf32>
      }
      return
    }
    ```

    ```mlir script
    transform.tenon.lower_to_openmp %root {within} : !any
    transform.apply_dce to %root : !any
    transform.apply_cse to %root : !any
    ```

    ```mlir after
    func.func @f(%m: memref<4xf32>, %v: f32) {
      %c4 = arith.constant 4 : index
      omp.parallel {
        %c0 = arith.constant 0 : index
        %c1 = arith.constant 1 : index
        omp.wsloop nowait schedule(static) {
          omp.loop_nest (%i) : index = (%c0) to (%c4) step (%c1) {
            memref.alloca_scope {
              memref.store %v, %m[%i] : memref<4xf32>
            }
            omp.yield
          }
        }
        omp.terminator
      }
      return
    }
    ```

    It refuses a loop inside an `omp.parallel`, and a reduction that is not one sum, product,
    minimum, maximum or bitwise op. Such a loop stays on one thread.
  }], erasesTarget = true,
  options = (ins Tenon_Flag<"Also takes reductions by `addf`, `mulf`, `maxnumf` and `minnumf`, whose results can depend on the order.">:$reassociate,
                 Tenon_Flag<"Takes only loops with the attribute `tenon.shares`, as `parallelize` makes them.">:$only_marked)>;

let advisedWith = []<string> in
defm FlattenAllocaScope : Tenon_Rewrite<"flatten_alloca_scope", "flatten",
    "Replaces a `memref.alloca_scope` by a save and a restore of the stack", [{
    MLIR cannot lower a scope that holds a loop or a branch, and
    `convert-scf-to-openmp` puts one around each parallel loop's body. In such a
    body, allocas of static size move to where the thread starts, so that it makes
    them once. Those with no alignment get that of a cache line.

    ```mlir before
    func.func private @use(memref<?xf32>)
    func.func @f(%n: index) {
      memref.alloca_scope {
        %buffer = memref.alloca(%n) : memref<?xf32>
        func.call @use(%buffer) : (memref<?xf32>) -> ()
      }
      return
    }
    ```

    ```mlir script
    transform.tenon.flatten_alloca_scope %root {within} : !any
    ```

    ```mlir after
    func.func private @use(memref<?xf32>)
    func.func @f(%n: index) {
      %top = llvm.intr.stacksave : !llvm.ptr
      %buffer = memref.alloca(%n) : memref<?xf32>
      call @use(%buffer) : (memref<?xf32>) -> ()
      llvm.intr.stackrestore %top : !llvm.ptr
      return
    }
    ```

    It refuses any other op.
  }], erasesTarget = true>;

let advisedWith = []<string> in
defm StoreAsBytes : Tenon_Rewrite<"store_as_bytes", "store as bytes",
    "Retypes a large LLVM global as an array of bytes", [{
    LLVM prints and parses an array of floats element by element, which takes
    half a minute for 16 MB; the same bytes as `i8` take under a second. Pointers
    are opaque, so no user of the global changes. Its alignment becomes at least
    64 bytes.

    ```mlir before
    llvm.mlir.global private constant @w(dense<[1, 2]> : tensor<2xi16>) : !llvm.array<2 x i16>
    ```

    ```mlir script
    transform.tenon.store_as_bytes %root {within, min_bytes = 4} : !any
    ```

    ```mlir after
    llvm.mlir.global private constant @w(dense<[1, 0, 2, 0]> : tensor<4xi8>) {alignment = 64} : !llvm.array<4 x i8>
    ```

    It refuses a splat, an elided resource, a small global, elements that are
    not 16, 32 or 64 bits wide, and a processor whose byte order is not that of the
    machine that compiles.
  }], erasesTarget = false,
  options = (ins Tenon_Option<I64Attr, "The smallest global to retype; 4096 by default.">:$min_bytes)>;
