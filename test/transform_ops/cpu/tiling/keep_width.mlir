// Two resources with equal bytes are one weight: it is packed in one width, and stored once.

// RUN: tenon-opt %s --transform-interpreter | FileCheck %s --implicit-check-not=memref.global
// CHECK: memref.global {{.*}} memref<2x2x3xi8>
// CHECK: memref.global {{.*}} memref<3x2x2xi8>

!x = tensor<8x2xi8>
!y = tensor<8x6xi8>
!w = tensor<2x6xi8>
!any = !transform.any_op
!param = !transform.any_param

module attributes {transform.with_named_sequence} {
  func.func @three(%x: !x, %y: !y) -> (!y, !y, !y) {
    %first = arith.constant dense_resource<first> : !w
    %equal = arith.constant dense_resource<equal> : !w
    %other = arith.constant dense_resource<other> : !w
    %0 = linalg.matmul ins(%x, %first : !x, !w) outs(%y : !y) -> !y
    %1 = linalg.matmul ins(%x, %equal : !x, !w) outs(%y : !y) -> !y
    %2 = linalg.matmul ins(%x, %other : !x, !w) outs(%y : !y) -> !y
    return %0, %1, %2 : !y, !y, !y
  }

  transform.named_sequence @__transform_main(%root: !any {transform.readonly}) {
    %ops = transform.structured.match ops{["linalg.matmul"]} in %root : (!any) -> !any
    %two = transform.param.constant [0, 2, 0] -> !param
    %three = transform.param.constant [0, 3, 0] -> !param
    %layouts = transform.merge_handles %two, %three, %three : !param
    transform.tenon.pack_weights %ops with (layout = %layouts) {keep_width} : (!any, !param) -> ()
    transform.tenon.fold_constant_layout %root {within} : !any
    transform.tenon.decompose_tensor_op %root {within} : !any
    transform.tenon.bufferize %root : !any
    transform.yield
  }
}
{-# dialect_resources: { builtin: {
  first: "0x010000000102030405060708090A0B0C",
  equal: "0x010000000102030405060708090A0B0C",
  other: "0x010000000102030405060708090A0B0D"
} } #-}
