module {
  module attributes {transform.with_named_sequence} {
    module attributes {transform.target_tag = "payload"} {
      func.func @f(%arg0: f32) -> f32 {
        %0 = arith.negf %arg0 : f32
        %1 = math.absf %0 : f32
        return %1 : f32
      }
    }
    pdl.pattern @abs_of_negated : benefit(1) {
      %0 = operand
      %1 = type
      %2 = operation "arith.negf"(%0 : !pdl.value)  -> (%1 : !pdl.type)
      %3 = result 0 of %2
      %4 = operation "math.absf"(%3 : !pdl.value)  -> (%1 : !pdl.type)
      rewrite %4 {
        %5 = operation "math.absf"(%0 : !pdl.value)  -> (%1 : !pdl.type)
        replace %4 with %5
      }
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      transform.tenon.match.apply_pdl %arg0 {patterns = [@abs_of_negated]} : !transform.any_op
      transform.tenon.apply_pdl %arg0 {patterns = [@abs_of_negated]} : !transform.any_op
      transform.yield 
    }
  }
  module attributes {transform.with_named_sequence} {
    module attributes {transform.target_tag = "payload"} {
      func.func @f(%arg0: f32, %arg1: f32) -> f32 {
        %0 = arith.mulf %arg0, %arg0 : f32
        %1 = arith.mulf %0, %arg1 : f32
        return %1 : f32
      }
    }
    pdl.pattern @square : benefit(1) {
      %0 = operand
      %1 = type
      %2 = operation "arith.mulf"(%0, %0 : !pdl.value, !pdl.value)  -> (%1 : !pdl.type)
      rewrite %2 with "unused"
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      %0 = transform.tenon.match.pdl_roots %arg0 : (!transform.any_op) -> !transform.any_op
      transform.annotate %0 "square" : !transform.any_op
      transform.yield 
    }
  }
  module attributes {transform.with_named_sequence} {
    module attributes {transform.target_tag = "payload"} {
      func.func @f(%arg0: tensor<8xf32>) -> tensor<8xf32> {
        %0 = linalg.add ins(%arg0, %arg0 : tensor<8xf32>, tensor<8xf32>) outs(%arg0 : tensor<8xf32>) -> tensor<8xf32>
        return %0 : tensor<8xf32>
      }
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      transform.sequence %arg0 : !transform.any_op failures(suppress) {
      ^bb0(%arg1: !transform.any_op):
        %0 = transform.structured.match ops{["linalg.add"]} in %arg0 : (!transform.any_op) -> !transform.any_op
        transform.tenon.match.native %0 {arguments = ["mul"], constraint = "TenonComputes"} : !transform.any_op
      }
      transform.yield 
    }
  }
  module attributes {transform.with_named_sequence} {
    module attributes {transform.target_tag = "payload"} {
      func.func @f(%arg0: tensor<8xf32>) -> tensor<8xf32> {
        %0 = math.exp %arg0 : tensor<8xf32>
        %1 = arith.addf %0, %arg0 : tensor<8xf32>
        return %1 : tensor<8xf32>
      }
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      %0 = transform.structured.match ops{["arith.addf"]} in %arg0 : (!transform.any_op) -> !transform.any_op
      %1 = transform.get_producer_of_operand %0[0] : (!transform.any_op) -> !transform.any_op
      transform.tenon.match.replace_with_call %0 with (inner = %1) {arguments = [0], callee = @kernel} : (!transform.any_op, !transform.any_op) -> ()
      transform.tenon.replace_with_call %0 with (inner = %1) {arguments = [0], callee = @kernel} : (!transform.any_op, !transform.any_op) -> ()
      transform.yield 
    }
  }
}
