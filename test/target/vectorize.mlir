// The default vector fills a register of the processor.
// DEFINE: %{for} = | tenon-opt --transform-interpreter=entry-point=tenon_vectorize_loops | FileCheck %s -DLANES
// RUN: sed s/CPU/x86-64-v2/ %s %{for}=4
// RUN: sed s/CPU/alderlake/ %s %{for}=8
// RUN: sed s/CPU/x86-64-v4/ %s %{for}=16

// CHECK: arith.addf {{.*}} : vector<[[LANES]]xf32>
func.func @double(%a: memref<1024xf32>) attributes {tenon.target_triple = "x86_64", tenon.target_cpu = "CPU"} {
  affine.for %i = 0 to 1024 {
    %x = affine.load %a[%i] : memref<1024xf32>
    %y = arith.addf %x, %x : f32
    affine.store %y, %a[%i] : memref<1024xf32>
  }
  return
}
