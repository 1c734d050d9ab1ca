// Masked transfers, a gather and a scatter, on tensors that are still needed.
func.func @f(%x: tensor<4xi32>, %n: index) -> (tensor<4xi32>, tensor<4xi32>, i32, i32) {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0 : i32
  %sevens = arith.constant dense<7> : tensor<4xi32>
  %backwards = arith.constant dense<[3, 2, 1, 0]> : vector<4xindex>
  %mask = vector.create_mask %n : vector<4xi1>
  %v = vector.mask %mask { vector.transfer_read %x[%c0], %zero : tensor<4xi32>, vector<4xi32> } : vector<4xi1> -> vector<4xi32>
  %a = vector.mask %mask { vector.transfer_write %v, %sevens[%c0] : vector<4xi32>, tensor<4xi32> } : vector<4xi1> -> tensor<4xi32>
  %b = vector.scatter %x[%c0] [%backwards], %mask, %v : tensor<4xi32>, vector<4xindex>, vector<4xi1>, vector<4xi32> -> tensor<4xi32>
  %all = arith.constant dense<true> : vector<4xi1>
  %g = vector.gather %x[%c0] [%backwards], %all, %v : tensor<4xi32>, vector<4xindex>, vector<4xi1>, vector<4xi32> into vector<4xi32>
  %sum = vector.reduction <add>, %g : vector<4xi32> into i32
  %part = vector.mask %mask { vector.reduction <add>, %g : vector<4xi32> into i32 } : vector<4xi1> -> i32
  return %a, %b, %sum, %part : tensor<4xi32>, tensor<4xi32>, i32, i32
}
// RUN: --input 4xi32=1,2,3,4 --input index=2
// EXPECT: result 0: 4xi32=1 2 7 7
// EXPECT: result 1: 4xi32=1 2 2 1
// EXPECT: result 2: i32=10
// EXPECT: result 3: i32=7
