// The one implementation of every Tenon op; docs/contract.md says what it
// keeps.

#include "tenon/interfaces/OpSupport.h"
#include "tenon/interfaces/driver/Application.h"
#include "tenon/interfaces/interpreter/Attempt.h"
#include "tenon/interfaces/interpreter/LiveWalk.h"
#include "tenon/interfaces/interpreter/ScriptState.h"

using namespace mlir;

namespace tenon {

static Request readOperands(Operation *op, transform::TransformState &state) {
  Request request{
      cast<MatcherOpInterface>(op), ScriptState::of(state).getRoot(), {}, {}};
  Value handle = op->getOperand(0);
  if (isa<transform::TransformHandleTypeInterface>(handle.getType())) {
    for (Operation *payload : state.getPayloadOps(handle))
      request.entries.push_back({payload, nullptr});
  } else {
    for (Value value : state.getPayloadValues(handle)) {
      Operation *owner = value.getDefiningOp();
      request.entries.push_back(
          {owner ? owner : value.getParentBlock()->getParentOp(), value});
    }
  }

  auto names = op->getAttrOfType<ArrayAttr>(boundNamesAttrName);
  for (auto [position, value] :
       llvm::enumerate(op->getOperands().drop_front())) {
    Binding &binding = request.bindings.emplace_back();
    binding.name = cast<StringAttr>(names[position]).getValue();
    if (isa<transform::TransformParamTypeInterface>(value.getType()))
      llvm::append_range(binding.params, state.getParams(value));
    else
      llvm::append_range(binding.ops, state.getPayloadOps(value));
  }
  return request;
}

static DiagnosedSilenceableFailure
report(const Failure &failure, MatcherOpInterface op, ScriptState &script) {
  std::string message =
      (op.getSignature().failure + ": " + failure.refusal.reason).str();
  if (failure.isDefinite && !script.isBroken) {
    InFlightDiagnostic error = emitError(op->getLoc(), message);
    addNotes(error, failure.refusal);
    if (!script.isCollecting)
      return DiagnosedSilenceableFailure::definiteFailure();
    script.isBroken = true;
  }
  DiagnosedSilenceableFailure refusal = emitSilenceableFailure(op->getLoc())
                                        << message;
  addNotes(refusal, failure.refusal);
  return refusal;
}

DiagnosedSilenceableFailure runTenonOp(Operation *op, RewriterBase &rewriter,
                                       transform::TransformResults &results,
                                       transform::TransformState &state) {
  ScriptState &script = ScriptState::of(state);
  Request request = readOperands(op, state);
  LiveWalk::Listener walks(script.walks, rewriter.getListener());
  Attempt::Listener listener(script.attempt, &walks);
  IRRewriter changes(op->getContext());
  Application application(request, changes, &listener, Application::Mode::Real);
  std::optional<Failure> failure = application.run();
  application.setResults(results);
  script.report(application.getRemarks());
  return failure ? report(*failure, request.op, script)
                 : DiagnosedSilenceableFailure::success();
}

} // namespace tenon
