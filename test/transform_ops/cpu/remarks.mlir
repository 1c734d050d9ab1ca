// RUN: tenon-opt %s --transform-interpreter=entry-point=tenon_cpu --remarks-filter-missed=tenon -o %t 2> %t.remarks
// RUN: FileCheck %s --check-prefix=UNTUNED < %t.remarks
// RUN: FileCheck %s --check-prefix=LEFT_OUT < %t.remarks

!z = tensor<8xcomplex<f32>>
func.func @untuned(%x: !z) -> !z {
  // UNTUNED: remarks.mlir:[[@LINE+1]]:{{.*}} remark: {{.*}}complex<f32>{{.*}} has no vector form
  %0 = linalg.mul ins(%x, %x : !z, !z) outs(%x : !z) -> !z
  return %0 : !z
}

!t = tensor<8xf32>
func.func @left_out(%x: !t) -> (!t, !t) {
  // LEFT_OUT: remarks.mlir:[[@LINE+1]]:{{.*}} remark: {{.*}}not fused with its consumer: an op outside the kernel reads it too
  %0 = linalg.exp ins(%x : !t) outs(%x : !t) -> !t
  %1 = linalg.abs ins(%0 : !t) outs(%x : !t) -> !t
  return %0, %1 : !t, !t
}
