module {
  module attributes {transform.with_named_sequence} {
    module attributes {transform.target_tag = "payload"} {
      func.func private @use(memref<8xf32>)
      func.func @f() {
        scf.forall (%arg0) in (4) {
          %alloc = memref.alloc() : memref<8xf32>
          func.call @use(%alloc) : (memref<8xf32>) -> ()
          memref.dealloc %alloc : memref<8xf32>
        }
        return
      }
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      transform.tenon.match.allocate_on_stack %arg0 {within} : !transform.any_op
      transform.tenon.allocate_on_stack %arg0 {within} : !transform.any_op
      transform.yield 
    }
  }
}
