// Scratch in an inner parallel loop, which runs on one thread, must not pile up on the stack.
func.func @f(%x: tensor<?xf32>) -> f32 {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %x, %c0 : tensor<?xf32>
  %r = scf.forall (%k) in (1) shared_outs(%p = %x) -> tensor<?xf32> {
  %s = tensor.extract_slice %p[%k] [%n] [1] : tensor<?xf32> to tensor<?xf32>
  %q = scf.forall (%i) in (%n) shared_outs(%o = %s) -> tensor<?xf32> {
    %v = tensor.extract %x[%i] : tensor<?xf32>
    %t = tensor.splat %v : tensor<1024xf32>
    %j = arith.constant 1023 : index
    %m = arith.andi %i, %j : index
    %e = tensor.extract_slice %t[%m] [1] [1] : tensor<1024xf32> to tensor<1xf32>
    scf.forall.in_parallel { tensor.parallel_insert_slice %e into %o[%i] [1] [1] : tensor<1xf32> into tensor<?xf32> }
  }
  scf.forall.in_parallel { tensor.parallel_insert_slice %q into %p[%k] [%n] [1] : tensor<?xf32> into tensor<?xf32> }
  }
  %y = tensor.extract %r[%c0] : tensor<?xf32>
  return %y : f32
}
// RUN: --input 100000xf32=3
// EXPECT: result 0: f32=3
