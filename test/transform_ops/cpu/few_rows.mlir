// RUN: tenon-opt %s --transform-interpreter=entry-point=tile | FileCheck %s --check-prefix=TILE
// RUN: tenon-opt %s --transform-interpreter=entry-point=kernels -o %t
// RUN: FileCheck %s --check-prefix=KERNELS < %t
// RUN: %{execute} --compare %s < %t

!any = !transform.any_op
!param = !transform.any_param
!x = tensor<?x3xf32>
!low = tensor<?x2xf32>
!y = tensor<?x11xf32>

module attributes {transform.with_named_sequence} {
  // One row reads two of the three panels at a time, and the second weight in place.
  // TILE:       %[[FEW:.*]] = arith.cmpi ule, %{{.*}}, %c1
  // TILE:       scf.if %[[FEW]]
  // TILE:         scf.forall {{.*}} in (2) shared_outs
  // TILE:           tensor.extract {{.*}} : tensor<3x3x4xf32>
  // TILE-NOT:       vector.transfer_write
  // TILE:       } else {
  // TILE:         scf.forall {{.*}} in (3) shared_outs
  // TILE:           tensor.extract_slice {{.*}} : tensor<3x3x4xf32> to tensor<3x?xf32>
  // TILE:           tensor.empty() : tensor<2x4xf32>
  // TILE:           vector.transfer_write

  // KERNELS-LABEL: @adapted
  // KERNELS-NOT:     linalg.generic
  // KERNELS:         vector.transfer_read %cst{{.*}} : tensor<3x3x4xf32>, vector<4xf32>
  // KERNELS-NOT:     linalg.generic
  // KERNELS:         return
  func.func @adapted(%x: !x, %low: !low, %up: tensor<2x11xf32>, %y: !y) -> !y {
    %w = arith.constant dense<[[1., 2., 3., 4., 5., 6., 7., 8., 9., 10., 11.],
                               [9., 7., 5., 3., 1., 2., 4., 6., 8., 10., 12.],
                               [0., 1., 0., 2., 0., 3., 0., 4., 0., 5., 13.]]> : tensor<3x11xf32>
    %0 = linalg.matmul {weighted} ins(%x, %w : !x, tensor<3x11xf32>) outs(%y : !y) -> !y
    %1 = linalg.matmul ins(%low, %up : !low, tensor<2x11xf32>) outs(%0 : !y) -> !y
    return %1 : !y
  }

  func.func @ramp(%rows: index, %columns: index) -> tensor<?x?xf32> {
    %ramp = tensor.generate %rows, %columns {
    ^bb0(%i: index, %j: index):
      %n = affine.apply affine_map<(i, j) -> ((i * 7 + j * 3) mod 13 - 5)>(%i, %j)
      %integer = arith.index_cast %n : index to i32
      %float = arith.sitofp %integer : i32 to f32
      tensor.yield %float : f32
    } : tensor<?x?xf32>
    return %ramp : tensor<?x?xf32>
  }

  func.func @main() {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %c3 = arith.constant 3 : index
    %c11 = arith.constant 11 : index
    %c20 = arith.constant 20 : index
    scf.for %rows = %c0 to %c20 step %c1 {
      %0 = func.call @ramp(%rows, %c3) : (index, index) -> tensor<?x?xf32>
      %1 = func.call @ramp(%rows, %c2) : (index, index) -> tensor<?x?xf32>
      %2 = func.call @ramp(%c2, %c11) : (index, index) -> tensor<?x?xf32>
      %3 = func.call @ramp(%rows, %c11) : (index, index) -> tensor<?x?xf32>
      %x = tensor.cast %0 : tensor<?x?xf32> to !x
      %low = tensor.cast %1 : tensor<?x?xf32> to !low
      %up = tensor.cast %2 : tensor<?x?xf32> to tensor<2x11xf32>
      %y = tensor.cast %3 : tensor<?x?xf32> to !y
      %sum = func.call @adapted(%x, %low, %up, %y) : (!x, !low, tensor<2x11xf32>, !y) -> !y
      scf.for %i = %c0 to %rows step %c1 {
        scf.for %j = %c0 to %c11 step %c1 {
          %element = tensor.extract %sum[%i, %j] : !y
          vector.print %element : f32
        }
      }
    }
    return
  }

  transform.named_sequence private @tenon_lower_packs(!any {transform.readonly})

  transform.named_sequence @split(%root: !any {transform.readonly}) -> (!any, !param) {
    %weighted = transform.structured.match attributes {weighted} in %root : (!any) -> !any
    transform.tenon.block_contraction %weighted {tiles = [0, 4, 0]} : !any
    transform.include @tenon_lower_packs failures(propagate) (%root) : (!any) -> ()
    %loops, %inner, %tiles = transform.tenon.tile_contraction %root
      {within, skip_refused, register_tile = [6, 4, 4], pack_others, few_rows_tile = [1, 8, 4]}
      : (!any) -> (!any, !any, !param)
    transform.yield %inner, %tiles : !any, !param
  }

  transform.named_sequence @tile(%root: !any {transform.readonly}) {
    %0:2 = transform.include @split failures(propagate) (%root) : (!any) -> (!any, !param)
    transform.yield
  }

  transform.named_sequence @kernels(%root: !any {transform.readonly}) {
    %inner, %tiles = transform.include @split failures(propagate) (%root) : (!any) -> (!any, !param)
    transform.tenon.vectorize_contraction %inner with (register_tile = %tiles) {skip_refused} : (!any, !param) -> ()
    transform.yield
  }
}
