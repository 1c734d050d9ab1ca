#include "tenon/interfaces/interpreter/Repairs.h"
#include "tenon/interfaces/interpreter/ScriptState.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"
#include "llvm/ADT/MapVector.h"

using namespace mlir;
using namespace mlir::transform;

namespace tenon {
namespace {

/// An op that some handle holds. While the pass runs the handle holds a
/// stand-in, since the interpreter may look at an op when it drops it.
struct HeldOp {
  OwningOpRef<UnrealizedConversionCastOp> standIn;
  OperationName name;
  bool survives = false;
};

} // namespace

static void dropValueHandles(Operation *op, ScriptState &script) {
  for (Region &region : op->getRegions())
    for (Block &block : region) {
      for (Value argument : block.getArguments())
        (void)script.replacePayloadValue(argument, nullptr);
      for (Operation &nested : block)
        for (Value result : nested.getResults())
          (void)script.replacePayloadValue(result, nullptr);
    }
}

DiagnosedSilenceableFailure applyRepaired(ApplyRegisteredPassOp op,
                                          TransformRewriter &rewriter,
                                          TransformResults &results,
                                          TransformState &state) {
  ScriptState &script = ScriptState::of(state);
  llvm::SetVector<Operation *> targets;
  targets.insert_range(state.getPayloadOps(op.getTarget()));
  OpBuilder detached(op.getContext());
  llvm::MapVector<Operation *, HeldOp> held;
  SmallVector<Value> handles;
  for (Operation *target : targets)
    target->walk<WalkOrder::PreOrder>([&](Operation *nested) {
      dropValueHandles(nested, script);
      handles.clear();
      if (failed(state.getHandlesForPayloadOp(nested, handles,
                                              /*includeOutOfScope=*/true)) ||
          targets.contains(nested))
        return;
      auto standIn = UnrealizedConversionCastOp::create(
          detached, nested->getLoc(), TypeRange(), ValueRange());
      (void)script.replacePayloadOp(nested, standIn);
      held.insert({nested, HeldOp{standIn, nested->getName()}});
    });

  DiagnosedSilenceableFailure outcome = op.apply(rewriter, results, state);
  if (held.empty())
    return outcome;

  // A new op may lie where an erased one did.
  for (Operation *target : targets)
    target->walk([&](Operation *nested) {
      auto *found = held.find(nested);
      if (found != held.end())
        found->second.survives =
            found->second.name == nested->getName() &&
            found->second.standIn->getLoc() == nested->getLoc();
    });
  for (auto &[address, entry] : held)
    (void)script.replacePayloadOp(*entry.standIn,
                                  entry.survives ? address : nullptr);
  return outcome;
}

} // namespace tenon
