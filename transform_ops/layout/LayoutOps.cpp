#include "tenon/transform_ops/layout/LayoutOps.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "tenon/interfaces/CountedLoopOpInterface.h"
#include "tenon/interfaces/OpSupport.h"
#include "tenon/transform_ops/layout/BlockContraction.h"
#include "tenon/transform_ops/layout/FoldConstantLayout.h"
#include "tenon/transform_ops/layout/LowerPacks.h"
#include "tenon/transform_ops/layout/Prefetch.h"
#include "tenon/transform_ops/layout/PrefetchCopies.h"
#include "tenon/transform_ops/layout/PrefetchTile.h"
#include "tenon/transform_ops/layout/weights/BindWeights.h"

#define GET_OP_CLASSES
#include "tenon/transform_ops/layout/LayoutOps.h.inc"
#define GET_OP_CLASSES
#include "tenon/transform_ops/layout/LayoutOps.cpp.inc"

using namespace mlir;

namespace tenon {
namespace {

struct LayoutExtension : transform::TransformDialectExtension<LayoutExtension> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(LayoutExtension)

  using Base::Base;

  void init() {
    declareGeneratedDialect<affine::AffineDialect>();
    declareGeneratedDialect<arith::ArithDialect>();
    declareGeneratedDialect<linalg::LinalgDialect>();
    declareGeneratedDialect<memref::MemRefDialect>();
    declareGeneratedDialect<tensor::TensorDialect>();
    registerTransformOps<
#define GET_OP_LIST
#include "tenon/transform_ops/layout/LayoutOps.cpp.inc"
        >();
  }
};

} // namespace

void registerLayoutOps(DialectRegistry &registry) {
  registerCountedLoopModels(registry);
  registerInterpreterRepairs(registry);
  registry.addExtensions<LayoutExtension>();
}

} // namespace tenon
