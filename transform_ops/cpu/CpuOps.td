// The whole family, for the tools that list its ops.

include "interfaces/Rewrite.td"

include "transform_ops/cpu/lowering/abi/AbiOps.td"

include "transform_ops/cpu/narrow/NarrowOps.td"
include "transform_ops/cpu/simplify/SimplifyOps.td"
include "transform_ops/cpu/grouping/GroupingOps.td"
include "transform_ops/cpu/tiling/TilingOps.td"
include "transform_ops/cpu/convolution/ConvolutionOps.td"
include "transform_ops/cpu/kernels/KernelOps.td"

include "transform_ops/cpu/lowering/LoweringOps.td"

include "transform_ops/cpu/lowering/llvm/LlvmOps.td"

include "transform_ops/cpu/lowering/tosa/TosaLoweringOps.td"

include "transform_ops/cpu/math/MathOps.td"

include "transform_ops/cpu/memory/MemoryOps.td"

include "transform_ops/cpu/lowering/tensors/TensorsOps.td"
