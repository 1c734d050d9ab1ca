// Code that never runs with a constant may be invalid with it, at once or after folding.

// DEFINE: %{entry} =
// DEFINE: %{check} = tenon-opt %s --verify-diagnostics -o %t --transform-preload-library=transform-library-paths=%S/Inputs/scripts.mlir \
// DEFINE:   --transform-interpreter=entry-point=%{entry} && tenon-opt %t --canonicalize | %{execute} --compare %s \
// DEFINE:   && tenon-opt %t --canonicalize --transform-interpreter=entry-point=tenon_cpu -o /dev/null
// REDEFINE: %{entry} = split
// RUN: %{check}
// REDEFINE: %{entry} = pin
// RUN: %{check}
// RUN: FileCheck %s --implicit-check-not=pin_to_constants < %t

// CHECK-LABEL: func.func private @step_pinned_0(
// CHECK:         scf.parallel {{.*}} step (%arg
// CHECK-LABEL: func.func private @step_pinned_2(
// CHECK:         scf.parallel {{.*}} step (%c2
func.func @step(%a: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %step = arith.addi %a, %a {pin_to_constants = [0, 2]} : index
  %advances = arith.cmpi sgt, %step, %c0 : index
  scf.if %advances {
    scf.parallel (%i) = (%c0) to (%c1) step (%step) {
      vector.print %i : index
    }
  }
  return
}

// CHECK-LABEL: func.func private @static_size_pinned_2(
// CHECK:         tensor.empty(%arg
// CHECK-LABEL: func.func private @static_size_pinned_3(
// CHECK:         tensor.empty() : tensor<3xf32>
func.func @static_size(%x: tensor<3xf32>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %n = tensor.dim {pin_to_constants = [2, 3]} %x, %c0 : tensor<3xf32>
  %init = tensor.empty(%n) : tensor<?xf32>
  %y = linalg.negf ins(%x : tensor<3xf32>) outs(%init : tensor<?xf32>) -> tensor<?xf32>
  return %y : tensor<?xf32>
}

// CHECK-LABEL: func.func private @static_partner_pinned_2(
// CHECK:         tensor.empty(%arg
// CHECK-LABEL: func.func private @static_partner_pinned_3(
// CHECK:         tensor.empty() : tensor<3xf32>
func.func @static_partner(%x: tensor<?xf32>, %w: tensor<3xf32>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %n = tensor.dim {pin_to_constants = [2, 3]} %x, %c0 : tensor<?xf32>
  %init = tensor.empty(%n) : tensor<?xf32>
  %y = linalg.add ins(%x, %w : tensor<?xf32>, tensor<3xf32>) outs(%init : tensor<?xf32>) -> tensor<?xf32>
  return %y : tensor<?xf32>
}

// CHECK-LABEL: func.func private @computed_size_pinned_2(
// CHECK:         arith.index_cast %arg
// CHECK-LABEL: func.func private @computed_size_pinned_3(
// CHECK:         tensor.empty() : tensor<3xf32>
func.func @computed_size(%k: i32, %w: tensor<3xf32>) -> tensor<?xf32> {
  %count = math.absi %k {pin_to_constants = [2, 3]} : i32
  %n = arith.index_cast %count : i32 to index
  %init = tensor.empty(%n) : tensor<?xf32>
  %y = linalg.negf ins(%w : tensor<3xf32>) outs(%init : tensor<?xf32>) -> tensor<?xf32>
  return %y : tensor<?xf32>
}

// A pad is lowered to a slice.
// CHECK-LABEL: func.func private @no_rows_pinned_0(
// CHECK-NOT:     tensor<0x
// CHECK:         tensor.empty(%arg
func.func @no_rows(%x: tensor<?x4xf32>, %fill: f32) -> tensor<?x6xf32> {
  %c0 = arith.constant 0 : index
  %n = tensor.dim {pin_to_constants = [0]} %x, %c0 : tensor<?x4xf32>
  %init = tensor.empty(%n) : tensor<?x4xf32>
  %y = linalg.negf ins(%x : tensor<?x4xf32>) outs(%init : tensor<?x4xf32>) -> tensor<?x4xf32>
  %padded = tensor.pad %y low[0, 1] high[0, 1] {
  ^bb0(%i: index, %j: index):
    tensor.yield %fill : f32
  } : tensor<?x4xf32> to tensor<?x6xf32>
  return %padded : tensor<?x6xf32>
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %three = arith.constant 3 : i32
  %w = arith.constant dense<[1.0, 2.0, 3.0]> : tensor<3xf32>
  call @step(%c0) : (index) -> ()
  call @step(%c1) : (index) -> ()
  %x = call @static_size(%w) : (tensor<3xf32>) -> tensor<?xf32>
  %y = call @computed_size(%three, %w) : (i32, tensor<3xf32>) -> tensor<?xf32>
  %z = call @static_partner(%x, %w) : (tensor<?xf32>, tensor<3xf32>) -> tensor<?xf32>
  %0 = tensor.extract %y[%c1] : tensor<?xf32>
  %1 = tensor.extract %z[%c1] : tensor<?xf32>
  vector.print %0 : f32
  vector.print %1 : f32
  return
}
