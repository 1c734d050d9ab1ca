#map = affine_map<(d0, d1) -> (d1, 0)>
module {
  module attributes {transform.with_named_sequence} {
    module attributes {transform.target_tag = "payload"} {
      func.func @square(%arg0: memref<8xf32>) {
        %alloc = memref.alloc() : memref<8xf32>
        affine.for %arg1 = 0 to 8 {
          %0 = affine.load %arg0[%arg1] : memref<8xf32>
          affine.store %0, %alloc[%arg1] : memref<8xf32>
          %1 = memref.load %alloc[%arg1] : memref<8xf32>
          %2 = affine.load %arg0[%arg1] : memref<8xf32>
          %3 = arith.mulf %1, %2 : f32
          affine.store %3, %arg0[%arg1] : memref<8xf32>
        }
        memref.dealloc %alloc : memref<8xf32>
        return
      }
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      transform.tenon.match.forward_stores %arg0 : !transform.any_op
      transform.tenon.forward_stores %arg0 : !transform.any_op
      transform.yield 
    }
  }
  module attributes {transform.with_named_sequence} {
    module attributes {transform.target_tag = "payload"} {
      func.func @mirror(%arg0: index, %arg1: memref<8xindex>) {
        %alloc = memref.alloc() : memref<8xindex>
        affine.for %arg2 = 0 to 8 {
          %0 = arith.muli %arg2, %arg0 : index
          affine.store %0, %alloc[%arg2] : memref<8xindex>
        }
        affine.for %arg2 = 0 to 8 {
          %0 = affine.load %alloc[-%arg2 + 7] : memref<8xindex>
          affine.store %0, %arg1[%arg2] : memref<8xindex>
        } {consumer}
        memref.dealloc %alloc : memref<8xindex>
        return
      }
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      %0 = transform.structured.match attributes {consumer} in %arg0 : (!transform.any_op) -> !transform.any_op
      transform.tenon.match.fuse %0 : !transform.any_op
      %1:2 = transform.tenon.fuse %0 : (!transform.any_op) -> (!transform.any_op, !transform.param<i64>)
      transform.yield 
    }
  }
  module attributes {transform.with_named_sequence} {
    module attributes {transform.target_tag = "payload"} {
      func.func @reverse(%arg0: memref<8xf32>, %arg1: memref<8xf32>) {
        %alloca = memref.alloca() : memref<8xf32>
        affine.for %arg2 = 0 to 8 {
          %0 = affine.load %arg0[%arg2] : memref<8xf32>
          affine.store %0, %alloca[%arg2] : memref<8xf32>
        }
        affine.for %arg2 = 0 to 8 {
          %0 = affine.load %alloca[%arg2] : memref<8xf32>
          affine.store %0, %arg1[-%arg2 + 7] : memref<8xf32>
        }
        return
      }
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      %0:2 = transform.tenon.match.fusable_if_disjoint %arg0 : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
      transform.tenon.match.split_on_disjoint %0#0 with (through = %0#1) : (!transform.any_op, !transform.any_op) -> ()
      transform.yield 
    }
  }
  module attributes {transform.with_named_sequence} {
    module attributes {transform.target_tag = "payload"} {
      func.func @clear(%arg0: memref<5xf32>, %arg1: f32) {
        affine.for %arg2 = 0 to 5 {
          affine.store %arg1, %arg0[%arg2] : memref<5xf32>
        }
        return
      }
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      transform.tenon.match.unroll %arg0 {factor = 2 : i64, within} : !transform.any_op
      transform.tenon.unroll %arg0 {factor = 2 : i64, within} : !transform.any_op
      transform.yield 
    }
  }
  module attributes {transform.with_named_sequence} {
    module attributes {transform.target_tag = "payload"} {
      func.func @clear(%arg0: memref<4x9xf32>, %arg1: f32) {
        affine.for %arg2 = 0 to 4 {
          affine.for %arg3 = 0 to 9 {
            affine.store %arg1, %arg0[%arg2, %arg3] : memref<4x9xf32>
          }
        }
        return
      }
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      transform.tenon.match.unroll_and_jam %arg0 {factor = 2 : i64, within} : !transform.any_op
      transform.tenon.unroll_and_jam %arg0 {factor = 2 : i64, within} : !transform.any_op
      transform.yield 
    }
  }
  module attributes {transform.with_named_sequence} {
    module attributes {transform.target_tag = "payload"} {
      func.func @square(%arg0: memref<16xf32>) {
        affine.for %arg1 = 0 to 16 {
          %0 = affine.load %arg0[%arg1] : memref<16xf32>
          %1 = arith.mulf %0, %0 : f32
          affine.store %1, %arg0[%arg1] : memref<16xf32>
        }
        return
      }
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      transform.tenon.match.vectorize %arg0 {sizes = [8], within} : !transform.any_op
      transform.tenon.vectorize %arg0 {sizes = [8], within} : !transform.any_op
      transform.yield 
    }
  }
  module attributes {transform.with_named_sequence} {
    module attributes {transform.target_tag = "payload"} {
      func.func @copy(%arg0: memref<8xf32>, %arg1: memref<8xf32>) {
        affine.for %arg2 = 0 to 8 {
          %0 = affine.load %arg0[%arg2] : memref<8xf32>
          affine.store %0, %arg1[%arg2] : memref<8xf32>
        }
        return
      }
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      %0 = transform.structured.match ops{["affine.for"]} in %arg0 : (!transform.any_op) -> !transform.any_op
      transform.tenon.match.vectorize_if_disjoint %0 : !transform.any_op
      transform.annotate %0 "needs_test" : !transform.any_op
      transform.yield 
    }
  }
  module attributes {transform.with_named_sequence} {
    module attributes {transform.target_tag = "payload"} {
      func.func @column(%arg0: memref<8x4xf32>, %arg1: index, %arg2: f32) -> vector<4x2xf32> {
        %0 = vector.transfer_read %arg0[%arg1, %arg1], %arg2 {in_bounds = [true, true], permutation_map = #map} : memref<8x4xf32>, vector<4x2xf32>
        return %0 : vector<4x2xf32>
      }
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      transform.tenon.match.lower_transfer %arg0 {within} : !transform.any_op
      transform.tenon.lower_transfer %arg0 {within} : !transform.any_op
      transform.yield 
    }
  }
  module attributes {transform.with_named_sequence} {
    module attributes {transform.target_tag = "payload"} {
      func.func @negate(%arg0: vector<1x8xf32>) -> vector<1x8xf32> {
        %0 = arith.negf %arg0 : vector<1x8xf32>
        return %0 : vector<1x8xf32>
      }
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      transform.tenon.match.split_vector %arg0 {lanes = 8 : i64, within} : !transform.any_op
      transform.tenon.split_vector %arg0 {lanes = 8 : i64, within} : !transform.any_op
      transform.yield 
    }
  }
}
