// DEFINE: %{entry} =
// DEFINE: %{check} = tenon-opt %s --verify-diagnostics -o %t --transform-preload-library=transform-library-paths=%S/Inputs/scripts.mlir \
// DEFINE:   --transform-interpreter=entry-point=%{entry} && %{execute} --compare %s < %t
// REDEFINE: %{entry} = split_until_last_use
// RUN: %{check}
// REDEFINE: %{entry} = pin_until_last_use
// RUN: %{check}
// REDEFINE: %{entry} = split
// RUN: %{check}
// RUN: FileCheck %s --check-prefix=SPLIT < %t
// REDEFINE: %{entry} = pin
// RUN: %{check}
// RUN: FileCheck %s --implicit-check-not=pin_to_constants < %t

// The weight is transposed before the size is read, and still reaches the branch as a constant.
// CHECK: func.func private @layer_pinned_2(%[[X:.*]]: tensor<2x3xf32>)
// CHECK:   %[[W:.*]] = arith.constant dense<
// CHECK:   %[[T:.*]] = linalg.transpose ins(%[[W]] :
// CHECK:   linalg.fill {{.*}} -> tensor<2x2xf32>
// CHECK:   linalg.matmul ins(%[[X]], %[[T]] : tensor<2x3xf32>, tensor<3x2xf32>) outs(%{{.*}} : tensor<2x2xf32>)
// SPLIT: func.func @layer(
// SPLIT:   linalg.matmul ins(%{{.*}} : tensor<2x3xf32>, tensor<3x2xf32>) outs(%{{.*}} : tensor<2x2xf32>)
// SPLIT:   linalg.matmul ins(%{{.*}} : tensor<?x3xf32>, tensor<3x2xf32>) outs(%{{.*}} : tensor<?x2xf32>)
func.func @layer(%x: tensor<?x3xf32>) -> tensor<?x2xf32> {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0.0 : f32
  %w = arith.constant dense<[[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]> : tensor<2x3xf32>
  %e = tensor.empty() : tensor<3x2xf32>
  %t = linalg.transpose ins(%w : tensor<2x3xf32>) outs(%e : tensor<3x2xf32>) permutation = [1, 0]
  %n = tensor.dim {pin_to_constants = [2]} %x, %c0 : tensor<?x3xf32>
  %init = tensor.empty(%n) : tensor<?x2xf32>
  %zeros = linalg.fill ins(%zero : f32) outs(%init : tensor<?x2xf32>) -> tensor<?x2xf32>
  %y = linalg.matmul ins(%x, %t : tensor<?x3xf32>, tensor<3x2xf32>) outs(%zeros : tensor<?x2xf32>) -> tensor<?x2xf32>
  %again = tensor.dim %y, %c0 : tensor<?x2xf32>
  %out = tensor.empty(%again) : tensor<?x2xf32>
  %z = linalg.negf ins(%y : tensor<?x2xf32>) outs(%out : tensor<?x2xf32>) -> tensor<?x2xf32>
  return %z : tensor<?x2xf32>
}

// CHECK: func.func private @both_pinned_2_pinned_3(
// CHECK:   linalg.add ins(%{{.*}} : tensor<2x3xf32>, tensor<2x3xf32>) outs(%{{.*}} : tensor<2x3xf32>)
// CHECK:   tensor.collapse_shape {{.*}} into tensor<6xf32>
// CHECK:   linalg.negf ins(%{{.*}} : tensor<6xf32>) outs(%{{.*}} : tensor<6xf32>)
func.func @both(%x: tensor<?x?xf32>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = tensor.dim {pin_to_constants = [2]} %x, %c0 : tensor<?x?xf32>
  %m = tensor.dim {pin_to_constants = [3]} %x, %c1 : tensor<?x?xf32>
  %init = tensor.empty(%n, %m) : tensor<?x?xf32>
  %y = linalg.add ins(%x, %x : tensor<?x?xf32>, tensor<?x?xf32>) outs(%init : tensor<?x?xf32>) -> tensor<?x?xf32>
  %flat = tensor.collapse_shape %y [[0, 1]] : tensor<?x?xf32> into tensor<?xf32>
  %size = arith.muli %n, %m : index
  %out = tensor.empty(%size) : tensor<?xf32>
  %z = linalg.negf ins(%flat : tensor<?xf32>) outs(%out : tensor<?xf32>) -> tensor<?xf32>
  return %z : tensor<?xf32>
}

// With two rows the guarded op would be invalid, but it never runs.
// CHECK: func.func private @guarded_pinned_2(%{{.*}}: tensor<2x3xf32>)
// CHECK-NOT: linalg.add
// CHECK: func.func private @guarded_pinned_3(
// CHECK:   linalg.add ins(%{{.*}} : tensor<3x3xf32>, tensor<3x3xf32>)
func.func @guarded(%x: tensor<?x3xf32>) {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %n = tensor.dim {pin_to_constants = [2, 3]} %x, %c0 : tensor<?x3xf32>
  %is_square = arith.cmpi eq, %n, %c3 : index
  scf.if %is_square {
    %ones = arith.constant dense<1.0> : tensor<3x3xf32>
    %init = tensor.empty() : tensor<3x3xf32>
    %y = linalg.add ins(%x, %ones : tensor<?x3xf32>, tensor<3x3xf32>) outs(%init : tensor<3x3xf32>) -> tensor<3x3xf32>
    %e = tensor.extract %y[%c0, %c0] : tensor<3x3xf32>
    vector.print %e : f32
  }
  return
}

// Here nothing shows that it never runs.
// CHECK: func.func private @opaque_pinned_2(%{{.*}}: i1, %{{.*}}: tensor<?x3xf32>)
// CHECK: func.func private @opaque_pinned_3(%{{.*}}: tensor<3x3xf32>,
func.func @opaque(%x: tensor<?x3xf32>, %is_square: i1) {
  %c0 = arith.constant 0 : index
  %n = tensor.dim {pin_to_constants = [2, 3]} %x, %c0 : tensor<?x3xf32>
  scf.if %is_square {
    %ones = arith.constant dense<1.0> : tensor<3x3xf32>
    %init = tensor.empty() : tensor<3x3xf32>
    %y = linalg.add ins(%x, %ones : tensor<?x3xf32>, tensor<3x3xf32>) outs(%init : tensor<3x3xf32>) -> tensor<3x3xf32>
    %e = tensor.extract %y[%c0, %c0] : tensor<3x3xf32>
    vector.print %e : f32
  }
  return
}

// CHECK: func.func private @sliced_pinned_2(%{{.*}}: i1, %{{.*}}: tensor<?x3xf32>)
func.func @sliced(%x: tensor<?x3xf32>, %is_square: i1) {
  %c0 = arith.constant 0 : index
  %n = tensor.dim {pin_to_constants = [2]} %x, %c0 : tensor<?x3xf32>
  scf.if %is_square {
    %row = tensor.extract_slice %x[2, 0] [1, 3] [1, 1] : tensor<?x3xf32> to tensor<3xf32>
    %e = tensor.extract %row[%c0] : tensor<3xf32>
    vector.print %e : f32
  }
  return
}

// CHECK: func.func private @buffer_pinned_2(%[[A:.*]]: memref<2x?xf32>)
// CHECK:   %[[B:.*]] = memref.alloc(%{{.*}}) : memref<2x?xf32>
// CHECK:   linalg.copy ins(%[[A]] : memref<2x?xf32>) outs(%[[B]] : memref<2x?xf32>)
// SPLIT: func.func @buffer(
// SPLIT:   linalg.copy ins(%{{.*}} : memref<2x?xf32>) outs(%{{.*}} : memref<2x?xf32>)
func.func @buffer(%a: memref<?x?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim {pin_to_constants = [2]} %a, %c0 : memref<?x?xf32>
  %m = memref.dim %a, %c1 : memref<?x?xf32>
  %b = memref.alloc(%n, %m) : memref<?x?xf32>
  linalg.copy ins(%a : memref<?x?xf32>) outs(%b : memref<?x?xf32>)
  affine.for %i = 0 to %n {
    affine.for %j = 0 to %m {
      %v = affine.load %b[%i, %j] : memref<?x?xf32>
      vector.print %v : f32
    }
  }
  memref.dealloc %b : memref<?x?xf32>
  return
}

// The folder of the cast would extend the attribute from 32 bits, and give 4294967295.
// CHECK: func.func private @widened_pinned_2(
// CHECK:   arith.index_castui
func.func @widened(%x: tensor<?x3xf32>) {
  %c0 = arith.constant 0 : index
  %n = tensor.dim {pin_to_constants = [2]} %x, %c0 : tensor<?x3xf32>
  %ones = llvm.mlir.constant(-1 : i32) : i64
  %last = arith.index_castui %ones : i64 to index
  %sum = arith.addi %n, %last : index
  vector.print %sum : index
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %all = arith.constant dense<[[1.0, 2.0, 3.0], [4.0, 5.0, 6.0], [7.0, 8.0, 9.0]]> : tensor<3x3xf32>
  scf.for %rows = %c1 to %c4 step %c1 {
    %x = tensor.extract_slice %all[0, 0] [%rows, 3] [1, 1] : tensor<3x3xf32> to tensor<?x3xf32>
    %last = arith.subi %rows, %c1 : index
    %y = func.call @layer(%x) : (tensor<?x3xf32>) -> tensor<?x2xf32>
    %0 = tensor.extract %y[%last, %c1] : tensor<?x2xf32>
    vector.print %0 : f32
    %any = tensor.cast %x : tensor<?x3xf32> to tensor<?x?xf32>
    %z = func.call @both(%any) : (tensor<?x?xf32>) -> tensor<?xf32>
    %1 = tensor.extract %z[%c2] : tensor<?xf32>
    vector.print %1 : f32
    func.call @guarded(%x) : (tensor<?x3xf32>) -> ()
    %is_square = arith.cmpi ugt, %rows, %c2 : index
    func.call @opaque(%x, %is_square) : (tensor<?x3xf32>, i1) -> ()
    func.call @sliced(%x, %is_square) : (tensor<?x3xf32>, i1) -> ()
    %a = memref.alloc(%rows, %c2) : memref<?x?xf32>
    linalg.fill ins(%0 : f32) outs(%a : memref<?x?xf32>)
    func.call @buffer(%a) : (memref<?x?xf32>) -> ()
  }
  return
}
