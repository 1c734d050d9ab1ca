#include "tenon/transform_ops/control_flow/ToSelect.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "tenon/interfaces/ConditionalOpInterface.h"
#include "tenon/transform_ops/control_flow/Nest.h"

using namespace mlir;

namespace tenon {

void ToSelect::Options::read(OptionReader &reader) {
  budget = readBudget(reader);
}

bool ToSelect::isCandidate(Operation *op, const Options &) {
  return isConditional(op);
}

static int64_t getCost(Operation *op) {
  int64_t cost = 0;
  op->walk([&](Operation *nested) {
    if (nested->getNextNode() && !nested->hasTrait<OpTrait::ConstantLike>())
      ++cost;
  });
  return cost;
}

ToSelect::Survey ToSelect::survey(Operation *conditional) {
  if (auto known = surveys.find(conditional); known != surveys.end())
    return known->second;
  Survey all;
  if (losesSymbolIfReplaced(conditional))
    return {Hazard{conditional, "is an affine symbol, and a select is not",
                   "an affine op may need this as a symbol"}};
  for (Region &arm : conditional->getRegions())
    for (Operation &op : arm.getOps()) {
      if (isConditional(&op)) {
        // It becomes selects too, so its condition may be poison.
        Survey inner = survey(&op);
        all.hazard = inner.hazard ? inner.hazard : findConditionHazard(&op);
        all.cost += inner.cost + 1;
      } else if (all.hazard = findHazard(&op); !all.hazard) {
        all.cost += getCost(&op);
      }
      if (all.hazard)
        return surveys[conditional] = all;
    }
  return surveys[conditional] = all;
}

Verdict<ToSelect::Plan> ToSelect::analyze(Operation *target,
                                          const Options &options) {
  if (!isConditional(target))
    return refuseKind(target, "a conditional");
  if (!target->getParentOp() || !mayChange(target->getParentOp()))
    return refuseTopLevel();
  Survey arms = survey(target);
  if (arms.hazard)
    return arms.hazard->toRefusal();
  if (options.budget && arms.cost > *options.budget)
    return refuse("the arms have {0} ops, and 'budget' is {1}", arms.cost,
                  *options.budget)
        .retryWith("budget", Builder(target).getI64IntegerAttr(arms.cost));
  return Plan{target, arms.cost};
}

void ToSelect::describe(const Plan &plan, Produced &produced) {
  produced.add(0, Builder(plan.conditional).getI64IntegerAttr(plan.cost));
}

/// Puts what replaces `op` in front of `root`, and adds it to `placed`.
static void flatten(RewriterBase &rewriter, Operation *op, Operation *root,
                    SmallVectorImpl<Operation *> &placed, Produced &produced) {
  auto conditional = cast<ConditionalOpInterface>(op);
  SmallVector<Region *> arms = conditional.getArms();
  for (Region *arm : arms)
    while (!arm->empty() && !llvm::hasSingleElement(arm->front())) {
      Operation *first = &arm->front().front();
      if (isConditional(first)) {
        flatten(rewriter, first, root, placed, produced);
      } else {
        rewriter.moveOpBefore(first, root);
        placed.push_back(first);
      }
    }
  if (op->getNumResults() == 0)
    return rewriter.eraseOp(op);

  rewriter.setInsertionPoint(root);
  SmallVector<Value> results(arms.back()->front().back().getOperands());
  for (unsigned arm : llvm::reverse(llvm::seq<unsigned>(arms.size() - 1))) {
    Value isTaken = conditional.buildArmCondition(rewriter, arm);
    for (auto [result, yielded] :
         llvm::zip(results, arms[arm]->front().back().getOperands())) {
      result = arith::SelectOp::create(rewriter, op->getLoc(), isTaken, yielded,
                                       result);
      placed.push_back(result.getDefiningOp());
      produced.add(0, placed.back());
    }
  }
  rewriter.replaceOp(op, results);
}

void ToSelect::commit(Plan &plan, RewriterBase &rewriter, Produced &produced) {
  SmallVector<Operation *> placed, users(plan.conditional->getUsers());
  flatten(rewriter, plan.conditional, plan.conditional, placed, produced);
  for (Operation *op : placed)
    llvm::append_range(users, op->getUsers());
  repairAffineSymbols(rewriter, std::move(users));
}

} // namespace tenon
