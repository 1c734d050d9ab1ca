#map = affine_map<(d0, d1) -> (d1)>
#map1 = affine_map<(d0, d1) -> (d0, d1)>
#map2 = affine_map<(d0, d1) -> (d0)>
#map3 = affine_map<(d0, d1, d2, d3) -> (d0, d1, d3)>
#map4 = affine_map<(d0, d1, d2, d3) -> (d3, d2)>
#map5 = affine_map<(d0, d1, d2, d3) -> (d0, d1, d2)>
module {
  module attributes {transform.with_named_sequence} {
    module attributes {transform.target_tag = "payload"} {
      func.func @f(%arg0: tensor<1x4x9xf32>, %arg1: tensor<8x4x3xf32>, %arg2: tensor<1x8x7xf32>) -> tensor<1x8x7xf32> {
        %0 = linalg.conv_1d_ncw_fcw ins(%arg0, %arg1 : tensor<1x4x9xf32>, tensor<8x4x3xf32>) outs(%arg2 : tensor<1x8x7xf32>) -> tensor<1x8x7xf32>
        return %0 : tensor<1x8x7xf32>
      }
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      %0 = transform.structured.match ops{["linalg.conv_1d_ncw_fcw"]} in %arg0 : (!transform.any_op) -> !transform.any_op
      transform.tenon.match.convolution %0 : !transform.any_op
      transform.annotate %0 "found" : !transform.any_op
      transform.yield 
    }
  }
  module attributes {transform.with_named_sequence} {
    module attributes {transform.target_tag = "payload"} {
      func.func @f(%arg0: tensor<1x4x9xf32>, %arg1: tensor<8x4x3xf32>, %arg2: tensor<1x8x7xf32>) -> tensor<1x8x7xf32> {
        %0 = linalg.conv_1d_ncw_fcw ins(%arg0, %arg1 : tensor<1x4x9xf32>, tensor<8x4x3xf32>) outs(%arg2 : tensor<1x8x7xf32>) -> tensor<1x8x7xf32>
        return %0 : tensor<1x8x7xf32>
      }
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      transform.tenon.match.put_channels_last %arg0 {within} : !transform.any_op
      transform.tenon.put_channels_last %arg0 {within} : !transform.any_op
      transform.yield 
    }
  }
  module attributes {transform.with_named_sequence} {
    module attributes {transform.target_tag = "payload"} {
      func.func @f(%arg0: tensor<2x3xf32>, %arg1: tensor<3x2xf32>) -> tensor<3x2xf32> {
        %transposed = linalg.transpose ins(%arg0 : tensor<2x3xf32>) outs(%arg1 : tensor<3x2xf32>) permutation = [1, 0] 
        %0 = linalg.abs ins(%transposed : tensor<3x2xf32>) outs(%arg1 : tensor<3x2xf32>) -> tensor<3x2xf32>
        return %0 : tensor<3x2xf32>
      }
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      %0 = transform.structured.match ops{["linalg.abs"]} in %arg0 : (!transform.any_op) -> !transform.any_op
      transform.tenon.match.propagate_layout %0 : !transform.any_op
      transform.tenon.propagate_layout %0 : !transform.any_op
      transform.yield 
    }
  }
  module attributes {transform.with_named_sequence} {
    module attributes {transform.target_tag = "payload"} {
      func.func @f(%arg0: tensor<8x2xf32>) -> tensor<8x2xf32> {
        %cst = arith.constant dense<[4.000000e+00, 1.600000e+01]> : tensor<2xf32>
        %0 = linalg.generic {indexing_maps = [#map, #map1], iterator_types = ["parallel", "parallel"]} ins(%cst : tensor<2xf32>) outs(%arg0 : tensor<8x2xf32>) {
        ^bb0(%in: f32, %out: f32):
          %1 = math.rsqrt %in : f32
          %2 = arith.mulf %out, %1 : f32
          linalg.yield %2 : f32
        } -> tensor<8x2xf32>
        return %0 : tensor<8x2xf32>
      }
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      transform.tenon.match.hoist_constant_work %arg0 {within} : !transform.any_op
      transform.tenon.hoist_constant_work %arg0 {within} : !transform.any_op
      transform.yield 
    }
  }
  module attributes {transform.with_named_sequence} {
    module attributes {transform.target_tag = "payload"} {
      func.func @f(%arg0: tensor<8x2xf32>) -> tensor<8x2xf32> {
        %cst = arith.constant dense<[1.000000e+00, 2.000000e+00]> : tensor<2xf32>
        %cst_0 = arith.constant dense<[3.000000e+00, 4.000000e+00]> : tensor<2xf32>
        %cst_1 = arith.constant dense<[5.000000e+00, 6.000000e+00]> : tensor<2xf32>
        %0 = linalg.generic {indexing_maps = [#map, #map, #map, #map1], iterator_types = ["parallel", "parallel"]} ins(%cst, %cst_0, %cst_1 : tensor<2xf32>, tensor<2xf32>, tensor<2xf32>) outs(%arg0 : tensor<8x2xf32>) {
        ^bb0(%in: f32, %in_2: f32, %in_3: f32, %out: f32):
          %1 = arith.subf %out, %in : f32
          %2 = arith.mulf %1, %in_2 : f32
          %3 = arith.addf %2, %in_3 : f32
          linalg.yield %3 : f32
        } -> tensor<8x2xf32>
        return %0 : tensor<8x2xf32>
      }
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      transform.tenon.match.fold_scale_and_shift %arg0 {reassociate, within} : !transform.any_op
      transform.tenon.fold_scale_and_shift %arg0 {reassociate, within} : !transform.any_op
      transform.yield 
    }
  }
  module attributes {transform.with_named_sequence} {
    module attributes {transform.target_tag = "payload"} {
      func.func @f(%arg0: tensor<1x10x4xf32>, %arg1: tensor<3x4x8xf32>, %arg2: tensor<1x8x8xf32>) -> tensor<1x8x8xf32> {
        %0 = linalg.conv_1d_nwc_wcf ins(%arg0, %arg1 : tensor<1x10x4xf32>, tensor<3x4x8xf32>) outs(%arg2 : tensor<1x8x8xf32>) -> tensor<1x8x8xf32>
        return %0 : tensor<1x8x8xf32>
      }
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      %0 = transform.structured.match ops{["linalg.conv_1d_nwc_wcf"]} in %arg0 : (!transform.any_op) -> !transform.any_op
      transform.tenon.match.tile_convolution %0 {tile = [0, 4, 0]} : !transform.any_op
      transform.tenon.tile_convolution %0 {tile = [0, 4, 0]} : !transform.any_op
      transform.tenon.match.clean_up %arg0 : !transform.any_op
      transform.tenon.clean_up %arg0 : !transform.any_op
      transform.yield 
    }
  }
  module attributes {transform.with_named_sequence} {
    module attributes {transform.target_tag = "payload"} {
      func.func @f(%arg0: tensor<1x58x58x64xf32>, %arg1: tensor<3x3x64x64xf32>, %arg2: tensor<1x56x56x64xf32>) -> tensor<1x56x56x64xf32> {
        %0 = linalg.conv_2d_nhwc_hwcf ins(%arg0, %arg1 : tensor<1x58x58x64xf32>, tensor<3x3x64x64xf32>) outs(%arg2 : tensor<1x56x56x64xf32>) -> tensor<1x56x56x64xf32>
        return %0 : tensor<1x56x56x64xf32>
      }
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      %0 = transform.structured.match ops{["linalg.conv_2d_nhwc_hwcf"]} in %arg0 : (!transform.any_op) -> !transform.any_op
      %1 = transform.param.constant "x86-64-v3" -> !transform.any_param
      transform.annotate %0 "tenon.target_cpu" = %1 : !transform.any_op, !transform.any_param
      %2 = transform.tenon.match.convolution_tiles %0 : (!transform.any_op) -> !transform.any_param
      transform.annotate %0 "tile" = %2 : !transform.any_op, !transform.any_param
      transform.yield 
    }
  }
  module attributes {transform.with_named_sequence} {
    module attributes {transform.target_tag = "payload"} {
      func.func @f(%arg0: tensor<1x58x58x64xf32>, %arg1: tensor<3x3x64x64xf32>, %arg2: tensor<1x56x56x64xf32>) -> tensor<1x56x56x64xf32> {
        %0 = linalg.conv_2d_nhwc_hwcf ins(%arg0, %arg1 : tensor<1x58x58x64xf32>, tensor<3x3x64x64xf32>) outs(%arg2 : tensor<1x56x56x64xf32>) -> tensor<1x56x56x64xf32>
        return %0 : tensor<1x56x56x64xf32>
      }
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      %0 = transform.structured.match ops{["linalg.conv_2d_nhwc_hwcf"]} in %arg0 : (!transform.any_op) -> !transform.any_op
      %1 = transform.param.constant "x86-64-v3" -> !transform.any_param
      transform.annotate %0 "tenon.target_cpu" = %1 : !transform.any_op, !transform.any_param
      %2 = transform.tenon.match.convolution_registers %0 : (!transform.any_op) -> !transform.any_param
      transform.annotate %0 "tile" = %2 : !transform.any_op, !transform.any_param
      transform.yield 
    }
  }
  module attributes {transform.with_named_sequence} {
    module attributes {transform.target_tag = "payload"} {
      func.func @f(%arg0: tensor<1x10x10x8xf32>, %arg1: tensor<1x8x8x8xf32>) -> tensor<1x8x8x8xf32> {
        %cst = arith.constant dense<5.000000e-01> : tensor<3x3x8x8xf32>
        %0 = linalg.conv_2d_nhwc_hwcf ins(%arg0, %cst : tensor<1x10x10x8xf32>, tensor<3x3x8x8xf32>) outs(%arg1 : tensor<1x8x8x8xf32>) -> tensor<1x8x8x8xf32>
        return %0 : tensor<1x8x8x8xf32>
      }
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      transform.tenon.match.winograd %arg0 {within} : !transform.any_op
      transform.tenon.winograd %arg0 {within} : !transform.any_op
      transform.yield 
    }
  }
  module attributes {transform.with_named_sequence} {
    module attributes {transform.target_tag = "payload"} {
      func.func @f(%arg0: tensor<8xf32>) -> (tensor<8xf32>, tensor<8xf32>) {
        %0 = linalg.exp ins(%arg0 : tensor<8xf32>) outs(%arg0 : tensor<8xf32>) -> tensor<8xf32>
        %1 = linalg.square ins(%0 : tensor<8xf32>) outs(%arg0 : tensor<8xf32>) -> tensor<8xf32>
        %2 = linalg.abs ins(%1 : tensor<8xf32>) outs(%arg0 : tensor<8xf32>) -> tensor<8xf32>
        return %0, %2 : tensor<8xf32>, tensor<8xf32>
      }
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      %0 = transform.structured.match ops{["linalg.abs"]} in %arg0 : (!transform.any_op) -> !transform.any_op
      transform.tenon.match.group %0 : !transform.any_op
      transform.tenon.group %0 : !transform.any_op
      transform.yield 
    }
  }
  module attributes {transform.with_named_sequence} {
    module attributes {transform.target_tag = "payload"} {
      func.func @f(%arg0: tensor<8xf32>, %arg1: tensor<8xf32>) -> (tensor<8xf32>, tensor<8xf32>) {
        %0 = linalg.exp ins(%arg0 : tensor<8xf32>) outs(%arg0 : tensor<8xf32>) -> tensor<8xf32>
        %1 = linalg.exp ins(%arg1 : tensor<8xf32>) outs(%arg1 : tensor<8xf32>) -> tensor<8xf32>
        return %0, %1 : tensor<8xf32>, tensor<8xf32>
      }
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      transform.tenon.match.group %arg0 {within} : !transform.any_op
      transform.tenon.group %arg0 {within} : !transform.any_op
      transform.tenon.match.share_kernel %arg0 {within} : !transform.any_op
      transform.tenon.share_kernel %arg0 {within} : !transform.any_op
      transform.yield 
    }
  }
  module attributes {transform.with_named_sequence} {
    module attributes {transform.target_tag = "payload"} {
      func.func @f(%arg0: tensor<64x1024xf32>) -> tensor<64x1024xf32> {
        %0 = linalg.exp ins(%arg0 : tensor<64x1024xf32>) outs(%arg0 : tensor<64x1024xf32>) -> tensor<64x1024xf32>
        return %0 : tensor<64x1024xf32>
      }
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      %0 = transform.structured.match ops{["linalg.exp"]} in %arg0 : (!transform.any_op) -> !transform.any_op
      %1 = transform.tenon.match.kernel %0 {kind = "elementwise"} : (!transform.any_op) -> !transform.any_param
      transform.annotate %0 "sizes" = %1 : !transform.any_op, !transform.any_param
      transform.yield 
    }
  }
  module attributes {transform.with_named_sequence} {
    module attributes {transform.target_tag = "payload"} {
      func.func @f(%arg0: tensor<8xf32>, %arg1: tensor<8xf32>) -> tensor<8xf32> {
        %0 = tensor.empty() : tensor<8xf32>
        %1 = linalg.square ins(%arg0 : tensor<8xf32>) outs(%0 : tensor<8xf32>) -> tensor<8xf32>
        %2 = linalg.add ins(%1, %arg1 : tensor<8xf32>, tensor<8xf32>) outs(%arg1 : tensor<8xf32>) -> tensor<8xf32>
        return %2 : tensor<8xf32>
      }
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      transform.sequence %arg0 : !transform.any_op failures(suppress) {
      ^bb0(%arg1: !transform.any_op):
        transform.tenon.match.vectorize_kernel %arg0 {register_tile = [1, 8, 8], within} : !transform.any_op
      }
      transform.tenon.vectorize_kernel %arg0 {register_tile = [1, 8, 8], skip_refused, within} : !transform.any_op
      transform.apply_patterns to %arg0 {
        transform.apply_patterns.canonicalization
      } : !transform.any_op
      transform.yield 
    }
  }
  module attributes {transform.with_named_sequence} {
    module attributes {transform.target_tag = "payload"} {
      func.func @f(%arg0: tensor<1x4xf32>, %arg1: tensor<4x8xf32>, %arg2: tensor<1x8xf32>) -> tensor<1x8xf32> {
        %0 = linalg.matmul ins(%arg0, %arg1 : tensor<1x4xf32>, tensor<4x8xf32>) outs(%arg2 : tensor<1x8xf32>) -> tensor<1x8xf32>
        return %0 : tensor<1x8xf32>
      }
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      transform.tenon.match.vectorize_contraction %arg0 {register_tile = [1, 8, 8], within} : !transform.any_op
      transform.tenon.vectorize_contraction %arg0 {register_tile = [1, 8, 8], within} : !transform.any_op
      transform.apply_patterns to %arg0 {
        transform.apply_patterns.canonicalization
      } : !transform.any_op
      transform.yield 
    }
  }
  module attributes {transform.with_named_sequence} {
    module attributes {transform.target_tag = "payload"} {
      func.func private @unused()
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      transform.tenon.match.release_handles %arg0 : !transform.any_op
      %0 = transform.tenon.release_handles %arg0 : (!transform.any_op) -> !transform.any_op
      %1 = transform.apply_registered_pass "symbol-dce" to %0 : (!transform.any_op) -> !transform.any_op
      transform.yield 
    }
  }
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
      transform.tenon.match.lower_to_openmp %arg0 {within} : !transform.any_op
      transform.tenon.lower_to_openmp %arg0 {within} : !transform.any_op
      transform.apply_dce to %arg0 : !transform.any_op
      transform.apply_cse to %arg0 : !transform.any_op
      transform.yield 
    }
  }
  module attributes {transform.with_named_sequence} {
    module attributes {transform.target_tag = "payload"} {
      func.func private @use(memref<?xf32>)
      func.func @f(%arg0: index) {
        memref.alloca_scope  {
          %alloca = memref.alloca(%arg0) : memref<?xf32>
          func.call @use(%alloca) : (memref<?xf32>) -> ()
        }
        return
      }
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      transform.tenon.match.flatten_alloca_scope %arg0 {within} : !transform.any_op
      transform.tenon.flatten_alloca_scope %arg0 {within} : !transform.any_op
      transform.yield 
    }
  }
  module attributes {transform.with_named_sequence} {
    module attributes {transform.target_tag = "payload"} {
      llvm.mlir.global private constant @w(dense<[1, 2]> : tensor<2xi16>) {addr_space = 0 : i32} : !llvm.array<2 x i16>
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      transform.tenon.match.store_as_bytes %arg0 {min_bytes = 4 : i64, within} : !transform.any_op
      transform.tenon.store_as_bytes %arg0 {min_bytes = 4 : i64, within} : !transform.any_op
      transform.yield 
    }
  }
  module attributes {transform.with_named_sequence} {
    module attributes {transform.target_tag = "payload"} {
      func.func private @f() attributes {tenon.target_cpu = "x86-64-v3", tenon.target_triple = "x86_64"}
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      %0 = transform.structured.match ops{["func.func"]} in %arg0 : (!transform.any_op) -> !transform.any_op
      %1 = transform.tenon.match.target %0 {features = ["avx", "fma"]} : (!transform.any_op) -> !transform.any_param
      transform.annotate %0 "bytes" = %1 : !transform.any_op, !transform.any_param
      transform.yield 
    }
  }
  module attributes {transform.with_named_sequence} {
    module attributes {transform.target_tag = "payload"} {
      func.func @f(%arg0: tensor<?x?xf32>, %arg1: tensor<?x8xf32>, %arg2: tensor<4x8xf32>) -> tensor<4x8xf32> {
        %0 = linalg.matmul ins(%arg0, %arg1 : tensor<?x?xf32>, tensor<?x8xf32>) outs(%arg2 : tensor<4x8xf32>) -> tensor<4x8xf32>
        return %0 : tensor<4x8xf32>
      }
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      transform.tenon.match.record_equal_sizes %arg0 {within} : !transform.any_op
      transform.tenon.record_equal_sizes %arg0 {within} : !transform.any_op
      transform.yield 
    }
  }
  module attributes {transform.with_named_sequence} {
    module attributes {transform.target_tag = "payload"} {
      func.func @f(%arg0: memref<f32>) {
        return
      }
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      transform.tenon.match.check_arguments %arg0 {within} : !transform.any_op
      transform.tenon.check_arguments %arg0 {within} : !transform.any_op
      transform.yield 
    }
  }
  module attributes {transform.with_named_sequence} {
    module attributes {transform.target_tag = "payload"} {
      func.func private @tanh(%arg0: f64) -> f64 {
        %0 = math.tanh %arg0 : f64
        return %0 : f64
      }
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      transform.tenon.match.free_library_name %arg0 {within} : !transform.any_op
      transform.tenon.free_library_name %arg0 {within} : !transform.any_op
      transform.yield 
    }
  }
  module attributes {transform.with_named_sequence} {
    module attributes {transform.target_tag = "payload"} {
      func.func @f(%arg0: complex<f32>) -> complex<f32> {
        %0 = complex.conj %arg0 : complex<f32>
        return %0 : complex<f32>
      }
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      transform.tenon.match.expand_complex %arg0 {within} : !transform.any_op
      transform.tenon.expand_complex %arg0 {within} : !transform.any_op
      transform.yield 
    }
  }
  module attributes {transform.with_named_sequence} {
    module attributes {transform.target_tag = "payload"} {
      func.func @f(%arg0: memref<?xf32>, %arg1: index, %arg2: index) -> memref<?x?xf32> {
        %expand_shape = memref.expand_shape %arg0 [[0, 1]] output_shape [%arg1, %arg2] : memref<?xf32> into memref<?x?xf32>
        return %expand_shape : memref<?x?xf32>
      }
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      transform.tenon.match.lower_to_loops %arg0 {within} : !transform.any_op
      transform.tenon.lower_to_loops %arg0 {within} : !transform.any_op
      transform.yield 
    }
  }
  module attributes {transform.with_named_sequence} {
    module attributes {transform.target_tag = "payload"} {
      func.func @f(%arg0: memref<8xi1>, %arg1: index) -> vector<4xi1> {
        %0 = vector.load %arg0[%arg1] : memref<8xi1>, vector<4xi1>
        return %0 : vector<4xi1>
      }
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      transform.tenon.match.lower_vectors %arg0 {within} : !transform.any_op
      transform.tenon.lower_vectors %arg0 {within} : !transform.any_op
      transform.yield 
    }
  }
  module attributes {transform.with_named_sequence} {
    module attributes {transform.target_tag = "payload"} {
      func.func @f(%arg0: f32) -> f32 {
        %0 = math.expm1 %arg0 : f32
        return %0 : f32
      }
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      transform.tenon.match.expand_arithmetic %arg0 {within} : !transform.any_op
      transform.tenon.expand_arithmetic %arg0 {within} : !transform.any_op
      transform.yield 
    }
  }
  module attributes {transform.with_named_sequence} {
    module attributes {transform.target_tag = "payload"} {
      func.func @f(%arg0: i1, %arg1: memref<i1>) {
        scf.if %arg0 {
          memref.store %arg0, %arg1[] : memref<i1>
        }
        return
      }
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      transform.tenon.match.lower_to_branches %arg0 {within} : !transform.any_op
      transform.tenon.lower_to_branches %arg0 {within} : !transform.any_op
      transform.yield 
    }
  }
  module attributes {transform.with_named_sequence} {
    module attributes {transform.target_tag = "payload"} {
      func.func private @f() attributes {tenon.kernel} {
        return
      }
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      transform.tenon.match.convert_to_llvm %arg0 : !transform.any_op
      transform.tenon.convert_to_llvm %arg0 : !transform.any_op
      transform.yield 
    }
  }
  module attributes {transform.with_named_sequence} {
    module attributes {transform.target_tag = "payload"} {
      llvm.func @f()
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      transform.tenon.match.lowered %arg0 : !transform.any_op
      transform.yield 
    }
  }
  module attributes {transform.with_named_sequence} {
    module attributes {transform.target_tag = "payload"} {
      func.func @f(%arg0: tensor<4xf32>, %arg1: index) -> (index, index) {
        %c0 = arith.constant 0 : index
        %dim = tensor.dim %arg0, %c0 : tensor<4xf32>
        %0 = arith.addi %arg1, %c0 : index
        %1 = arith.muli %0, %dim : index
        %2 = arith.muli %arg1, %dim : index
        return %1, %2 : index, index
      }
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      transform.tenon.match.clean_up %arg0 : !transform.any_op
      transform.tenon.clean_up %arg0 : !transform.any_op
      transform.yield 
    }
  }
  module attributes {transform.with_named_sequence} {
    module attributes {transform.target_tag = "payload"} {
      func.func @f(%arg0: tensor<2xf32>, %arg1: tensor<2xf32>, %arg2: i1) -> tensor<2xf32> {
        %0 = arith.select %arg2, %arg0, %arg1 : tensor<2xf32>
        return %0 : tensor<2xf32>
      }
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      transform.tenon.match.decompose_tensor_op %arg0 {within} : !transform.any_op
      transform.tenon.decompose_tensor_op %arg0 {within} : !transform.any_op
      transform.yield 
    }
  }
  module attributes {transform.with_named_sequence} {
    module attributes {transform.target_tag = "payload"} {
      func.func @f(%arg0: tensor<4xf32>, %arg1: index, %arg2: f32) -> f32 {
        %inserted = tensor.insert %arg2 into %arg0[%arg1] : tensor<4xf32>
        %extracted = tensor.extract %inserted[%arg1] : tensor<4xf32>
        return %extracted : f32
      }
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      transform.tenon.match.bufferize %arg0 : !transform.any_op
      transform.tenon.bufferize %arg0 : !transform.any_op
      transform.yield 
    }
  }
  module attributes {transform.with_named_sequence} {
    module attributes {transform.target_tag = "payload"} {
      func.func @peak(%arg0: tensor<4xf32>) -> tensor<1xf32> {
        %0 = tosa.reduce_max %arg0 {axis = 0 : i32} : (tensor<4xf32>) -> tensor<1xf32>
        return %0 : tensor<1xf32>
      }
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      transform.tenon.match.lower_tosa %arg0 {within} : !transform.any_op
      transform.tenon.lower_tosa %arg0 {within} : !transform.any_op
      transform.yield 
    }
  }
  module attributes {transform.with_named_sequence} {
    module attributes {transform.target_tag = "payload"} {
      func.func @real(%arg0: !quant.uniform<i8:f32, 5.000000e-01:3>) -> f32 {
        %0 = quant.dcast %arg0 : !quant.uniform<i8:f32, 5.000000e-01:3> to f32
        return %0 : f32
      }
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      transform.tenon.match.lower_quant_cast %arg0 {within} : !transform.any_op
      transform.tenon.lower_quant_cast %arg0 {within} : !transform.any_op
      transform.tenon.match.use_storage_types %arg0 : !transform.any_op
      transform.tenon.use_storage_types %arg0 : !transform.any_op
      transform.yield 
    }
  }
  module attributes {transform.with_named_sequence} {
    module attributes {transform.target_tag = "payload"} {
      func.func @same(%arg0: tensor<4x!quant.uniform<i8:f32, 5.000000e-01:3>>) -> tensor<4x!quant.uniform<i8:f32, 5.000000e-01:3>> {
        %0 = tosa.identity %arg0 : (tensor<4x!quant.uniform<i8:f32, 5.000000e-01:3>>) -> tensor<4x!quant.uniform<i8:f32, 5.000000e-01:3>>
        return %0 : tensor<4x!quant.uniform<i8:f32, 5.000000e-01:3>>
      }
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      transform.tenon.match.lower_tosa %arg0 {within} : !transform.any_op
      transform.tenon.lower_tosa %arg0 {within} : !transform.any_op
      transform.tenon.match.use_storage_types %arg0 : !transform.any_op
      transform.tenon.use_storage_types %arg0 : !transform.any_op
      transform.yield 
    }
  }
  module attributes {transform.with_named_sequence} {
    module attributes {transform.target_tag = "payload"} {
      func.func @shares(%arg0: tensor<8xf32>, %arg1: tensor<8xf32>) -> tensor<8xf32> {
        %0 = linalg.softmax dimension(0) ins(%arg0 : tensor<8xf32>) outs(%arg1 : tensor<8xf32>) -> tensor<8xf32>
        return %0 : tensor<8xf32>
      }
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      transform.tenon.match.lower_softmax %arg0 {within} : !transform.any_op
      transform.tenon.lower_softmax %arg0 {within} : !transform.any_op
      transform.yield 
    }
  }
  module attributes {transform.with_named_sequence} {
    module attributes {transform.target_tag = "payload"} {
      func.func @twice(%arg0: tensor<4xi32>) -> tensor<4xi32> {
        %0 = arith.addi %arg0, %arg0 : tensor<4xi32>
        return %0 : tensor<4xi32>
      }
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      transform.tenon.match.lower_elementwise %arg0 {within} : !transform.any_op
      transform.tenon.lower_elementwise %arg0 {within} : !transform.any_op
      transform.yield 
    }
  }
  module attributes {transform.with_named_sequence} {
    module attributes {transform.target_tag = "payload"} {
      func.func @f(%arg0: vector<8xf32>) -> vector<8xf32> {
        %cst = arith.constant dense<3.000000e+00> : vector<8xf32>
        %0 = math.powf %arg0, %cst : vector<8xf32>
        return %0 : vector<8xf32>
      }
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      transform.tenon.match.approximate_math %arg0 {within} : !transform.any_op
      transform.tenon.approximate_math %arg0 {within} : !transform.any_op
      transform.yield 
    }
  }
  module attributes {transform.with_named_sequence} {
    module attributes {transform.target_tag = "payload"} {
      func.func @same(%arg0: tensor<4xf32>) -> tensor<4xf32> {
        return %arg0 : tensor<4xf32>
      }
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      transform.tenon.match.protect_arguments %arg0 {within} : !transform.any_op
      transform.tenon.protect_arguments %arg0 {within} : !transform.any_op
      transform.yield 
    }
  }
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
  module attributes {transform.with_named_sequence} {
    module attributes {transform.target_tag = "payload"} {
      func.func @fresh() -> tensor<4xf32> {
        %0 = tensor.empty() : tensor<4xf32>
        return %0 : tensor<4xf32>
      }
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      %0 = transform.structured.match ops{["func.func"]} in %arg0 : (!transform.any_op) -> !transform.any_op
      transform.tenon.match.can_deallocate %0 : !transform.any_op
      transform.yield 
    }
  }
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
  module attributes {transform.with_named_sequence} {
    module attributes {transform.target_tag = "payload"} {
      func.func private @use(memref<8xf32>)
      func.func @f(%arg0: index) {
        affine.for %arg1 = 0 to %arg0 {
          %alloc = memref.alloc() : memref<8xf32>
          func.call @use(%alloc) : (memref<8xf32>) -> ()
          memref.dealloc %alloc : memref<8xf32>
        }
        return
      }
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      transform.tenon.match.plan_buffers %arg0 {within} : !transform.any_op
      transform.tenon.plan_buffers %arg0 {within} : !transform.any_op
      transform.yield 
    }
  }
  module attributes {transform.with_named_sequence} {
    module attributes {transform.target_tag = "payload"} {
      func.func @f(%arg0: tensor<3x8xi16>, %arg1: tensor<8x5xi16>, %arg2: tensor<3x5xi32>) -> tensor<3x5xi32> {
        %0 = linalg.matmul ins(%arg0, %arg1 : tensor<3x8xi16>, tensor<8x5xi16>) outs(%arg2 : tensor<3x5xi32>) -> tensor<3x5xi32>
        return %0 : tensor<3x5xi32>
      }
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      transform.tenon.match.form_dot_products %arg0 {cpu = "haswell", triple = "x86_64", within} : !transform.any_op
      transform.tenon.form_dot_products %arg0 {cpu = "haswell", triple = "x86_64", within} : !transform.any_op
      transform.yield 
    }
  }
  module attributes {transform.with_named_sequence} {
    module attributes {transform.target_tag = "payload"} {
      func.func @f(%arg0: vector<2xi16>, %arg1: vector<4x2xi16>, %arg2: vector<4xi32>) -> vector<4xi32> {
        %0 = vector.contract {indexing_maps = [#map, #map1, #map2], iterator_types = ["parallel", "reduction"], kind = #vector.kind<add>} %arg0, %arg1, %arg2 : vector<2xi16>, vector<4x2xi16> into vector<4xi32>
        return %0 : vector<4xi32>
      }
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      transform.tenon.match.select_dot %arg0 {cpu = "haswell", triple = "x86_64", within} : !transform.any_op
      transform.tenon.select_dot %arg0 {cpu = "haswell", triple = "x86_64", within} : !transform.any_op
      transform.yield 
    }
  }
  module attributes {transform.with_named_sequence} {
    module attributes {transform.target_tag = "payload"} {
      func.func @f(%arg0: tensor<8xbf16>, %arg1: tensor<bf16>) -> tensor<bf16> {
        %reduced = linalg.reduce { arith.addf } ins(%arg0 : tensor<8xbf16>) outs(%arg1 : tensor<bf16>) dimensions = [0] 
        return %reduced : tensor<bf16>
      }
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      transform.tenon.match.widen_sum %arg0 {extra_precision, within} : !transform.any_op
      transform.tenon.widen_sum %arg0 {extra_precision, within} : !transform.any_op
      transform.yield 
    }
  }
  module attributes {transform.with_named_sequence} {
    module attributes {transform.target_tag = "payload"} {
      func.func @f(%arg0: tensor<3x8xf32>, %arg1: tensor<8x5xbf16>, %arg2: tensor<3x5xf32>) -> tensor<3x5xf32> {
        %0 = linalg.matmul ins(%arg0, %arg1 : tensor<3x8xf32>, tensor<8x5xbf16>) outs(%arg2 : tensor<3x5xf32>) -> tensor<3x5xf32>
        return %0 : tensor<3x5xf32>
      }
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      transform.tenon.match.hoist_conversions %arg0 {within} : !transform.any_op
      transform.tenon.hoist_conversions %arg0 {within} : !transform.any_op
      transform.yield 
    }
  }
  module attributes {transform.with_named_sequence} {
    module attributes {transform.target_tag = "payload"} {
      func.func @f() -> tensor<2x2xi8> {
        %cst = arith.constant dense<[[1], [2]]> : tensor<2x1xi8>
        %cst_0 = arith.constant dense<[[3], [4]]> : tensor<2x1xi8>
        %concat = tensor.concat dim(1) %cst, %cst_0 : (tensor<2x1xi8>, tensor<2x1xi8>) -> tensor<2x2xi8>
        return %concat : tensor<2x2xi8>
      }
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      transform.tenon.match.join_constants %arg0 {within} : !transform.any_op
      transform.tenon.join_constants %arg0 {within} : !transform.any_op
      transform.yield 
    }
  }
  module attributes {transform.with_named_sequence} {
    module attributes {transform.target_tag = "payload"} {
      func.func @f(%arg0: tensor<8xf32>, %arg1: tensor<2xf32>) -> tensor<2xf32> {
        %cst = arith.constant dense<[[0, 1, 2, 3, 4, 5, 6, 7], [-1, -2, -3, -4, -5, -6, -7, -8]]> : tensor<2x8xi4>
        %0 = tensor.empty() : tensor<2x8xf32>
        %1 = linalg.copy ins(%cst : tensor<2x8xi4>) outs(%0 : tensor<2x8xf32>) -> tensor<2x8xf32>
        %2 = linalg.matvec ins(%1, %arg0 : tensor<2x8xf32>, tensor<8xf32>) outs(%arg1 : tensor<2xf32>) -> tensor<2xf32>
        return %2 : tensor<2xf32>
      }
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      transform.tenon.match.pack_nibbles %arg0 {within} : !transform.any_op
      transform.tenon.pack_nibbles %arg0 {within} : !transform.any_op
      transform.yield 
    }
  }
  module attributes {transform.with_named_sequence} {
    module attributes {transform.target_tag = "payload"} {
      func.func @f(%arg0: tensor<1x8xf32>) -> tensor<1x8xf32> {
        %0 = tensor.empty() : tensor<1x8xf32>
        %1 = linalg.exp ins(%arg0 : tensor<1x8xf32>) outs(%0 : tensor<1x8xf32>) -> tensor<1x8xf32>
        return %1 : tensor<1x8xf32>
      }
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      transform.tenon.match.drop_unit_dims %arg0 {within} : !transform.any_op
      transform.tenon.drop_unit_dims %arg0 {within} : !transform.any_op
      transform.yield 
    }
  }
  module attributes {transform.with_named_sequence} {
    module attributes {transform.target_tag = "payload"} {
      func.func @f(%arg0: tensor<8xf32>, %arg1: tensor<f32>) -> tensor<f32> {
        %reduced:2 = linalg.reduce ins(%arg0, %arg0 : tensor<8xf32>, tensor<8xf32>) outs(%arg1, %arg1 : tensor<f32>, tensor<f32>) dimensions = [0] 
          (%in: f32, %in_0: f32, %init: f32, %init_1: f32) {
            %0 = arith.maximumf %in, %init : f32
            %1 = arith.minimumf %in_0, %init_1 : f32
            linalg.yield %0, %1 : f32, f32
          }
        return %reduced#0 : tensor<f32>
      }
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      transform.tenon.match.drop_unused_results %arg0 {within} : !transform.any_op
      transform.tenon.drop_unused_results %arg0 {within} : !transform.any_op
      transform.yield 
    }
  }
  module attributes {transform.with_named_sequence} {
    module attributes {transform.target_tag = "payload"} {
      func.func @f(%arg0: tensor<2x8xf32>, %arg1: tensor<8xf32>) -> tensor<2x8xf32> {
        %broadcasted = linalg.broadcast ins(%arg1 : tensor<8xf32>) outs(%arg0 : tensor<2x8xf32>) dimensions = [0] 
        %0 = linalg.add ins(%arg0, %broadcasted : tensor<2x8xf32>, tensor<2x8xf32>) outs(%arg0 : tensor<2x8xf32>) -> tensor<2x8xf32>
        return %0 : tensor<2x8xf32>
      }
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      transform.tenon.match.fold_views %arg0 {within} : !transform.any_op
      transform.tenon.fold_views %arg0 {within} : !transform.any_op
      transform.yield 
    }
  }
  module attributes {transform.with_named_sequence} {
    module attributes {transform.target_tag = "payload"} {
      func.func @f(%arg0: tensor<2x3x4xf32>, %arg1: tensor<4x4xf32>, %arg2: tensor<2x3x4xf32>) -> tensor<2x3x4xf32> {
        %0 = linalg.contract indexing_maps = [#map3, #map4, #map5] ins(%arg0, %arg1 : tensor<2x3x4xf32>, tensor<4x4xf32>) outs(%arg2 : tensor<2x3x4xf32>) -> tensor<2x3x4xf32>
        return %0 : tensor<2x3x4xf32>
      }
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      transform.tenon.match.merge_rows %arg0 {within} : !transform.any_op
      transform.tenon.merge_rows %arg0 {within} : !transform.any_op
      transform.yield 
    }
  }
  module attributes {transform.with_named_sequence} {
    module attributes {transform.target_tag = "payload"} {
      func.func @f() -> tensor<2xf32> {
        %cst = arith.constant dense<[4.000000e+00, 1.600000e+01]> : tensor<2xf32>
        %0 = tensor.empty() : tensor<2xf32>
        %1 = linalg.rsqrt ins(%cst : tensor<2xf32>) outs(%0 : tensor<2xf32>) -> tensor<2xf32>
        return %1 : tensor<2xf32>
      }
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      transform.tenon.match.fold_constants %arg0 {within} : !transform.any_op
      transform.tenon.fold_constants %arg0 {within} : !transform.any_op
      transform.yield 
    }
  }
  module attributes {transform.with_named_sequence} {
    module attributes {transform.target_tag = "payload"} {
      func.func @f(%arg0: tensor<8xf32>, %arg1: tensor<f32>) -> tensor<8xf32> {
        %reduced = linalg.reduce { arith.maximumf } ins(%arg0 : tensor<8xf32>) outs(%arg1 : tensor<f32>) dimensions = [0] 
        %broadcasted = linalg.broadcast ins(%reduced : tensor<f32>) outs(%arg0 : tensor<8xf32>) dimensions = [0] 
        %0 = linalg.sub ins(%arg0, %broadcasted : tensor<8xf32>, tensor<8xf32>) outs(%arg0 : tensor<8xf32>) -> tensor<8xf32>
        %mapped = linalg.map ins(%0 : tensor<8xf32>) outs(%arg0 : tensor<8xf32>)
          (%in: f32, %init: f32) {
            %1 = math.exp %in : f32
            %2 = arith.addf %1, %1 : f32
            linalg.yield %2 : f32
          }
        return %mapped : tensor<8xf32>
      }
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      transform.tenon.match.relax_softmax %arg0 {within} : !transform.any_op
      transform.tenon.relax_softmax %arg0 {within} : !transform.any_op
      transform.yield 
    }
  }
  module attributes {transform.with_named_sequence} {
    module attributes {transform.target_tag = "payload"} {
      func.func @f(%arg0: tensor<?xf32>) -> index {
        %c0 = arith.constant 0 : index
        %0 = linalg.exp ins(%arg0 : tensor<?xf32>) outs(%arg0 : tensor<?xf32>) -> tensor<?xf32>
        %dim = tensor.dim %0, %c0 : tensor<?xf32>
        return %dim : index
      }
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      transform.tenon.match.resolve_size %arg0 {within} : !transform.any_op
      transform.tenon.resolve_size %arg0 {within} : !transform.any_op
      transform.yield 
    }
  }
  module attributes {transform.with_named_sequence} {
    module attributes {transform.target_tag = "payload"} {
      func.func @f(%arg0: tensor<2x4xf32>, %arg1: tensor<4x4xf32>) -> tensor<2x4xf32> {
        %cst = arith.constant dense<0.000000e+00> : tensor<2x4xf32>
        %cst_0 = arith.constant dense<[5.000000e-01, 2.000000e+00]> : tensor<2xf32>
        %0 = linalg.elementwise kind=#linalg.elementwise_kind<mul> indexing_maps = [#map1, #map2, #map1] ins(%arg0, %cst_0 : tensor<2x4xf32>, tensor<2xf32>) outs(%arg0 : tensor<2x4xf32>) -> tensor<2x4xf32>
        %1 = linalg.matmul ins(%0, %arg1 : tensor<2x4xf32>, tensor<4x4xf32>) outs(%cst : tensor<2x4xf32>) -> tensor<2x4xf32>
        return %1 : tensor<2x4xf32>
      }
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      transform.tenon.match.factor_sum %arg0 {reassociate, within} : !transform.any_op
      transform.tenon.factor_sum %arg0 {reassociate, within} : !transform.any_op
      transform.yield 
    }
  }
  module attributes {transform.with_named_sequence} {
    module attributes {transform.target_tag = "payload"} {
      func.func @f(%arg0: tensor<64x8xf32>, %arg1: tensor<64xf32>) -> tensor<64xf32> {
        %0 = tensor.empty() : tensor<64x8xf32>
        %1 = linalg.square ins(%arg0 : tensor<64x8xf32>) outs(%0 : tensor<64x8xf32>) -> tensor<64x8xf32>
        %reduced = linalg.reduce { arith.addf } ins(%1 : tensor<64x8xf32>) outs(%arg1 : tensor<64xf32>) dimensions = [1] 
        return %reduced : tensor<64xf32>
      }
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      %0 = transform.structured.match ops{["linalg.reduce"]} in %arg0 : (!transform.any_op) -> !transform.any_op
      transform.tenon.match.tile_and_fuse %0 {sizes = [16, 0], threads} : !transform.any_op
      transform.tenon.tile_and_fuse %0 {sizes = [16, 0], threads} : !transform.any_op
      transform.yield 
    }
  }
  module attributes {transform.with_named_sequence} {
    module attributes {transform.target_tag = "payload"} {
      func.func @f(%arg0: tensor<64xi32>, %arg1: tensor<i32>) -> tensor<i32> {
        %reduced = linalg.reduce { arith.addi {overflowFlags = #arith.overflow<none>} } ins(%arg0 : tensor<64xi32>) outs(%arg1 : tensor<i32>) dimensions = [0] 
        return %reduced : tensor<i32>
      }
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      transform.tenon.match.split_sum %arg0 {size = 16 : i64, within} : !transform.any_op
      transform.tenon.split_sum %arg0 {size = 16 : i64, within} : !transform.any_op
      transform.yield 
    }
  }
  module attributes {transform.with_named_sequence} {
    module attributes {transform.target_tag = "payload"} {
      func.func @f(%arg0: tensor<?xf32>, %arg1: tensor<f32>) -> tensor<f32> {
        %reduced = linalg.reduce { arith.addf } ins(%arg0 : tensor<?xf32>) outs(%arg1 : tensor<f32>) dimensions = [0] 
        return %reduced : tensor<f32>
      }
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      %0 = transform.structured.match ops{["linalg.reduce"]} in %arg0 : (!transform.any_op) -> !transform.any_op
      %1 = transform.tenon.match.long_sum %0 : (!transform.any_op) -> !transform.any_param
      transform.annotate %0 "size" = %1 : !transform.any_op, !transform.any_param
      transform.yield 
    }
  }
  module attributes {transform.with_named_sequence} {
    module attributes {transform.target_tag = "payload"} {
      func.func @f(%arg0: tensor<8x2xf32>, %arg1: tensor<8x4xf32>) -> tensor<8x4xf32> {
        %cst = arith.constant dense<[[1.000000e+00, 2.000000e+00, 3.000000e+00, 4.000000e+00], [5.000000e+00, 6.000000e+00, 7.000000e+00, 8.000000e+00]]> : tensor<2x4xf32>
        %0 = linalg.matmul ins(%arg0, %cst : tensor<8x2xf32>, tensor<2x4xf32>) outs(%arg1 : tensor<8x4xf32>) -> tensor<8x4xf32>
        return %0 : tensor<8x4xf32>
      }
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      transform.tenon.match.pack_weights %arg0 {layout = [0, 2, 0], within} : !transform.any_op
      transform.tenon.pack_weights %arg0 {layout = [0, 2, 0], within} : !transform.any_op
      transform.tenon.match.fold_constant_layout %arg0 {within} : !transform.any_op
      transform.tenon.fold_constant_layout %arg0 {within} : !transform.any_op
      transform.yield 
    }
  }
  module attributes {transform.with_named_sequence} {
    module attributes {transform.target_tag = "payload"} {
      func.func @f(%arg0: tensor<8x4xf32>, %arg1: tensor<8x32xf32>) -> tensor<8x32xf32> {
        %cst = arith.constant dense<2.000000e+00> : tensor<4x32xf32>
        %0 = linalg.matmul ins(%arg0, %cst : tensor<8x4xf32>, tensor<4x32xf32>) outs(%arg1 : tensor<8x32xf32>) -> tensor<8x32xf32>
        return %0 : tensor<8x32xf32>
      }
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      %0 = transform.structured.match ops{["linalg.matmul"]} in %arg0 : (!transform.any_op) -> !transform.any_op
      transform.tenon.match.constant_weight %0 : !transform.any_op
      transform.yield 
    }
  }
  module attributes {transform.with_named_sequence} {
    module attributes {transform.target_tag = "payload"} {
      func.func @f(%arg0: tensor<96x64xf32>, %arg1: tensor<64x64xf32>, %arg2: tensor<96x64xf32>) -> tensor<96x64xf32> {
        %0 = linalg.matmul ins(%arg0, %arg1 : tensor<96x64xf32>, tensor<64x64xf32>) outs(%arg2 : tensor<96x64xf32>) -> tensor<96x64xf32>
        return %0 : tensor<96x64xf32>
      }
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      %0 = transform.structured.match ops{["linalg.matmul"]} in %arg0 : (!transform.any_op) -> !transform.any_op
      %1 = transform.tenon.match.cpu_tiles %0 {cpu = "haswell", triple = "x86_64"} : (!transform.any_op) -> !transform.any_param
      transform.annotate %0 "tile" = %1 : !transform.any_op, !transform.any_param
      transform.yield 
    }
  }
  module attributes {transform.with_named_sequence} {
    module attributes {transform.target_tag = "payload"} {
      func.func @f(%arg0: tensor<8x4xf32>, %arg1: tensor<4x32xf32>, %arg2: tensor<8x32xf32>) -> tensor<8x32xf32> {
        %0 = linalg.matmul ins(%arg0, %arg1 : tensor<8x4xf32>, tensor<4x32xf32>) outs(%arg2 : tensor<8x32xf32>) -> tensor<8x32xf32>
        return %0 : tensor<8x32xf32>
      }
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      transform.tenon.match.tile_contraction %arg0 {register_tile = [4, 16, 8], within} : !transform.any_op
      transform.tenon.tile_contraction %arg0 {register_tile = [4, 16, 8], within} : !transform.any_op
      transform.apply_cse to %arg0 : !transform.any_op
      transform.yield 
    }
  }
}
