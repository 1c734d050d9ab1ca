// DEFINE: %{apply} = tenon-opt %s --transform-preload-library=transform-library-paths=%S/Inputs/scripts.mlir --transform-interpreter=entry-point
// RUN: %{apply}=tile | FileCheck %s --check-prefix=TILE
// RUN: %{apply}=tile_and_pack | FileCheck %s --check-prefix=PACK
// RUN: %{apply}=vectorize | FileCheck %s --check-prefix=VECTOR --implicit-check-not=contract
// RUN: %{apply}=vectorize_with_fma | FileCheck %s --check-prefix=FMA
// RUN: %{apply}=tile | %{execute} --compare %s
// RUN: %{apply}=vectorize | %{execute} --compare %s
// RUN: %{contract} %s tile_contraction 'register_tile = [2, 8, 4], block = [4, 0, 4], pack'
// RUN: %{contract} %s vectorize_contraction 'register_tile = [2, 8, 4]'

!x = tensor<5x6xf32>
!w = tensor<6x11xf32>
!y = tensor<5x11xf32>

// TILE-LABEL: @layer
// TILE-NOT:     linalg
// TILE:         scf.forall (%{{.*}}) in (2)
// TILE:           arith.select
// TILE:           "reduction"
// TILE:           arith.maximumf
// TILE:           tensor.parallel_insert_slice
// TILE-NOT:     linalg
// TILE:         return

// PACK-LABEL: @layer
// PACK:         scf.forall (%{{.*}}, %{{.*}}) in (2, 2)
// PACK:           tensor.empty() : tensor<4x8xf32>
// PACK:           vector.transfer_write
// PACK:           "reduction"
// PACK:           vector.transfer_write
// PACK:           "reduction"
// PACK:           arith.maximumf

// Tiles of one row and of two, and then the same for the last three columns.
// VECTOR-LABEL: @layer
// VECTOR-NOT:     linalg
// VECTOR:         :2 = scf.for {{.*}} iter_args
// VECTOR:         :4 = scf.for {{.*}} iter_args
// VECTOR-COUNT-4: arith.maximumf {{.*}} : vector<4xf32>
// VECTOR:         vector.constant_mask [3] : vector<4xi1>
// VECTOR-NOT:     linalg
// VECTOR:         return

// FMA: arith.mulf {{.*}} fastmath<contract>
// FMA: arith.addf {{.*}} fastmath<contract>
func.func @layer(%x: !x, %w: !w, %bias: tensor<11xf32>) -> !y {
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : !y
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : !y) -> !y
  %biases = linalg.broadcast ins(%bias : tensor<11xf32>) outs(%empty : !y) dimensions = [0]
  %product = linalg.matmul {accept} ins(%x, %w : !x, !w) outs(%biases : !y) -> !y
  %relu = linalg.max ins(%product, %zeros : !y, !y) outs(%empty : !y) -> !y
  return %relu : !y
}

// A product that is needed twice ends its chain.
// TILE-LABEL: @shared
// TILE:         %[[PRODUCT:.*]] = scf.forall
// TILE:         linalg.abs {refuse} ins(%[[PRODUCT]]
func.func @shared(%x: !x, %w: !w, %y: !y) -> (!y, !y) {
  %product = linalg.matmul ins(%x, %w : !x, !w) outs(%y : !y) -> !y
  %abs = linalg.abs {refuse} ins(%product : !y) outs(%y : !y) -> !y
  return %product, %abs : !y, !y
}

func.func @ramp(%rows: index, %columns: index) -> tensor<?x?xf32> {
  %ramp = tensor.generate %rows, %columns {
  ^bb0(%i: index, %j: index):
    %n = affine.apply affine_map<(i, j) -> ((i * 7 + j * 3) mod 11 - 5)>(%i, %j)
    %integer = arith.index_cast %n : index to i32
    %float = arith.sitofp %integer : i32 to f32
    tensor.yield %float : f32
  } : tensor<?x?xf32>
  return %ramp : tensor<?x?xf32>
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  %c6 = arith.constant 6 : index
  %c11 = arith.constant 11 : index
  %0 = call @ramp(%c5, %c6) : (index, index) -> tensor<?x?xf32>
  %1 = call @ramp(%c6, %c11) : (index, index) -> tensor<?x?xf32>
  %x = tensor.cast %0 : tensor<?x?xf32> to !x
  %w = tensor.cast %1 : tensor<?x?xf32> to !w
  %bias = arith.constant dense<[1., 2., 3., 4., 5., 6., 7., 8., 9., 10., 11.]> : tensor<11xf32>
  %y = call @layer(%x, %w, %bias) : (!x, !w, tensor<11xf32>) -> !y
  scf.for %i = %c0 to %c5 step %c1 {
    scf.for %j = %c0 to %c11 step %c1 {
      %element = tensor.extract %y[%i, %j] : !y
      vector.print %element : f32
    }
  }
  return
}
