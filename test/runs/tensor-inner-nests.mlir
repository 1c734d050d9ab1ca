// A generate in a generate has indices of its own, a pad's body runs only on the
// padding, and an init that is written only along its diagonal keeps the rest.
func.func @f(%x: tensor<2xi32>, %m: tensor<2x2xi32>) -> (tensor<3xindex>, tensor<4xi32>, tensor<2x2xi32>) {
  %c2 = arith.constant 2 : index
  %sums = tensor.generate {
  ^bb0(%i: index):
    %row = tensor.generate {
    ^bb0(%j: index):
      %s = arith.addi %i, %j : index
      tensor.yield %s : index
    } : tensor<3xindex>
    %last = tensor.extract %row[%c2] : tensor<3xindex>
    tensor.yield %last : index
  } : tensor<3xindex>
  %padded = tensor.pad %x low[0] high[2] {
  ^bb0(%i: index):
    %twelve = arith.constant 12 : i32
    %divisor = arith.index_cast %i : index to i32
    %q = arith.divsi %twelve, %divisor : i32
    tensor.yield %q : i32
  } : tensor<2xi32> to tensor<4xi32>
  %diagonal = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i, i)>], iterator_types = ["parallel"]}
      ins(%x : tensor<2xi32>) outs(%m : tensor<2x2xi32>) {
  ^bb0(%a: i32, %o: i32):
    linalg.yield %a : i32
  } -> tensor<2x2xi32>
  return %sums, %padded, %diagonal : tensor<3xindex>, tensor<4xi32>, tensor<2x2xi32>
}
// RUN: --input 2xi32=8,9 --input 2x2xi32=1,2,3,4
// EXPECT: result 0: 3xindex=2 3 4
// EXPECT: result 1: 4xi32=8 9 6 4
// EXPECT: result 2: 2x2xi32=[8 2][3 9]
