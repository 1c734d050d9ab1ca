#include "tenon/transform_ops/cpu/simplify/Operands.h"

using namespace mlir;

namespace tenon::cpu {

constexpr int maxFoldedViews = 16;

static linalg::LinalgOp asLinalgView(Value tensor) {
  auto op = tensor.getDefiningOp<linalg::LinalgOp>();
  return isView(op) ? op : nullptr;
}

/// Whether the operands give each loop its size.
static bool sizesAllLoops(const GenericForm &form) {
  return form.kinds.empty() ||
         inversePermutation(concatAffineMaps(form.maps, form.op->getContext()));
}

bool FoldViews::isCandidate(Operation *op, const Options &options) {
  return LinalgRule::isCandidate(op, options) &&
         llvm::any_of(cast<linalg::LinalgOp>(op).getDpsInputs(), asLinalgView);
}

Verdict<GenericForm> FoldViews::analyze(Operation *target, const Options &) {
  if (std::optional<Refusal> refusal = checkRegular(target))
    return std::move(*refusal);
  GenericForm form(cast<linalg::LinalgOp>(target));
  IndexSpace space(target->getContext());
  for (size_t loop = 0; loop < form.kinds.size(); ++loop)
    space.addVariable(space.constant(IndexSpace::Range::unbounded));
  bool isChanged = false;
  for (int64_t input : llvm::seq(form.op.getNumDpsInputs())) {
    for (int step = 0; step < maxFoldedViews; ++step) {
      linalg::LinalgOp view = asLinalgView(form.operands[input]);
      // MLIR's tiling goes wrong on maps that do more than pick loops.
      if (!view || !view.getIndexingMapsArray()[0].isProjectedPermutation(true))
        break;
      Access source = stepThroughView(
          {form.operands[input], Indices(form.maps[input].getResults())},
          space);
      GenericForm trial = form;
      trial.operands[input] = source.tensor;
      trial.maps[input] = AffineMap::get(form.kinds.size(), 0, source.indices,
                                         target->getContext());
      if (!sizesAllLoops(trial))
        break;
      form = trial;
      isChanged = true;
    }
  }
  if (!isChanged)
    return refuse(
               "no input is a fill, broadcast, transpose or copy that the op "
               "can do without")
        .neverApplies();
  return form;
}

Verdict<GenericForm> DropUnusedResults::analyze(Operation *target,
                                                const Options &) {
  if (std::optional<Refusal> refusal = checkRegular(target))
    return std::move(*refusal);
  GenericForm form(cast<linalg::LinalgOp>(target));
  Block *body = form.op.getBlock();
  int64_t inputs = form.op.getNumDpsInputs();
  llvm::SmallBitVector needed(target->getNumResults());
  SmallVector<Value> queue;
  DenseSet<Operation *> live;
  auto keepOp = [&](Operation *op) {
    if (live.insert(op).second)
      op->walk([&](Operation *inner) {
        llvm::append_range(queue, inner->getOperands());
      });
  };
  auto keepResult = [&](int64_t result) {
    if (!needed[result])
      queue.push_back(body->getTerminator()->getOperand(result));
    needed.set(result);
  };
  for (OpResult result : target->getResults())
    if (!result.use_empty())
      keepResult(result.getResultNumber());
  for (Operation &op : body->without_terminator())
    if (!wouldOpBeTriviallyDead(&op))
      keepOp(&op);
  while (!queue.empty()) {
    Value value = queue.pop_back_val();
    auto argument = dyn_cast<BlockArgument>(value);
    if (value.getParentBlock() == body && !argument)
      keepOp(value.getDefiningOp());
    else if (value.getParentBlock() == body &&
             argument.getArgNumber() >= inputs)
      keepResult(argument.getArgNumber() - inputs);
  }
  if (needed.all() || needed.none())
    return refuse(needed.all() ? "each result is used, or another depends on it"
                               : "no result is used");
  for (int64_t result : llvm::seq<int64_t>(needed.size()))
    if (!needed[result])
      form.operands[inputs + result] = nullptr;
  for (Operation &op : body->without_terminator())
    if (!live.contains(&op))
      form.dead.insert(&op);
  return form;
}

} // namespace tenon::cpu
