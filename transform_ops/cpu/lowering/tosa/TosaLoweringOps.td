include "interfaces/Rewrite.td"

let advisedWith = []<string> in
defm LowerTosa : Tenon_Rewrite<"lower_tosa", "lower TOSA",
    "Turns a TOSA op into linalg, with the values that the specification gives", [{
    Arithmetic becomes linalg ops on tensors, control flow `scf`, and a variable an
    `ml_program.global`, together with its reads and writes. Any size may be
    dynamic. The results keep their types, unsigned and quantized ones included.
    It uses none of MLIR's TOSA conversions or folders, several of which give
    wrong values. [TOSA](../tosa.md) says what each op becomes.

    ```mlir before
    func.func @peak(%x: tensor<4xf32>) -> tensor<1xf32> {
      %peak = tosa.reduce_max %x {axis = 0 : i32} : (tensor<4xf32>) -> tensor<1xf32>
      return %peak : tensor<1xf32>
    }
    ```

    ```mlir script
    transform.tenon.lower_tosa %root {within} : !any
    ```

    ```mlir after
    func.func @peak(%x: tensor<4xf32>) -> tensor<1xf32> {
      %least = arith.constant 0xFF800000 : f32
      %empty = tensor.empty() : tensor<f32>
      %start = linalg.fill ins(%least : f32) outs(%empty : tensor<f32>) -> tensor<f32>
      %reduced = linalg.reduce ins(%x : tensor<4xf32>) outs(%start : tensor<f32>) dimensions = [0]
        (%element: f32, %best: f32) {
          %greater = arith.maximumf %element, %best : f32
          linalg.yield %greater : f32
        }
      %peak = tensor.expand_shape %reduced [] output_shape [1] : tensor<f32> into tensor<1xf32>
      return %peak : tensor<1xf32>
    }
    ```

    It refuses `tosa.custom`, an op whose sizes or element types contradict each
    other, and an operand of unknown rank. With `skip_refused`, an op learns
    ranks from the ops that were lowered before it. A shape is computed at each op
    that takes it, and erased with the last; one that is used elsewhere is refused.

    Constants that only the target used are erased too.
  }], erasesTarget = true>;

let advisedWith = []<string> in
defm LowerQuantCast : Tenon_Rewrite<"lower_quant_cast", "lower a quantized cast",
    "Turns a `quant.qcast` or a `quant.dcast` into arithmetic on the stored integers", [{
    Scales may be per tensor, per channel or per block. Quantizing rounds to the
    nearest integer, ties to even, and saturates; a NaN gives the integer in range
    that is nearest to 0. MLIR's `lower-quant-ops` truncates instead, and gives
    poison past the storage type. `use_storage_types` removes the casts that are
    left.

    ```mlir before
    !q = !quant.uniform<i8:f32, 0.5:3>
    func.func @real(%x: !q) -> f32 {
      %y = quant.dcast %x : !q to f32
      return %y : f32
    }
    ```

    ```mlir script
    transform.tenon.lower_quant_cast %root {within} : !any
    transform.tenon.use_storage_types %root : !any
    ```

    ```mlir after
    func.func @real(%x: i8) -> f32 {
      %zero_point = arith.constant 3.0 : f32
      %scale = arith.constant 0.5 : f32
      %stored = arith.sitofp %x : i8 to f32
      %centered = arith.subf %stored, %zero_point : f32
      %y = arith.mulf %centered, %scale : f32
      return %y : f32
    }
    ```

    It refuses a tensor of unknown rank, and a quantized type that has no scale.
  }], erasesTarget = true>;

let advisedWith = []<string> in
defm UseStorageTypes : Tenon_Rewrite<"use_storage_types", "use storage types",
    "Replaces a module's quantized types with the integers that store them", [{
    No buffer can hold a `!quant` or a `!tosa.mxint8` element. `lower_tosa`
    computes on the stored integers, and leaves casts where such a tensor is
    passed on. This op changes the types throughout a module, in signatures too,
    and removes those casts. The target is the module or one of the casts, and
    `within` takes each module's first cast.

    ```mlir before
    !q = !quant.uniform<i8:f32, 0.5:3>
    func.func @same(%x: tensor<4x!q>) -> tensor<4x!q> {
      %y = tosa.identity %x : (tensor<4x!q>) -> tensor<4x!q>
      return %y : tensor<4x!q>
    }
    ```

    ```mlir script
    transform.tenon.lower_tosa %root {within} : !any
    transform.tenon.use_storage_types %root : !any
    ```

    ```mlir after
    func.func @same(%x: tensor<4xi8>) -> tensor<4xi8> {
      return %x : tensor<4xi8>
    }
    ```

    It refuses a module with no such type, and one in which an op may need the
    scale or the zero point, as `quant.dcast` does until `lower_quant_cast`.
  }], erasesTarget = false>;

