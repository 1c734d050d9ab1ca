// The steps of `@tenon_lower_to_llvm`, in their order.

include "interfaces/Rewrite.td"

let advisedWith = []<string> in
defm FreeLibraryName : Tenon_Rewrite<"free_library_name", "free the name",
    "Renames a private function or global that is named like a C function", [{
    Lowered code calls libm and the C library by name. A private definition of
    such a name would get those calls.

    ```mlir before
    func.func private @tanh(%x: f64) -> f64 {
      %y = math.tanh %x : f64
      return %y : f64
    }
    ```

    ```mlir script
    transform.tenon.free_library_name %root {within} : !any
    ```

    ```mlir after
    func.func private @tanh.local(%x: f64) -> f64 {
      %y = math.tanh %x : f64
      return %y : f64
    }
    ```

    It refuses other names, and a symbol that other code can see: a public one, or a
    function with a C interface.
  }], erasesTarget = false>;

let advisedWith = []<string> in
defm ExpandComplex : Tenon_Rewrite<"expand_complex", "expand",
    "Writes an op on complex numbers as arithmetic on their parts", [{
    Sums and products are computed in the parts' own type. Every other function is
    computed in at least f64, and scaled so that no step overflows before the result
    does. Branch cuts and the signs of zeros are those of C's `<complex.h>`.

    Run it before anything that folds: MLIR turns `(a - b) + b` and `log(exp(a))`
    into `a`.

    ```mlir before
    func.func @f(%z: complex<f32>) -> complex<f32> {
      %w = complex.conj %z : complex<f32>
      return %w : complex<f32>
    }
    ```

    ```mlir script
    transform.tenon.expand_complex %root {within} : !any
    ```

    ```mlir after
    func.func @f(%z: complex<f32>) -> complex<f32> {
      %re = complex.re %z : complex<f32>
      %im = complex.im %z : complex<f32>
      %negated = arith.negf %im : f32
      %w = complex.create %re, %negated : complex<f32>
      return %w : complex<f32>
    }
    ```

    It refuses `complex.constant`, `create`, `re` and `im`, which are what remains.
  }], erasesTarget = true>;

let advisedWith = []<string> in
defm LowerToLoops : Tenon_Rewrite<"lower_to_loops", "lower to loops",
    "Lowers a function's linalg, affine and memref ops to loops, loads and stores", [{
    Linalg ops on buffers, affine ops and strided copies become `scf` loops. Slices
    and reshapes become `memref.reinterpret_cast`. Atomic updates of floats compare
    and exchange their bits. Nothing is folded. The memrefs that `split_on_disjoint` has
    tested pass through one cast, which keeps that knowledge for `convert_to_llvm`.

    ```mlir before
    func.func @f(%m: memref<?xf32>, %r: index, %c: index) -> memref<?x?xf32> {
      %v = memref.expand_shape %m [[0, 1]] output_shape [%r, %c] : memref<?xf32> into memref<?x?xf32>
      return %v : memref<?x?xf32>
    }
    ```

    ```mlir script
    transform.tenon.lower_to_loops %root {within} : !any
    ```

    ```mlir after
    func.func @f(%m: memref<?xf32>, %r: index, %c: index) -> memref<?x?xf32> {
      %v = memref.reinterpret_cast %m to offset: [0], sizes: [%r, %c], strides: [%c, 1]
        : memref<?xf32> to memref<?x?xf32>
      return %v : memref<?x?xf32>
    }
    ```

    It refuses an op that is not a function with a body. Handles lose the ops inside
    the function.
  }], erasesTarget = false>;

let advisedWith = []<string> in
defm LowerVectors : Tenon_Rewrite<"lower_vectors", "lower vectors",
    "Lowers a function's vector ops to those that LLVM has", [{
    What remains works on one row at a time. A square transpose of n rows becomes
    n log n shuffles, if n is a power of two. A contraction of over 16,384 products, or
    one that is not a sum, becomes loops. Lanes narrower than a byte take a byte each
    in memory, as scalars do. Only vector ops are folded.

    ```mlir before
    func.func @f(%m: memref<8xi1>, %i: index) -> vector<4xi1> {
      %v = vector.load %m[%i] : memref<8xi1>, vector<4xi1>
      return %v : vector<4xi1>
    }
    ```

    ```mlir script
    transform.tenon.lower_vectors %root {within} : !any
    ```

    ```mlir after
    func.func @f(%m: memref<8xi1>, %i: index) -> vector<4xi1> {
      %bytes = builtin.unrealized_conversion_cast %m : memref<8xi1> to memref<8xi8>
      %wide = vector.load %bytes[%i] : memref<8xi8>, vector<4xi8>
      %bits = arith.trunci %wide : vector<4xi8> to vector<4xi1>
      %v = arith.bitcast %bits : vector<4xi1> to vector<4xi1>
      return %v : vector<4xi1>
    }
    ```

    It refuses a vector of over 65,536 lanes or of over 32,768 in a row, and a scalable
    vector unless the processor is AArch64 or RISC-V. Handles lose the ops inside the
    function.
  }], erasesTarget = false>;

