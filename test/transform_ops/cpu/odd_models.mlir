// DEFINE: %{check} = tenon-run %s --check --threads=2 --function
// RUN: %{check}=no_rows --input=_ --input=8x20 --input=0x20
// RUN: %{check}=no_rows_with_constant
// RUN: %{check}=no_depth --input=3x0 --input=3x40
// RUN: %{check}=empty_panels --input=2x8 --input=_ --input=2x3x0
// RUN: %{check}=wide_weight
// RUN: %{check}=temporary_in_loop --input=_ --input=32x32xf32=0.0001
// RUN: %{check}=repeated_weight
// RUN: %{check}=no_keys --input=4x0 --input=0x8
// RUN: tenon-opt %s --transform-interpreter=entry-point=tenon_cpu | FileCheck %s

func.func @no_rows(%x: tensor<0x8xf32>, %w: tensor<8x?xf32>, %y: tensor<0x?xf32>) -> tensor<0x?xf32> {
  %0 = linalg.matmul ins(%x, %w : tensor<0x8xf32>, tensor<8x?xf32>) outs(%y : tensor<0x?xf32>) -> tensor<0x?xf32>
  return %0 : tensor<0x?xf32>
}

func.func @no_rows_with_constant(%x: tensor<0x8xf32>, %y: tensor<0x41xf32>) -> tensor<0x41xf32> {
  %w = arith.constant dense<2.0> : tensor<8x41xf32>
  %0 = linalg.matmul ins(%x, %w : tensor<0x8xf32>, tensor<8x41xf32>) outs(%y : tensor<0x41xf32>) -> tensor<0x41xf32>
  return %0 : tensor<0x41xf32>
}

func.func @no_depth(%x: tensor<?x0xf32>, %y: tensor<?x40xf32>) -> tensor<?x40xf32> {
  %w = arith.constant dense<> : tensor<0x40xf32>
  %0 = linalg.matmul ins(%x, %w : tensor<?x0xf32>, tensor<0x40xf32>) outs(%y : tensor<?x40xf32>) -> tensor<?x40xf32>
  return %0 : tensor<?x40xf32>
}

func.func @empty_panels(%x: tensor<?x8xf32>, %w: tensor<3x8x0xf32>, %y: tensor<?x3x0xf32>) -> tensor<?x0xf32> {
  %0 = linalg.contract indexing_maps = [affine_map<(m, p, n, k) -> (m, k)>, affine_map<(m, p, n, k) -> (p, k, n)>,
                                        affine_map<(m, p, n, k) -> (m, p, n)>]
      ins(%x, %w : tensor<?x8xf32>, tensor<3x8x0xf32>) outs(%y : tensor<?x3x0xf32>) -> tensor<?x3x0xf32>
  %1 = tensor.collapse_shape %0 [[0], [1, 2]] : tensor<?x3x0xf32> into tensor<?x0xf32>
  return %1 : tensor<?x0xf32>
}

// The packed block is sized by the weight's elements.
// CHECK-LABEL: @wide_weight
// CHECK:         call @[[KERNEL:contraction_[0-9]+]]
// CHECK:       func.func private @[[KERNEL]]
// CHECK-NOT:   func.func
// CHECK:         arith.muli {{.*}} : vector<
func.func @wide_weight(%x: tensor<9x600xi8>, %w: tensor<600x2048xi64>, %y: tensor<9x2048xi8>) -> tensor<9x2048xi8> {
  %0 = linalg.matmul ins(%x, %w : tensor<9x600xi8>, tensor<600x2048xi64>) outs(%y : tensor<9x2048xi8>) -> tensor<9x2048xi8>
  return %0 : tensor<9x2048xi8>
}

// On the stack, these temporaries would take 16 MB.
!t = tensor<32x32xf32>
func.func @temporary_in_loop(%all: tensor<2x32x32xf32>, %w: !t) -> tensor<2x32x32xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %steps = arith.constant 4000 : index
  %0 = scf.forall (%head) in (2) shared_outs(%out = %all) -> tensor<2x32x32xf32> {
    %first = tensor.extract_slice %out[%head, 0, 0] [1, 32, 32] [1, 1, 1] : tensor<2x32x32xf32> to !t
    %last = scf.for %step = %c0 to %steps step %c1 iter_args(%x = %first) -> !t {
      %empty = tensor.empty() : !t
      %turned = linalg.transpose ins(%x : !t) outs(%empty : !t) permutation = [1, 0]
      %scaled = linalg.mul ins(%turned, %w : !t, !t) outs(%turned : !t) -> !t
      %sum = linalg.add ins(%scaled, %x : !t, !t) outs(%x : !t) -> !t
      scf.yield %sum : !t
    }
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %last into %out[%head, 0, 0] [1, 32, 32] [1, 1, 1] : !t into tensor<2x32x32xf32>
    }
  }
  return %0 : tensor<2x32x32xf32>
}

// The weight is the same for the whole batch, but a reshape hides that.
!ws = tensor<40x64x1000xf32>
!ys = tensor<40x3x1000xf32>
func.func @repeated_weight(%x: tensor<40x3x64xf32>, %w: tensor<64000xf32>, %y: !ys) -> !ys {
  %empty = tensor.empty() : tensor<40x64000xf32>
  %all = linalg.broadcast ins(%w : tensor<64000xf32>) outs(%empty : tensor<40x64000xf32>) dimensions = [0]
  %ws = tensor.expand_shape %all [[0], [1, 2]] output_shape [40, 64, 1000] : tensor<40x64000xf32> into !ws
  %0 = linalg.batch_matmul ins(%x, %ws : tensor<40x3x64xf32>, !ws) outs(%y : !ys) -> !ys
  return %0 : !ys
}

// A sum of no terms is 0, though the softmax's scale is infinite.
func.func @no_keys(%scores: tensor<4x?xf32>, %values: tensor<?x8xf32>) -> tensor<4x8xf32> {
  %zeros = arith.constant dense<0.0> : tensor<4x8xf32>
  %0 = linalg.softmax dimension(1) ins(%scores : tensor<4x?xf32>) outs(%scores : tensor<4x?xf32>) -> tensor<4x?xf32>
  %1 = linalg.matmul ins(%0, %values : tensor<4x?xf32>, tensor<?x8xf32>) outs(%zeros : tensor<4x8xf32>) -> tensor<4x8xf32>
  return %1 : tensor<4x8xf32>
}
