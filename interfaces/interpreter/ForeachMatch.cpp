#include "tenon/interfaces/OpInterfaces.h"
#include "tenon/interfaces/interpreter/LiveWalk.h"
#include "tenon/interfaces/interpreter/Repairs.h"
#include "tenon/interfaces/interpreter/ScriptState.h"

#include "mlir/Dialect/Transform/Interfaces/MatchInterfaces.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

using namespace mlir;
using namespace mlir::transform;

namespace tenon {

namespace {

/// One application of a `foreach_match`.
class MatchLoop {
public:
  MatchLoop(ForeachMatchOp loop, TransformState &state)
      : loop(loop), state(state), outputs(loop.getForwardedOutputs().size()) {}

  DiagnosedSilenceableFailure run(SymbolTableCollection &symbols,
                                  TransformResults &results);

private:
  using Arguments = SmallVector<SmallVector<MappedValue>>;

  // Each fails only for a definite failure, which has then been reported.
  LogicalResult walk(Operation *root);
  LogicalResult visit(Operation *op);
  FailureOr<bool> match(FunctionOpInterface matcher, Operation *op,
                        Arguments &yielded);
  LogicalResult act(FunctionOpInterface action, const Arguments &arguments,
                    Location place);

  ForeachMatchOp loop;
  TransformState &state;
  SmallVector<std::pair<FunctionOpInterface, FunctionOpInterface>> pairs;
  Arguments outputs;
  DiagnosedSilenceableFailure outcome = DiagnosedSilenceableFailure::success();
};

} // namespace

FailureOr<bool> MatchLoop::match(FunctionOpInterface matcher, Operation *op,
                                 Arguments &yielded) {
  // An earlier action may have erased an op of the forwarded inputs.
  Arguments inputs(1, SmallVector<MappedValue>{op});
  transform::detail::prepareValueMappings(inputs, loop.getForwardedInputs(),
                                          state);
  Block &body = matcher.front();
  TransformState::RegionScope scope =
      state.make_region_scope(*body.getParent());
  if (failed(state.mapBlockArguments(body.getArguments(), inputs)))
    return failure();
  for (Operation &step : body.without_terminator()) {
    if (!isa<MatchOpInterface>(step))
      return emitError(step.getLoc(), "expected operations in the match part "
                                      "to implement MatchOpInterface");
    DiagnosedSilenceableFailure answer =
        state.applyTransform(cast<TransformOpInterface>(step));
    if (answer.isDefiniteFailure())
      return failure();
    if (answer.isSilenceableFailure()) {
      (void)answer.silence();
      return false;
    }
  }
  transform::detail::prepareValueMappings(
      yielded, body.getTerminator()->getOperands(), state);
  return true;
}

LogicalResult MatchLoop::act(FunctionOpInterface action,
                             const Arguments &arguments, Location place) {
  Block &body = action.front();
  TransformState::RegionScope scope =
      state.make_region_scope(*body.getParent());
  if (failed(state.mapBlockArguments(body.getArguments(), arguments)))
    return failure();
  for (Operation &step : body.without_terminator()) {
    DiagnosedSilenceableFailure result =
        state.applyTransform(cast<TransformOpInterface>(step));
    if (result.isDefiniteFailure())
      return failure();
    if (result.succeeded())
      continue;
    if (outcome.succeeded())
      outcome = loop.emitSilenceableError() << "actions failed";
    outcome.attachNote(action.getLoc())
        << "failed action: " << result.getMessage();
    outcome.attachNote(place) << "when applied to this matching payload";
    (void)result.silence();
  }
  if (failed(transform::detail::appendValueMappings(
          outputs, body.getTerminator()->getOperands(), state,
          loop.getFlattenResults())))
    return emitError(loop.getLoc())
           << "action @" << action.getName()
           << " has results associated with multiple payload entities, but "
              "flattening was not requested";
  return success();
}

LogicalResult MatchLoop::visit(Operation *op) {
  for (auto [matcher, action] : pairs) {
    Arguments yielded;
    FailureOr<bool> matches = match(matcher, op, yielded);
    if (failed(matches))
      return failure();
    if (matches.value_or(false))
      return act(action, yielded, op->getLoc());
  }
  return success();
}

LogicalResult MatchLoop::walk(Operation *root) {
  LiveWalk ops(root);
  ScriptState &script = ScriptState::of(state);
  script.walks.push_back(&ops);
  LogicalResult status = success();
  while (Operation *op = succeeded(status) ? ops.next() : nullptr)
    if (op != root || loop.getRestrictRoot())
      status = visit(op);
  script.walks.pop_back();
  return status;
}

DiagnosedSilenceableFailure MatchLoop::run(SymbolTableCollection &symbols,
                                           TransformResults &results) {
  auto find = [&](Attribute name) {
    return symbols.lookupNearestSymbolFrom<FunctionOpInterface>(
        loop, cast<SymbolRefAttr>(name));
  };
  for (auto [matcher, action] :
       llvm::zip_equal(loop.getMatchers(), loop.getActions())) {
    for (Attribute name : {matcher, action})
      if (find(name).isExternal())
        return loop.emitDefiniteFailure()
               << "unresolved external symbol " << name;
    pairs.emplace_back(find(matcher), find(action));
  }

  for (Operation *root : state.getPayloadOps(loop.getRoot())) {
    if (succeeded(walk(root)))
      continue;
    (void)outcome.silence();
    return DiagnosedSilenceableFailure::definiteFailure();
  }
  results.set(cast<OpResult>(loop.getUpdated()),
              state.getPayloadOps(loop.getRoot()));
  for (auto [result, values] : llvm::zip(loop.getForwardedOutputs(), outputs))
    results.setMappedValues(result, values);
  return std::move(outcome);
}

DiagnosedSilenceableFailure applyRepaired(ForeachMatchOp op,
                                          TransformRewriter &rewriter,
                                          TransformResults &results,
                                          TransformState &state) {
  SymbolTableCollection symbols;
  if (!leadsTo(op, llvm::IsaPred<ApplierOpInterface>, symbols))
    return op.apply(rewriter, results, state);
  return MatchLoop(op, state).run(symbols, results);
}

} // namespace tenon
