#include "tenon/transform_ops/patterns/ReplaceWithCall.h"

#include "tenon/transform_ops/patterns/DeadProducers.h"

using namespace mlir;

namespace tenon {

void ReplaceWithCall::Options::read(OptionReader &reader) {
  reader.read("callee", callee);
  reader.read("c_interface", cInterface);
  reader.read("read_only", readOnly);
  reader.read("assume_shapes", assumeShapes);
  reader.read("ops", opNames);
  if (callee.empty())
    reader.reject("callee", "is needed");
  if (!llvm::all_of(opNames, llvm::IsaPred<StringAttr>))
    reader.reject("ops", "must list names of ops, as strings");
  if (opNames.empty() && reader.getScriptOp()->hasAttr("within"))
    reader.reject("ops", "is needed with 'within'");

  Attribute given;
  reader.read("type", given);
  auto holder = dyn_cast_if_present<TypeAttr>(given);
  if (holder)
    type = dyn_cast<FunctionType>(holder.getValue());
  if (given && !type)
    reader.reject("type", "must be a function type");

  // No position is negative, so this shows that the option is absent.
  const SmallVector<int64_t> absent = {std::numeric_limits<int64_t>::min()};
  SmallVector<int64_t> positions = absent;
  reader.read("arguments", positions);
  if (positions != absent)
    arguments = positions;
  readInner = [reader](SmallVectorImpl<Operation *> &ops) mutable {
    reader.read("inner", ops);
  };
}

bool ReplaceWithCall::isCandidate(Operation *op, const Options &options) {
  return llvm::is_contained(options.opNames, op->getName().getIdentifier());
}

Verdict<CallPlan> ReplaceWithCall::analyze(Operation *target,
                                           const Options &options) {
  if (options.readInner && !scriptInner) {
    SmallVector<Operation *> ops;
    options.readInner(ops);
    scriptInner.emplace(ops.begin(), ops.end());
  }
  Subgraph subgraph(target, [&](Value value) {
    Operation *op = value.getDefiningOp();
    return options.readInner ? scriptInner->contains(op)
                             : llvm::is_contained(options.inner, op);
  });

  SmallVector<Value> arguments;
  if (!options.arguments)
    arguments = subgraph.getReadInputs();
  for (int64_t position : options.arguments.value_or(SmallVector<int64_t>())) {
    if (position < 0 || position >= int64_t(subgraph.inputs.size()))
      return refuse("'arguments' holds {0}, but the ops have {1} inputs",
                    position, subgraph.inputs.size());
    arguments.push_back(subgraph.inputs[position]->get());
  }

  Verdict<Plan> plan = planCall(subgraph, arguments, options, callees);
  if (plan.isRefused() || plan->callee)
    return plan;
  FunctionType first =
      planned.try_emplace({plan->caller->getParentOp(), plan->name}, plan->type)
          .first->second;
  if (first != plan->type)
    return refuse(
        "another target gives '@{0}' type {1}, but this one needs {2}",
        options.callee, first, plan->type);
  return plan;
}

void ReplaceWithCall::getFootprint(Operation *target, const Plan &plan,
                                   SmallVectorImpl<Operation *> &footprint) {
  footprint.push_back(target);
  llvm::append_range(footprint, plan.inner);
}

void ReplaceWithCall::commit(Plan &plan, RewriterBase &rewriter,
                             Produced &produced) {
  SmallVector<Location> places = {plan.root->getLoc()};
  for (Operation *op : plan.inner)
    places.push_back(op->getLoc());
  DeadProducers producers(rewriter);
  produced.add(
      0, commitCall(plan, rewriter.getFusedLoc(places), callees, rewriter));
  produced.add(1, plan.callee.getOperation());
  producers.eraseDead(callees.getTopLevel());
}

void ReplaceWithCall::notifyOperationErased(Operation *op) {
  callees.notifyErased(op);
  if (scriptInner)
    scriptInner->erase(op);
}

} // namespace tenon
