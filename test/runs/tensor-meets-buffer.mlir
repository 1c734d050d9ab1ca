// A tensor keeps its value when the buffer or the global that it came from is written.
ml_program.global private mutable @state(dense<[1, 2]> : tensor<2xi32>) : tensor<2xi32>
ml_program.global private mutable @count(4 : i32) : i32
ml_program.global private @nibbles(dense_resource<nibbles> : tensor<2xi4>) : tensor<2xi4>
func.func @f(%x: tensor<2xi32>) -> (tensor<2xi32>, tensor<2xi32>, tensor<2xi32>, tensor<2xi32>, i32, tensor<2xi32>, index) {
  %c0 = arith.constant 0 : index
  %nine = arith.constant 9 : i32
  %old = ml_program.global_load @state : tensor<2xi32>
  ml_program.global_store @state = %x : tensor<2xi32>
  %new = ml_program.global_load @state : tensor<2xi32>

  %m = memref.alloc() : memref<2xi32>
  bufferization.materialize_in_destination %x in writable %m : (tensor<2xi32>, memref<2xi32>) -> ()
  %before = bufferization.to_tensor %m restrict : memref<2xi32> to tensor<2xi32>
  memref.store %nine, %m[%c0] : memref<2xi32>
  %after = bufferization.to_tensor %m : memref<2xi32> to tensor<2xi32>
  memref.dealloc %m : memref<2xi32>

  %view = bufferization.to_buffer %x read_only : tensor<2xi32> to memref<2xi32, strided<[?], offset: ?>>
  %first = memref.load %view[%c0] : memref<2xi32, strided<[?], offset: ?>>
  %count = ml_program.global_load @count : i32
  %sum = arith.addi %count, %first : i32
  ml_program.global_store @count = %sum : i32
  %total = ml_program.global_load @count : i32

  %nibbles = ml_program.global_load_const @nibbles : tensor<2xi4>
  %wide = arith.extsi %nibbles : tensor<2xi4> to tensor<2xi32>
  %any = tensor.cast %wide : tensor<2xi32> to tensor<*xi32>
  %kept = call @last(%any, %c0) : (tensor<*xi32>, index) -> tensor<*xi32>
  %rank = tensor.rank %kept : tensor<*xi32>
  %ranked = tensor.cast %kept : tensor<*xi32> to tensor<2xi32>
  return %old, %new, %before, %after, %total, %ranked, %rank
    : tensor<2xi32>, tensor<2xi32>, tensor<2xi32>, tensor<2xi32>, i32, tensor<2xi32>, index
}
func.func @last(%t: tensor<*xi32>, %unused: index) -> tensor<*xi32> {
  return %t : tensor<*xi32>
}
{-# dialect_resources: {builtin: {nibbles: "0x01000000FE03"}} #-}
// RUN: --function f --input 2xi32=5,6
// EXPECT: result 0: 2xi32=1 2
// EXPECT: result 1: 2xi32=5 6
// EXPECT: result 2: 2xi32=5 6
// EXPECT: result 3: 2xi32=9 6
// EXPECT: result 4: i32=9
// EXPECT: result 5: 2xi32=-2 3
// EXPECT: result 6: index=1
