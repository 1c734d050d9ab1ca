// RUN: tenon-opt %s --transform-preload-library=transform-library-paths=%S/Inputs/scripts.mlir \
// RUN:   --transform-interpreter=entry-point=vectorize_six_rows | FileCheck %s

// A kernel's reduction carries one sum for each of its rows.

// CHECK-LABEL: @four_and_three
// CHECK:         scf.for
// CHECK:           scf.index_switch
// CHECK:           case 3
// CHECK:             :3 = scf.for
// CHECK:           default
// CHECK:             :4 = scf.for
// CHECK-NOT:     scf.for
func.func @four_and_three(%x: tensor<7x9xf32>, %w: tensor<9x4xf32>, %y: tensor<7x4xf32>) -> tensor<7x4xf32> {
  %0 = linalg.matmul ins(%x, %w : tensor<7x9xf32>, tensor<9x4xf32>) outs(%y : tensor<7x4xf32>) -> tensor<7x4xf32>
  return %0 : tensor<7x4xf32>
}

// CHECK-LABEL: @five_twice
// CHECK-NOT:     scf.index_switch
// CHECK:         :5 = scf.for
// CHECK-NOT:     scf.for
func.func @five_twice(%x: tensor<10x9xf32>, %w: tensor<9x4xf32>, %y: tensor<10x4xf32>) -> tensor<10x4xf32> {
  %0 = linalg.matmul ins(%x, %w : tensor<10x9xf32>, tensor<9x4xf32>) outs(%y : tensor<10x4xf32>) -> tensor<10x4xf32>
  return %0 : tensor<10x4xf32>
}

// A tile that is alone has up to six rows, and one among several has three or more.
// CHECK-LABEL: @any_rows
// CHECK:         case 1
// CHECK:         case 6
// CHECK:         default
// CHECK:           scf.for
// CHECK:             scf.index_switch
// CHECK-NEXT:        case 3
// CHECK:             case 5
// CHECK:             default
// CHECK:               :6 = scf.for
func.func @any_rows(%x: tensor<?x9xf32>, %w: tensor<9x4xf32>, %y: tensor<?x4xf32>) -> tensor<?x4xf32> {
  %0 = linalg.matmul ins(%x, %w : tensor<?x9xf32>, tensor<9x4xf32>) outs(%y : tensor<?x4xf32>) -> tensor<?x4xf32>
  return %0 : tensor<?x4xf32>
}
