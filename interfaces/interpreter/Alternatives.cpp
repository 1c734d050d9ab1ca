#include "tenon/interfaces/driver/Application.h"
#include "tenon/interfaces/interpreter/Attempt.h"
#include "tenon/interfaces/interpreter/LiveWalk.h"
#include "tenon/interfaces/interpreter/Repairs.h"

using namespace mlir;
using namespace mlir::transform;

namespace tenon {

/// Stops at the first step that fails.
static DiagnosedSilenceableFailure runSteps(Block &body, TransformState &state,
                                            Operation *&step) {
  for (Operation &next : body.without_terminator()) {
    step = &next;
    DiagnosedSilenceableFailure outcome =
        state.applyTransform(cast<TransformOpInterface>(next));
    if (!outcome.succeeded())
      return outcome;
  }
  return DiagnosedSilenceableFailure::success();
}

static Refusal toRefusal(DiagnosedSilenceableFailure &failure) {
  SmallVector<Diagnostic> diagnostics;
  failure.takeDiagnostics(diagnostics);
  Refusal refusal = refuse(diagnostics.front().str());
  for (Diagnostic &diagnostic : diagnostics) {
    if (&diagnostic != &diagnostics.front())
      refusal.notes.push_back({diagnostic.getLocation(), diagnostic.str()});
    for (Diagnostic &note : diagnostic.getNotes())
      refusal.notes.push_back({note.getLocation(), note.str()});
  }
  return refusal;
}

static Operation *findNested(ArrayRef<Operation *> scopes) {
  DenseSet<Operation *> all(llvm::from_range, scopes);
  for (Operation *scope : scopes)
    for (Operation *parent = scope; (parent = parent->getParentOp());)
      if (all.contains(parent))
        return scope;
  return nullptr;
}

/// Adds to `reasons` if the alternative fails. Returns whether it succeeded, or
/// nothing after an error that ends the script.
static std::optional<bool>
tryAlternative(Region &region, ArrayRef<Operation *> scopes,
               RewriterBase &rewriter, TransformResults &results,
               TransformState &state, SmallVectorImpl<Remark> &remarks,
               Refusal &reasons) {
  Attempt attempt(scopes, ScriptState::of(state));
  Operation *step = nullptr;
  // The region's handles must be gone before `undo` erases their ops.
  DiagnosedSilenceableFailure outcome = [&] {
    TransformState::RegionScope scope = state.make_region_scope(region);
    Block &body = region.front();
    DiagnosedSilenceableFailure ran =
        failed(
            state.mapBlockArguments(body.getArgument(0), attempt.getCopies()))
            ? DiagnosedSilenceableFailure::definiteFailure()
            : runSteps(body, state, step);
    if (!ran.isSilenceableFailure())
      attempt.keep(rewriter);
    if (ran.succeeded())
      transform::detail::forwardTerminatorOperands(&body, state, results);
    return ran;
  }();
  if (outcome.isDefiniteFailure())
    return std::nullopt;
  if (outcome.succeeded()) {
    llvm::append_range(remarks, attempt.remarks);
    return true;
  }

  Refusal refusal = toRefusal(outcome);
  if (std::optional<Location> place = attempt.getLastingChange()) {
    attempt.keep(rewriter);
    emitError(step->getLoc(), refusal.reason).attachNote(*place)
        << "the alternative can't be undone, since it has rewritten this op; "
           "give it a scope around the op";
    return std::nullopt;
  }
  attempt.undo(rewriter);
  remarks.push_back(Remark::passedOver(step, refusal, step->getLoc()));
  reasons.notes.push_back(
      {step->getLoc(),
       llvm::formatv("alternative {0}: {1}", region.getRegionNumber() + 1,
                     refusal.reason)});
  llvm::append_range(reasons.notes, refusal.notes);
  return false;
}

DiagnosedSilenceableFailure applyRepaired(AlternativesOp op,
                                          TransformRewriter &rewriter,
                                          TransformResults &results,
                                          TransformState &state) {
  ScriptState &script = ScriptState::of(state);
  SmallVector<Operation *> scopes{script.getRoot()};
  if (op.getScope())
    scopes = llvm::to_vector(state.getPayloadOps(op.getScope()));
  // MLIR has the errors for these.
  auto isUnfit = [&](Operation *scope) {
    return scope->isAncestor(op) ||
           !scope->hasTrait<OpTrait::IsIsolatedFromAbove>();
  };
  SymbolTableCollection symbols;
  if (llvm::any_of(scopes, isUnfit) ||
      !leadsTo(op, llvm::IsaPred<MatcherOpInterface>, symbols))
    return op.apply(rewriter, results, state);
  if (Operation *nested = findNested(scopes)) {
    emitError(op.getLoc(), "one scope is inside another")
            .attachNote(nested->getLoc())
        << "this is the inner one";
    return DiagnosedSilenceableFailure::definiteFailure();
  }

  LiveWalk::Listener listener(script.walks, rewriter.getListener());
  IRRewriter changes(op.getContext(), &listener);
  SmallVector<Remark, 0> remarks;
  Refusal reasons = refuse("all alternatives failed");
  for (Region &region : op.getAlternatives()) {
    std::optional<bool> succeeded = tryAlternative(
        region, scopes, changes, results, state, remarks, reasons);
    if (!succeeded)
      return DiagnosedSilenceableFailure::definiteFailure();
    if (*succeeded) {
      script.report(remarks);
      return DiagnosedSilenceableFailure::success();
    }
  }
  results.setRemainingToEmpty(op);
  DiagnosedSilenceableFailure failure = op.emitSilenceableError()
                                        << reasons.reason;
  addNotes(failure, reasons);
  return failure;
}

} // namespace tenon
