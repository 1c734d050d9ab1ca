#include "tenon/transform_ops/inspect/Independence.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "tenon/analysis/dependence/Dependence.h"
#include "tenon/interfaces/CountedLoopOpInterface.h"

using namespace mlir;

namespace tenon {

void Parallel::Options::read(OptionReader &reader) {
  reader.read("ignore_iter_args", ignoreIterArgs);
  reader.read("assume_disjoint", assumeDisjoint);
}

/// Each carried value, with what it is in the next iteration.
static SmallVector<std::pair<Value, Value>> getCarriedValues(Operation *op) {
  ValueRange arguments, yielded;
  if (isa<ForLoopOpInterface>(op)) {
    Block &body = op->getRegion(0).front();
    arguments = body.getArguments().drop_front();
    yielded = body.getTerminator()->getOperands();
  } else if (auto loop = dyn_cast<LoopLikeOpInterface>(op)) {
    arguments = loop.getRegionIterArgs();
    yielded = loop.getYieldedValues();
  }
  SmallVector<std::pair<Value, Value>> pairs;
  for (auto [argument, next] : llvm::zip(arguments, yielded))
    pairs.emplace_back(argument, next);
  return pairs;
}

bool Parallel::isCandidate(Operation *op, const Options &) {
  return isLoop(op);
}

Verdict<Parallel::Plan> Parallel::analyze(Operation *target,
                                          const Options &options) {
  if (!isLoop(target))
    return refuse("'{0}' is not a loop", target->getName());
  if (isa<scf::WhileOp>(target))
    return refuse("each iteration decides whether there is another");

  // The results of a parallel loop are reductions that allow any order.
  if (!options.ignoreIterArgs && !isa<scf::ParallelOp, scf::ForallOp>(target))
    for (auto [argument, yielded] : getCarriedValues(target))
      if (argument != yielded)
        return refuse("the loop carries a value from one iteration to the next")
            .note(yielded.getLoc(), "the value is computed here");

  DependenceAnalysis analysis(effects, options.assumeDisjoint);
  if (std::optional<Dependence> found = analysis.findCarried(target))
    return found->refuse("one iteration depends on another");
  return Plan{};
}

void Independent::Options::read(OptionReader &reader) {
  reader.read("of", others);
  reader.read("assume_disjoint", assumeDisjoint);
}

/// An op in `user` that takes a result of `source`, or null.
static Operation *findUse(Operation *source, Operation *user) {
  Operation *found = nullptr;
  user->walk([&](Operation *op) {
    for (Value operand : op->getOperands())
      if (operand.getDefiningOp() == source)
        found = op;
  });
  return found;
}

Verdict<Independent::Plan> Independent::analyze(Operation *target,
                                                const Options &options) {
  for (Operation *other : options.others) {
    if (other == target)
      continue;
    if (other->isAncestor(target) || target->isAncestor(other))
      return refuse("one op holds the other")
          .note(target, "the target is here")
          .note(other, "the other op is here");
    if (target->getParentOfType<FunctionOpInterface>() !=
            other->getParentOfType<FunctionOpInterface>() ||
        isa<FunctionOpInterface>(target))
      return refuse("the ops are not in one function")
          .note(target, "the target is here")
          .note(other, "the other op is here");
    for (auto [source, user] : {std::pair(target, other), {other, target}})
      if (Operation *use = findUse(source, user))
        return refuse("one op uses a result of the other")
            .note(source, "the result is defined here")
            .note(use, "and used here");
    DependenceAnalysis analysis(effects, options.assumeDisjoint);
    if (std::optional<Dependence> found = analysis.findBetween(target, other))
      return found->refuse("one op depends on the other");
  }
  return Plan{};
}

} // namespace tenon
