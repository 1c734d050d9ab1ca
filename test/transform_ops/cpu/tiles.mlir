// RUN: tenon-opt %s --transform-interpreter | FileCheck %s

!any = !transform.any_op
!param = !transform.any_param

module attributes {transform.with_named_sequence, tenon.target_triple = "x86_64", tenon.target_cpu = "haswell"} {
  // Eight rows split evenly, and are too few to repay a copy of the weight.
  // CHECK-LABEL: @few_rows
  // CHECK: pack = false, tile = array<i64: 4, 24, 8>
  func.func @few_rows(%x: tensor<8x512xf32>, %w: tensor<512x512xf32>) -> tensor<8x512xf32> {
    %0 = linalg.matmul ins(%x, %w : tensor<8x512xf32>, tensor<512x512xf32>) outs(%x : tensor<8x512xf32>) -> tensor<8x512xf32>
    return %0 : tensor<8x512xf32>
  }

  // One row would read a constant weight as panels of one cache line.
  // CHECK-LABEL: @one_row
  // CHECK: few = array<i64: 0, 0, 0>, layout = array<i64: 0, 16, 0>, pack = false, tile = array<i64: 1, 32, 8>
  func.func @one_row(%x: tensor<1x512xf32>, %w: tensor<512x512xf32>) -> tensor<1x512xf32> {
    %0 = linalg.matmul ins(%x, %w : tensor<1x512xf32>, tensor<512x512xf32>) outs(%x : tensor<1x512xf32>) -> tensor<1x512xf32>
    return %0 : tensor<1x512xf32>
  }

  // The weight's rows are 2 KiB apart, so it is copied in wide blocks.
  // CHECK-LABEL: @colliding_rows
  // CHECK: block = array<i64: 384, 256, 128>, {{.*}} pack = true
  func.func @colliding_rows(%x: tensor<48x512xf32>, %w: tensor<512x512xf32>) -> tensor<48x512xf32> {
    %0 = linalg.matmul ins(%x, %w : tensor<48x512xf32>, tensor<512x512xf32>) outs(%x : tensor<48x512xf32>) -> tensor<48x512xf32>
    return %0 : tensor<48x512xf32>
  }

  // CHECK-LABEL: @unknown_rows
  // CHECK: few = array<i64: 4, 24, 8>, {{.*}} pack = true, tile = array<i64: 6, 16, 8>
  func.func @unknown_rows(%x: tensor<?x512xf32>, %w: tensor<512x512xf32>) -> tensor<?x512xf32> {
    %0 = linalg.matmul ins(%x, %w : tensor<?x512xf32>, tensor<512x512xf32>) outs(%x : tensor<?x512xf32>) -> tensor<?x512xf32>
    return %0 : tensor<?x512xf32>
  }

  // CHECK-LABEL: @many_rows
  // CHECK: pack = true, tile = array<i64: 6, 8, 4>
  func.func @many_rows(%x: tensor<512x512xf64>) -> tensor<512x512xf64> {
    %0 = linalg.matmul ins(%x, %x : tensor<512x512xf64>, tensor<512x512xf64>) outs(%x : tensor<512x512xf64>) -> tensor<512x512xf64>
    return %0 : tensor<512x512xf64>
  }

  // CHECK-LABEL: @nearest_target_wins
  // CHECK: tile = array<i64: 6, 64, 16>
  func.func @nearest_target_wins(%x: tensor<512x512xf32>) -> tensor<512x512xf32> attributes {tenon.target_cpu = "znver4"} {
    %0 = linalg.matmul ins(%x, %x : tensor<512x512xf32>, tensor<512x512xf32>) outs(%x : tensor<512x512xf32>) -> tensor<512x512xf32>
    return %0 : tensor<512x512xf32>
  }

  transform.named_sequence @__transform_main(%root: !any {transform.readonly}) {
    %ops = transform.structured.match ops{["linalg.matmul"]} in %root : (!any) -> !any
    %tile, %block, %pack, %layout, %few = transform.tenon.match.cpu_tiles %ops
      : (!any) -> (!param, !param, !param, !param, !param)
    transform.annotate %ops "block" = %block : !any, !param
    transform.annotate %ops "layout" = %layout : !any, !param
    transform.annotate %ops "few" = %few : !any, !param
    transform.annotate %ops "tile" = %tile : !any, !param
    transform.annotate %ops "pack" = %pack : !any, !param
    transform.yield
  }
}
