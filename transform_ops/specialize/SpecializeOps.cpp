#include "tenon/transform_ops/specialize/SpecializeOps.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "tenon/interfaces/ConditionalOpInterface.h"
#include "tenon/interfaces/CountedLoopOpInterface.h"
#include "tenon/interfaces/OpSupport.h"
#include "tenon/interfaces/OutlineHostInterface.h"
#include "tenon/interfaces/PinnableTypeInterface.h"
#include "tenon/transform_ops/specialize/Outline.h"
#include "tenon/transform_ops/specialize/SpecializeCall.h"
#include "tenon/transform_ops/specialize/SplitOnConstant.h"
#include "tenon/transform_ops/specialize/SplitOnDisjoint.h"
#include "tenon/transform_ops/specialize/profile/CountValues.h"

#define GET_OP_CLASSES
#include "tenon/transform_ops/specialize/SpecializeOps.h.inc"
#define GET_OP_CLASSES
#include "tenon/transform_ops/specialize/SpecializeOps.cpp.inc"

using namespace mlir;

namespace tenon {
namespace {

struct SpecializeExtension
    : transform::TransformDialectExtension<SpecializeExtension> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(SpecializeExtension)

  using Base::Base;

  void init() {
    declareGeneratedDialect<affine::AffineDialect>();
    declareGeneratedDialect<arith::ArithDialect>();
    declareGeneratedDialect<cf::ControlFlowDialect>();
    declareGeneratedDialect<linalg::LinalgDialect>();
    declareGeneratedDialect<LLVM::LLVMDialect>();
    declareGeneratedDialect<memref::MemRefDialect>();
    declareGeneratedDialect<scf::SCFDialect>();
    declareGeneratedDialect<tensor::TensorDialect>();
    declareGeneratedDialect<ub::UBDialect>();
    registerTransformOps<
#define GET_OP_LIST
#include "tenon/transform_ops/specialize/SpecializeOps.cpp.inc"
        >();
  }
};

} // namespace

void registerSpecializeOps(DialectRegistry &registry) {
  registerCountedLoopModels(registry);
  registerInterpreterRepairs(registry);
  registry.addExtensions<SpecializeExtension>();
  registerConditionalModels(registry);
  registerOutlineHostModels(registry);
  registerPinnableTypeModels(registry);
}

} // namespace tenon
