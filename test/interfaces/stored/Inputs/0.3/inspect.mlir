#map = affine_map<()[s0] -> (s0, 6)>
#map1 = affine_map<()[s0] -> ((s0 ceildiv 16) * 16)>
module {
  module attributes {transform.with_named_sequence} {
    module attributes {transform.target_tag = "payload"} {
      func.func @sum(%arg0: i32, %arg1: i32) -> i32 {
        %0 = arith.addi %arg0, %arg1 {likely = [1, 8]} : i32
        return %0 : i32
      }
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      %0:2 = transform.tenon.match.has_attribute %arg0 {name = "likely", within} : (!transform.any_op) -> (!transform.any_param, !transform.any_op)
      transform.tenon.match.pin %0#1 with (constants = %0#0) : (!transform.any_op, !transform.any_param) -> ()
      transform.yield 
    }
  }
  module attributes {transform.with_named_sequence} {
    module attributes {transform.target_tag = "payload"} {
      func.func @tile(%arg0: index) -> tensor<?x16xf32> {
        %0 = affine.min #map()[%arg0]
        %1 = tensor.empty(%0) : tensor<?x16xf32>
        return %1 : tensor<?x16xf32>
      }
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      %0 = transform.structured.match ops{["tensor.empty"]} in %arg0 : (!transform.any_op) -> !transform.any_op
      transform.tenon.match.dim_bounds %0 {dim = 0 : i64, upper = 6 : i64} : !transform.any_op
      transform.yield 
    }
  }
  module attributes {transform.with_named_sequence} {
    module attributes {transform.target_tag = "payload"} {
      func.func @padded(%arg0: index) -> tensor<?xf32> {
        %0 = affine.apply #map1()[%arg0]
        %1 = tensor.empty(%0) : tensor<?xf32>
        return %1 : tensor<?xf32>
      }
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      %0 = transform.structured.match ops{["tensor.empty"]} in %arg0 : (!transform.any_op) -> !transform.any_op
      transform.tenon.match.dim_multiple_of %0 {dim = 0 : i64, factor = 8 : i64} : !transform.any_op
      transform.yield 
    }
  }
  module attributes {transform.with_named_sequence} {
    module attributes {transform.target_tag = "payload"} {
      func.func @copy_even_to_odd(%arg0: memref<16xf32>) {
        affine.for %arg1 = 0 to 16 step 2 {
          %0 = affine.load %arg0[%arg1] : memref<16xf32>
          affine.store %0, %arg0[%arg1 + 1] : memref<16xf32>
        }
        return
      }
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      %0 = transform.structured.match ops{["affine.for"]} in %arg0 : (!transform.any_op) -> !transform.any_op
      transform.tenon.match.parallel %0 : !transform.any_op
      transform.yield 
    }
  }
  module attributes {transform.with_named_sequence} {
    module attributes {transform.target_tag = "payload"} {
      func.func @halves(%arg0: memref<16xf32>, %arg1: f32) {
        affine.for %arg2 = 0 to 8 {
          affine.store %arg1, %arg0[%arg2] : memref<16xf32>
        }
        affine.for %arg2 = 8 to 16 {
          affine.store %arg1, %arg0[%arg2] : memref<16xf32>
        }
        return
      }
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      %0 = transform.structured.match ops{["affine.for"]} in %arg0 : (!transform.any_op) -> !transform.any_op
      transform.tenon.match.independent %0 with (of = %0) : (!transform.any_op, !transform.any_op) -> ()
      transform.yield 
    }
  }
  module attributes {transform.with_named_sequence} {
    module attributes {transform.target_tag = "payload"} {
      func.func @clear(%arg0: memref<8x32xf32>, %arg1: f32) {
        affine.for %arg2 = 0 to 8 {
          affine.for %arg3 = 0 to 32 {
            affine.store %arg1, %arg0[%arg2, %arg3] : memref<8x32xf32>
          }
        }
        return
      }
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      %0:2 = transform.tenon.match.signature %arg0 {within} : (!transform.any_op) -> (!transform.any_op, !transform.any_param)
      transform.annotate %0#0 "signature" = %0#1 : !transform.any_op, !transform.any_param
      transform.yield 
    }
  }
  module attributes {transform.with_named_sequence} {
    module attributes {transform.target_tag = "payload"} {
      func.func @clear(%arg0: memref<8xf32>, %arg1: f32) attributes {tenon.choices = {unroll = 2 : i64}} {
        affine.for %arg2 = 0 to 8 {
          affine.store %arg1, %arg0[%arg2] : memref<8xf32>
        }
        return
      }
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      %0 = transform.structured.match ops{["affine.for"]} in %arg0 : (!transform.any_op) -> !transform.any_op
      %1 = transform.tenon.match.choice %0 {name = "unroll", otherwise = 4 : i64} : (!transform.any_op) -> !transform.any_param
      transform.annotate %0 "factor" = %1 : !transform.any_op, !transform.any_param
      transform.yield 
    }
  }
  module attributes {transform.with_named_sequence} {
    module attributes {transform.target_tag = "payload"} {
      func.func @fill(%arg0: memref<?xi32>, %arg1: index, %arg2: i32, %arg3: i32) {
        affine.for %arg4 = 0 to %arg1 {
          %0 = arith.divui %arg2, %arg3 : i32
          affine.store %0, %arg0[%arg4] : memref<?xi32>
        }
        return
      }
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      %0:2 = transform.tenon.match.remedy %arg0 {rewrite = "hoist_invariants", within} : (!transform.any_op) -> (!transform.any_op, !transform.any_param)
      transform.tenon.match.hoist_invariants %0#0 with (options = %0#1) : (!transform.any_op, !transform.any_param) -> ()
      transform.tenon.hoist_invariants %0#0 with (options = %0#1) : (!transform.any_op, !transform.any_param) -> ()
      transform.yield 
    }
  }
}
