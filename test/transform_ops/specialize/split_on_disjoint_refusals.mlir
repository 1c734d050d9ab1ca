// RUN: tenon-opt %s --transform-interpreter --verify-diagnostics -o %t
// RUN: sed '/^module/,$d' %s > %t.payload.mlir
// RUN: %{contract} %t.payload.mlir split_on_disjoint

func.func @plain(%a: memref<8xi32>, %b: memref<8xi32>) {
  memref.copy %a, %b {accept} : memref<8xi32> to memref<8xi32>
  return
}

func.func @nothing_to_test(%a: memref<8xi32>, %b: memref<8xi32> {llvm.noalias}, %far: memref<8xi32, 1>,
                           %p: memref<8xi4>, %q: memref<8xi4>) {
  // expected-warning @below {{no written buffer may overlap another in a way that their addresses could rule out}}
  // expected-note @below {{the target is here}}
  memref.copy %a, %b {refuse} : memref<8xi32> to memref<8xi32>
  // expected-warning @below {{no written buffer may overlap}}
  // expected-note @below {{the target is here}}
  memref.copy %a, %far {refuse} : memref<8xi32> to memref<8xi32, 1>
  // expected-warning @below {{no written buffer may overlap}}
  // expected-note @below {{the target is here}}
  memref.copy %p, %q {refuse} : memref<8xi4> to memref<8xi4>
  // expected-warning @below {{a terminator must stay in its block}}
  // expected-note @below {{the terminator is here}}
  return {refuse}
}

func.func @masked(%a: memref<8xi32>, %v: vector<8xi32>, %mask: vector<8xi1>, %i: index) {
  // expected-note @below {{the target is in this op}}
  vector.mask %mask {
    // expected-warning @below {{a region of 'vector.mask' is not known to take branches}}
    vector.transfer_write %v, %a[%i] {refuse} : vector<8xi32>, memref<8xi32>
  } : vector<8xi1>
  return
}

gpu.module @kernels {
  gpu.func @waits(%a: memref<8xi32>, %b: memref<8xi32>) kernel {
    // expected-warning @below {{'gpu.barrier' may need all threads to reach it together}}
    affine.for %i = 0 to 8 {
      memref.copy %a, %b : memref<8xi32> to memref<8xi32>
      // expected-note @below {{it is here}}
      gpu.barrier
    } {refuse}
    gpu.return
  }
}

// expected-warning @below {{the target is not inside a function}}
// expected-note @below {{the target is here}}
memref.global "private" @outside : memref<8xi32> = dense<0> {refuse}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %targets = transform.structured.match attributes {refuse} in %root : (!transform.any_op) -> !transform.any_op
    transform.tenon.split_on_disjoint %targets {warn_refused} : !transform.any_op
    transform.yield
  }
}
