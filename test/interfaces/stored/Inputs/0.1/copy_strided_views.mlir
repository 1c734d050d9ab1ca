module {
  module attributes {transform.with_named_sequence} {
    module attributes {transform.target_tag = "payload"} {
      func.func @left(%arg0: tensor<2x?xf32>, %arg1: index) -> tensor<2x?xf32> {
        %extracted_slice = tensor.extract_slice %arg0[0, 0] [2, %arg1] [1, 1] : tensor<2x?xf32> to tensor<2x?xf32>
        return %extracted_slice : tensor<2x?xf32>
      }
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      transform.tenon.match.copy_strided_views %arg0 {within} : !transform.any_op
      transform.tenon.copy_strided_views %arg0 {within} : !transform.any_op
      transform.apply_patterns to %arg0 {
        transform.apply_patterns.canonicalization
      } : !transform.any_op
      transform.yield 
    }
  }
}
