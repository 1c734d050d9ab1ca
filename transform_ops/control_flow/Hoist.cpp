#include "tenon/transform_ops/control_flow/Hoist.h"

using namespace mlir;

namespace tenon {

Verdict<Lift> LiftRule::plan(Operation *target, const LiftOptions &options,
                             StringRef ifNothingIsHeldBack) {
  if (!target->getParentOp() || !mayChange(target->getParentOp()))
    return refuseTopLevel();
  Lift lift = Lift::plan(target, options, effects);
  if (!lift.moves.empty())
    return lift;
  Refusal refusal = lift.obstacle ? lift.obstacle->toRefusal()
                                  : refuse(ifNothingIsHeldBack).neverApplies();
  UnitAttr on = UnitAttr::get(target->getContext());
  if (lift.wantsGuard)
    return std::move(refusal).retryWith("guard", on);
  if (!lift.obstacle && !options.leavesConditionals)
    return std::move(refusal).retryWith("through_conditionals", on);
  return refusal;
}

void LiftRule::describe(const Plan &plan, Produced &produced) {
  Builder builder(plan.moves.front().op);
  produced.add(0, builder.getI64IntegerAttr(plan.depth));
  produced.add(1, builder.getI64IntegerAttr(llvm::range_size(plan.moves)));
}

void LiftRule::commit(Plan &plan, RewriterBase &rewriter, Produced &produced) {
  plan.apply(rewriter);
  for (const Lift::Move &move : plan.moves)
    produced.add(0, move.op);
}

void Hoist::Options::read(OptionReader &reader) { budget = readBudget(reader); }

bool Hoist::isCandidate(Operation *op, const Options &) {
  return outermost.accepts(op, isConditional(op));
}

Verdict<Lift> Hoist::analyze(Operation *target, const Options &options) {
  if (!isConditional(target))
    return refuseKind(target, "a conditional");
  LiftOptions lift;
  lift.leavesConditionals = true;
  lift.budget = options.budget;
  return plan(target, lift, "the arms compute nothing");
}

void HoistInvariants::Options::read(OptionReader &reader) {
  reader.read("guard", guard);
  reader.read("through_conditionals", throughConditionals);
}

bool HoistInvariants::isCandidate(Operation *op, const Options &) {
  return outermost.accepts(op, isPlainLoop(op));
}

Verdict<Lift> HoistInvariants::analyze(Operation *target,
                                       const Options &options) {
  if (!isPlainLoop(target))
    return refuseKind(target, "a loop");
  LiftOptions lift;
  lift.leavesLoops = true;
  lift.leavesConditionals = options.throughConditionals;
  lift.guardsLoops = options.guard;
  return plan(target, lift,
              options.throughConditionals
                  ? "no op in the loop is invariant"
                  : "no op in the loop's body is invariant; "
                    "'through_conditionals' looks under its branches");
}

} // namespace tenon
