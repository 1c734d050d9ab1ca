module {
  module attributes {transform.with_named_sequence} {
    module attributes {transform.target_tag = "payload"} {
      func.func @share(%arg0: i1, %arg1: i32, %arg2: i32) -> i32 {
        %0 = scf.if %arg0 -> (i32) {
          %1 = arith.muli %arg1, %arg1 : i32
          %2 = arith.divui %1, %arg2 : i32
          scf.yield %2 : i32
        } else {
          scf.yield %arg1 : i32
        }
        return %0 : i32
      }
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      transform.tenon.match.hoist %arg0 {within} : !transform.any_op
      transform.tenon.hoist %arg0 {within} : !transform.any_op
      transform.yield 
    }
  }
  module attributes {transform.with_named_sequence} {
    module attributes {transform.target_tag = "payload"} {
      func.func @sum(%arg0: index, %arg1: i32, %arg2: i32) -> i32 {
        %0 = affine.for %arg3 = 0 to %arg0 iter_args(%arg4 = %arg1) -> (i32) {
          %1 = arith.muli %arg1, %arg1 : i32
          %2 = arith.remui %1, %arg2 : i32
          %3 = arith.addi %arg4, %2 : i32
          affine.yield %3 : i32
        }
        return %0 : i32
      }
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      transform.tenon.match.hoist_invariants %arg0 {guard, within} : !transform.any_op
      transform.tenon.hoist_invariants %arg0 {guard, within} : !transform.any_op
      transform.yield 
    }
  }
  module attributes {transform.with_named_sequence} {
    module attributes {transform.target_tag = "payload"} {
      func.func @swap(%arg0: i1, %arg1: memref<i32>, %arg2: i32) -> i32 {
        %0 = memref.load %arg1[] : memref<i32>
        %1 = arith.muli %0, %arg2 : i32
        memref.store %arg2, %arg1[] : memref<i32>
        %2 = scf.if %arg0 -> (i32) {
          scf.yield %1 : i32
        } else {
          scf.yield %arg2 : i32
        }
        return %2 : i32
      }
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      transform.tenon.match.sink %arg0 {within} : !transform.any_op
      transform.tenon.sink %arg0 {within} : !transform.any_op
      transform.yield 
    }
  }
  module attributes {transform.with_named_sequence} {
    module attributes {transform.target_tag = "payload"} {
      func.func @step(%arg0: i1, %arg1: i32, %arg2: i32) -> i32 {
        %0 = scf.if %arg0 -> (i32) {
          %1 = arith.addi %arg1, %arg2 : i32
          scf.yield %1 : i32
        } else {
          scf.yield %arg1 : i32
        }
        return %0 : i32
      }
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      transform.tenon.match.to_select %arg0 {within} : !transform.any_op
      transform.tenon.to_select %arg0 {within} : !transform.any_op
      transform.yield 
    }
  }
  module attributes {transform.with_named_sequence} {
    module attributes {transform.target_tag = "payload"} {
      func.func @sum(%arg0: memref<8xi32>, %arg1: i1, %arg2: i32) -> i32 {
        %0 = affine.for %arg3 = 0 to 8 iter_args(%arg4 = %arg2) -> (i32) {
          %1 = affine.load %arg0[%arg3] : memref<8xi32>
          scf.if %arg1 {
            affine.store %arg2, %arg0[%arg3] : memref<8xi32>
          }
          %2 = arith.addi %arg4, %1 : i32
          affine.yield %2 : i32
        }
        return %0 : i32
      }
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      transform.tenon.match.unswitch %arg0 {within} : !transform.any_op
      transform.tenon.unswitch %arg0 {within} : !transform.any_op
      transform.yield 
    }
  }
}
