#include "tenon/transform_ops/cpu/simplify/FoldConstants.h"

#include "tenon/transform_ops/cpu/nest/Replacement.h"

using namespace mlir;

namespace tenon::cpu {

static bool isNeeded(OpOperand &operand) {
  auto op = cast<linalg::LinalgOp>(operand.getOwner());
  return isReadByBody(operand) ||
         (op.isDpsInit(&operand) && op.getNumReductionLoops());
}

bool FoldConstants::isCandidate(Operation *op, const Options &options) {
  return LinalgRule::isCandidate(op, options) && !isView(op) &&
         llvm::all_of(op->getOpOperands(), [](OpOperand &operand) {
           return !isNeeded(operand) ||
                  findViewed(operand.get()).getDefiningOp<arith::ConstantOp>();
         });
}

Verdict<FoldConstants::Plan> FoldConstants::analyze(Operation *target,
                                                    const Options &options) {
  if (std::optional<Refusal> refusal = checkRegular(target))
    return std::move(*refusal);
  auto op = cast<linalg::LinalgOp>(target);
  if (!isMemoryEffectFree(op))
    return refuse("the body has side effects");
  Verdict<Evaluation> evaluation =
      Evaluation::plan(op, op.getBlock()->back().getOperand(0));
  if (evaluation.isRefused())
    return evaluation.takeRefusal();
  if (options.maxOps < 0 ||
      evaluation->countOps() > static_cast<uint64_t>(options.maxOps))
    return refuse("it would take over {0} ops; raise 'max_ops'",
                  options.maxOps);
  auto type = cast<RankedTensorType>(op->getResult(0).getType());
  if (type.getNumElements() >
      std::max(smallConstantBytes, evaluation->getStoredBytes()) /
          getElementBytes(type))
    return refuse("the result would be larger than what it is computed from");
  return Plan{op, std::move(*evaluation)};
}

void FoldConstants::commit(Plan &plan, RewriterBase &rewriter,
                           Produced &produced) {
  auto type = cast<RankedTensorType>(plan.op->getResult(0).getType());
  AsmResourceBlob elements = allocateElements(type);
  char *next = elements.getMutableData().data();
  int64_t bytes = getElementBytes(type);
  plan.evaluation.run([&](Number value) {
    uint64_t bits = toBits(value, type.getElementType());
    std::memcpy(std::exchange(next, next + bytes), &bits, bytes);
  });
  rewriter.setInsertionPoint(plan.op);
  auto constant = arith::ConstantOp::create(
      rewriter, plan.op.getLoc(), toConstant(type, std::move(elements)));
  produced.add(0, constant);
  replaceAndPrune(rewriter, plan.op, constant.getResult());
}

} // namespace tenon::cpu
