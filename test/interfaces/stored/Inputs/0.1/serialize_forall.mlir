module {
  module attributes {transform.with_named_sequence} {
    module attributes {transform.target_tag = "payload"} {
      func.func @f(%arg0: memref<4xf32>, %arg1: f32) {
        scf.forall (%arg2) in (4) {
          memref.store %arg1, %arg0[%arg2] : memref<4xf32>
        }
        return
      }
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      transform.tenon.match.serialize_forall %arg0 {within} : !transform.any_op
      transform.tenon.serialize_forall %arg0 {within} : !transform.any_op
      transform.yield 
    }
  }
}
