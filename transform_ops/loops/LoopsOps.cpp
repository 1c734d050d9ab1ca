#include "tenon/transform_ops/loops/LoopsOps.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "tenon/interfaces/CountedLoopOpInterface.h"
#include "tenon/interfaces/OpSupport.h"
#include "tenon/transform_ops/loops/expansion/ExpandBuffers.h"
#include "tenon/transform_ops/loops/forwarding/ForwardStores.h"
#include "tenon/transform_ops/loops/fusion/AbsorbNeighbors.h"
#include "tenon/transform_ops/loops/fusion/Fuse.h"
#include "tenon/transform_ops/loops/fusion/ShrinkBuffers.h"
#include "tenon/transform_ops/loops/parallel/Parallelize.h"
#include "tenon/transform_ops/loops/promotion/PromoteReduction.h"
#include "tenon/transform_ops/loops/reorder/CopyTile.h"
#include "tenon/transform_ops/loops/reorder/Distribute.h"
#include "tenon/transform_ops/loops/reorder/Reorder.h"
#include "tenon/transform_ops/loops/reorder/Skew.h"
#include "tenon/transform_ops/loops/reorder/Split.h"
#include "tenon/transform_ops/loops/schedule/LoopOrder.h"
#include "tenon/transform_ops/loops/schedule/SecondPass.h"
#include "tenon/transform_ops/loops/schedule/SideBySide.h"
#include "tenon/transform_ops/loops/stencil/AlignedRange.h"
#include "tenon/transform_ops/loops/stencil/GuardedLoop.h"
#include "tenon/transform_ops/loops/stencil/RereadRows.h"
#include "tenon/transform_ops/loops/stencil/SharedData.h"
#include "tenon/transform_ops/loops/stencil/TimeTiles.h"
#include "tenon/transform_ops/loops/unroll/Unroll.h"
#include "tenon/transform_ops/loops/unroll/UnrollAndJam.h"
#include "tenon/transform_ops/loops/vectorize/LowerTransfer.h"
#include "tenon/transform_ops/loops/vectorize/SplitVector.h"
#include "tenon/transform_ops/loops/vectorize/Vectorize.h"

#define GET_OP_CLASSES
#include "tenon/transform_ops/loops/LoopsOps.h.inc"
#define GET_OP_CLASSES
#include "tenon/transform_ops/loops/LoopsOps.cpp.inc"

using namespace mlir;

namespace tenon {
namespace {

struct LoopsExtension : transform::TransformDialectExtension<LoopsExtension> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(LoopsExtension)

  using Base::Base;

  void init() {
    declareGeneratedDialect<affine::AffineDialect>();
    declareGeneratedDialect<arith::ArithDialect>();
    declareGeneratedDialect<LLVM::LLVMDialect>();
    declareGeneratedDialect<memref::MemRefDialect>();
    declareGeneratedDialect<scf::SCFDialect>();
    declareGeneratedDialect<tensor::TensorDialect>();
    declareGeneratedDialect<ub::UBDialect>();
    declareGeneratedDialect<vector::VectorDialect>();
    registerTransformOps<
#define GET_OP_LIST
#include "tenon/transform_ops/loops/LoopsOps.cpp.inc"
        >();
  }
};

} // namespace

void registerLoopsOps(DialectRegistry &registry) {
  registerCountedLoopModels(registry);
  registerInterpreterRepairs(registry);
  registry.addExtensions<LoopsExtension>();
}

} // namespace tenon
