module {
  module attributes {transform.with_named_sequence} {
    module attributes {transform.target_tag = "payload"} {
      func.func @scale(%arg0: i32, %arg1: i32) -> i32 {
        %0 = arith.addi %arg1, %arg1 : i32
        %1 = arith.muli %arg0, %0 : i32
        return %1 : i32
      }
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      %0 = transform.structured.match ops{["arith.addi"]} in %arg0 : (!transform.any_op) -> !transform.any_op
      transform.tenon.match.split_on_constant %0 {constants = [8]} : !transform.any_op
      %1:2 = transform.tenon.split_on_constant %0 {constants = [8]} : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
      transform.yield 
    }
  }
  module attributes {transform.with_named_sequence} {
    module attributes {transform.target_tag = "payload"} {
      func.func @clamp(%arg0: i32, %arg1: i32) -> i32 {
        %c0_i32 = arith.constant 0 : i32
        %0 = arith.maxsi %arg0, %c0_i32 : i32
        %1 = arith.minsi %0, %arg1 : i32
        return %1 : i32
      }
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      %0 = transform.structured.match ops{["arith.maxsi"]} in %arg0 : (!transform.any_op) -> !transform.any_op
      transform.tenon.match.outline %0 {name = "relu"} : !transform.any_op
      %1:2 = transform.tenon.outline %0 {name = "relu"} : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
      transform.yield 
    }
  }
  module attributes {transform.with_named_sequence} {
    module attributes {transform.target_tag = "payload"} {
      func.func @negate(%arg0: tensor<?xf32>) -> tensor<?xf32> {
        %c0 = arith.constant 0 : index
        %dim = tensor.dim {pin_to_constants = [8]} %arg0, %c0 : tensor<?xf32>
        %0 = tensor.empty(%dim) : tensor<?xf32>
        %1 = linalg.negf ins(%arg0 : tensor<?xf32>) outs(%0 : tensor<?xf32>) -> tensor<?xf32>
        return %1 : tensor<?xf32>
      }
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      transform.tenon.match.pin %arg0 {within} : !transform.any_op
      %0 = transform.tenon.pin %arg0 {within} : (!transform.any_op) -> !transform.any_op
      transform.yield 
    }
  }
  module attributes {transform.with_named_sequence} {
    module attributes {transform.target_tag = "payload"} {
      func.func @repeat(%arg0: tensor<?xf32>, %arg1: i32) -> tensor<?xf32> {
        return %arg0 : tensor<?xf32>
      }
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      transform.tenon.match.count_values %arg0 {file = "calls.json", within} : !transform.any_op
      transform.tenon.count_values %arg0 {file = "calls.json", within} : !transform.any_op
      transform.yield 
    }
  }
  module attributes {transform.with_named_sequence} {
    module attributes {transform.target_tag = "payload"} {
      func.func @scale(%arg0: i32, %arg1: i32) -> i32 {
        %0 = arith.muli %arg0, %arg1 : i32
        return %0 : i32
      }
      func.func @quadruple(%arg0: i32) -> i32 {
        %c4_i32 = arith.constant 4 : i32
        %0 = call @scale(%arg0, %c4_i32) : (i32, i32) -> i32
        return %0 : i32
      }
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      %0 = transform.structured.match ops{["func.call"]} in %arg0 : (!transform.any_op) -> !transform.any_op
      transform.tenon.match.specialize_call %0 : !transform.any_op
      %1 = transform.tenon.specialize_call %0 : (!transform.any_op) -> !transform.any_op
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
      transform.tenon.match.split_on_disjoint %0 : !transform.any_op
      %1 = transform.tenon.split_on_disjoint %0 : (!transform.any_op) -> !transform.any_op
      transform.tenon.match.parallel %1 : !transform.any_op
      transform.yield 
    }
  }
}
