// RUN: tenon-opt %s --verify-diagnostics=only-expected --transform-preload-library=transform-library-paths=%S/Inputs/scripts.mlir \
// RUN:   --transform-interpreter=entry-point=tile_and_pack

!t = tensor<4x4xi32>
#matmul = {iterator_types = ["parallel", "parallel", "reduction"], indexing_maps = [
  affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>]}

func.func @bodies(%t: !t) {
  // expected-warning @below {{cannot tile: the body has side effects}}
  %1 = linalg.generic #matmul ins(%t, %t : !t, !t) outs(%t : !t) {
  ^bb0(%a: i32, %b: i32, %c: i32):
    // expected-note @below {{this op has them}}
    vector.print %a : i32
    linalg.yield %c : i32
  } -> !t
  // expected-warning @below {{the body has no vector form}}
  %2 = linalg.generic #matmul ins(%t, %t : !t, !t) outs(%t : !t) {
  ^bb0(%a: i32, %b: i32, %c: i32):
    // expected-note @below {{this op is not a plain op on numbers}}
    %r = scf.execute_region -> i32 {
      scf.yield %a : i32
    }
    linalg.yield %r : i32
  } -> !t
  return
}

func.func @shapes(%none: tensor<0x4xi32>, %t: !t, %v: tensor<4xi32>) {
  // expected-warning @below {{the result has no elements}}
  %1 = linalg.matmul ins(%none, %t : tensor<0x4xi32>, !t) outs(%none : tensor<0x4xi32>) -> tensor<0x4xi32>
  %wide = tensor.empty() : tensor<4x0xi32>
  // expected-warning @below {{a reduction has no terms}}
  %5 = linalg.matmul ins(%wide, %none : tensor<4x0xi32>, tensor<0x4xi32>) outs(%t : !t) -> !t
  // expected-warning @below {{no operand is shared by the rows, so none can be packed}}
  %4 = linalg.generic {iterator_types = ["parallel", "parallel", "reduction"], indexing_maps = [
      affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (k)>, affine_map<(m, n, k) -> (m, n)>]}
      ins(%t, %v : !t, tensor<4xi32>) outs(%t : !t) {
  ^bb0(%a: i32, %b: i32, %c: i32):
    linalg.yield %a : i32
  } -> !t
  return
}
