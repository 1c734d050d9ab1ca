// An op that takes its meaning from its parent stays in it.
// RUN: tenon-opt %s --transform-interpreter --verify-diagnostics

!any = !transform.any_op

module attributes {transform.with_named_sequence} {

func.func @index(%m: memref<4xindex>, %p: i1) {
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]} outs(%m : memref<4xindex>) {
  ^bb0(%old: index):
    // expected-note @below {{this op stays}}
    %i = linalg.index 0 : index
    %new = scf.if %p -> index {
      scf.yield %i : index
    } else {
      scf.yield %old : index
    }
    linalg.yield %new : index
  }
  return
}

transform.named_sequence @__transform_main(%root: !any) {
  // expected-error @below {{'linalg.index' takes its meaning from the op around it}}
  transform.tenon.sink %root {within} : !any
  transform.yield
}

}
