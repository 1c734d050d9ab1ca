// RUN: tenon-opt %s --split-input-file --transform-interpreter --verify-diagnostics | FileCheck %s

// Tuned scripts hold these texts, so they may never change. A named op and a generic one with its loops in another
// order have the same; what is fused around them and the values of weights don't count.

// CHECK-LABEL: @named
// CHECK: signature = "[[PRODUCT:contraction: addf 4x16xf32\[d0, d1\] <- 4x8xf32\[d0, d2\], const 8x16xf32\[d2, d1\]]]"
func.func @named(%x: tensor<4x8xf32>, %y: tensor<4x16xf32>) -> tensor<4x16xf32> {
  %w = arith.constant dense<2.0> : tensor<8x16xf32>
  %r = linalg.matmul ins(%x, %w : tensor<4x8xf32>, tensor<8x16xf32>) outs(%y : tensor<4x16xf32>) -> tensor<4x16xf32>
  return %r : tensor<4x16xf32>
}

// CHECK-LABEL: @generic
// CHECK: signature = "[[PRODUCT]]"
func.func @generic(%x: tensor<4x8xf32>, %y: tensor<4x16xf32>) -> tensor<4x16xf32> {
  %w = arith.constant dense<3.0> : tensor<8x16xf32>
  %r = linalg.generic {
      indexing_maps = [affine_map<(k, i, j) -> (i, k)>, affine_map<(k, i, j) -> (k, j)>, affine_map<(k, i, j) -> (i, j)>],
      iterator_types = ["reduction", "parallel", "parallel"]}
      ins(%x, %w : tensor<4x8xf32>, tensor<8x16xf32>) outs(%y : tensor<4x16xf32>) {
  ^bb0(%a: f32, %b: f32, %sum: f32):
    %product = arith.mulf %a, %b : f32
    %next = arith.addf %sum, %product : f32
    linalg.yield %next : f32
  } -> tensor<4x16xf32>
  %abs = linalg.abs ins(%r : tensor<4x16xf32>) outs(%y : tensor<4x16xf32>) -> tensor<4x16xf32>
  return %abs : tensor<4x16xf32>
}

// CHECK-LABEL: @dynamic
// CHECK: signature = "contraction: addf ?x16xf32[d0, d1] <- ?x8xf32[d0, d2], 8x16xf32[d2, d1]"
func.func @dynamic(%x: tensor<?x8xf32>, %w: tensor<8x16xf32>, %y: tensor<?x16xf32>) -> tensor<?x16xf32> {
  %r = linalg.matmul ins(%x, %w : tensor<?x8xf32>, tensor<8x16xf32>) outs(%y : tensor<?x16xf32>) -> tensor<?x16xf32>
  return %r : tensor<?x16xf32>
}

// CHECK-LABEL: @elementwise
// CHECK: signature = "elementwise: exp 8xf32[d0] <- 8xf32[d0]"
func.func @elementwise(%x: tensor<8xf32>) -> tensor<8xf32> {
  %r = linalg.exp ins(%x : tensor<8xf32>) outs(%x : tensor<8xf32>) -> tensor<8xf32>
  return %r : tensor<8xf32>
}

// The second nest is the first on another buffer. The third has other indices.

// CHECK-LABEL: @loops
// CHECK: signature = "loops: 8(? 4) [[DIGEST:634ec9d4]]"
// CHECK: signature = "loops: 8(? 4) [[DIGEST]]"
// CHECK-NOT: [[DIGEST]]
// CHECK: signature = "loops: 8(? 4)
// CHECK-NOT: [[DIGEST]]
// CHECK: signature = "loops: ?
func.func @loops(%a: memref<8x8xf32>, %b: memref<8x8xf32>, %x: f32, %n: index) {
  affine.for %i = 0 to 8 {
    affine.for %j = 0 to %n {
      affine.store %x, %a[%i, %j] : memref<8x8xf32>
    }
    affine.for %j = 2 to 6 {
    }
  }
  affine.for %i = 0 to 8 {
    affine.for %j = 0 to %n {
      affine.store %x, %b[%i, %j] : memref<8x8xf32>
    }
    affine.for %j = 2 to 6 {
    }
  }
  affine.for %i = 0 to 8 {
    affine.for %j = 0 to %n {
      affine.store %x, %b[%j, %i] : memref<8x8xf32>
    }
    affine.for %j = 2 to 6 {
    }
  }
  scf.for %i = %n to %n step %n {
  }
  return
}

!any = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !any {transform.readonly}) {
    transform.tenon.group %root {within, skip_refused} : !any
    %kernels, %texts = transform.tenon.match.signature %root {within} : (!any) -> (!any, !transform.any_param)
    transform.annotate %kernels "signature" = %texts : !any, !transform.any_param
    transform.yield
  }
}

// -----

func.func @other(%n: index) {
  // expected-note @below {{the target is here}}
  affine.for %i = 0 to 3 {
  }
  return
}

!any = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !any {transform.readonly}) {
    %loop = transform.structured.match ops{["affine.for"]} in %root : (!any) -> !any
    // expected-error @below {{no match: the signature is 'loops: 3 }}
    transform.tenon.match.signature %loop {equals = "loops: 4"} : !any
    transform.yield
  }
}

// -----

!any = !transform.any_op
// expected-note @below {{the target is here}}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !any {transform.readonly}) {
    // expected-error @below {{no match: the op is neither a region that 'group' made nor an outermost loop}}
    transform.tenon.match.signature %root : !any
    transform.yield
  }
}
