// RUN: %{contract} %s count_values 'file = ""'

func.func @sums(%a: i32, %b: f16, %v: vector<2xi32>) {
  %0 = arith.addi %a, %a {accept} : i32
  %1 = arith.addf %b, %b {accept} : f16
  %2 = arith.addi %v, %v {refuse} : vector<2xi32>
  return
}
