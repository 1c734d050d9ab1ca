#include "tenon/transform_ops/cpu/nest/Combiner.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Matchers.h"
#include "tenon/transform_ops/cpu/nest/Views.h"

using namespace mlir;

namespace tenon::cpu {

Value Combiner::combine(OpBuilder &builder, Value sum, Value term) const {
  Location location = op->getLoc();
  // No sum is ever NaN here, so one instruction does.
  if (isa<arith::MaxNumFOp, arith::MinNumFOp>(op)) {
    Value wins = arith::CmpFOp::create(builder, location,
                                       isa<arith::MaxNumFOp>(op)
                                           ? arith::CmpFPredicate::OGT
                                           : arith::CmpFPredicate::OLT,
                                       term, sum);
    return arith::SelectOp::create(builder, location, wins, term, sum);
  }
  // The op's flags spoke of the sums in their old order.
  return builder
      .create(location, op->getName().getIdentifier(), {sum, term},
              sum.getType())
      ->getResult(0);
}

static TypedAttr findIntegerNeutral(Operation *op, Type type) {
  unsigned width = type.isIndex() ? IndexType::kInternalStorageBitWidth
                                  : type.getIntOrFloatBitWidth();
  if (isa<arith::AddIOp, arith::OrIOp, arith::XOrIOp, arith::MaxUIOp>(op))
    return IntegerAttr::get(type, APInt::getZero(width));
  if (isa<arith::AndIOp, arith::MinUIOp>(op))
    return IntegerAttr::get(type, APInt::getAllOnes(width));
  if (isa<arith::MulIOp>(op))
    return IntegerAttr::get(type, APInt(width, 1));
  if (isa<arith::MaxSIOp>(op))
    return IntegerAttr::get(type, APInt::getSignedMinValue(width));
  if (isa<arith::MinSIOp>(op))
    return IntegerAttr::get(type, APInt::getSignedMaxValue(width));
  return nullptr;
}

static TypedAttr findFloatNeutral(Operation *op, FloatType type) {
  const llvm::fltSemantics &semantics = type.getFloatSemantics();
  if (type.getWidth() < 16)
    return nullptr;
  if (isa<arith::AddFOp>(op))
    return FloatAttr::get(type, APFloat::getZero(semantics, /*Negative=*/true));
  if (isa<arith::MulFOp>(op))
    return FloatAttr::get(type, 1.0);
  bool isMax = isa<arith::MaximumFOp, arith::MaxNumFOp>(op);
  if (isMax || isa<arith::MinimumFOp, arith::MinNumFOp>(op))
    return FloatAttr::get(type, APFloat::getInf(semantics, isMax));
  return nullptr;
}

static bool startsFromNumber(linalg::LinalgOp op) {
  constexpr int maxViews = 16;
  Value start = op.getDpsInits()[0];
  for (int view = 0; view < maxViews && isView(start.getDefiningOp()); ++view)
    start = start.getDefiningOp()->getOperand(0);
  APFloat number(0.0);
  return matchPattern(start, m_ConstantFloat(&number)) && !number.isNaN();
}

Verdict<Combiner> findCombiner(linalg::LinalgOp op, bool reassociate) {
  Block *body = op.getBlock();
  Value sum = body->getArguments().back();
  Operation *last = body->getTerminator()->getOperand(0).getDefiningOp();
  if (op->getNumResults() != 1 || !sum.hasOneUse() ||
      *sum.user_begin() != last || last->getNumOperands() != 2 ||
      !last->hasOneUse() || !sum.getType().isIntOrIndexOrFloat())
    return refuse("the body does not combine one sum with one term")
        .neverApplies();
  auto floatType = dyn_cast<FloatType>(sum.getType());
  TypedAttr neutral = floatType ? findFloatNeutral(last, floatType)
                                : findIntegerNeutral(last, sum.getType());
  if (!neutral ||
      (isa<arith::MaxNumFOp, arith::MinNumFOp>(last) && !startsFromNumber(op)))
    return refuse("'{0}' cannot be split here", last->getName())
        .note(last, "this op combines the terms");
  if (floatType && !reassociate &&
      !isa<arith::MaximumFOp, arith::MinimumFOp>(last) &&
      !bitEnumContainsAll(cast<arith::ArithFastMathInterface>(last)
                              .getFastMathFlagsAttr()
                              .getValue(),
                          arith::FastMathFlags::reassoc))
    return refuse("another order could change the result; set 'reassociate'")
        .note(last, "this op combines the terms");
  return Combiner{last, last->getOperand(last->getOperand(0) == sum), neutral};
}

} // namespace tenon::cpu
