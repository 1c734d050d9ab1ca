// RUN: %{python} %S/../Inputs/rewrite.py %s vectorize_kernel 'register_tile = [4, 4, 4]' | FileCheck %s
// RUN: %{contract} %s vectorize_kernel 'register_tile = [4, 4, 4]'
// RUN: %{python} %S/../Inputs/rewrite.py %s vectorize_kernel | FileCheck %s --check-prefix=CHOSEN

// CHOSEN-NOT: {{linalg\.|fastmath}}
// CHOSEN:     @refusals

!t = tensor<?x?xf32>

// CHECK-LABEL: @chain
// CHECK-NOT:     {{linalg|tensor.empty}}
// CHECK:         arith.mulf {{.*}} : vector<4xf32>
// CHECK:         vector.create_mask
// CHECK-NOT:     {{linalg|tensor.empty}}
func.func @chain(%x: !t, %y: !t) -> !t {
  %0 = linalg.square ins(%x : !t) outs(%x : !t) -> !t
  %1 = linalg.sub {accept} ins(%0, %y : !t, !t) outs(%y : !t) -> !t
  return %1 : !t
}

// The destination is also read, at other places.
// CHECK-LABEL: @transpose_in_place
// CHECK:         vector.shuffle
!square = tensor<9x9xf32>
func.func @transpose_in_place(%x: !square) -> !square {
  %0 = linalg.transpose ins(%x : !square) outs(%x : !square) permutation = [1, 0] {accept}
  return %0 : !square
}

// An integer sum is split among the lanes.
// CHECK-LABEL: @integer_rows
// CHECK:         vector.transfer_read
// CHECK:         vector.shuffle
func.func @integer_rows(%x: tensor<3x?xi32>, %start: tensor<3xi32>) -> tensor<3xi32> {
  %0 = linalg.reduce { arith.addi } ins(%x : tensor<3x?xi32>) outs(%start : tensor<3xi32>) dimensions = [1] {accept}
  return %0 : tensor<3xi32>
}

// A float sum keeps its order.
// CHECK-LABEL: @float_rows
// CHECK:         arith.addf {{.*}} : vector<4xf32>
func.func @float_rows(%x: tensor<5x?xf32>, %start: tensor<5xf32>) -> tensor<5xf32> {
  %0 = linalg.reduce { arith.addf } ins(%x : tensor<5x?xf32>) outs(%start : tensor<5xf32>) dimensions = [1] {accept}
  return %0 : tensor<5xf32>
}

// CHECK-LABEL: @pieces
// CHECK-NOT:     {{tensor.concat|tensor.pad}}
func.func @pieces(%x: tensor<2x?xf32>, %y: tensor<2x3xf32>) -> tensor<3x?xf32> {
  %one = arith.constant 1.0 : f32
  %0 = tensor.concat dim(1) %x, %y : (tensor<2x?xf32>, tensor<2x3xf32>) -> tensor<2x?xf32>
  %1 = tensor.pad %0 low[1, 2] high[0, 1] {
  ^bb0(%i: index, %j: index):
    tensor.yield %one : f32
  } {accept} : tensor<2x?xf32> to tensor<3x?xf32>
  return %1 : tensor<3x?xf32>
}

// The last vector has a lane with no element, which would hold a divisor of 0.
// CHECK-LABEL: @division
// CHECK-COUNT-3: arith.remsi {{.*}} : i32
// CHECK-NOT:     arith.remsi
func.func @division(%x: tensor<3xi32>) -> tensor<3xi32> {
  %divisors = arith.constant dense<[3, -2, 5]> : tensor<3xi32>
  %0 = linalg.map { arith.remsi } ins(%x, %divisors : tensor<3xi32>, tensor<3xi32>) outs(%x : tensor<3xi32>) {accept}
  return %0 : tensor<3xi32>
}

// A row of the table is loaded whole, and the assertion stays.
// CHECK-LABEL: @embedding
// CHECK:         cf.assert
// CHECK:         vector.transfer_read %arg0
func.func @embedding(%table: tensor<9x6xf32>, %ids: tensor<?xi32>, %y: tensor<?x6xf32>) -> tensor<?x6xf32> {
  %0 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]} ins(%ids : tensor<?xi32>) outs(%y : tensor<?x6xf32>) attrs = {accept} {
  ^bb0(%id: i32, %unused: f32):
    %rows = arith.constant 9 : index
    %positive = math.absi %id : i32
    %row = arith.index_cast %positive : i32 to index
    %is_known = arith.cmpi ult, %row, %rows : index
    cf.assert %is_known, "no such row"
    %column = linalg.index 1 : index
    %element = tensor.extract %table[%row, %column] : tensor<9x6xf32>
    linalg.yield %element : f32
  } -> tensor<?x6xf32>
  return %0 : tensor<?x6xf32>
}

// Booleans take a byte each in memory, and a bit in a vector.
// CHECK-LABEL: @booleans
// CHECK-NOT:     vector.transfer
// CHECK:         arith.xori {{.*}} : vector<4xi1>
// CHECK-NOT:     vector.transfer
// CHECK:         return
func.func @booleans(%x: tensor<?xi1>, %y: tensor<?xi1>) -> tensor<?xi1> {
  %0 = linalg.map { arith.xori } ins(%x, %y : tensor<?xi1>, tensor<?xi1>) outs(%x : tensor<?xi1>) {accept}
  return %0 : tensor<?xi1>
}

func.func private @refusals(%x: !t, %z: tensor<4xcomplex<f32>>, %none: tensor<0xf32>, %sum: tensor<f32>, %m: memref<4xf32>) {
  // expected-warning @below {{cannot vectorize: the op is not a linalg op on ranked tensors}}
  linalg.abs {refuse} ins(%m : memref<4xf32>) outs(%m : memref<4xf32>)
  // expected-warning @below {{has no vector form}}
  %0 = linalg.copy {refuse} ins(%z : tensor<4xcomplex<f32>>) outs(%z : tensor<4xcomplex<f32>>) -> tensor<4xcomplex<f32>>
  // expected-warning @below {{the body has no vector form}}
  %1 = linalg.map ins(%x : !t) outs(%x : !t) {refuse} (%a: f32, %unused: f32) {
    // expected-note @below {{this op is not a plain op on numbers}}
    %same = scf.execute_region -> f32 {
      scf.yield %a : f32
    }
    linalg.yield %same : f32
  }
  // expected-warning @below {{the body has side effects}}
  %2 = linalg.map ins(%x : !t) outs(%x : !t) {refuse} (%a: f32, %unused: f32) {
    vector.print %a : f32
    linalg.yield %a : f32
  }
  // expected-warning @below {{the result has no elements}}
  %3 = linalg.abs {refuse} ins(%none : tensor<0xf32>) outs(%none : tensor<0xf32>) -> tensor<0xf32>
  // expected-warning @below {{a reduction has no terms}}
  %4 = linalg.reduce { arith.addf } ins(%none : tensor<0xf32>) outs(%sum : tensor<f32>) dimensions = [0] {refuse}
  return
}
