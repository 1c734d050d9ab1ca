// RUN: tenon-run %s --script %s --function sum --emit %t.ll
// RUN: FileCheck %s --check-prefix=OPTIMIZED < %t.ll
// RUN: tenon-run %s --script %s --function swaps --check --rtol=0 --atol=0
// RUN: %{stock-opt} %s --transform-interpreter=entry-point=lower | FileCheck %s

!any = !transform.any_op
!half = memref<32xi32, strided<[1], offset: ?>>

// LLVM vectorizes the sum, with no test of its own.
// OPTIMIZED-NOT: memcheck
// OPTIMIZED: llvm.vector.reduce.add
// CHECK-LABEL: llvm.func @sum(
// CHECK-SAME: %arg0: !llvm.ptr, %arg1: !llvm.ptr {llvm.noalias}, %arg2: i64
// CHECK: llvm.intr.experimental.noalias.scope.decl
// CHECK-COUNT-2: llvm.load {{.*}}alias_scopes = {{.*}}noalias_scopes =
// CHECK: llvm.store {{.*}}alias_scopes = {{.*}}noalias_scopes =
func.func @sum(%s: memref<1xi32> {llvm.noalias}, %x: memref<4096xi32>) {
  affine.for %j = 0 to 4096 {
    %a = affine.load %s[0] : memref<1xi32>
    %b = affine.load %x[%j] : memref<4096xi32>
    %c = arith.addi %a, %b : i32
    affine.store %c, %s[0] : memref<1xi32>
  }
  return
}

// The pointer that is freed derives from the one that is promised.
// CHECK-LABEL: llvm.func @frees(
// CHECK: %[[DATA:.*]] = llvm.extractvalue %{{.*}}[1]
// CHECK: %[[GAP:.*]] = llvm.sub
// CHECK: %[[START:.*]] = llvm.getelementptr %[[DATA]][%[[GAP]]]
// CHECK: llvm.insertvalue %[[START]], %{{.*}}[0]
// CHECK: llvm.call @free
func.func @frees(%m: memref<i32> {llvm.noalias}) {
  memref.dealloc %m : memref<i32>
  return
}

// CHECK-LABEL: llvm.func @synchronizes(
// CHECK-NOT: llvm.noalias}
// CHECK: llvm.return
func.func @synchronizes(%m: memref<i32> {llvm.noalias}, %v: i32) {
  %old = memref.atomic_rmw addi %v, %m[] : (i32, memref<i32>) -> i32
  return
}

// Each access in the first arm has the test's scope too, but not one through a view that reaches further.
// CHECK-LABEL: llvm.func @tested(
// CHECK: llvm.cond_br
// CHECK-COUNT-2: llvm.intr.experimental.noalias.scope.decl
// CHECK: llvm.load {{.*}}{alias_scopes = [#{{[a-z_0-9]+}}, #{{[a-z_0-9]+}}],
// CHECK: llvm.load {{.*}}{alias_scopes = [#{{[a-z_0-9]+}}],
// CHECK: llvm.store {{.*}}{alias_scopes = [#{{[a-z_0-9]+}}, #{{[a-z_0-9]+}}],
// CHECK: llvm.store {{.*}}{alias_scopes = [#{{[a-z_0-9]+}}],
func.func @tested(%to: memref<8xi32>, %from: memref<8xi32>) {
  affine.for %i = 0 to 4 {
    %part = memref.subview %from[4] [4] [1] : memref<8xi32> to memref<4xi32, strided<[1], offset: 4>>
    %v = affine.load %part[%i] : memref<4xi32, strided<[1], offset: 4>>
    %beyond = memref.reinterpret_cast %from to offset: [%i], sizes: [16], strides: [1]
      : memref<8xi32> to memref<16xi32, strided<[1], offset: ?>>
    %w = affine.load %beyond[8] : memref<16xi32, strided<[1], offset: ?>>
    %both = arith.addi %v, %w : i32
    affine.store %both, %to[%i] : memref<8xi32>
  } {test}
  return
}

func.func private @step(%to: !half {llvm.noalias}, %from: !half {llvm.noalias}) {
  %old = affine.load %to[0] : !half
  %v = affine.load %from[0] : !half
  %new = arith.subi %v, %old : i32
  affine.store %new, %to[0] : !half
  return
}

// Two halves of one buffer trade places, and each promise holds for one round.
// CHECK-LABEL: llvm.func @swaps(
// CHECK-NOT: separate_storage
func.func @swaps(%m: memref<64xi32>) {
  affine.for %round = 0 to 9 {
    %first = affine.apply affine_map<(r) -> ((r mod 2) * 32)>(%round)
    %second = affine.apply affine_map<(r) -> (((r + 1) mod 2) * 32)>(%round)
    %to = memref.subview %m[%first] [32] [1] : memref<64xi32> to !half
    %from = memref.subview %m[%second] [32] [1] : memref<64xi32> to !half
    affine.for %i = 0 to 2 {
      %old = affine.load %to[%i] : !half
      %v = affine.load %from[%i] : !half
      %new = arith.addi %old, %v : i32
      affine.store %new, %to[%i] : !half
    } {test}
    func.call @step(%from, %to) : (!half, !half) -> ()
    %p, %q = memref.distinct_objects %to, %from : !half, !half
    %v = affine.load %q[0] : !half
    affine.store %v, %p[1] : !half
  }
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence private @tenon_lower_to_llvm(!any {transform.readonly})

  transform.named_sequence @__transform_main(%root: !any {transform.readonly}) {
    %loops = transform.structured.match attributes {test} in %root : (!any) -> !any
    transform.tenon.split_on_disjoint %loops : !any
    transform.yield
  }
  transform.named_sequence @lower(%root: !any {transform.readonly}) {
    transform.include @__transform_main failures(propagate) (%root) : (!any) -> ()
    transform.include @tenon_lower_to_llvm failures(propagate) (%root) : (!any) -> ()
    transform.yield
  }
}
