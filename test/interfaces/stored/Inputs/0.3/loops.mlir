#map = affine_map<(d0) -> (d0 + 1)>
#map1 = affine_map<(d0) -> (d0)>
#map2 = affine_map<(d0) -> (d0 + 4, 10)>
#map3 = affine_map<(d0, d1) -> (d1, 0)>
#set = affine_set<(d0) : (d0 - 1 >= 0)>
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
      func.func @delay(%arg0: memref<64xindex>) {
        %alloc = memref.alloc() : memref<64xindex>
        affine.for %arg1 = 0 to 64 {
          affine.store %arg1, %alloc[%arg1] : memref<64xindex>
          affine.if #set(%arg1) {
            %0 = affine.load %alloc[%arg1 - 1] : memref<64xindex>
            affine.store %0, %arg0[%arg1] : memref<64xindex>
          }
        }
        memref.dealloc %alloc : memref<64xindex>
        return
      }
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      transform.tenon.match.shrink_buffers %arg0 {within} : !transform.any_op
      transform.tenon.shrink_buffers %arg0 {within} : !transform.any_op
      transform.yield 
    }
  }
  module attributes {transform.with_named_sequence} {
    module attributes {transform.target_tag = "payload"} {
      func.func @border(%arg0: memref<8xindex>) {
        affine.for %arg1 = 0 to 4 {
          affine.store %arg1, %arg0[0] : memref<8xindex>
          affine.for %arg2 = 1 to 8 {
            %0 = affine.load %arg0[%arg2 - 1] : memref<8xindex>
            affine.store %0, %arg0[%arg2] : memref<8xindex>
          }
        }
        return
      }
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      transform.tenon.match.absorb_neighbors %arg0 {within} : !transform.any_op
      transform.tenon.absorb_neighbors %arg0 {within} : !transform.any_op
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
      func.func @negate(%arg0: memref<8xf32>) {
        %alloca = memref.alloca() : memref<f32>
        affine.for %arg1 = 0 to 8 {
          %0 = affine.load %arg0[%arg1] : memref<8xf32>
          memref.store %0, %alloca[] : memref<f32>
          %1 = memref.load %alloca[] : memref<f32>
          %2 = arith.negf %1 : f32
          affine.store %2, %arg0[%arg1] : memref<8xf32>
        }
        return
      }
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      transform.tenon.match.parallelize %arg0 {within} : !transform.any_op
      transform.tenon.parallelize %arg0 {within} : !transform.any_op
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
      %0 = transform.tenon.match.parallelize_if_disjoint %arg0 {within} : (!transform.any_op) -> !transform.any_op
      transform.annotate %0 "needs_test" : !transform.any_op
      transform.yield 
    }
  }
  module attributes {transform.with_named_sequence} {
    module attributes {transform.target_tag = "payload"} {
      func.func @sum(%arg0: memref<1xi32> {llvm.noalias}, %arg1: memref<64xi32>) {
        affine.for %arg2 = 0 to 64 {
          %0 = affine.load %arg0[0] : memref<1xi32>
          %1 = affine.load %arg1[%arg2] : memref<64xi32>
          %2 = arith.addi %0, %1 : i32
          affine.store %2, %arg0[0] : memref<1xi32>
        }
        return
      }
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      transform.tenon.match.promote_reduction %arg0 {within} : !transform.any_op
      transform.tenon.promote_reduction %arg0 {within} : !transform.any_op
      transform.yield 
    }
  }
  module attributes {transform.with_named_sequence} {
    module attributes {transform.target_tag = "payload"} {
      func.func @lower(%arg0: memref<100x100xf32>, %arg1: f32) {
        affine.for %arg2 = 0 to 100 {
          affine.for %arg3 = 0 to #map(%arg2) {
            affine.store %arg1, %arg0[%arg2, %arg3] : memref<100x100xf32>
          }
        }
        return
      }
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      transform.tenon.match.tile %arg0 {sizes = [32, 16], within} : !transform.any_op
      transform.tenon.tile %arg0 {sizes = [32, 16], within} : !transform.any_op
      transform.yield 
    }
  }
  module attributes {transform.with_named_sequence} {
    module attributes {transform.target_tag = "payload"} {
      func.func @lower(%arg0: memref<8x8xf32>, %arg1: f32) {
        affine.for %arg2 = 0 to 8 {
          affine.for %arg3 = #map1(%arg2) to 8 {
            affine.store %arg1, %arg0[%arg3, %arg2] : memref<8x8xf32>
          }
        }
        return
      }
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      transform.tenon.match.interchange %arg0 {order = [1, 0], within} : !transform.any_op
      transform.tenon.interchange %arg0 {order = [1, 0], within} : !transform.any_op
      transform.yield 
    }
  }
  module attributes {transform.with_named_sequence} {
    module attributes {transform.target_tag = "payload"} {
      func.func @smooth(%arg0: memref<9xi32>) {
        affine.for %arg1 = 0 to 4 {
          affine.for %arg2 = 0 to 8 {
            %0 = affine.load %arg0[%arg2] : memref<9xi32>
            %1 = affine.load %arg0[%arg2 + 1] : memref<9xi32>
            %2 = arith.addi %0, %1 : i32
            affine.store %2, %arg0[%arg2] : memref<9xi32>
          }
        }
        return
      }
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      transform.tenon.match.skew %arg0 {factor = 1 : i64, within} : !transform.any_op
      transform.tenon.skew %arg0 {factor = 1 : i64, within} : !transform.any_op
      transform.yield 
    }
  }
  module attributes {transform.with_named_sequence} {
    module attributes {transform.target_tag = "payload"} {
      func.func @totals(%arg0: memref<8x8xi32>, %arg1: memref<8xi32> {llvm.noalias}, %arg2: i32) {
        affine.for %arg3 = 0 to 8 {
          affine.store %arg2, %arg1[%arg3] : memref<8xi32>
          affine.for %arg4 = 0 to 8 {
            %0 = affine.load %arg0[%arg4, %arg3] : memref<8x8xi32>
            %1 = affine.load %arg1[%arg3] : memref<8xi32>
            %2 = arith.addi %1, %0 : i32
            affine.store %2, %arg1[%arg3] : memref<8xi32>
          }
        } {outer}
        return
      }
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      %0 = transform.structured.match attributes {outer} in %arg0 : (!transform.any_op) -> !transform.any_op
      transform.tenon.match.distribute %0 : !transform.any_op
      transform.tenon.distribute %0 : !transform.any_op
      transform.yield 
    }
  }
  module attributes {transform.with_named_sequence} {
    module attributes {transform.target_tag = "payload"} {
      func.func @through(%arg0: memref<8xf32>, %arg1: f32) {
        %alloca = memref.alloca() : memref<f32>
        affine.for %arg2 = 0 to 8 {
          affine.store %arg1, %alloca[] : memref<f32>
          %0 = affine.load %alloca[] : memref<f32>
          affine.store %0, %arg0[%arg2] : memref<8xf32>
        }
        return
      }
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      transform.tenon.match.expand_buffers %arg0 {within} : !transform.any_op
      transform.tenon.expand_buffers %arg0 {within} : !transform.any_op
      transform.yield 
    }
  }
  module attributes {transform.with_named_sequence} {
    module attributes {transform.target_tag = "payload"} {
      func.func @clear(%arg0: memref<10xf32>, %arg1: f32) {
        affine.for %arg2 = 0 to 10 step 4 {
          affine.for %arg3 = #map1(%arg2) to min #map2(%arg2) {
            affine.store %arg1, %arg0[%arg3] : memref<10xf32>
          }
        } {tiles}
        return
      }
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      %0 = transform.structured.match attributes {tiles} in %arg0 : (!transform.any_op) -> !transform.any_op
      transform.tenon.match.peel %0 : !transform.any_op
      transform.tenon.peel %0 : !transform.any_op
      transform.yield 
    }
  }
  module attributes {transform.with_named_sequence} {
    module attributes {transform.target_tag = "payload"} {
      func.func @add_element(%arg0: memref<8xi32>) {
        affine.for %arg1 = 0 to 8 {
          %0 = affine.load %arg0[%arg1] : memref<8xi32>
          %1 = affine.load %arg0[3] : memref<8xi32>
          %2 = arith.addi %0, %1 : i32
          affine.store %2, %arg0[%arg1] : memref<8xi32>
        }
        return
      }
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      transform.tenon.match.isolate %arg0 {within} : !transform.any_op
      transform.tenon.isolate %arg0 {within} : !transform.any_op
      transform.yield 
    }
  }
  module attributes {transform.with_named_sequence} {
    module attributes {transform.target_tag = "payload"} {
      func.func @repeat(%arg0: memref<4x64xf32> {llvm.noalias}, %arg1: memref<9x2x4xf32>) {
        affine.for %arg2 = 0 to 9 {
          affine.for %arg3 = 0 to 2 {
            affine.for %arg4 = 0 to 4 {
              %0 = affine.load %arg0[%arg4, %arg3 + 7] : memref<4x64xf32>
              affine.store %0, %arg1[%arg2, %arg3, %arg4] : memref<9x2x4xf32>
            }
          }
        }
        return
      }
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      transform.tenon.match.copy_tile %arg0 {within} : !transform.any_op
      transform.tenon.copy_tile %arg0 {within} : !transform.any_op
      transform.yield 
    }
  }
  module attributes {transform.with_named_sequence} {
    module attributes {transform.target_tag = "payload"} {
      func.func @clear(%arg0: memref<8xf32>, %arg1: memref<8xf32>, %arg2: f32) {
        affine.for %arg3 = 0 to 8 {
          affine.store %arg2, %arg0[%arg3] : memref<8xf32>
        }
        affine.for %arg3 = 0 to 8 {
          affine.store %arg2, %arg1[%arg3] : memref<8xf32>
        }
        return
      }
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      %0:2 = transform.tenon.match.loop_run %arg0 {within} : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
      transform.annotate %0#0 "first" : !transform.any_op
      transform.annotate %0#1 "last" : !transform.any_op
      transform.yield 
    }
  }
  module attributes {transform.with_named_sequence} {
    module attributes {transform.target_tag = "payload"} {
      func.func @clear(%arg0: memref<64x3xf32>, %arg1: f32) {
        affine.for %arg2 = 0 to 64 {
          affine.for %arg3 = 0 to 3 {
            affine.store %arg1, %arg0[%arg2, %arg3] : memref<64x3xf32>
          }
        }
        return
      }
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      %0 = transform.tenon.match.short_loop %arg0 {within} : (!transform.any_op) -> !transform.any_op
      transform.annotate %0 "short" : !transform.any_op
      transform.yield 
    }
  }
  module attributes {transform.with_named_sequence} {
    module attributes {transform.target_tag = "payload"} {
      func.func @last(%arg0: memref<8xf32>, %arg1: memref<f32>, %arg2: f32) {
        affine.for %arg3 = 0 to 8 {
          affine.store %arg2, %arg0[%arg3] : memref<8xf32>
          affine.store %arg2, %arg1[] : memref<f32>
        }
        return
      }
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      %0:2 = transform.tenon.match.worth_distributing %arg0 {within} : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
      transform.annotate %0#0 "apart" : !transform.any_op
      transform.yield 
    }
  }
  module attributes {transform.with_named_sequence} {
    module attributes {transform.target_tag = "payload"} {
      func.func @clear(%arg0: memref<8x8xf32>, %arg1: f32) {
        affine.for %arg2 = 0 to 8 {
          affine.for %arg3 = 0 to 8 {
            affine.store %arg1, %arg0[%arg3, %arg2] : memref<8x8xf32>
          }
        }
        return
      }
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      %0:2 = transform.tenon.match.loop_order %arg0 {within} : (!transform.any_op) -> (!transform.any_op, !transform.any_param)
      transform.annotate %0#0 "order" = %0#1 : !transform.any_op, !transform.any_param
      transform.yield 
    }
  }
  module attributes {transform.with_named_sequence} {
    module attributes {transform.target_tag = "payload"} {
      func.func @sums(%arg0: memref<64x64xi32> {llvm.noalias}, %arg1: memref<64x64xi32>) attributes {tenon.target_cpu = "haswell", tenon.target_triple = "x86_64-unknown-linux-gnu"} {
        affine.for %arg2 = 0 to 64 {
          affine.for %arg3 = 0 to 64 {
            affine.for %arg4 = 0 to 64 {
              %0 = affine.load %arg0[%arg4, %arg3] : memref<64x64xi32>
              %1 = affine.load %arg1[%arg2, %arg3] : memref<64x64xi32>
              %2 = arith.addi %1, %0 : i32
              affine.store %2, %arg1[%arg2, %arg3] : memref<64x64xi32>
            }
          }
        }
        return
      }
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      %0:5 = transform.tenon.match.product_tiles %arg0 {within} : (!transform.any_op) -> (!transform.any_op, !transform.any_param, !transform.any_param, !transform.any_param, !transform.any_param)
      transform.annotate %0#0 "order" = %0#1 : !transform.any_op, !transform.any_param
      transform.annotate %0#0 "sizes" = %0#2 : !transform.any_op, !transform.any_param
      transform.yield 
    }
  }
  module attributes {transform.with_named_sequence} {
    module attributes {transform.target_tag = "payload"} {
      func.func @sweep(%arg0: memref<33x34xi32>) {
        affine.for %arg1 = 1 to 33 {
          affine.for %arg2 = 1 to 33 {
            %0 = affine.load %arg0[%arg1, %arg2 - 1] : memref<33x34xi32>
            %1 = affine.load %arg0[%arg1 - 1, %arg2 + 1] : memref<33x34xi32>
            %2 = arith.addi %0, %1 : i32
            affine.store %2, %arg0[%arg1, %arg2] : memref<33x34xi32>
          }
        }
        return
      }
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      %0:3 = transform.tenon.match.wavefront %arg0 {within} : (!transform.any_op) -> (!transform.any_op, !transform.any_param, !transform.any_param)
      transform.annotate %0#0 "skew" = %0#1 : !transform.any_op, !transform.any_param
      transform.yield 
    }
  }
  module attributes {transform.with_named_sequence} {
    module attributes {transform.target_tag = "payload"} {
      func.func @solve(%arg0: memref<64xf32>) {
        affine.for %arg1 = 0 to 64 {
          affine.for %arg2 = 0 to #map1(%arg1) {
            %0 = affine.load %arg0[%arg2] : memref<64xf32>
            %1 = affine.load %arg0[%arg1] : memref<64xf32>
            %2 = arith.subf %1, %0 : f32
            affine.store %2, %arg0[%arg1] : memref<64xf32>
          }
        }
        return
      }
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      %0:2 = transform.tenon.match.triangle_rows %arg0 {within} : (!transform.any_op) -> (!transform.any_op, !transform.any_param)
      transform.annotate %0#0 "sizes" = %0#1 : !transform.any_op, !transform.any_param
      transform.yield 
    }
  }
  module attributes {transform.with_named_sequence} {
    module attributes {transform.target_tag = "payload"} {
      func.func @repeat(%arg0: memref<8xf32> {llvm.noalias}, %arg1: memref<8x8xf32>) {
        affine.for %arg2 = 0 to 8 {
          affine.for %arg3 = 0 to 8 {
            %0 = affine.load %arg0[%arg3] : memref<8xf32>
            affine.store %0, %arg1[%arg2, %arg3] : memref<8x8xf32>
          }
        }
        return
      }
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      %0:2 = transform.tenon.match.jam_factor %arg0 {within} : (!transform.any_op) -> (!transform.any_op, !transform.any_param)
      transform.annotate %0#0 "factor" = %0#1 : !transform.any_op, !transform.any_param
      transform.yield 
    }
  }
  module attributes {transform.with_named_sequence} {
    module attributes {transform.target_tag = "payload"} {
      func.func @clear(%arg0: memref<64xf32>, %arg1: f32) attributes {tenon.target_cpu = "haswell", tenon.target_triple = "x86_64-unknown-linux-gnu"} {
        affine.for %arg2 = 0 to 64 {
          affine.store %arg1, %arg0[%arg2] : memref<64xf32>
        }
        return
      }
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      %0:2 = transform.tenon.match.vector_sizes %arg0 {within} : (!transform.any_op) -> (!transform.any_op, !transform.any_param)
      transform.annotate %0#0 "sizes" = %0#1 : !transform.any_op, !transform.any_param
      transform.yield 
    }
  }
  module attributes {transform.with_named_sequence} {
    module attributes {transform.target_tag = "payload"} {
      func.func @twice(%arg0: memref<?x?xi32>, %arg1: index, %arg2: i32) {
        affine.for %arg3 = 0 to %arg1 {
          %0:4 = affine.for %arg4 = 0 to %arg1 iter_args(%arg5 = %arg2, %arg6 = %arg2, %arg7 = %arg2, %arg8 = %arg2) -> (i32, i32, i32, i32) {
            %1 = affine.load %arg0[%arg3, %arg4] : memref<?x?xi32>
            %2 = arith.addi %arg5, %1 : i32
            affine.yield %arg6, %arg7, %arg8, %2 : i32, i32, i32, i32
          }
          affine.for %arg4 = 0 to %arg1 {
            %1 = affine.load %arg0[%arg3, %arg4] : memref<?x?xi32>
            %2 = arith.subi %1, %0#0 : i32
            affine.store %2, %arg0[%arg3, %arg4] : memref<?x?xi32>
          }
        }
        return
      }
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      %0:2 = transform.tenon.match.second_pass %arg0 {within} : (!transform.any_op) -> (!transform.any_op, !transform.any_param)
      transform.annotate %0#0 "rows" = %0#1 : !transform.any_op, !transform.any_param
      transform.yield 
    }
  }
  module attributes {transform.with_named_sequence} {
    module attributes {transform.target_tag = "payload"} {
      func.func @sums(%arg0: memref<500x500xi32> {llvm.noalias}, %arg1: memref<500xi32> {llvm.noalias}, %arg2: i32) {
        affine.for %arg3 = 0 to 500 {
          affine.for %arg4 = 0 to 500 {
            affine.store %arg2, %arg0[%arg3, %arg4] : memref<500x500xi32>
          }
        }
        affine.for %arg3 = 0 to 500 {
          affine.for %arg4 = 0 to 500 {
            %0 = affine.load %arg0[%arg3, %arg4] : memref<500x500xi32>
            affine.store %0, %arg1[%arg4] : memref<500xi32>
          }
        } {second}
        return
      }
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      %0 = transform.structured.match attributes {second} in %arg0 : (!transform.any_op) -> !transform.any_op
      %1 = transform.tenon.match.shared_rows %0 {min_bytes = 100000 : i64} : (!transform.any_op) -> !transform.any_op
      transform.tenon.match.fuse %0 with (producer = %1) {guards} : (!transform.any_op, !transform.any_op) -> ()
      transform.yield 
    }
  }
  module attributes {transform.with_named_sequence} {
    module attributes {transform.target_tag = "payload"} {
      func.func @twice(%arg0: memref<64xi32> {llvm.noalias}, %arg1: memref<64xi32>, %arg2: i32) {
        affine.for %arg3 = 0 to 64 {
          affine.store %arg2, %arg0[%arg3] : memref<64xi32>
        }
        affine.for %arg3 = 1 to 64 {
          %0 = affine.load %arg0[%arg3] : memref<64xi32>
          affine.store %0, %arg1[%arg3] : memref<64xi32>
        } {second}
        return
      }
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      %0 = transform.structured.match attributes {second} in %arg0 : (!transform.any_op) -> !transform.any_op
      %1 = transform.tenon.match.shared_elements %0 : (!transform.any_op) -> !transform.any_op
      transform.tenon.match.fuse %0 with (producer = %1) {guards} : (!transform.any_op, !transform.any_op) -> ()
      transform.yield 
    }
  }
  module attributes {transform.with_named_sequence} {
    module attributes {transform.target_tag = "payload"} {
      func.func @raise(%arg0: memref<1000x512xf32>) {
        affine.for %arg1 = 0 to 100 {
          affine.for %arg2 = 0 to 999 {
            affine.for %arg3 = 0 to 512 {
              %0 = affine.load %arg0[%arg2 + 1, %arg3] : memref<1000x512xf32>
              affine.store %0, %arg0[%arg2, %arg3] : memref<1000x512xf32>
            }
          }
        }
        return
      }
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      %0:4 = transform.tenon.match.time_tiles %arg0 {cache_bytes = 262144 : i64, within} : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_param, !transform.any_param)
      transform.annotate %0#0 "sizes" = %0#3 : !transform.any_op, !transform.any_param
      transform.annotate %0#1 "skew" = %0#2 : !transform.any_op, !transform.any_param
      transform.yield 
    }
  }
  module attributes {transform.with_named_sequence} {
    module attributes {transform.target_tag = "payload"} {
      func.func @interior(%arg0: memref<8x128xf32>, %arg1: f32) {
        affine.for %arg2 = 0 to 8 {
          affine.for %arg3 = 1 to 127 {
            affine.store %arg1, %arg0[%arg2, %arg3] : memref<8x128xf32>
          }
        }
        return
      }
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      %0:3 = transform.tenon.match.aligned_range %arg0 {lanes = 4 : i64, within} : (!transform.any_op) -> (!transform.any_op, !transform.any_param, !transform.any_param)
      transform.tenon.match.peel %0#0 with (first = %0#1, last = %0#2) : (!transform.any_op, !transform.any_param, !transform.any_param) -> ()
      transform.tenon.peel %0#0 with (first = %0#1, last = %0#2) : (!transform.any_op, !transform.any_param, !transform.any_param) -> ()
      transform.yield 
    }
  }
  module attributes {transform.with_named_sequence} {
    module attributes {transform.target_tag = "payload"} {
      func.func @skip_first(%arg0: memref<8xindex>) {
        affine.for %arg1 = 0 to 8 {
          affine.if #set(%arg1) {
            affine.store %arg1, %arg0[%arg1 - 1] : memref<8xindex>
          }
        }
        return
      }
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      %0 = transform.tenon.match.guarded_loop %arg0 {within} : (!transform.any_op) -> !transform.any_op
      transform.tenon.match.peel %0 : !transform.any_op
      transform.tenon.peel %0 : !transform.any_op
      transform.yield 
    }
  }
  module attributes {transform.with_named_sequence} {
    module attributes {transform.target_tag = "payload"} {
      func.func @pairs(%arg0: memref<9x64xi32> {llvm.noalias}, %arg1: memref<8x64xi32>) {
        affine.for %arg2 = 0 to 8 {
          affine.for %arg3 = 0 to 64 {
            %0 = affine.load %arg0[%arg2, %arg3] : memref<9x64xi32>
            %1 = affine.load %arg0[%arg2 + 1, %arg3] : memref<9x64xi32>
            %2 = arith.addi %0, %1 : i32
            affine.store %2, %arg1[%arg2, %arg3] : memref<8x64xi32>
          }
        }
        return
      }
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
      %0:2 = transform.tenon.match.reread_rows %arg0 {within} : (!transform.any_op) -> (!transform.any_op, !transform.any_param)
      transform.annotate %0#0 "factor" = %0#1 : !transform.any_op, !transform.any_param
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
        %0 = vector.transfer_read %arg0[%arg1, %arg1], %arg2 {in_bounds = [true, true], permutation_map = #map3} : memref<8x4xf32>, vector<4x2xf32>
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
