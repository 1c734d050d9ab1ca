// Arithmetic on tensors with a scalar operand, two results, a predicate, and a cast that a folder drops.
!t = tensor<?xi8>
func.func @f(%x: tensor<?xindex>, %y: !t, %first: i1) -> (tensor<?xindex>, !t, tensor<?xi1>) {
  %narrow = arith.index_cast %x : tensor<?xindex> to !t
  %wide = arith.index_cast %narrow : !t to tensor<?xindex>
  %low, %high = arith.mului_extended %narrow, %y : !t
  %chosen = arith.select %first, %low, %high : !t
  %less = arith.cmpi ult, %narrow, %y : !t
  return %wide, %chosen, %less : tensor<?xindex>, !t, tensor<?xi1>
}
// RUN: --input 2xindex=300,2 --input 2xi8=12,-1 --input false
// EXPECT: result 0: 2xindex=44 2
// EXPECT: result 1: 2xi8=2 1
// EXPECT: result 2: 2xi1=0 1