let advisedWith = []<string> in
defm ExpandArithmetic : Tenon_Rewrite<"expand_arithmetic", "expand",
    "Rewrites an op of arith or math that LLVM lacks, or that MLIR lowers wrongly", [{
    Floats of under 32 bits are computed as f32, and converted by integer ops on whole
    vectors unless the processor converts f16 itself. Functions that have no LLVM
    intrinsic, such as `expm1` and `erf`, call libm for each lane. Integer powers,
    rounded divisions, rounding modes, scaled conversions and float tests become simpler
    ops. Nothing that it makes needs the compiler's runtime library.

    ```mlir before
    func.func @f(%x: f32) -> f32 {
      %y = math.expm1 %x : f32
      return %y : f32
    }
    ```

    ```mlir script
    transform.tenon.expand_arithmetic %root {within} : !any
    ```

    ```mlir after
    func.func private @expm1f(f32) -> f32
        attributes {llvm.readnone, passthrough = ["nobuiltin", "nounwind", "willreturn"]}
    func.func @f(%x: f32) -> f32 {
      %y = call @expm1f(%x) : (f32) -> f32
      return %y : f32
    }
    ```

    If the module has its own `@expm1f`, it calls the function of the next wider type.

    It refuses an op that LLVM takes as it is, a call of libm on a scalable vector or with
    every name taken, and a rounding mode on a float wider than f64.
  }], erasesTarget = true>;

let advisedWith = []<string> in
defm LowerToBranches : Tenon_Rewrite<"lower_to_branches", "lower to branches",
    "Lowers a function's `scf` ops to branches", [{
    Parallel loops run in order. A loop frees the stack memory of each iteration, unless
    the next may use it. A narrow counter is widened if its last step could wrap around.

    ```mlir before
    func.func @f(%c: i1, %m: memref<i1>) {
      scf.if %c {
        memref.store %c, %m[] : memref<i1>
      }
      return
    }
    ```

    ```mlir script
    transform.tenon.lower_to_branches %root {within} : !any
    ```

    ```mlir after
    func.func @f(%c: i1, %m: memref<i1>) {
      cf.cond_br %c, ^then, ^end
    ^then:
      memref.store %c, %m[] : memref<i1>
      cf.br ^end
    ^end:
      return
    }
    ```

    It refuses an op that is not a function with a body, and control flow inside an op
    that must keep one block. Handles lose the ops inside the function.
  }], erasesTarget = false>;

let advisedWith = []<string> in
defm ConvertToLlvm : Tenon_Rewrite<"convert_to_llvm", "convert to LLVM",
    "Converts a module's ops to the LLVM dialect, with no folding", [{
    It uses the patterns of MLIR's `convert-to-llvm`, also those of a host's dialects.
    All memory spaces become the default one, and constants of any number type keep
    their bytes. Private functions become internal. LLVM won't inline one that has the
    attribute `tenon.kernel`, so that it is compiled once for all its callers.

    Loads and stores get alias scopes from `llvm.noalias` on memref arguments, from
    `memref.distinct_objects` and from passed tests of `split_on_disjoint`. The data pointer
    of such an argument is also `noalias`, unless the function has atomic ops.

    ```mlir before
    func.func private @f() attributes {tenon.kernel} {
      return
    }
    ```

    ```mlir script
    transform.tenon.convert_to_llvm %root : !any
    ```

    ```mlir after
    llvm.func internal @f() attributes {no_inline, sym_visibility = "private", tenon.kernel} {
      llvm.return
    }
    ```

    An op with no pattern stays, for `match.lowered` to report. It refuses code outside
    any function, a resource of the wrong size, and a definition of a function such as
    `malloc`, which the lowered code calls. Handles lose the ops inside the module.
  }], erasesTarget = false>;

defm MatchLowered : Tenon_Matcher<"lowered",
    "Matches an op in which nothing is left to lower to LLVM", [{
    It refuses the first op of arith, memref, vector or another of MLIR's own input
    dialects that is still there, and names its types. The ops of a host's dialects may
    remain, and casts with them.

    ```mlir before
    llvm.func @f()
    ```

    ```mlir script
    transform.tenon.match.lowered %root : !any
    ```

    ```mlir after
    llvm.func @f()
    ```
  }]>;
