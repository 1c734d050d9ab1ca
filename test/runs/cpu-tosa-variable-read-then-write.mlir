// A read keeps its value after a write. A variable with no initial value starts at zero.
tosa.variable @state : tensor<2xi32>
func.func @f(%x: tensor<2xi32>) -> (tensor<2xi32>, tensor<2xi32>) {
  %old = tosa.variable_read @state : tensor<2xi32>
  tosa.variable_write @state, %x : tensor<2xi32>
  %new = tosa.variable_read @state : tensor<2xi32>
  return %old, %new : tensor<2xi32>, tensor<2xi32>
}
// RUN: --input 2xi32=4,5
// EXPECT: result 0: 2xi32=0 0
// EXPECT: result 1: 2xi32=4 5
