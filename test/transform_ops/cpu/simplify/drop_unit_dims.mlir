// RUN: %{python} %S/../Inputs/rewrite.py %s drop_unit_dims | FileCheck %s
// RUN: %{contract} %s drop_unit_dims

// The expansion between the two ops cancels.
// CHECK-LABEL: @chain
// CHECK:         %[[FIRST:.*]] = linalg.generic {{.*}} iterator_types = ["parallel"]} {{.*}} tensor<?xf32>
// CHECK-NOT:     tensor.expand_shape
// CHECK:         linalg.generic {{.*}} ins(%[[FIRST]] : tensor<?xf32>)
// CHECK:         tensor.expand_shape {{.*}} into tensor<1x?x1xf32>
!t = tensor<1x?x1xf32>
func.func @chain(%x: !t) -> !t {
  %0 = linalg.square {accept} ins(%x : !t) outs(%x : !t) -> !t
  %1 = linalg.negf {accept} ins(%0 : !t) outs(%x : !t) -> !t
  return %1 : !t
}

// A sum of one term still adds its init, and the positions are renumbered.
// CHECK-LABEL: @one_term
// CHECK:         iterator_types = ["parallel"]
// CHECK:           arith.constant 0 : index
// CHECK-NEXT:      linalg.index 0
func.func @one_term(%x: tensor<1x5xindex>, %sum: tensor<5xindex>) -> tensor<5xindex> {
  %0 = linalg.generic {indexing_maps = [affine_map<(k, i) -> (k, i)>, affine_map<(k, i) -> (i)>],
      iterator_types = ["reduction", "parallel"]} ins(%x : tensor<1x5xindex>) outs(%sum : tensor<5xindex>) attrs = {accept} {
  ^bb0(%a: index, %b: index):
    %k = linalg.index 0 : index
    %i = linalg.index 1 : index
    %both = arith.subi %k, %i : index
    %term = arith.muli %a, %both : index
    %next = arith.addi %b, %term : index
    linalg.yield %next : index
  } -> tensor<5xindex>
  return %0 : tensor<5xindex>
}

// The window goes, and the stride stays.
// CHECK-LABEL: @window_of_one
// CHECK:         affine_map<(d0, d1, d2) -> (d0 * 2, d2)>
func.func @window_of_one(%x: tensor<1x7x3xf32>, %w: tensor<1x3x2xf32>, %y: tensor<1x4x2xf32>) -> tensor<1x4x2xf32> {
  %0 = linalg.conv_1d_nwc_wcf {accept, strides = dense<2> : tensor<1xi64>}
      ins(%x, %w : tensor<1x7x3xf32>, tensor<1x3x2xf32>) outs(%y : tensor<1x4x2xf32>) -> tensor<1x4x2xf32>
  return %0 : tensor<1x4x2xf32>
}

// Only its size is asked for, and the op that the handle holds stays.
// CHECK-LABEL: @only_its_size
// CHECK:         linalg.generic
func.func @only_its_size(%x: !t) -> index {
  %c1 = arith.constant 1 : index
  %0 = linalg.abs {accept} ins(%x : !t) outs(%x : !t) -> !t
  %size = tensor.dim %0, %c1 : !t
  return %size : index
}

func.func private @refusals(%x: tensor<2x?xf32>, %m: memref<1x4xf32>) {
  // expected-warning @below {{cannot drop unit dimensions: no loop and no dimension is known to have one step}}
  %0 = linalg.abs {refuse} ins(%x : tensor<2x?xf32>) outs(%x : tensor<2x?xf32>) -> tensor<2x?xf32>
  // expected-warning @below {{the op is not a linalg op on ranked tensors}}
  linalg.abs {refuse} ins(%m : memref<1x4xf32>) outs(%m : memref<1x4xf32>)
  return
}
