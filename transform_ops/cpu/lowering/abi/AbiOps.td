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
