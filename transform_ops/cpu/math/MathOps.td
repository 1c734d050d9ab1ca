include "interfaces/Rewrite.td"

defm ApproximateMath : Tenon_Rewrite<"approximate_math", "approximate",
    "Replaces an elementary function by inline arithmetic, within 4 ULP", [{
    LLVM calls libm once for each lane of a vector. This op writes out `math.exp`,
    `exp2`, `log`, `log2`, `tanh`, `erf`, `rsqrt`, `sin` and `cos`, and `powf` or `fpowi`
    by a whole constant from -64 to 64, as arithmetic on the whole vector.

    Results change, by at most 4 units in the last place (ULP) from the true value,
    for every argument. NaNs, infinities, signed zeros and denormals come out as
    from libm. A scalar and each lane of a vector give the same bits. f16 and bf16
    are computed as f32. Only `sin` and `cos` branch, for arguments beyond 2^17.

    It uses `math.fma` if the processor has it; `tenon.target_cpu` names another
    than the host. The unit attribute `tenon.at_most_zero` on a `math.exp` promises
    that the argument is never positive, and gets shorter code.

    ```mlir before
    func.func @f(%x: vector<8xf32>) -> vector<8xf32> {
      %three = arith.constant dense<3.0> : vector<8xf32>
      %cube = math.powf %x, %three : vector<8xf32>
      return %cube : vector<8xf32>
    }
    ```

    ```mlir script
    transform.tenon.approximate_math %root {within} : !any
    ```

    ```mlir after
    func.func @f(%x: vector<8xf32>) -> vector<8xf32> {
      %three = arith.constant dense<3.0> : vector<8xf32>
      %square = arith.mulf %x, %x : vector<8xf32>
      %cube = arith.mulf %square, %x : vector<8xf32>
      return %cube : vector<8xf32>
    }
    ```

    It refuses tensors, other element types, and other exponents.
  }], erasesTarget = true,
  options = (ins Tenon_Flag<"Also turns `arith.divf` by a constant of a size from 1 to 2^126 into a product.">:$reciprocals)>;
