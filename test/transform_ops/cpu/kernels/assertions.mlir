// An assertion fails just where it did, whether or not its op is fused, or its element is read.

// DEFINE: %{run} = tenon-run %s --output=_ --function
// RUN: not %{run}=in_a_sum --input=3x11 --input=3 2>&1 | FileCheck %s
// RUN: %{run}=in_a_sum --input=2x11 --input=2 --check
// RUN: not %{run}=outside_the_slice --input=3x11 2>&1 | FileCheck %s
// CHECK: the last element of row 2

!t = tensor<?x11xi32>
#all = affine_map<(i, j) -> (i, j)>
#copy = {indexing_maps = [#all], iterator_types = ["parallel", "parallel"]}

func.func @in_a_sum(%x: !t, %start: tensor<?xi32>) -> tensor<?xi32> {
  %0 = linalg.generic #copy outs(%x : !t) {
  ^bb0(%a: i32):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %c12 = arith.constant 12 : index
    %sum = arith.addi %i, %j : index
    %holds = arith.cmpi ne, %sum, %c12 : index
    cf.assert %holds, "the last element of row 2"
    linalg.yield %a : i32
  } -> !t
  %1 = linalg.reduce { arith.addi } ins(%0 : !t) outs(%start : tensor<?xi32>) dimensions = [1]
  return %1 : tensor<?xi32>
}

!top = tensor<2x11xi32>
func.func @outside_the_slice(%x: !t) -> !top {
  %0 = linalg.generic #copy outs(%x : !t) {
  ^bb0(%a: i32):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %c12 = arith.constant 12 : index
    %sum = arith.addi %i, %j : index
    %holds = arith.cmpi ne, %sum, %c12 : index
    cf.assert %holds, "the last element of row 2"
    linalg.yield %a : i32
  } -> !t
  %1 = tensor.extract_slice %0[0, 0] [2, 11] [1, 1] : !t to !top
  %2 = linalg.mul ins(%1, %1 : !top, !top) outs(%1 : !top) -> !top
  return %2 : !top
}
