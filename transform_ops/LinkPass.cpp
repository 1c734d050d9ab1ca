#include "tenon/transform_ops/LinkPass.h"

#include "mlir/Dialect/Transform/IR/TransformDialect.h"
#include "mlir/Dialect/Transform/IR/TransformOps.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Pass/PassRegistry.h"
#include "mlir/Transforms/Passes.h"
#include "tenon/transform_ops/Strategies.h"
#include "llvm/ADT/DenseSet.h"

using namespace mlir;
using transform::NamedSequenceOp;

namespace tenon {
namespace {

struct LinkPass : PassWrapper<LinkPass, OperationPass<ModuleOp>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(LinkPass)

  StringRef getArgument() const override { return "tenon-link-strategies"; }
  StringRef getDescription() const override {
    return "Define in a script the strategies that it declares";
  }

  /// With it, Tenon's extensions load every dialect that a strategy names.
  void getDependentDialects(DialectRegistry &registry) const override {
    registry.insert<transform::TransformDialect>();
  }

  void runOnOperation() override {
    if (failed(link(getOperation())))
      signalPassFailure();
  }

  LogicalResult link(ModuleOp script) {
    DenseSet<StringAttr> own;
    for (auto sequence : script.getOps<NamedSequenceOp>())
      own.insert(sequence.getNameAttr());
    if (failed(linkStrategies(script)))
      return failure();

    // Whole files were linked, and most of their sequences are not needed.
    for (auto sequence : script.getOps<NamedSequenceOp>()) {
      if (sequence.isExternal() && sequence.getName().starts_with("tenon_"))
        return emitError(sequence.getLoc())
               << "there is no strategy '" << sequence.getName() << "'";
      if (!own.contains(sequence.getNameAttr()))
        sequence.setPrivate();
    }
    OpPassManager cleanUp(ModuleOp::getOperationName());
    cleanUp.addPass(createSymbolDCEPass());
    return runPipeline(cleanUp, script);
  }
};

} // namespace

void registerLinkPass() { PassRegistration<LinkPass>(); }

} // namespace tenon
