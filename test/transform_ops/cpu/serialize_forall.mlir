// RUN: tenon-opt %s --transform-preload-library=transform-library-paths=%S/Inputs/scripts.mlir \
// RUN:   --transform-interpreter=entry-point=serialize --verify-diagnostics=only-expected -o %t
// RUN: FileCheck %s < %t
// RUN: %{execute} --compare %s < %t
// RUN: %{contract} %s serialize_forall 'max_ops = 100'

// CHECK-LABEL: @short
// CHECK-NOT:     scf.forall
// CHECK-COUNT-3: scf.for
// CHECK-NOT:     scf.forall
// CHECK:         return
func.func @short(%m: memref<2x3x2xindex>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %bounded = affine.min affine_map<()[n] -> (n, 2)>()[%n]
  scf.forall (%i, %j) in (2, 3) {
    scf.for %k = %c0 to %bounded step %c1 {
      %v = affine.apply affine_map<(i, j, k) -> (i * 100 + j * 10 + k)>(%i, %j, %k)
      memref.store %v, %m[%i, %j, %k] : memref<2x3x2xindex>
    }
  } {accept}
  return
}

func.func @refused(%m: memref<64xf32>, %any: memref<?xf32>, %t: tensor<4xf32>, %v: f32, %n: index) {
  // expected-warning @below {{cannot serialize: the loop may run 130 ops, and 'max_ops' is 100}}
  scf.forall (%i) in (2) {
    linalg.fill ins(%v : f32) outs(%m : memref<64xf32>)
  } {refuse}
  // expected-warning @below {{the loop's work has no known bound}}
  // expected-note @below {{the work of this op is not known}}
  scf.forall (%i) in (%n) {
  }
  // expected-warning @below {{the loop's work has no known bound}}
  scf.forall (%i) in (2) {
    // expected-note @below {{the work of this op is not known}}
    func.call @main() : () -> ()
  }
  // expected-warning @below {{the loop's work has no known bound}}
  scf.forall (%i) in (2) {
    memref.copy %any, %any : memref<?xf32> to memref<?xf32>
  }
  // expected-warning @below {{the stack would grow with each iteration}}
  scf.forall (%i) in (2) {
    // expected-note @below {{this op takes stack memory}}
    %buffer = memref.alloca() : memref<f32>
  }
  // expected-warning @below {{the loop is mapped to a device}}
  scf.forall (%i) in (2) {
  } {mapping = [#gpu.thread<x>]}
  // expected-warning @below {{the target is not an scf.forall on buffers}}
  %0 = scf.forall (%i) in (2) shared_outs(%out = %t) -> tensor<4xf32> {
    scf.forall.in_parallel {
    }
  }
  return
}

func.func @main() {
  %c2 = arith.constant 2 : index
  %m = memref.alloca() : memref<2x3x2xindex>
  call @short(%m, %c2) : (memref<2x3x2xindex>, index) -> ()
  affine.for %i = 0 to 12 {
    %v = affine.load %m[%i floordiv 6, (%i mod 6) floordiv 2, %i mod 2] : memref<2x3x2xindex>
    vector.print %v : index
  }
  return
}
