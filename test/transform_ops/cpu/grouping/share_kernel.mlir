// RUN: %{python} %S/../Inputs/rewrite.py %s share_kernel | FileCheck %s
// RUN: %{contract} %s share_kernel

!x = tensor<?x2xf32>
!w = tensor<2x2xf32>

// The first two differ only in their weights. The third has another scalar.
// CHECK-LABEL: @layers
// CHECK:         call @[[SHARED:contraction_[0-9]+]](
// CHECK:         call @[[SHARED]](
// CHECK-NOT:     call @[[SHARED]](
// CHECK:         call @[[OTHER:contraction_[0-9]+]](
func.func @layers(%x: !x) -> !x {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0.0 : f32
  %one = arith.constant 1.0 : f32
  %w0 = arith.constant dense<[[1., 2.], [3., 4.]]> : !w
  %rows = tensor.dim %x, %c0 : !x
  %empty = tensor.empty(%rows) : !x
  %0 = scf.execute_region -> !x {
    %start = linalg.fill ins(%zero : f32) outs(%empty : !x) -> !x
    %y = linalg.matmul ins(%x, %w0 : !x, !w) outs(%start : !x) -> !x
    scf.yield %y : !x
  } {accept, tenon.kernel = "contraction"}
  %1 = scf.execute_region -> !x {
    %w1 = arith.constant dense<[[5., 6.], [7., 8.]]> : !w
    %start = linalg.fill ins(%zero : f32) outs(%empty : !x) -> !x
    %y = linalg.matmul ins(%0, %w1 : !x, !w) outs(%start : !x) -> !x
    scf.yield %y : !x
  } {accept, tenon.kernel = "contraction"}
  %2 = scf.execute_region -> !x {
    %start = linalg.fill ins(%one : f32) outs(%empty : !x) -> !x
    %y = linalg.matmul ins(%1, %w0 : !x, !w) outs(%start : !x) -> !x
    scf.yield %y : !x
  } {accept, tenon.kernel = "contraction"}
  return %2 : !x
}

func.func private @refusals(%x: f32) {
  // expected-warning @below {{cannot share the kernel: the target is not a region that 'group' made}}
  scf.execute_region {
    scf.yield
  } {refuse}
  // expected-warning @below {{the region has side effects}}
  scf.execute_region {
    // expected-note @below {{this op has them}}
    vector.print %x : f32
    scf.yield
  } {refuse, tenon.kernel = "elementwise"}
  // expected-warning @below {{the region has several blocks}}
  scf.execute_region {
    cf.br ^end
  ^end:
    scf.yield
  } {refuse, tenon.kernel = "elementwise"}
  return
}

// The last argument is the destination. There are eight flops for each of its rows.
// CHECK:      func.func private @[[SHARED]](%{{.*}}, %[[OUT:arg[0-9]]]: tensor<?x2xf32>) -> tensor<?x2xf32>
// CHECK-SAME:   tenon.flops = [array<i64: 8, 2, 0>], tenon.kernel = "contraction"
// CHECK:        linalg.fill {{.*}} outs(%[[OUT]]
// CHECK:      func.func private @[[OTHER]](
// CHECK-NOT:  func.func
