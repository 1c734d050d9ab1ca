include "interfaces/Rewrite.td"

defm MatchTarget : Tenon_Matcher<"target",
    "Matches ops whose processor is known, and describes it", [{
    The processor is the one that the attributes `tenon.target_triple` and
    `tenon.target_cpu` name, on the target or on the nearest op around it, or else
    the host. A strategy starts with this op so that a misspelt name is an error.
    With `features`, it chooses between schedules for different processors.

    ```mlir before
    func.func private @f() attributes {tenon.target_triple = "x86_64", tenon.target_cpu = "x86-64-v3"}
    ```

    ```mlir script
    %f = transform.structured.match ops{["func.func"]} in %root : (!any) -> !any
    %bytes = transform.tenon.match.target %f {features = ["avx", "fma"]} : (!any) -> !transform.any_param
    transform.annotate %f "bytes" = %bytes : !any, !transform.any_param
    ```

    ```mlir after
    func.func private @f() attributes {bytes = 32 : i64, tenon.target_triple = "x86_64", tenon.target_cpu = "x86-64-v3"}
    ```

    It refuses an unknown triple, an unknown x86, AArch64, RISC-V or PowerPC
    processor, also where an op inside the target names it, and a processor that
    lacks one of the `features`.
  }],
  options = (ins
      Tenon_Option<StrArrayAttr, "LLVM's names of features that the processor must have.">:$features),
  produced = [Tenon_Param<"vector_bytes", "The size of a vector register.">,
              Tenon_Param<"vector_registers", "How many of them there are.">,
              Tenon_Param<"has_fma", "Whether a fused multiply and add is one instruction.">]>;

let advisedWith = []<string> in
defm RecordEqualSizes : Tenon_Rewrite<"record_equal_sizes", "record equal sizes",
    "Notes which dynamic sizes of a function's arguments must be equal", [{
    A matmul of two `?x?` arguments is undefined unless their inner sizes agree. Once
    the matmul is tiled, nothing shows that any more. This op writes such needs in the
    attribute `tenon.equal_sizes`, from which `check_arguments` later makes tests. The
    symbols of that map are the arguments' dynamic sizes, in order, and its results are
    equal in pairs. What the attribute already holds is kept.

    ```mlir before
    func.func @f(%a: tensor<?x?xf32>, %b: tensor<?x8xf32>, %c: tensor<4x8xf32>) -> tensor<4x8xf32> {
      %r = linalg.matmul ins(%a, %b : tensor<?x?xf32>, tensor<?x8xf32>)
          outs(%c : tensor<4x8xf32>) -> tensor<4x8xf32>
      return %r : tensor<4x8xf32>
    }
    ```

    ```mlir script
    transform.tenon.record_equal_sizes %root {within} : !any
    ```

    ```mlir after
    func.func @f(%a: tensor<?x?xf32>, %b: tensor<?x8xf32>, %c: tensor<4x8xf32>) -> tensor<4x8xf32>
        attributes {tenon.equal_sizes = affine_map<()[s0, s1, s2] -> (s2, s1, s0, 4)>} {
      %r = linalg.matmul ins(%a, %b : tensor<?x?xf32>, tensor<?x8xf32>)
          outs(%c : tensor<4x8xf32>) -> tensor<4x8xf32>
      return %r : tensor<4x8xf32>
    }
    ```

    It looks at the linalg, elementwise, reshaping and copying ops that are sure to run:
    those in the first block, in the functions called from there, and in loops with
    constant bounds. It refuses anything but a public `func.func` with a body. It
    consumes no handle.
  }], erasesTarget = false>;

let advisedWith = []<string> in
defm CheckArguments : Tenon_Rewrite<"check_arguments", "check arguments",
    "Stops a call whose sizes or strides contradict the function", [{
    Compiled code takes static sizes and strides from the types, whatever the caller's
    descriptors say. This op makes a public function start with calls that compare
    them, and the sizes that `record_equal_sizes` noted. At a difference, it prints a
    line such as `error: @f: arg0.strides[0] is 8, but must be 4` to the standard error
    and aborts. A dimension of one element may have any stride, and a memref with no
    elements any strides and offset.

    ```mlir before
    func.func @f(%x: memref<f32>) {
      return
    }
    ```

    ```mlir script
    transform.tenon.check_arguments %root {within} : !any
    ```

    ```mlir after
    func.func @f(%x: memref<f32>) {
      %loose = memref.cast %x : memref<f32> to memref<f32, strided<[], offset: ?>>
      %subject = llvm.mlir.addressof @tenon.text2 : !llvm.ptr
      call @tenon.check1(%loose, %subject) : (memref<f32, strided<[], offset: ?>>, !llvm.ptr) -> ()
      return
    }
    llvm.func @dprintf(i32, !llvm.ptr, ...) -> i32
    llvm.func @abort()
    func.func private @tenon.expect(%got: index, %wanted: index, %format: !llvm.ptr, %subject: !llvm.ptr)
        attributes {llvm.linkage = #llvm.linkage<internal>} {
      %differ = arith.cmpi ne, %got, %wanted : index
      cf.cond_br %differ, ^stop, ^done
    ^stop:
      %stream = arith.constant 2 : i32
      %0 = arith.index_cast %got : index to i64
      %1 = arith.index_cast %wanted : index to i64
      %2 = llvm.call @dprintf(%stream, %format, %subject, %0, %1) vararg(!llvm.func<i32 (i32, ptr, ...)>)
          : (i32, !llvm.ptr, !llvm.ptr, i64, i64) -> i32
      llvm.call @abort() : () -> ()
      llvm.unreachable
    ^done:
      return
    }
    func.func private @tenon.check1(%x: memref<f32, strided<[], offset: ?>>, %subject: !llvm.ptr)
        attributes {llvm.linkage = #llvm.linkage<internal>} {
      %base, %offset = memref.extract_strided_metadata %x : memref<f32, strided<[], offset: ?>> -> memref<f32>, index
      %c0 = arith.constant 0 : index
      %wrong = arith.cmpi ne, %offset, %c0 : index
      cf.cond_br %wrong, ^stop, ^done
    ^stop:
      %format = llvm.mlir.addressof @tenon.text1 : !llvm.ptr
      call @tenon.expect(%offset, %c0, %format, %subject) : (index, index, !llvm.ptr, !llvm.ptr) -> ()
      llvm.unreachable
    ^done:
      return
    }
    llvm.mlir.global private constant @tenon.text1("error: %s.offset is %lld, but must be %lld\0A\00")
    llvm.mlir.global private constant @tenon.text2("@f: arg0\00")
    ```

    Apply it just before the lowering to LLVM, since MLIR's inliner would fold the tests
    away. It refuses a function that still takes a tensor or a memref with no strides,
    and a module that has a `dprintf` or an `abort` of its own. It consumes no handle.
  }], erasesTarget = false>;
