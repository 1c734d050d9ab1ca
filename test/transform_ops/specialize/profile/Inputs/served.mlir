// A model, and the script that counts its calls.
func.func @serve(%m: memref<?xf32>, %key: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %size = memref.dim %m, %c0 : memref<?xf32>
  %narrow = arith.index_cast %size : index to i32
  %sum = arith.addi %narrow, %key : i32
  return %sum : i32
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    transform.tenon.count_values %root {within, file = "100%s \"p\".json"} : !transform.any_op
    transform.yield
  }
}
