// RUN: tenon-run %s --function=round --input=8xf32=0.2,0.3,0.75,-0.3,1e9,-1e9,nan,1.25 | FileCheck %s --check-prefix=ROUND
// RUN: tenon-run %s --function=unsigned --input=3xf32=-200,100,300 | FileCheck %s --check-prefix=UNSIGNED
// RUN: tenon-run %s --function=channels --input=2x2xi8=1,2,3,4 | FileCheck %s --check-prefix=CHANNELS
// RUN: tenon-run %s --function=blocks --input=2x4xi8=1,2,3,4,5,6,7,-56 | FileCheck %s --check-prefix=BLOCKS
// RUN: tenon-run %s --function=blocks --check

// ROUND: 2 3 4 1 100 -100 0 4
!narrowed = !quant.uniform<i8<-100:100>:f32, 0.5:2>
func.func @round(%x: tensor<?xf32>) -> tensor<?x!narrowed> {
  %y = quant.qcast %x : tensor<?xf32> to tensor<?x!narrowed>
  return %y : tensor<?x!narrowed>
}

// UNSIGNED: -128 100 127
!byte = !quant.uniform<u8:f32, 1.0:128>
func.func @unsigned(%x: tensor<3xf32>) -> tensor<3xf32> {
  %stored = quant.qcast %x : tensor<3xf32> to tensor<3x!byte>
  %y = quant.dcast %stored : tensor<3x!byte> to tensor<3xf32>
  return %y : tensor<3xf32>
}

// CHANNELS: 0 20
// CHANNELS-SAME: 4 40
!columns = !quant.uniform<i8:f32:1, {2.0:1, 10.0}>
func.func @channels(%x: tensor<?x?x!columns>) -> tensor<?x?xf32> {
  %y = quant.dcast %x : tensor<?x?x!columns> to tensor<?x?xf32>
  return %y : tensor<?x?xf32>
}

// BLOCKS: 1 2 4 6
// BLOCKS-SAME: 15 18 -772 0
!pairs = !quant.uniform<u8:f32:{0:1, 1:2}, {{1.0, 2.0:1}, {3.0, 4.0:200}}>
func.func @blocks(%bytes: tensor<2x4xi8>) -> tensor<2x4xf32> {
  %x = quant.scast %bytes : tensor<2x4xi8> to tensor<2x4x!pairs>
  %y = quant.dcast %x : tensor<2x4x!pairs> to tensor<2x4xf32>
  return %y : tensor<2x4xf32>
}
