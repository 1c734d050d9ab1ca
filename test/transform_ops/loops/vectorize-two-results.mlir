// RUN: tenon-opt %s --transform-interpreter -o %t
// RUN: FileCheck %s < %t
// RUN: %{execute} --compare %s < %t

!any = !transform.any_op
module attributes {transform.with_named_sequence} {
  memref.global "private" @m : memref<2x2xi32> = dense<[[2000000000, -7], [123456789, 65536]]>

  // MLIR can't lower the product on a vector of two dimensions.
  // CHECK: arith.mului_extended {{.*}} : vector<4xi32>
  func.func @main() {
    %m = memref.get_global @m : memref<2x2xi32>
    affine.for %i = 0 to 2 {
      affine.for %j = 0 to 2 {
        %v = affine.load %m[%i, %j] : memref<2x2xi32>
        %low, %high = arith.mului_extended %v, %v : i32
        %both = arith.subi %high, %low : i32
        affine.store %both, %m[%i, %j] : memref<2x2xi32>
      }
    } {target}
    affine.for %i = 0 to 4 {
      %v = affine.load %m[%i floordiv 2, %i mod 2] : memref<2x2xi32>
      vector.print %v : i32
    }
    return
  }

  transform.named_sequence @__transform_main(%root: !any {transform.readonly}) {
    %nest = transform.structured.match attributes {target} in %root : (!any) -> !any
    transform.tenon.vectorize %nest {sizes = [2, 2]} : !any
    transform.yield
  }
}
