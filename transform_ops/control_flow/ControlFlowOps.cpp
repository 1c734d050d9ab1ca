#include "tenon/transform_ops/control_flow/ControlFlowOps.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "tenon/interfaces/ConditionalOpInterface.h"
#include "tenon/interfaces/CountedLoopOpInterface.h"
#include "tenon/interfaces/OpSupport.h"
#include "tenon/transform_ops/control_flow/Hoist.h"
#include "tenon/transform_ops/control_flow/Sink.h"
#include "tenon/transform_ops/control_flow/ToSelect.h"
#include "tenon/transform_ops/control_flow/Unswitch.h"

#define GET_OP_CLASSES
#include "tenon/transform_ops/control_flow/ControlFlowOps.h.inc"
#define GET_OP_CLASSES
#include "tenon/transform_ops/control_flow/ControlFlowOps.cpp.inc"

using namespace mlir;

namespace tenon {
namespace {

struct ControlFlowExtension
    : transform::TransformDialectExtension<ControlFlowExtension> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(ControlFlowExtension)

  using Base::Base;

  void init() {
    declareGeneratedDialect<affine::AffineDialect>();
    declareGeneratedDialect<arith::ArithDialect>();
    declareGeneratedDialect<LLVM::LLVMDialect>();
    declareGeneratedDialect<scf::SCFDialect>();
    registerTransformOps<
#define GET_OP_LIST
#include "tenon/transform_ops/control_flow/ControlFlowOps.cpp.inc"
        >();
  }
};

} // namespace

void registerControlFlowOps(DialectRegistry &registry) {
  registerCountedLoopModels(registry);
  registerInterpreterRepairs(registry);
  registerConditionalModels(registry);
  registry.addExtensions<ControlFlowExtension>();
}

} // namespace tenon
