#map = affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>
module {
  module attributes {transform.with_named_sequence} {
    module attributes {transform.target_tag = "payload"} {
      func.func @f(%arg0: tensor<8x32xf32>, %arg1: tensor<32x64xf32>, %arg2: tensor<8x64xf32>) -> tensor<8x64xf32> {
        %0 = linalg.matmul ins(%arg0, %arg1 : tensor<8x32xf32>, tensor<32x64xf32>) outs(%arg2 : tensor<8x64xf32>) -> tensor<8x64xf32>
        return %0 : tensor<8x64xf32>
      }
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      transform.tenon.match.block_contraction %arg0 {tiles = [0, 16, 0], within} : !transform.any_op
      transform.tenon.block_contraction %arg0 {tiles = [0, 16, 0], within} : !transform.any_op
      transform.yield 
    }
  }
  module attributes {transform.with_named_sequence} {
    module attributes {transform.target_tag = "payload"} {
      func.func @f(%arg0: tensor<4x6xf32>) -> tensor<4x6xf32> {
        %0 = tensor.empty() : tensor<2x2x2x3xf32>
        %pack = linalg.pack %arg0 inner_dims_pos = [0, 1] inner_tiles = [2, 3] into %0 : tensor<4x6xf32> -> tensor<2x2x2x3xf32>
        %1 = linalg.generic {indexing_maps = [#map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} outs(%pack : tensor<2x2x2x3xf32>) {
        ^bb0(%out: f32):
          %2 = arith.negf %out : f32
          linalg.yield %2 : f32
        } -> tensor<2x2x2x3xf32>
        %unpack = linalg.unpack %1 inner_dims_pos = [0, 1] inner_tiles = [2, 3] into %arg0 : tensor<2x2x2x3xf32> -> tensor<4x6xf32>
        return %unpack : tensor<4x6xf32>
      }
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      %0 = transform.structured.match ops{["linalg.generic"]} in %arg0 : (!transform.any_op) -> !transform.any_op
      transform.tenon.match.lower_packs %0 : !transform.any_op
      transform.tenon.lower_packs %0 : !transform.any_op
      transform.yield 
    }
  }
  module attributes {transform.with_named_sequence} {
    module attributes {transform.target_tag = "payload"} {
      func.func @f() -> tensor<2x2x2xi32> {
        %cst = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
        %c0_i32 = arith.constant 0 : i32
        %0 = tensor.empty() : tensor<2x2x2xi32>
        %pack = linalg.pack %cst padding_value(%c0_i32 : i32) outer_dims_perm = [1, 0] inner_dims_pos = [1] inner_tiles = [2] into %0 : tensor<2x3xi32> -> tensor<2x2x2xi32>
        return %pack : tensor<2x2x2xi32>
      }
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      transform.tenon.match.fold_constant_layout %arg0 {within} : !transform.any_op
      transform.tenon.fold_constant_layout %arg0 {within} : !transform.any_op
      transform.yield 
    }
  }
  module attributes {transform.with_named_sequence} {
    module attributes {transform.target_tag = "payload"} {
      func.func @f(%arg0: tensor<2xi8>, %arg1: tensor<2xi8> {tenon.weight = "fc.w"}) -> tensor<2xi8> {
        %0 = arith.muli %arg0, %arg1 : tensor<2xi8>
        return %0 : tensor<2xi8>
      }
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      transform.tenon.match.bind_weights %arg0 {files = ["fc.safetensors"], within} : !transform.any_op
      transform.tenon.bind_weights %arg0 {files = ["fc.safetensors"], within} : !transform.any_op
      transform.yield 
    }
  }
  module attributes {transform.with_named_sequence} {
    module attributes {transform.target_tag = "payload"} {
      func.func @f(%arg0: memref<64x64xf32>, %arg1: memref<64xf32>) {
        affine.for %arg2 = 0 to 64 {
          affine.for %arg3 = 0 to 64 {
            %0 = affine.load %arg0[%arg2, %arg3] : memref<64x64xf32>
            affine.store %0, %arg1[%arg3] : memref<64xf32>
          }
        }
        return
      }
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      transform.tenon.match.prefetch %arg0 {within} : !transform.any_op
      transform.tenon.prefetch %arg0 {within} : !transform.any_op
      transform.apply_patterns to %arg0 {
        transform.apply_patterns.canonicalization
      } : !transform.any_op
      transform.yield 
    }
  }
  module attributes {transform.with_named_sequence} {
    module attributes {transform.target_tag = "payload"} {
      func.func @f(%arg0: memref<8x64xf32>) {
        %c0 = arith.constant 0 : index
        %c1 = arith.constant 1 : index
        %c64 = arith.constant 64 : index
        %cst = arith.constant 0.000000e+00 : f32
        scf.forall (%arg1) in (8) {
          %0 = scf.for %arg2 = %c0 to %c64 step %c1 iter_args(%arg3 = %cst) -> (f32) {
            %1 = memref.load %arg0[%arg1, %arg2] : memref<8x64xf32>
            %2 = arith.addf %arg3, %1 : f32
            scf.yield %2 : f32
          }
          scf.for %arg2 = %c0 to %c64 step %c1 {
            %1 = memref.load %arg0[%arg1, %arg2] : memref<8x64xf32>
            %2 = arith.divf %1, %0 : f32
            memref.store %2, %arg0[%arg1, %arg2] : memref<8x64xf32>
          }
        }
        return
      }
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      transform.tenon.match.prefetch_tile %arg0 {within} : !transform.any_op
      transform.tenon.prefetch_tile %arg0 {within} : !transform.any_op
      transform.apply_patterns to %arg0 {
        transform.apply_patterns.canonicalization
      } : !transform.any_op
      transform.yield 
    }
  }
  module attributes {transform.with_named_sequence} {
    module attributes {transform.target_tag = "payload"} {
      func.func @f(%arg0: memref<32x64xf32>, %arg1: memref<64x4xf32>, %arg2: f32) {
        %c0 = arith.constant 0 : index
        %c1 = arith.constant 1 : index
        %c4 = arith.constant 4 : index
        %c32 = arith.constant 32 : index
        scf.forall (%arg3) in (64) {
          %alloca = memref.alloca() : memref<32xf32>
          scf.for %arg4 = %c0 to %c32 step %c1 {
            %0 = memref.load %arg0[%arg4, %arg3] : memref<32x64xf32>
            memref.store %0, %alloca[%arg4] : memref<32xf32>
          }
          scf.for %arg4 = %c0 to %c4 step %c1 {
            %0 = scf.for %arg5 = %c0 to %c32 step %c1 iter_args(%arg6 = %arg2) -> (f32) {
              %1 = memref.load %alloca[%arg5] : memref<32xf32>
              %2 = arith.addf %arg6, %1 : f32
              scf.yield %2 : f32
            }
            memref.store %0, %arg1[%arg3, %arg4] : memref<64x4xf32>
          }
        }
        return
      }
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      transform.tenon.match.prefetch_copies %arg0 {within} : !transform.any_op
      transform.tenon.prefetch_copies %arg0 {within} : !transform.any_op
      transform.yield 
    }
  }
}
