// RUN: tenon-opt %s --transform-interpreter --verify-diagnostics | FileCheck %s

gpu.module @kernels {
  // CHECK-LABEL: gpu.func @by_thread(
  // CHECK:         affine.for
  // CHECK-NEXT:      scf.if
  gpu.func @by_thread(%m: memref<8xf32>, %x: f32) kernel {
    %thread = gpu.thread_id x
    %c0 = arith.constant 0 : index
    %is_first = arith.cmpi eq, %thread, %c0 : index
    // expected-warning @below {{'gpu.barrier' may need all threads to reach it together}}
    affine.for %i = 0 to 8 {
      // expected-note @below {{threads may differ on this condition}}
      scf.if %is_first {
        memref.store %x, %m[%i] : memref<8xf32>
      }
      // expected-note @below {{it is here}}
      gpu.barrier
    }
    gpu.return
  }

  // CHECK-LABEL: gpu.func @by_argument(
  // CHECK:         scf.if
  // CHECK-NEXT:      affine.for
  gpu.func @by_argument(%m: memref<8xf32>, %x: f32, %mode: index) kernel {
    %c0 = arith.constant 0 : index
    %stores = arith.cmpi eq, %mode, %c0 : index
    affine.for %i = 0 to 8 {
      scf.if %stores {
        memref.store %x, %m[%i] : memref<8xf32>
      }
      gpu.barrier
    }
    gpu.return
  }
}

// CHECK-LABEL: func.func @from_outside(
// CHECK:         omp.parallel
// CHECK-NEXT:      scf.if
// CHECK-NEXT:        affine.for
func.func @from_outside(%prints: i1) {
  omp.parallel {
    affine.for %i = 0 to 8 {
      scf.if %prints {
        vector.print %i : index
      }
      omp.barrier
    }
    omp.terminator
  }
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    transform.tenon.unswitch %root {within, warn_refused} : !transform.any_op
    transform.yield
  }
}
