// RUN: tenon-opt %s --transform-preload-library=transform-library-paths=%S/Inputs/scripts.mlir \
// RUN:   --transform-interpreter=entry-point=block | %{execute} --compare %s | FileCheck %s
// RUN: tenon-opt %s --transform-preload-library=transform-library-paths=%S/Inputs/scripts.mlir \
// RUN:   --transform-interpreter=entry-point=block_and_lower > %t
// RUN: not grep -E 'linalg.(pack|unpack|transpose)' %t
// RUN: %{execute} --compare %s < %t

!floats = tensor<?x?xf32>

func.func @matmul(%a: !floats, %b: !floats, %c: !floats) {
  %r = linalg.matmul {target} ins(%a, %b : !floats, !floats) outs(%c : !floats) -> !floats
  func.call @print_bits(%r) : (!floats) -> ()
  return
}

func.func @matmul_of_integers(%a: tensor<1x2xi8>, %b: tensor<2x1xi8>, %c: tensor<1x1xf32>) {
  %r = linalg.matmul {target} ins(%a, %b : tensor<1x2xi8>, tensor<2x1xi8>) outs(%c : tensor<1x1xf32>) -> tensor<1x1xf32>
  %any = tensor.cast %r : tensor<1x1xf32> to !floats
  func.call @print_bits(%any) : (!floats) -> ()
  return
}

func.func @print_bits(%t: !floats) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = tensor.dim %t, %c0 : !floats
  %columns = tensor.dim %t, %c1 : !floats
  scf.for %i = %c0 to %rows step %c1 {
    scf.for %j = %c0 to %columns step %c1 {
      %x = tensor.extract %t[%i, %j] : !floats
      %bits = arith.bitcast %x : f32 to i32
      vector.print %bits : i32
    }
  }
  return
}

// No tile divides. The rows give -0.0, inf, a NaN with a payload, and a sum
// that depends on its order.
func.func @main() {
  %a = arith.constant dense<[[-0.0, -0.0, -0.0, -0.0], [1.0, 2.0, 3.0, 0x7F800000], [1.0, 2.0, 3.0, 0x7FC00123],
                             [1.0, 1.0e8, -1.0e8, 1.0], [1.0, 2.0, 3.0, 4.0]]> : tensor<5x4xf32>
  %b = arith.constant dense<1.0> : tensor<4x1xf32>
  %c = arith.constant dense<-0.0> : tensor<5x1xf32>
  %da = tensor.cast %a : tensor<5x4xf32> to !floats
  %db = tensor.cast %b : tensor<4x1xf32> to !floats
  %dc = tensor.cast %c : tensor<5x1xf32> to !floats
  // CHECK: -2147483648
  // CHECK-NEXT: 2139095040
  // CHECK-NEXT: 2143289635
  // CHECK-NEXT: 1065353216
  // CHECK-NEXT: 1092616192
  func.call @matmul(%da, %db, %dc) : (!floats, !floats, !floats) -> ()

  %negative = arith.constant dense<-3> : tensor<1x2xi8>
  %zeros = arith.constant dense<0> : tensor<2x1xi8>
  %start = arith.constant dense<-0.0> : tensor<1x1xf32>
  // CHECK-NEXT: -2147483648
  func.call @matmul_of_integers(%negative, %zeros, %start) : (tensor<1x2xi8>, tensor<2x1xi8>, tensor<1x1xf32>) -> ()
  return
}
