#include "tenon/transform_ops/patterns/PatternsOps.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/PDL/IR/PDL.h"
#include "mlir/Dialect/PDLInterp/IR/PDLInterp.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "tenon/interfaces/CountedLoopOpInterface.h"
#include "tenon/interfaces/OpSupport.h"
#include "tenon/interfaces/OutlineHostInterface.h"
#include "tenon/transform_ops/patterns/ApplyPdl.h"
#include "tenon/transform_ops/patterns/NativeConstraint.h"
#include "tenon/transform_ops/patterns/PdlSource.h"
#include "tenon/transform_ops/patterns/PdllLibrary.h"
#include "tenon/transform_ops/patterns/ReplaceWithCall.h"

#define GET_OP_CLASSES
#include "tenon/transform_ops/patterns/PatternsOps.h.inc"
#define GET_OP_CLASSES
#include "tenon/transform_ops/patterns/PatternsOps.cpp.inc"

using namespace mlir;

namespace tenon {
namespace {

struct PatternsExtension
    : transform::TransformDialectExtension<PatternsExtension> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(PatternsExtension)

  using Base::Base;

  void init() {
    // A script may hold PDL, whether or not the host knows the dialect.
    declareDependentDialect<pdl::PDLDialect>();
    declareGeneratedDialect<pdl_interp::PDLInterpDialect>();
    declareGeneratedDialect<arith::ArithDialect>();
    declareGeneratedDialect<bufferization::BufferizationDialect>();
    declareGeneratedDialect<func::FuncDialect>();
    declareGeneratedDialect<linalg::LinalgDialect>();
    declareGeneratedDialect<memref::MemRefDialect>();
    declareGeneratedDialect<tensor::TensorDialect>();
    addDialectDataInitializer<PdlCache>([](PdlCache &) {});
    addDialectDataInitializer<PdlNatives>(addLibraryConstraints);
    addDialectDataInitializer<PdlNatives>(addLibraryRewrites);
    registerTransformOps<
#define GET_OP_LIST
#include "tenon/transform_ops/patterns/PatternsOps.cpp.inc"
        >();
  }
};

} // namespace

void registerPatternsOps(DialectRegistry &registry) {
  registerCountedLoopModels(registry);
  registerInterpreterRepairs(registry);
  registry.insert<pdl::PDLDialect, pdl_interp::PDLInterpDialect>();
  registry.addExtensions<PatternsExtension>();
  registerOutlineHostModels(registry);
}

} // namespace tenon
