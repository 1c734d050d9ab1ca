// Arithmetic on indices wraps, so it is not that of affine maps.

// DEFINE: %{check} = tenon-run %s --check --function
// RUN: %{check}=quotient --input=i64=4000000000000000000
// RUN: %{check}=remainder --input=_ --input=4000000000000000000

func.func @quotient(%x: tensor<i64>) -> tensor<i64> {
  %0 = linalg.map ins(%x : tensor<i64>) outs(%x : tensor<i64>) (%a: i64, %unused: i64) {
    %c3 = arith.constant 3 : index
    %n = arith.index_cast %a : i64 to index
    %twice = arith.addi %n, %n : index
    %thrice = arith.addi %twice, %n : index
    %third = arith.divsi %thrice, %c3 : index
    %result = arith.index_cast %third : index to i64
    linalg.yield %result : i64
  }
  return %0 : tensor<i64>
}

func.func @remainder(%x: tensor<19xi64>, %n: index) -> tensor<19xi64> {
  %0 = linalg.map ins(%x : tensor<19xi64>) outs(%x : tensor<19xi64>) (%a: i64, %unused: i64) {
    %i = linalg.index 0 : index
    %twice = arith.addi %n, %n : index
    %thrice = arith.addi %twice, %n : index
    %sum = arith.addi %thrice, %i : index
    %rest = affine.apply affine_map<(d) -> (d mod 3)>(%sum)
    %result = arith.index_cast %rest : index to i64
    linalg.yield %result : i64
  }
  return %0 : tensor<19xi64>
}