let advisedWith = []<string> in
defm LowerSoftmax : Tenon_Rewrite<"lower_softmax", "lower softmax",
    "Turns a `linalg.softmax` into four loop nests", [{
    They find each row's maximum, raise e to each element less that maximum, sum
    these powers, and divide. Floats of under 32 bits are computed in f32 and
    rounded once, where MLIR's decomposition would stop adding as a long row's sum
    grows. The operands may be tensors or buffers.

    ```mlir before
    func.func @shares(%x: tensor<8xf32>, %out: tensor<8xf32>) -> tensor<8xf32> {
      %y = linalg.softmax dimension(0) ins(%x : tensor<8xf32>) outs(%out : tensor<8xf32>) -> tensor<8xf32>
      return %y : tensor<8xf32>
    }
    ```

    ```mlir script
    transform.tenon.lower_softmax %root {within} : !any
    ```

    ```mlir after
    #all = affine_map<(i) -> (i)>
    #row = affine_map<(i) -> ()>
    func.func @shares(%x: tensor<8xf32>, %out: tensor<8xf32>) -> tensor<8xf32> {
      %zero = arith.constant 0.0 : f32
      %least = arith.constant 0xFF800000 : f32
      %0 = tensor.empty() : tensor<f32>
      %1 = linalg.fill ins(%least : f32) outs(%0 : tensor<f32>) -> tensor<f32>
      %peak = linalg.generic {indexing_maps = [#all, #row], iterator_types = ["reduction"]}
          ins(%x : tensor<8xf32>) outs(%1 : tensor<f32>) {
      ^bb0(%a: f32, %b: f32):
        %greater = arith.maximumf %a, %b : f32
        linalg.yield %greater : f32
      } -> tensor<f32>
      %2 = tensor.empty() : tensor<8xf32>
      %powers = linalg.generic {indexing_maps = [#all, #row, #all], iterator_types = ["parallel"]}
          ins(%x, %peak : tensor<8xf32>, tensor<f32>) outs(%2 : tensor<8xf32>) {
      ^bb0(%a: f32, %b: f32, %unused: f32):
        %below = arith.subf %a, %b : f32
        %power = math.exp %below : f32
        linalg.yield %power : f32
      } -> tensor<8xf32>
      %3 = tensor.empty() : tensor<f32>
      %4 = linalg.fill ins(%zero : f32) outs(%3 : tensor<f32>) -> tensor<f32>
      %sum = linalg.generic {indexing_maps = [#all, #row], iterator_types = ["reduction"]}
          ins(%powers : tensor<8xf32>) outs(%4 : tensor<f32>) {
      ^bb0(%a: f32, %b: f32):
        %more = arith.addf %a, %b : f32
        linalg.yield %more : f32
      } -> tensor<f32>
      %y = linalg.generic {indexing_maps = [#all, #row, #all], iterator_types = ["parallel"]}
          ins(%powers, %sum : tensor<8xf32>, tensor<f32>) outs(%out : tensor<8xf32>) {
      ^bb0(%a: f32, %b: f32, %unused: f32):
        %share = arith.divf %a, %b : f32
        linalg.yield %share : f32
      } -> tensor<8xf32>
      return %y : tensor<8xf32>
    }
    ```

    It refuses elements that are not floats.
  }], erasesTarget = true>;

let advisedWith = []<string> in
defm LowerElementwise : Tenon_Rewrite<"lower_elementwise", "lower an elementwise op",
    "Turns arithmetic on whole tensors into a `linalg.generic`", [{
    It takes any op with MLIR's elementwise traits, such as those of `arith` and
    `math`, and writes into a new tensor. Unlike `convert-elementwise-to-linalg`
    it calls no folder, some of which give wrong values.

    ```mlir before
    func.func @twice(%x: tensor<4xi32>) -> tensor<4xi32> {
      %y = arith.addi %x, %x : tensor<4xi32>
      return %y : tensor<4xi32>
    }
    ```

    ```mlir script
    transform.tenon.lower_elementwise %root {within} : !any
    ```

    ```mlir after
    #same = affine_map<(i) -> (i)>
    func.func @twice(%x: tensor<4xi32>) -> tensor<4xi32> {
      %empty = tensor.empty() : tensor<4xi32>
      %y = linalg.generic {indexing_maps = [#same, #same, #same], iterator_types = ["parallel"]}
          ins(%x, %x : tensor<4xi32>, tensor<4xi32>) outs(%empty : tensor<4xi32>) {
      ^bb0(%a: i32, %b: i32, %unused: i32):
        %sum = arith.addi %a, %b : i32
        linalg.yield %sum : i32
      } -> tensor<4xi32>
      return %y : tensor<4xi32>
    }
    ```

    It refuses a tensor of unknown rank.
  }], erasesTarget = true>;
