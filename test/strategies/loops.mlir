// What each stage of @tenon_loops makes of the kind of nest that it is for. The
// benchmark's kernels are run by test/benchmarks.
// RUN: tenon-opt %s --transform-interpreter=entry-point=tenon_loops --mlir-print-local-scope | FileCheck %s
// RUN: %{stock-opt} %s --transform-interpreter=entry-point=tenon_loops --mlir-print-local-scope | FileCheck %s

!m = memref<100x100xf64>
!v = memref<100xf64>

module attributes {tenon.target_triple = "x86_64-unknown-linux-gnu", tenon.target_cpu = "haswell"} {
  // The buffers may overlap. Only the tested copy is scheduled, and no multiplication is fused.
  // CHECK-LABEL: func @product(
  // CHECK:       scf.if
  // CHECK:         affine.for %{{.*}} = 0 to 100 step 48
  // CHECK:           memref.alloc() {{.*}} : memref<100x48xf64>
  // CHECK:           %{{.*}}:6 = scf.for {{.*}} -> (vector<8xf64>, vector<8xf64>, vector<8xf64>,
  // CHECK-NOT:     fma
  // CHECK:       } else {
  // CHECK-NOT:     vector
  // CHECK:       } {tenon.disjoint
  func.func @product(%c: !m, %a: !m, %b: !m, %zero: f64) {
    affine.for %i = 0 to 100 {
      affine.for %j = 0 to 100 {
        affine.store %zero, %c[%i, %j] : !m
        affine.for %k = 0 to 100 {
          %x = affine.load %a[%i, %k] : !m
          %y = affine.load %b[%j, %k] : !m
          %term = arith.mulf %x, %y : f64
          %old = affine.load %c[%i, %j] : !m
          %new = arith.addf %old, %term : f64
          affine.store %new, %c[%i, %j] : !m
        }
      }
    }
    return
  }

  // CHECK-LABEL: func @rows_share_a_temporary(
  // CHECK:       memref.alloc() {{.*}} : memref<100x100xf64>
  // CHECK:       %{{.*}}:6 = scf.for {{.*}} -> (vector<8xf64>,
  func.func @rows_share_a_temporary(%a: !m {llvm.noalias}, %b: !m, %zero: f64) {
    %sums = memref.alloca() : !v
    affine.for %i = 0 to 100 {
      affine.for %j = 0 to 100 {
        affine.store %zero, %sums[%j] : !v
        affine.for %k = 0 to 100 {
          %x = affine.load %a[%i, %k] : !m
          %y = affine.load %b[%k, %j] : !m
          %term = arith.mulf %x, %y : f64
          %old = affine.load %sums[%j] : !v
          %new = arith.addf %old, %term : f64
          affine.store %new, %sums[%j] : !v
        }
      }
      affine.for %j = 0 to 100 {
        %sum = affine.load %sums[%j] : !v
        affine.store %sum, %a[%i, %j] : !m
      }
    }
    return
  }

  // CHECK-LABEL: func @down_columns(
  // CHECK:       affine.for %{{.*}} = 0 to 96 step 8
  // CHECK:         vector.store
  func.func @down_columns(%sums: !v {llvm.noalias}, %a: !m) {
    affine.for %j = 0 to 100 {
      affine.for %i = 0 to 100 {
        %x = affine.load %a[%i, %j] : !m
        %old = affine.load %sums[%j] : !v
        %new = arith.addf %old, %x : f64
        affine.store %new, %sums[%j] : !v
      }
    }
    return
  }

  // CHECK-LABEL: func @along_a_triangle(
  // CHECK:       affine.for %[[TILE:.*]] = {{.*}} step 8
  // CHECK:         %{{.*}}:8 = affine.for %{{.*}} = 0 to affine_map<(d0) -> (d0)>(%[[TILE]]) iter_args
  func.func @along_a_triangle(%x: !v {llvm.noalias}, %l: !m) {
    affine.for %i = 0 to 100 {
      affine.for %j = 0 to affine_map<(i) -> (i)>(%i) {
        %factor = affine.load %l[%i, %j] : !m
        %known = affine.load %x[%j] : !v
        %term = arith.mulf %factor, %known : f64
        %old = affine.load %x[%i] : !v
        %new = arith.subf %old, %term : f64
        affine.store %new, %x[%i] : !v
      }
    }
    return
  }

  // CHECK-LABEL: func @in_place(
  // CHECK:       affine.for %{{.*}} = 1 to 100 step 16
  // CHECK:         affine_map<(d0, d1) -> ({{d0 \* -2 \+ d1|d0 - d1 \* 2}})>
  func.func @in_place(%a: !m) {
    affine.for %i = 1 to 100 {
      affine.for %j = 1 to 99 {
        %left = affine.load %a[%i, %j - 1] : !m
        %above = affine.load %a[%i - 1, %j + 1] : !m
        %sum = arith.addf %left, %above : f64
        affine.store %sum, %a[%i, %j] : !m
      }
    }
    return
  }
}
