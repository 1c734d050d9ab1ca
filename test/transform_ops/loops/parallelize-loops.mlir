// RUN: %{stock-opt} %s --transform-interpreter=entry-point=tenon_parallelize_loops -o %t.mlir
// RUN: FileCheck %s < %t.mlir
// RUN: %{stock-opt} %t.mlir --transform-interpreter=entry-point=tenon_lower_to_llvm | mlir-translate --mlir-to-llvmir \
// RUN:   | FileCheck %s --check-prefix=THREADS

// DEFINE: %{check} = tenon-run %s --input=_ --input=_ --input=_ --input=70 --threads=3 --check --rtol=0 --atol=0
// RUN: %{check} --strategy=tenon_parallelize_loops
// RUN: %{check} --strategy=tenon_loops --strategy=tenon_parallelize_loops
// RUN: %{check} --strategy=tenon_parallelize_loops --strategy=tenon_loops

// THREADS-DAG: call void {{.*}}@__kmpc_fork_call_if
// THREADS-DAG: atomicrmw add
// THREADS-DAG: call void @__kmpc_for_static_init

!m = memref<70x70xf32>

// CHECK: scf.if
// CHECK:   scf.forall
// CHECK-NOT: scf.forall
// CHECK:   } {tenon.shares = "on_demand"}
// CHECK: } else {
// CHECK-NOT: scf.forall
// CHECK: } {tenon.disjoint
// CHECK: scf.forall
// CHECK:   memref.alloc
// CHECK: } {tenon.min_iterations = {{[0-9]+}} : i64, tenon.shares = "equal"}
// CHECK-NOT: scf.{{if|forall}}
// CHECK: return
func.func @kernel(%c: !m, %a: !m, %sums: memref<70xf32> {llvm.noalias}, %n: index) {
  affine.for %i = 0 to 70 {
    affine.for %k = 0 to 70 {
      affine.for %j = 0 to affine_map<(i) -> (i + 1)>(%i) {
        %old = affine.load %c[%i, %j] : !m
        %x = affine.load %a[%i, %k] : !m
        %y = affine.load %a[%j, %k] : !m
        %product = arith.mulf %x, %y : f32
        %new = arith.addf %old, %product : f32
        affine.store %new, %c[%i, %j] : !m
      }
    }
  }
  %zero = arith.constant 0.0 : f32
  %t = memref.alloca() : memref<f32>
  affine.for %i = 0 to %n {
    affine.store %zero, %t[] : memref<f32>
    affine.for %j = 0 to 4900 {
      %old = affine.load %t[] : memref<f32>
      %x = affine.load %c[%i, %j mod 70] : !m
      %new = arith.addf %old, %x : f32
      affine.store %new, %t[] : memref<f32>
    }
    %sum = affine.load %t[] : memref<f32>
    affine.store %sum, %sums[%i] : memref<70xf32>
  }
  // Too small for threads, or for a test.
  affine.for %i = 0 to 70 {
    %x = affine.load %a[0, %i] : !m
    affine.store %x, %c[0, %i] : !m
  }
  return
}
