// RUN: tenon-opt %s --transform-preload-library=transform-library-paths=%S/Inputs/lowering_scripts.mlir \
// RUN:   --transform-interpreter=entry-point=threads --verify-diagnostics=only-expected | FileCheck %s
// RUN: %{contract} %s lower_to_openmp

// DEFINE: %{run} = tenon-run %s --script %S/Inputs/lowering_scripts.mlir --entry-point threads_for_sums
// RUN: %{run} --function grid --input 3x3xi64=0 --input 2 --threads 2 | FileCheck %s --check-prefix=GRID
// RUN: %{run} --function grid --input 3x3xi64=0 --input -9 --threads 2 | FileCheck %s --check-prefix=EMPTY
// RUN: %{run} --function reduce --input 1000 --threads 1 > %t
// RUN: %{run} --function reduce --input 1000 --threads 3 | diff - %t
// RUN: FileCheck %s --check-prefix=MANY < %t
// RUN: %{run} --function reduce --input 1 | FileCheck %s --check-prefix=NONE

// GRID: [0 -7 -5][0 0 0][0 1 3]
// EMPTY: [0 0 0][0 0 0][0 0 0]
// CHECK-LABEL: @grid
// CHECK:         omp.wsloop nowait schedule(static)
// CHECK:           arith.remui
// CHECK:           scf.forall
func.func @grid(%m: memref<3x3xi64>, %end: index) {
  %c1 = arith.constant 1 : index
  scf.forall (%i, %j) = (-1, 1) to (%end, 3) step (2, 1) {
    // expected-warning @below {{cannot lower to OpenMP: the threads are already at work}}
    scf.forall (%once) in (1) {
      %row = arith.addi %i, %c1 : index
      %mark = affine.apply affine_map<(i, j) -> (4 * i + 2 * j - 5)>(%i, %j)
      %value = arith.index_cast %mark : index to i64
      memref.store %value, %m[%row, %j] : memref<3x3xi64>
    }
  } {accept}
  return
}

// MANY: index=499501
// MANY: f32=-inf
// MANY: f32=6.48
// MANY: index=-499499
// NONE: index=1
// NONE: f32=-inf
// NONE: f32=-1
// NONE: index=1
// CHECK-LABEL: @reduce
// CHECK:         memref.alloc() : memref<64xindex>
// CHECK:         omp.parallel
// CHECK-COUNT-2: scf.parallel
func.func @reduce(%n: index) -> (index, f32, f32, index) {
  %c1 = arith.constant 1 : index
  %least = arith.constant 0xFF800000 : f32
  %one = arith.constant 1.0 : f32
  %start = arith.constant -1.0 : f32
  %exact:2 = scf.parallel (%i) = (%c1) to (%n) step (%c1) init(%c1, %least) -> (index, f32) {
    scf.reduce(%i, %least : index, f32) {
    ^bb0(%a: index, %b: index):
      %sum = arith.addi %a, %b : index
      scf.reduce.return %sum : index
    }, {
    ^bb0(%a: f32, %b: f32):
      %max = arith.maximumf %b, %a : f32
      scf.reduce.return %max : f32
    }
  } {accept}
  // expected-warning @below {{another order could change the result; 'reassociate' allows that}}
  %harmonic = scf.parallel (%i) = (%c1) to (%n) step (%c1) init(%start) -> f32 {
    %whole = arith.index_cast %i : index to i32
    %real = arith.sitofp %whole : i32 to f32
    %term = arith.divf %one, %real : f32
    scf.reduce(%term : f32) {
    ^bb0(%a: f32, %b: f32):
      %sum = arith.addf %a, %b : f32
      scf.reduce.return %sum : f32
    }
  } {refuse}
  // expected-warning @below {{a reduction is not one associative op on numbers or vectors}}
  %difference = scf.parallel (%i) = (%c1) to (%n) step (%c1) init(%c1) -> index {
    scf.reduce(%i : index) {
    ^bb0(%a: index, %b: index):
      %rest = arith.subi %a, %b : index
      scf.reduce.return %rest : index
    }
  } {refuse}
  return %exact#0, %exact#1, %harmonic, %difference : index, f32, f32, index
}

func.func private @on_tensors(%t: tensor<4xf32>) {
  // expected-warning @below {{the target is not an scf.forall or scf.parallel on buffers}}
  %same = scf.forall (%i) in (4) shared_outs(%o = %t) -> tensor<4xf32> {
    scf.forall.in_parallel {}
  } {refuse}
  return
}
