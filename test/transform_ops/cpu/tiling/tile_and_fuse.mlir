// RUN: %{python} %S/../Inputs/rewrite.py %s tile_and_fuse 'sizes = [4, 3], threads' | FileCheck %s
// RUN: %{contract} %s tile_and_fuse 'sizes = [4, 3], threads'
// RUN: %{python} %S/../Inputs/rewrite.py %s tile_and_fuse 'sizes = [4, 3], alone' | FileCheck %s --check-prefix=ALONE

!t = tensor<?x7xf32>
!row = tensor<?xf32>

// The producer is read twice and computed once, in a buffer of one tile.
// CHECK-LABEL: @diamond
// CHECK-NOT:     linalg
// CHECK:         scf.forall ({{.*}}, {{.*}}) in (%{{.*}}, 3)
// CHECK:           tensor.empty() : tensor<4x3xf32>
// CHECK:           arith.mulf
// CHECK-NOT:       arith.mulf
// CHECK:           scf.forall.in_parallel
// ALONE-LABEL: @diamond
// ALONE:         linalg.square
// ALONE:         linalg.negf
// ALONE:         scf.for
// ALONE:           scf.for
// ALONE:             arith.subf
func.func @diamond(%x: !t) -> !t {
  %0 = linalg.square ins(%x : !t) outs(%x : !t) -> !t
  %1 = linalg.negf ins(%0 : !t) outs(%x : !t) -> !t
  %2 = linalg.sub {accept} ins(%0, %1 : !t, !t) outs(%x : !t) -> !t
  return %2 : !t
}

// The pieces of a sum run in order, inside the tile.
// CHECK-LABEL: @sum
// CHECK:         scf.forall (%{{[a-z0-9]*}}) in
// CHECK:           scf.for
// CHECK:             "reduction"
func.func @sum(%x: !t, %start: !row) -> !row {
  %0 = linalg.reduce { arith.addf } ins(%x : !t) outs(%start : !row) dimensions = [1] {accept}
  return %0 : !row
}

// Each column of tiles would compute the sums again.
// CHECK-LABEL: @shared_by_tiles
// CHECK:         linalg.reduce
// CHECK:         scf.forall
func.func @shared_by_tiles(%x: !t, %start: !row) -> !t {
  %sum = linalg.reduce { arith.addf } ins(%x : !t) outs(%start : !row) dimensions = [1]
  %sums = linalg.broadcast ins(%sum : !row) outs(%x : !t) dimensions = [1]
  %0 = linalg.sub {accept} ins(%x, %sums : !t, !t) outs(%x : !t) -> !t
  return %0 : !t
}

// The producer's positions are those of the whole tensor, through a reshape and a transpose.
// CHECK-LABEL: @positions
// CHECK-NOT:     linalg
// CHECK:         scf.forall
// CHECK:           linalg.index
func.func @positions(%x: tensor<35xindex>, %y: tensor<7x5xindex>) -> tensor<7x5xindex> {
  %0 = linalg.map ins(%x : tensor<35xindex>) outs(%x : tensor<35xindex>) (%a: index, %unused: index) {
    %i = linalg.index 0 : index
    %product = arith.muli %a, %i : index
    linalg.yield %product : index
  }
  %1 = tensor.expand_shape %0 [[0, 1]] output_shape [5, 7] : tensor<35xindex> into tensor<5x7xindex>
  %2 = linalg.transpose ins(%1 : tensor<5x7xindex>) outs(%y : tensor<7x5xindex>) permutation = [1, 0] {accept}
  return %2 : tensor<7x5xindex>
}

// Windows overlap, so their producer stays out.
// CHECK-LABEL: @windows
// CHECK:         linalg.square
// CHECK:         scf.forall
func.func @windows(%x: tensor<13xf32>, %w: tensor<5xf32>, %y: tensor<9xf32>) -> tensor<9xf32> {
  %0 = linalg.square ins(%x : tensor<13xf32>) outs(%x : tensor<13xf32>) -> tensor<13xf32>
  %1 = linalg.conv_1d {accept} ins(%0, %w : tensor<13xf32>, tensor<5xf32>) outs(%y : tensor<9xf32>) -> tensor<9xf32>
  return %1 : tensor<9xf32>
}

// The producer's rows have no elements, though its type does not say so.
// CHECK-LABEL: @empty_producer
// CHECK:         linalg.add
// CHECK:         scf.forall
!hidden = tensor<4x?xi32>
func.func private @empty_producer(%none: tensor<4x0xi32>, %x: !hidden, %y: tensor<4xi32>) -> tensor<4xi32> {
  %0 = tensor.cast %none : tensor<4x0xi32> to !hidden
  %1 = linalg.add ins(%x, %0 : !hidden, !hidden) outs(%x : !hidden) -> !hidden
  %2 = linalg.reduce { arith.addi } ins(%1 : !hidden) outs(%y : tensor<4xi32>) dimensions = [1] {accept}
  return %2 : tensor<4xi32>
}

!square = tensor<4x4xf32>
func.func private @refusals(%x: !square, %row: !row, %sum: tensor<f32>, %none: tensor<0x4xf32>, %m: memref<4x4xf32>) {
  // expected-warning @below {{cannot tile: the op is not a linalg op on ranked tensors}}
  linalg.abs {refuse} ins(%m : memref<4x4xf32>) outs(%m : memref<4x4xf32>)
  // expected-warning @below {{the body has side effects, whose order must stay}}
  %0 = linalg.map ins(%x : !square) outs(%x : !square) {refuse} (%a: f32, %unused: f32) {
    // expected-note @below {{this op has them}}
    vector.print %a : f32
    linalg.yield %a : f32
  }
  // expected-warning @below {{a result is not indexed by just the parallel loops, each once}}
  %1 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i + j)>],
      iterator_types = ["parallel", "parallel"]} ins(%x : !square) outs(%row : !row) attrs = {refuse} {
  ^bb0(%a: f32, %b: f32):
    linalg.yield %a : f32
  } -> !row
  // expected-warning @below {{a loop has no steps}}
  %2 = linalg.abs {refuse} ins(%none : tensor<0x4xf32>) outs(%none : tensor<0x4xf32>) -> tensor<0x4xf32>
  // expected-warning @below {{cutting a reduction loop other than the first would change the order of the sum}}
  %3 = linalg.reduce { arith.addf } ins(%x : !square) outs(%sum : tensor<f32>) dimensions = [0, 1] {refuse}
  // expected-warning @below {{there are 2 sizes for 1 loops}}
  %4 = linalg.abs {refuse} ins(%row : !row) outs(%row : !row) -> !row
  return
}
