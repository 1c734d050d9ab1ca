#include "tenon/transform_ops/cpu/CpuOps.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "tenon/interfaces/OpSupport.h"
#include "tenon/transform_ops/cpu/AllocateOnStack.h"
#include "tenon/transform_ops/cpu/CopyStridedViews.h"
#include "tenon/transform_ops/cpu/CpuTiles.h"
#include "tenon/transform_ops/cpu/FlattenAllocaScope.h"
#include "tenon/transform_ops/cpu/ReleaseHandles.h"
#include "tenon/transform_ops/cpu/SerializeForall.h"
#include "tenon/transform_ops/cpu/StoreAsBytes.h"
#include "tenon/transform_ops/cpu/TensorFunction.h"
#include "tenon/transform_ops/cpu/TileContraction.h"
#include "tenon/transform_ops/cpu/VectorizeContraction.h"

#define GET_OP_CLASSES
#include "tenon/transform_ops/cpu/CpuOps.h.inc"
#define GET_OP_CLASSES
#include "tenon/transform_ops/cpu/CpuOps.cpp.inc"

using namespace mlir;

namespace tenon {
namespace {

struct CpuExtension : transform::TransformDialectExtension<CpuExtension> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(CpuExtension)

  using Base::Base;

  void init() {
    declareGeneratedDialect<affine::AffineDialect>();
    declareGeneratedDialect<arith::ArithDialect>();
    declareGeneratedDialect<bufferization::BufferizationDialect>();
    declareGeneratedDialect<linalg::LinalgDialect>();
    declareGeneratedDialect<LLVM::LLVMDialect>();
    declareGeneratedDialect<scf::SCFDialect>();
    declareGeneratedDialect<tensor::TensorDialect>();
    declareGeneratedDialect<vector::VectorDialect>();
    registerTransformOps<
#define GET_OP_LIST
#include "tenon/transform_ops/cpu/CpuOps.cpp.inc"
        >();
  }
};

} // namespace

void registerCpuOps(DialectRegistry &registry) {
  registry.addExtensions<CpuExtension>();
}

} // namespace tenon
