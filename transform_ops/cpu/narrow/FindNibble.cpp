#include "tenon/transform_ops/cpu/narrow/FindNibble.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Interfaces/InferIntRangeInterface.h"
#include "tenon/transform_ops/cpu/simplify/Evaluation.h"

using namespace mlir;

namespace tenon::cpu {

static unsigned getWidth(Value value) {
  return ConstantIntRanges::getStorageBitwidth(value.getType());
}

/// The range of a large constant with few values; for any other, its type's.
static ConstantIntRanges measure(const ConstantReader &constant,
                                 unsigned width) {
  if (constant.size() <= smallConstantBytes)
    return ConstantIntRanges::maxRange(width);
  int64_t least = INT64_MAX, most = INT64_MIN;
  for (int64_t position : llvm::seq(constant.size())) {
    int64_t value = llvm::SignExtend64(constant[position].whole, width);
    least = std::min(least, value);
    most = std::max(most, value);
    if (static_cast<uint64_t>(most) - least >= nibbleValues)
      return ConstantIntRanges::maxRange(width);
  }
  return ConstantIntRanges::fromSigned(APInt(width, least, /*isSigned=*/true),
                                       APInt(width, most, /*isSigned=*/true));
}

/// The last integer with at most 16 values that all uses of `stored` pass
/// through.
static Nibble followRanges(linalg::LinalgOp op, Value stored,
                           const ConstantIntRanges &storedRange) {
  DenseMap<Value, ConstantIntRanges> ranges;
  ranges.try_emplace(stored, storedRange);
  // Such as a table of shifts.
  for (OpOperand *input : op.getDpsInputOperands())
    if (Value element = op.getMatchingBlockArgument(input);
        element.getType().isSignlessInteger() &&
        ConstantReader::find(input->get()))
      ranges.try_emplace(element,
                         ConstantIntRanges::maxRange(getWidth(element)));
  // The uses, by ops yet to come, of what depends on `stored`.
  size_t pending = stored.getNumUses();
  DenseSet<Value> dependent{stored};
  Nibble last;
  auto consider = [&](Value value) {
    const ConstantIntRanges &range = ranges.at(value);
    if (pending == value.getNumUses() && value.getType().isInteger() &&
        getWidth(value) <= 64 &&
        (range.smax() - range.smin()).ult(nibbleValues) &&
        range.smin().isSignedIntN(16))
      last = {value, range.smin().getSExtValue()};
  };
  consider(stored);
  for (Operation &inner : op.getBlock()->without_terminator()) {
    SmallVector<ConstantIntRanges> operands;
    for (Value operand : inner.getOperands()) {
      APInt known;
      if (operand.getDefiningOp<arith::ConstantOp>() &&
          matchPattern(operand, m_ConstantInt(&known)))
        operands.push_back(ConstantIntRanges::constant(known));
      else if (ranges.contains(operand))
        operands.push_back(ranges.at(operand));
    }
    size_t uses = llvm::count_if(
        inner.getOperands(), [&](Value v) { return dependent.contains(v); });
    if (auto index = dyn_cast<linalg::IndexOp>(inner))
      ranges.try_emplace(
          index, ConstantIntRanges::fromSigned(
                     APInt(64, 0),
                     APInt(64, op.getStaticLoopRanges()[index.getDim()] - 1)));
    if (!isa<arith::AndIOp, arith::OrIOp, arith::XOrIOp, arith::AddIOp,
             arith::SubIOp, arith::MulIOp, arith::ShLIOp, arith::ShRUIOp,
             arith::ShRSIOp, arith::ExtSIOp, arith::ExtUIOp, arith::TruncIOp,
             arith::IndexCastOp, arith::SelectOp, arith::CmpIOp>(inner) ||
        operands.size() != inner.getNumOperands()) {
      if (uses)
        break;
      continue;
    }
    Value result = inner.getResult(0);
    cast<InferIntRangeInterface>(inner).inferResultRanges(
        operands, [&](Value, const ConstantIntRanges &range) {
          ranges.try_emplace(result, range);
        });
    // MLIR's range of a masked value can be wider than the mask.
    if (isa<arith::AndIOp>(inner)) {
      APInt most = llvm::APIntOps::umin(operands[0].umax(), operands[1].umax());
      ranges.insert_or_assign(result,
                              ConstantIntRanges::fromUnsigned(
                                  APInt::getZero(getWidth(result)), most));
    }
    ranges.try_emplace(result, ConstantIntRanges::maxRange(getWidth(result)));
    if (!uses)
      continue;
    dependent.insert(result);
    pending += result.getNumUses() - uses;
    consider(result);
  }
  return last;
}

/// Whether the next op alone reads the tensor, and only its lowest four bits.
static bool isMaskedNext(Value tensor) {
  while (
      tensor.hasOneUse() &&
      isa<tensor::ExpandShapeOp, tensor::CollapseShapeOp>(*tensor.user_begin()))
    tensor = tensor.user_begin()->getResult(0);
  if (!tensor.hasOneUse())
    return false;
  OpOperand &use = *tensor.use_begin();
  auto next = dyn_cast<linalg::LinalgOp>(use.getOwner());
  return next && next.isDpsInput(&use) &&
         llvm::all_of(
             next.getMatchingBlockArgument(&use).getUsers(),
             [](Operation *user) {
               if (isa<arith::TruncIOp>(user))
                 return getWidth(user->getResult(0)) <= nibbleBits;
               return isa<arith::AndIOp>(user) &&
                      llvm::any_of(user->getOperands(), [](Value side) {
                        APInt mask;
                        return matchPattern(side, m_ConstantInt(&mask)) &&
                               mask.ult(nibbleValues);
                      });
             });
}

Nibble findNibble(OpOperand &stored, bool looksAtData) {
  auto op = cast<linalg::LinalgOp>(stored.getOwner());
  Value element = op.getMatchingBlockArgument(&stored);
  unsigned width = getWidth(element);
  Nibble nibble = followRanges(
      op, element,
      looksAtData ? measure(*ConstantReader::find(stored.get()), width)
                  : ConstantIntRanges::maxRange(width));
  Value result = op.getBlock()->back().getOperand(0);
  if (!nibble.value && result.getType().isSignlessInteger() &&
      result.hasOneUse() && isMaskedNext(op->getResult(0)))
    return {result, 0};
  return nibble;
}

} // namespace tenon::cpu
