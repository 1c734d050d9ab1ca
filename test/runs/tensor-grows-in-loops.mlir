// Tensors change size in an scf.for, an scf.while and a loop made of branches.
func.func private @append(%t: tensor<?xi32>, %i: index) -> tensor<?xi32> {
  %v = arith.index_cast %i : index to i32
  %one = tensor.from_elements %v : tensor<1xi32>
  %r = tensor.concat dim(0) %t, %one : (tensor<?xi32>, tensor<1xi32>) -> tensor<?xi32>
  return %r : tensor<?xi32>
}
func.func private @branches(%x: tensor<?xi32>, %n: index) -> tensor<?xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %twice = arith.addi %x, %x : tensor<?xi32>
  cf.br ^test(%c0, %x : index, tensor<?xi32>)
^test(%i: index, %t: tensor<?xi32>):
  %more = arith.cmpi ult, %i, %n : index
  cf.cond_br %more, ^body, ^exit
^body:
  %u = tensor.concat dim(0) %t, %twice : (tensor<?xi32>, tensor<?xi32>) -> tensor<?xi32>
  %j = arith.addi %i, %c1 : index
  cf.br ^test(%j, %u : index, tensor<?xi32>)
^exit:
  return %t : tensor<?xi32>
}
func.func @f(%x: tensor<?xi32>, %n: index) -> (tensor<?xi32>, tensor<?xi32>, tensor<?xi32>, tensor<?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %a:2 = scf.for %i = %c0 to %n step %c1 iter_args(%t = %x, %before = %x) -> (tensor<?xi32>, tensor<?xi32>) {
    %u = func.call @append(%t, %i) : (tensor<?xi32>, index) -> tensor<?xi32>
    scf.yield %u, %t : tensor<?xi32>, tensor<?xi32>
  }
  %b:2 = scf.while (%t = %x) : (tensor<?xi32>) -> (index, tensor<?xi32>) {
    %size = tensor.dim %t, %c0 : tensor<?xi32>
    %more = arith.cmpi ult, %size, %c4 : index
    scf.condition(%more) %size, %t : index, tensor<?xi32>
  } do {
  ^bb0(%size: index, %t: tensor<?xi32>):
    %u = func.call @append(%t, %size) : (tensor<?xi32>, index) -> tensor<?xi32>
    scf.yield %u : tensor<?xi32>
  }
  %c = call @branches(%x, %n) : (tensor<?xi32>, index) -> tensor<?xi32>
  return %a#0, %a#1, %b#1, %c : tensor<?xi32>, tensor<?xi32>, tensor<?xi32>, tensor<?xi32>
}
// RUN: --input 1xi32=7 --input index=3
// EXPECT: result 0: 4xi32=7 0 1 2
// EXPECT: result 1: 3xi32=7 0 1
// EXPECT: result 2: 4xi32=7 1 2 3
// EXPECT: result 3: 4xi32=7 14 14 14
