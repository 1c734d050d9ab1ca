// RUN: split-file --leading-lines %s %t
// DEFINE: %{apply} = tenon-opt --verify-diagnostics=only-expected --transform-preload-library=transform-library-paths=%S/Inputs/scripts.mlir --transform-interpreter=entry-point
// RUN: %{apply}=tile_and_pack %t/tile.mlir
// RUN: %{apply}=vectorize %t/vectorize.mlir

//--- tile.mlir
!t = tensor<4x4xi32>
#matmul = {iterator_types = ["parallel", "parallel", "reduction"], indexing_maps = [
  affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>]}

func.func @bodies(%t: !t) {
  // expected-warning @below {{cannot tile: the body could trap in an unused lane}}
  %0 = linalg.generic #matmul ins(%t, %t : !t, !t) outs(%t : !t) {
  ^bb0(%a: i32, %b: i32, %c: i32):
    // expected-note @below {{this op is not safe on any operands}}
    %r = arith.remsi %a, %b : i32
    linalg.yield %r : i32
  } -> !t
  // expected-warning @below {{the body has no vector form}}
  %1 = linalg.generic #matmul ins(%t, %t : !t, !t) outs(%t : !t) {
  ^bb0(%a: i32, %b: i32, %c: i32):
    // expected-note @below {{this op is not elementwise on numbers}}
    vector.print %a : i32
    linalg.yield %c : i32
  } -> !t
  return
}

func.func @shapes(%bits: tensor<4x4xi1>, %none: tensor<0x4xi32>, %t: !t, %v: tensor<4xi32>, %s: tensor<i32>,
                  %signal: tensor<7xi32>) {
  // expected-warning @below {{i1 is not a number of 8, 16, 32 or 64 bits}}
  %0 = linalg.matmul ins(%bits, %bits : tensor<4x4xi1>, tensor<4x4xi1>) outs(%bits : tensor<4x4xi1>) -> tensor<4x4xi1>
  // expected-warning @below {{the result has no elements}}
  %1 = linalg.matmul ins(%none, %t : tensor<0x4xi32>, !t) outs(%none : tensor<0x4xi32>) -> tensor<0x4xi32>
  %wide = tensor.empty() : tensor<4x0xi32>
  // expected-warning @below {{a reduction has no terms}}
  %5 = linalg.matmul ins(%wide, %none : tensor<4x0xi32>, tensor<0x4xi32>) outs(%t : !t) -> !t
  // expected-warning @below {{the op needs a result of rank 1 or more}}
  %2 = linalg.dot ins(%v, %v : tensor<4xi32>, tensor<4xi32>) outs(%s : tensor<i32>) -> tensor<i32>
  // expected-warning @below {{permutations as maps}}
  %3 = linalg.conv_1d ins(%signal, %v : tensor<7xi32>, tensor<4xi32>) outs(%v : tensor<4xi32>) -> tensor<4xi32>
  // expected-warning @below {{no operand is shared by the rows, so none can be packed}}
  %4 = linalg.generic {iterator_types = ["parallel", "parallel", "reduction"], indexing_maps = [
      affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (k)>, affine_map<(m, n, k) -> (m, n)>]}
      ins(%t, %v : !t, tensor<4xi32>) outs(%t : !t) {
  ^bb0(%a: i32, %b: i32, %c: i32):
    linalg.yield %a : i32
  } -> !t
  return
}

//--- vectorize.mlir
!t = tensor<2x4x4xf32>
func.func @batch(%t: !t) {
  // expected-warning @below {{cannot vectorize: the result has rank 3; 'tile_contraction' brings it down to 2}}
  %0 = linalg.batch_matmul ins(%t, %t : !t, !t) outs(%t : !t) -> !t
  return
}
