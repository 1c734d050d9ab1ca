#include "tenon/interfaces/interpreter/Repairs.h"

#include "mlir/Dialect/Transform/IR/TransformDialect.h"
#include "tenon/interfaces/Interpreter.h"
#include "tenon/interfaces/interpreter/ScriptState.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::transform;

namespace tenon {

bool leadsTo(Operation *step, function_ref<bool(Operation *)> isWanted,
             SymbolTableCollection &symbols) {
  llvm::SmallSetVector<Operation *, 8> reached;
  reached.insert(step);
  bool found = false;
  for (size_t next = 0; next < reached.size() && !found; ++next)
    reached[next]->walk([&](Operation *op) {
      found |= isWanted(op);
      op->getAttrDictionary().walk([&](SymbolRefAttr name) {
        if (Operation *symbol = symbols.lookupNearestSymbolFrom(op, name))
          reached.insert(symbol);
      });
    });
  return found;
}

DiagnosedSilenceableFailure applyRepaired(CollectMatchingOp op,
                                          TransformRewriter &rewriter,
                                          TransformResults &results,
                                          TransformState &state) {
  ScriptState &script = ScriptState::of(state);
  llvm::SaveAndRestore collecting(script.isCollecting, true);
  DiagnosedSilenceableFailure outcome = op.apply(rewriter, results, state);
  if (!script.isBroken || collecting.get())
    return outcome;
  if (outcome.isSilenceableFailure())
    (void)outcome.silence();
  return DiagnosedSilenceableFailure::definiteFailure();
}

/// The interpreter reaches an op's `apply` through the context's table of
/// interfaces. MLIR won't attach an interface twice, so this sets the entry.
template <typename OpT>
static void repair(MLIRContext *context) {
  OperationName name(OpT::getOperationName(), context);
  name.getInterface<TransformOpInterface>()->apply =
      [](const TransformOpInterface::Concept *, Operation *op,
         TransformRewriter &rewriter, TransformResults &results,
         TransformState &state) {
        return applyRepaired(cast<OpT>(op), rewriter, results, state);
      };
}

void registerInterpreterRepairs(DialectRegistry &registry) {
  registry.addExtension(+[](MLIRContext *context, TransformDialect *) {
    repair<AlternativesOp>(context);
    repair<ApplyRegisteredPassOp>(context);
    repair<CollectMatchingOp>(context);
    repair<ForeachMatchOp>(context);
  });
}

} // namespace tenon
