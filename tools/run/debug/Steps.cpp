#include "tenon/tools/run/debug/Steps.h"

#include "mlir/Dialect/Transform/IR/TransformOps.h"
#include "mlir/IR/IRMapping.h"
#include "tenon/tools/run/Activity.h"
#include "tenon/tools/run/HostCall.h"
#include "llvm/Support/SaveAndRestore.h"

#include <chrono>

using namespace mlir;
using namespace mlir::transform;

namespace tenon::tools {

static StepObserver *active = nullptr;

/// The interpreter has no instrumentation, but it reaches each op's `apply`
/// through the context's table of interfaces.
StepObserver::StepObserver(ModuleOp payload) : payload(payload) {
  active = this;
  for (RegisteredOperationName name :
       payload.getContext()->getRegisteredOperations()) {
    Concept *table = name.getInterface<TransformOpInterface>();
    if (!table)
      continue;
    originals[table] = table->apply;
    table->apply = [](const Concept *table, Operation *op,
                      TransformRewriter &rewriter, TransformResults &results,
                      TransformState &state) {
      return active->watch(op, state, [&] {
        return active->originals.at(table)(table, op, rewriter, results, state);
      });
    };
  }
}

StepObserver::~StepObserver() {
  for (auto [table, apply] : originals)
    table->apply = apply;
  active = nullptr;
}

static bool runsOtherOps(Operation *op) {
  return isa<IncludeOp, ForeachMatchOp>(op) ||
         llvm::any_of(op->getRegions(), [](Region &region) {
           return !region.getOps<TransformOpInterface>().empty();
         });
}

DiagnosedSilenceableFailure
StepObserver::watchStep(Operation *op, TransformState &state,
                        function_ref<DiagnosedSilenceableFailure()> apply) {
  llvm::SaveAndRestore inStep(isInStep, true);
  Value target = op->getNumOperands() ? op->getOperand(0) : nullptr;
  Step step{++stepCount, op, callers,
            target && isa<TransformHandleTypeInterface>(target.getType()) &&
                state.getPayloadOps(target).empty()};
  before(step);
  auto start = std::chrono::steady_clock::now();
  DiagnosedSilenceableFailure outcome = [&] {
    Activity activity("applying " + op->getName().getStringRef() + " at " +
                      describeLocation(op->getLoc()));
    return apply();
  }();
  step.seconds =
      std::chrono::duration<double>(std::chrono::steady_clock::now() - start)
          .count();
  step.succeeded = outcome.succeeded();
  after(step);
  return outcome;
}

DiagnosedSilenceableFailure
StepObserver::watch(Operation *op, TransformState &state,
                    function_ref<DiagnosedSilenceableFailure()> apply) {
  if (isInStep)
    return apply();
  bool isInTrial = !trials.empty() && trials.back().op == op->getParentOp();
  if (isInTrial && !op->getPrevNode()) {
    trials.back().copies =
        llvm::to_vector(state.getPayloadOps(op->getBlock()->getArgument(0)));
    trials.back().firstStep = stepCount + 1;
  }

  auto alternatives = dyn_cast<AlternativesOp>(op);
  if (Value scope = alternatives ? alternatives.getScope() : nullptr)
    trials.push_back({op, llvm::to_vector(state.getPayloadOps(scope)), {}});
  else if (alternatives)
    trials.push_back({op, {state.getTopLevel()}, {}});
  DiagnosedSilenceableFailure outcome = [&] {
    if (isa<NamedSequenceOp>(op))
      return apply();
    if (!runsOtherOps(op))
      return doesModifyPayload(cast<TransformOpInterface>(op))
                 ? watchStep(op, state, apply)
                 : apply();
    callers.push_back(op);
    DiagnosedSilenceableFailure nested = apply();
    callers.pop_back();
    return nested;
  }();
  if (alternatives)
    trials.pop_back();

  if (isInTrial && !outcome.succeeded()) {
    trials.back().copies.clear();
    undone(trials.back().firstStep);
  }
  return outcome;
}

OwningOpRef<ModuleOp> StepObserver::copyPayload() const {
  IRMapping mapping;
  OwningOpRef<ModuleOp> whole = cast<ModuleOp>(payload->clone(mapping));
  for (const Trial &trial : trials)
    for (auto [scope, copy] : llvm::zip(trial.scopes, trial.copies)) {
      Operation *stale = mapping.lookupOrNull(scope);
      if (stale == whole.get()) {
        whole = cast<ModuleOp>(copy->clone(mapping));
      } else if (stale) {
        IRRewriter rewriter(stale);
        rewriter.replaceOp(stale, rewriter.clone(*copy, mapping));
      }
      mapping.erase(scope);
    }
  return whole;
}

bool isSamePayload(ModuleOp first, ModuleOp second) {
  return OperationEquivalence::isEquivalentTo(
      first, second, OperationEquivalence::IgnoreLocations);
}

} // namespace tenon::tools
