// Tensors of rank 0, of no elements, of complex numbers and with an encoding.
func.func private @same(%t: tensor<0x3xf32>) -> tensor<0x3xf32> {
  return %t : tensor<0x3xf32>
}
func.func @f(%x: tensor<2x3xf32>, %i: index) -> (tensor<f32>, tensor<1x1xf32>, tensor<2x3xf32>, index, f32, f32, tensor<3xf32>) {
  %scalar = tensor.extract_slice %x[%i, 2] [1, 1] [1, 1] : tensor<2x3xf32> to tensor<f32>
  %square = tensor.expand_shape %scalar [] output_shape [1, 1] : tensor<f32> into tensor<1x1xf32>
  %again = tensor.collapse_shape %square [] : tensor<1x1xf32> into tensor<f32>

  %none = tensor.extract_slice %x[0, 0] [0, 3] [1, 1] : tensor<2x3xf32> to tensor<0x3xf32>
  %still = call @same(%none) : (tensor<0x3xf32>) -> tensor<0x3xf32>
  %flat = tensor.collapse_shape %still [[0, 1]] : tensor<0x3xf32> into tensor<0xf32>
  %constant = arith.constant dense<> : tensor<0x3xf32>
  %joined = tensor.concat dim(0) %still, %x, %constant : (tensor<0x3xf32>, tensor<2x3xf32>, tensor<0x3xf32>) -> tensor<2x3xf32>
  %size = tensor.dim %joined, %i : tensor<2x3xf32>

  %pairs = arith.constant dense<(1.0, 2.0)> : tensor<2xcomplex<f32>>
  %pair = complex.constant [3.0 : f32, 4.0 : f32] : complex<f32>
  %changed = tensor.insert %pair into %pairs[%i] : tensor<2xcomplex<f32>>
  %read = tensor.extract %changed[%i] : tensor<2xcomplex<f32>>
  %imaginary = complex.im %read : complex<f32>

  %tagged = arith.constant dense<[5.0, 6.0]> : tensor<2xf32, "tag">
  %six = tensor.extract %tagged[%i] : tensor<2xf32, "tag">
  %row = tensor.extract_slice %x[%i, 0] [1, 3] [1, 1] : tensor<2x3xf32> to tensor<1x3xf32>
  %line = tensor.collapse_shape %row [[0, 1]] : tensor<1x3xf32> into tensor<3xf32>
  %gathered = tensor.insert_slice %again into %line[0] [1] [1] : tensor<f32> into tensor<3xf32>
  return %again, %square, %joined, %size, %imaginary, %six, %gathered
    : tensor<f32>, tensor<1x1xf32>, tensor<2x3xf32>, index, f32, f32, tensor<3xf32>
}
// RUN: --input 2x3xf32=1,2,3,4,5,6 --input index=1
// EXPECT: result 0: f32=6
// EXPECT: result 1: 1x1xf32=[6]
// EXPECT: result 2: 2x3xf32=[1 2 3][4 5 6]
// EXPECT: result 3: index=3
// EXPECT: result 4: f32=4
// EXPECT: result 5: f32=6
// EXPECT: result 6: 3xf32=6 5 6
