// TOSA's shape ops become arithmetic on `index`, at each op that takes a shape.

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "tenon/transform_ops/cpu/lowering/tosa/TosaDraft.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace tenon {

/// The entries of the shape that `op` computes from those of its operands.
static Sizes evaluate(TosaDraft &draft, Operation *op,
                      ArrayRef<Sizes> operands) {
  Sizes entries;
  auto eachPair = [&](auto kind) {
    for (auto [left, right] : llvm::zip(operands[0], operands[1]))
      entries.push_back(draft.compute<decltype(kind)>(left, right));
  };
  auto divide = [&](auto kind) {
    if (llvm::any_of(operands[1], isZeroInteger))
      draft.reject("a shape is divided by zero");
    eachPair(kind);
  };
  // The bits that `entry - less` needs, and `more`.
  auto countBits = [&](int64_t less, int64_t more) {
    for (OpFoldResult entry : operands[0]) {
      Value bits = draft.createOrFold<arith::IndexCastOp>(
          draft.location, draft.getI64Type(),
          draft.index(draft.compute<arith::SubIOp>(entry, less)));
      Value zeros = draft.createOrFold<arith::IndexCastOp>(
          draft.location, draft.getIndexType(),
          draft.createOrFold<math::CountLeadingZerosOp>(draft.location, bits));
      entries.push_back(
          draft.compute<arith::SubIOp>(draft.getIndexAttr(64 + more), zeros));
    }
  };
  TypeSwitch<Operation *>(op)
      .Case([&](tosa::ConstShapeOp constant) {
        for (const APInt &entry : constant.getValues())
          entries.push_back(draft.getIndexAttr(entry.getSExtValue()));
      })
      .Case([&](tosa::DimOp dim) {
        if (!draft.accepts(dim.getInput1()))
          return;
        Value tensor = draft.input(dim.getInput1());
        if (draft.hasAxis(tensor, dim.getAxis()))
          entries.push_back(draft.size(tensor, dim.getAxis()));
      })
      .Case([&](tosa::ConcatShapeOp) {
        for (const Sizes &part : operands)
          entries.append(part);
      })
      .Case([&](tosa::SliceShapeOp slice) {
        if (!draft.accepts(slice.getStart()))
          return;
        OpFoldResult start =
            Draft::simplify(draft.createOrFold<arith::IndexCastOp>(
                draft.location, draft.getIndexType(),
                draft.scalar(slice.getStart())));
        int count = cast<tosa::shapeType>(slice.getType()).getRank();
        for (int i = 0; i < count && !operands[0].empty(); ++i) {
          Value at = draft.index(draft.compute<arith::AddIOp>(start, i));
          Value entry = draft.index(operands[0][0]);
          for (auto [position, other] : llvm::enumerate(operands[0]))
            entry = draft.createOrFold<arith::SelectOp>(
                draft.location,
                draft.createOrFold<arith::CmpIOp>(
                    draft.location, arith::CmpIPredicate::eq, at,
                    draft.index(static_cast<int64_t>(position))),
                draft.index(other), entry);
          entries.push_back(Draft::simplify(entry));
        }
      })
      .Case([&](tosa::AddShapeOp) { eachPair(arith::AddIOp()); })
      .Case([&](tosa::SubShapeOp) { eachPair(arith::SubIOp()); })
      .Case([&](tosa::MulShapeOp) { eachPair(arith::MulIOp()); })
      .Case([&](tosa::MaxShapeOp) { eachPair(arith::MaxSIOp()); })
      .Case([&](tosa::MinShapeOp) { eachPair(arith::MinSIOp()); })
      .Case([&](tosa::DivFloorShapeOp) { divide(arith::FloorDivSIOp()); })
      .Case([&](tosa::DivCeilShapeOp) { divide(arith::CeilDivSIOp()); })
      .Case([&](tosa::ModShapeOp) { divide(arith::RemSIOp()); })
      .Case([&](tosa::Log2FloorShapeOp) { countBits(0, -1); })
      .Case([&](tosa::Log2CeilShapeOp) { countBits(1, 0); })
      .Case([&](tosa::Exp2ShapeOp) {
        for (OpFoldResult entry : operands[0])
          entries.push_back(
              draft.compute<arith::ShLIOp>(draft.getIndexAttr(1), entry));
      })
      .Default([&](Operation *) {
        draft.reject("a shape comes from '{0}'", op->getName().getStringRef());
      });
  return entries;
}

Sizes TosaDraft::shape(Value operand, int64_t count) {
  DenseMap<Value, Sizes> known;
  Values pending{operand};
  while (!pending.empty() && !isRejected()) {
    Value next = pending.back();
    Operation *op = next.getDefiningOp();
    if (!op) {
      reject("a shape is the argument of a block");
      break;
    }
    SmallVector<Sizes> operands;
    for (Value part : op->getOperands()) {
      if (known.contains(part))
        operands.push_back(known[part]);
      else if (isa<tosa::shapeType>(part.getType()))
        pending.push_back(part);
    }
    if (pending.back() != next)
      continue;
    pending.pop_back();
    if (!known.contains(next))
      known[next] = evaluate(*this, op, operands);
  }
  Sizes entries = known.lookup(operand);
  if (static_cast<int64_t>(entries.size()) != count)
    reject("a shape has {0} entries, not {1}", entries.size(), count);
  entries.resize(count, getIndexAttr(1));
  return entries;
}

} // namespace tenon
