#include "tenon/transform_ops/layout/LowerPacks.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "tenon/transform_ops/layout/ConstantLayout.h"
#include "tenon/transform_ops/layout/PackLowering.h"
#include "tenon/transform_ops/layout/TensorShapes.h"

using namespace mlir;

namespace tenon {

void LowerPacks::Options::read(OptionReader &reader) {
  reader.read("keep", keep);
  if (llvm::any_of(keep, [](int64_t position) { return position < 0; }))
    reader.reject("keep", "must list positions of operands, from 0");
}

bool LowerPacks::Options::keeps(OpOperand &operand) const {
  return llvm::is_contained(keep, operand.getOperandNumber());
}

static bool isOfConstant(linalg::PackOp pack) {
  return !traceConstant(pack.getResult()).isRefused();
}

static Refusal refuseConstant(linalg::PackOp pack) {
  return refuse("the pack of a constant is kept, for 'fold_constant_layout'")
      .note(pack, "the pack is here");
}

static Refusal refuseKept(OpOperand &operand) {
  return refuse("operand {0} is listed in 'keep'", operand.getOperandNumber())
      .note(operand.getOwner(), "of this op");
}

static Refusal refuseEncoding() {
  return refuse("the operands must be tensors with no encoding");
}

bool LowerPacks::isCandidate(Operation *op, const Options &) {
  // A pack that only linalg ops use is left to them.
  if (auto pack = dyn_cast<linalg::PackOp>(op))
    return !llvm::all_of(op->getUsers(), asRemappable) && !isOfConstant(pack);
  if (!isa<linalg::LinalgOp>(op) || isa<linalg::FillOp>(op))
    return isa<linalg::UnPackOp>(op);
  return llvm::any_of(op->getUsers(), llvm::IsaPred<linalg::UnPackOp>) ||
         llvm::any_of(op->getOperands(), [](Value operand) {
           return operand.getDefiningOp<linalg::PackOp>();
         });
}

std::optional<Refusal> LowerPacks::checkChain(OpResult result) {
  if (auto known = chainVerdicts.find(result); known != chainVerdicts.end())
    return known->second;
  SmallVector<Value> results;
  Verdict<InitChain> chain = planInitChain(result, results);
  std::optional<Refusal> refusal;
  if (chain.isRefused())
    refusal = chain.takeRefusal();
  for (Value member : results)
    chainVerdicts[member] = refusal;
  return refusal;
}

std::optional<Refusal> LowerPacks::checkOperand(OpOperand &operand,
                                                const Options &options) {
  auto op = cast<linalg::LinalgOp>(operand.getOwner());
  if (op.isDpsInit(&operand)) {
    if (std::optional<Refusal> refusal =
            checkChain(op.getTiedOpResult(&operand)))
      return refusal;
  } else {
    auto pack = operand.get().getDefiningOp<linalg::PackOp>();
    if (!pack)
      return Refusal();
    if (!isOnPlainTensors(pack))
      return refuseEncoding().note(pack, "this pack's are not");
    if (isOfConstant(pack))
      return refuseConstant(pack);
  }
  if (options.keeps(operand))
    return refuseKept(operand);
  return std::nullopt;
}

std::optional<Refusal> LowerPacks::checkStructured(Operation *op,
                                                   const Options &options) {
  if (!asRemappable(op))
    return refuse("the target is not a pack, an unpack, or a linalg op that "
                  "computes on tensors")
        .neverApplies();
  Refusal cause = refuse("no operand is packed and no result is unpacked");
  for (OpOperand &operand : op->getOpOperands()) {
    std::optional<Refusal> refusal = checkOperand(operand, options);
    if (!refusal)
      return std::nullopt;
    if (!refusal->reason.empty())
      cause = std::move(*refusal);
  }
  return cause;
}

std::optional<Refusal> LowerPacks::checkPack(linalg::PackOp pack,
                                             const Options &options) {
  if (isOfConstant(pack))
    return refuseConstant(pack);
  bool isView = movesNothing(pack);
  for (OpOperand &use : pack->getUses()) {
    Operation *user = use.getOwner();
    bool isRemappable = asRemappable(user);
    if (isRemappable && options.keeps(use))
      return refuseKept(use);
    if (isView || isa<tensor::DimOp>(user))
      continue;
    if (!isRemappable)
      return refuse("the pack moves data, and a user has no indexing map to "
                    "take the permutation")
          .note(user, "this op needs the blocked layout");
    if (std::optional<Refusal> refusal = checkOperand(use, options))
      return refusal;
  }
  return std::nullopt;
}

std::optional<Refusal> LowerPacks::checkUnpack(linalg::UnPackOp unpack,
                                               const Options &options) {
  std::optional<Refusal> refusal =
      refuse("the unpack moves data, and its source has no indexing map to "
             "take the permutation")
          .note(unpack.getSource().getLoc(), "the source is defined here");
  if (auto producer = asRemappable(unpack.getSource().getDefiningOp())) {
    OpOperand &init = *producer.getDpsInitOperand(
        cast<OpResult>(unpack.getSource()).getResultNumber());
    if (options.keeps(init))
      return refuseKept(init);
    refusal = checkOperand(init, options);
  }
  if (movesNothing(unpack))
    return std::nullopt;
  return refusal;
}

Verdict<LowerPacks::Plan> LowerPacks::analyze(Operation *target,
                                              const Options &options) {
  std::optional<Refusal> refusal;
  if (isa<linalg::PackOp, linalg::UnPackOp, linalg::LinalgOp>(target) &&
      !isOnPlainTensors(target))
    refusal = refuseEncoding();
  else if (auto pack = dyn_cast<linalg::PackOp>(target))
    refusal = checkPack(pack, options);
  else if (auto unpack = dyn_cast<linalg::UnPackOp>(target))
    refusal = checkUnpack(unpack, options);
  else
    refusal = checkStructured(target, options);
  if (refusal)
    return std::move(*refusal);
  return Plan{target, options};
}

void LowerPacks::commit(Plan &plan, RewriterBase &rewriter,
                        Produced &produced) {
  for (Operation *op :
       PackLowering(*this, plan.options, rewriter).run(plan.target))
    produced.add(0, op);
}

void LowerPacks::notifyOperationErased(Operation *op) {
  for (Value result : op->getResults())
    chainVerdicts.erase(result);
  pads.erase(op);
  reached.erase(op);
}

} // namespace tenon
