// What each stage of @tenon_loops makes of the kind of nest that it is for. The
// classic kernels are run in kernels/.
// RUN: tenon-opt %s --transform-interpreter=entry-point=tenon_loops --mlir-print-local-scope | FileCheck %s
// RUN: %{stock-opt} %s --transform-interpreter=entry-point=tenon_loops --mlir-print-local-scope | FileCheck %s

// The first Zen splits wide vectors.
// RUN: sed s/haswell/znver1/ %s | tenon-opt --transform-interpreter=entry-point=tenon_loops | FileCheck %s --check-prefix=NARROW
// NARROW: %{{.*}}:12 = scf.for {{.*}} -> (vector<2xf64>,

// Threads take whole panels, although the loops in those are vectorized and jammed.
// RUN: tenon-opt %s --transform-interpreter=entry-point=tenon_loops --transform-interpreter=entry-point=tenon_parallelize_loops \
// RUN:   | FileCheck %s --check-prefix=THREADS
// THREADS: scf.forall (%{{.*}}) = (0) to (100) step (48)

!m = memref<100x100xf64>
!v = memref<100xf64>

module attributes {tenon.target_triple = "x86_64-unknown-linux-gnu", tenon.target_cpu = "haswell"} {
  // The buffers may overlap. Only the tested copy is scheduled, and no multiplication is fused.
  // CHECK-LABEL: func @product(
  // CHECK:       scf.if
  // CHECK:         affine.for %{{.*}} = 0 to 100 step 48
  // CHECK:           memref.alloc() {{.*}} : memref<100x48xf64>
  // CHECK:           %{{.*}}:12 = scf.for {{.*}} -> (vector<4xf64>, vector<4xf64>, vector<4xf64>,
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
  // CHECK:       %{{.*}}:12 = scf.for {{.*}} -> (vector<4xf64>,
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

  // The sums come first. The other loop then has time to ask for two of the next eight rows.
  // CHECK-LABEL:   func @both_ways(
  // CHECK:         %{{.*}}:8 = affine.for
  // CHECK:         scf.for
  // CHECK-COUNT-2:   memref.prefetch
  // CHECK-NOT:       memref.prefetch
  func.func @both_ways(%columns: memref<999xf64> {llvm.noalias}, %rows: memref<999xf64> {llvm.noalias},
                       %a: memref<999x999xf64>) {
    affine.for %i = 0 to 999 {
      affine.for %j = 0 to 999 {
        %x = affine.load %a[%i, %j] : memref<999x999xf64>
        %column = affine.load %columns[%j] : memref<999xf64>
        %down = arith.addf %column, %x : f64
        affine.store %down, %columns[%j] : memref<999xf64>
        %y = affine.load %a[%i, %j] : memref<999x999xf64>
        %row = affine.load %rows[%i] : memref<999xf64>
        %along = arith.addf %row, %y : f64
        affine.store %along, %rows[%i] : memref<999xf64>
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
