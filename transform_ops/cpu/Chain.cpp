#include "tenon/transform_ops/cpu/Chain.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "tenon/transform_ops/cpu/Step.h"

using namespace mlir;

namespace tenon {

bool isContraction(Operation *op) {
  auto linalgOp = dyn_cast_if_present<linalg::LinalgOp>(op);
  return linalgOp && linalgOp.getNumDpsInputs() == 2 &&
         linalgOp->getNumResults() == 1 && linalgOp.getNumReductionLoops() > 0;
}

bool Chain::isIdentity(const TensorAccess &access) const {
  return access.value && llvm::equal(access.axes, llvm::seq<Axis>(rank));
}

bool Chain::reads(Value value) const {
  return llvm::any_of(steps, [&](const Step &step) {
    return llvm::any_of(step.operands,
                        [&](auto &read) { return read.value == value; });
  });
}

std::optional<unsigned> Chain::findPanelOperand(const Step &step) const {
  for (auto [position, access] : llvm::enumerate(step.operands))
    if (access.has(depthAxis) && !access.has(rowAxis) &&
        (access.has(getColumnAxis()) || access.has(inPanelAxis)))
      return position;
  return std::nullopt;
}

std::pair<Value, unsigned> Chain::findExtent(const Step &step,
                                             Axis axis) const {
  SmallVector<std::pair<Value, unsigned>> extents;
  auto collect = [&](const Step &from) {
    for (const TensorAccess &access : from.operands)
      for (auto [dimension, indexedBy] : llvm::enumerate(access.axes))
        if (indexedBy == axis && !produces(access.value))
          extents.emplace_back(access.value, dimension);
  };
  if (axis == depthAxis) {
    collect(step);
  } else {
    if (destination)
      extents.emplace_back(destination, axis);
    llvm::for_each(steps, collect);
    if (!cast<ShapedType>(getResult().getType()).isDynamicDim(axis))
      extents.emplace_back(getResult(), axis);
  }
  for (auto [tensor, dimension] : extents)
    if (!cast<ShapedType>(tensor.getType()).isDynamicDim(dimension))
      return {tensor, dimension};
  return extents.empty() ? std::pair<Value, unsigned>() : extents.front();
}

int64_t Chain::getStaticSize(const Step &step, Axis axis) const {
  auto [tensor, dimension] = findExtent(step, axis);
  return cast<ShapedType>(tensor.getType()).getDimSize(dimension);
}

OpFoldResult Chain::buildSize(OpBuilder &builder, const Step &step,
                              Axis axis) const {
  auto [tensor, dimension] = findExtent(step, axis);
  return tensor::getMixedSize(builder, getResult().getLoc(), tensor, dimension);
}

/// Adds the steps behind `root`. A producer joins once all its uses have, which
/// also orders the steps.
static Chain growBackwards(Step root) {
  Chain chain;
  chain.rank = cast<ShapedType>(root.result.getType()).getRank();
  Block *block = root.result.getParentBlock();
  chain.steps.push_back(std::move(root));
  DenseMap<Value, unsigned> usesInChain;
  for (size_t next = 0; next < chain.steps.size(); ++next) {
    Step step = chain.steps[next];
    for (auto [operand, access] :
         llvm::zip(step.op->getOperands(), step.operands)) {
      bool isAligned = access.value == operand && chain.isIdentity(access);
      bool isOverwritten = !access.value && !step.panelWidth &&
                           operand == step.op.getDpsInits().back();
      if (!isAligned && !isOverwritten)
        continue;
      if (!operand.hasNUses(++usesInChain[operand]) ||
          operand.getParentBlock() != block ||
          chain.steps.size() == maxChainSteps)
        continue;
      Verdict<Step> producer = readStep(operand);
      if (chain.reads(operand) && !producer.isRefused() &&
          (!producer->reduces || isContraction(producer->op)))
        chain.steps.push_back(std::move(*producer));
    }
  }
  std::reverse(chain.steps.begin(), chain.steps.end());
  return chain;
}

/// Follows the inits from the last step to a tensor from outside the chain.
static Value findDestination(const Chain &chain) {
  Value tensor = chain.getResult();
  while (chain.produces(tensor) || tensor.getDefiningOp<linalg::LinalgOp>()) {
    auto op = tensor.getDefiningOp<linalg::LinalgOp>();
    if (!op)
      return nullptr;
    // An op that the chain reads stays; the others die with it.
    if (!chain.produces(tensor) &&
        (chain.reads(tensor) || op.getNumDpsInputs() != 1))
      break;
    tensor = op.getDpsInits()[cast<OpResult>(tensor).getResultNumber()];
  }
  return tensor;
}

/// Dynamic counts as long.
static uint64_t rankSize(int64_t size) { return static_cast<uint64_t>(size); }

static Verdict<Chain> complete(Chain chain) {
  chain.destination = findDestination(chain);
  for (Axis axis : llvm::seq(chain.rank)) {
    if (!chain.findExtent(chain.steps.back(), axis).first)
      return refuse("no operand gives the size of dimension {0}", axis);
    if (chain.getStaticSize(chain.steps.back(), axis) == 0)
      return refuse("the result has no elements");
  }

  std::optional<uint64_t> longest;
  int64_t &panelWidth = chain.panelWidth;
  for (auto [position, step] : llvm::enumerate(chain.steps)) {
    if (!step.reduces)
      continue;
    if (panelWidth && step.panelWidth && panelWidth != step.panelWidth)
      return refuse("two contractions have panels of different widths");
    panelWidth = std::max(panelWidth, step.panelWidth);
    uint64_t depth = rankSize(chain.getStaticSize(step, depthAxis));
    if (depth == 0)
      return refuse("a reduction has no terms");
    if (!longest || depth > *longest) {
      longest = depth;
      chain.deepest = position;
    }
  }

  const Step &deepest = chain.getDeepest();
  uint64_t mostRows = 0;
  for (Axis axis : llvm::seq(chain.getColumnAxis())) {
    uint64_t rows = rankSize(chain.getStaticSize(deepest, axis));
    Chain trial = chain;
    trial.rowAxis = axis;
    if (rows >= mostRows &&
        (chain.rank == 2 || trial.findPanelOperand(deepest))) {
      mostRows = rows;
      chain.rowAxis = axis;
    }
  }
  return chain;
}

Verdict<Chain> findChain(Operation *contraction) {
  if (!isContraction(contraction))
    return refuse(
        "the target is not a linalg op on tensors that reduces two inputs");
  Value result = getUnblockedResult(cast<linalg::LinalgOp>(contraction));
  Verdict<Step> first = readStep(result);
  if (first.isRefused())
    return first.takeRefusal();
  Verdict<Chain> best = complete(growBackwards(std::move(*first)));

  SetVector<Value> reached;
  reached.insert(result);
  for (size_t next = 0; next < std::min(reached.size(), maxChainSteps);
       ++next) {
    if (reached[next].hasNUsesOrMore(maxChainSteps))
      continue;
    for (Operation *user : reached[next].getUsers()) {
      if (!isa<linalg::LinalgOp>(user) || user->getNumResults() != 1)
        continue;
      Verdict<Step> step = readStep(user->getResult(0));
      if (step.isRefused() || (step->reduces && !isContraction(user)) ||
          (step->reduces && step->operands.back().value != reached[next]) ||
          !reached.insert(step->result))
        continue;
      Chain grown = growBackwards(std::move(*step));
      if (!grown.produces(result) ||
          (!best.isRefused() && grown.steps.size() <= best->steps.size()))
        continue;
      if (Verdict<Chain> longer = complete(std::move(grown));
          !longer.isRefused())
        best = std::move(longer);
    }
  }
  return best;
}

void replaceChain(RewriterBase &rewriter, const Chain &chain,
                  Value replacement) {
  Value result = chain.getResult();
  if (replacement.getType() != result.getType())
    replacement = tensor::CastOp::create(rewriter, result.getLoc(),
                                         result.getType(), replacement);
  rewriter.replaceAllUsesWith(result, replacement);

  SetVector<Operation *> unused;
  unused.insert(result.getDefiningOp());
  while (!unused.empty()) {
    Operation *op = unused.pop_back_val();
    if (!isOpTriviallyDead(op))
      continue;
    for (Value operand : op->getOperands())
      if (Operation *producer = operand.getDefiningOp())
        unused.insert(producer);
    rewriter.eraseOp(op);
  }
}

} // namespace tenon
