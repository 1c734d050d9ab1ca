// How an ElementBuilder runs the body of a linalg op on vectors.

#include "tenon/transform_ops/cpu/kernels/ElementBuilder.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;

namespace tenon::cpu {

/// One run of a body.
class BodyBuilder {
public:
  BodyBuilder(ElementBuilder &elements, linalg::LinalgOp op,
              const Indices &loops, const Lanes &lanes, ValueRange sums)
      : elements(elements), rewriter(elements.rewriter), space(elements.space),
        op(op), loops(loops), lanes(lanes), sums(sums) {}

  Carried run(Value wanted);

private:
  Value get(Value scalar);
  /// Null if the index varies among the lanes in no known way.
  AffineExpr getExpression(Value index);
  AffineExpr describe(Operation &inner);
  Value buildIndex(AffineExpr index);
  Carried cloneWith(Operation &inner, ValueRange operands);
  Carried applyToEachLane(Operation &inner, ValueRange operands);
  Carried apply(Operation &inner);

  ElementBuilder &elements;
  RewriterBase &rewriter;
  IndexSpace &space;
  linalg::LinalgOp op;
  const Indices &loops;
  const Lanes &lanes;
  ValueRange sums;
  DenseMap<Value, Value> values;
  /// Indices stay expressions as long as they can, so that a gather of adjacent
  /// elements is seen to be a load.
  DenseMap<Value, AffineExpr> expressions;
};

static bool isVector(Value value) { return isa<VectorType>(value.getType()); }

Value BodyBuilder::buildIndex(AffineExpr index) {
  Location location = elements.location;
  auto buildLane = [&](int64_t lane) {
    return space.buildValue(rewriter, location,
                            lanes.pick(index, lane, space)[0]);
  };
  if (!dependsOn(index, lanes.variable))
    return buildLane(0);
  std::optional<int64_t> slope = space.getSlope(index, lanes.variable);
  if (!slope)
    return elements.mover.assemble(lanes, buildLane);
  SmallVector<int64_t> steps;
  for (int64_t lane : llvm::seq(lanes.width))
    steps.push_back(lane * *slope);
  Value first = elements.widen(buildLane(0), lanes);
  return arith::AddIOp::create(
      rewriter, location, first,
      arith::ConstantOp::create(
          rewriter, location,
          DenseIntElementsAttr::get(lanes.getType(rewriter.getIndexType()),
                                    steps)));
}

Value BodyBuilder::get(Value scalar) {
  if (Value known = values.lookup(scalar))
    return known;
  if (AffineExpr index = expressions.lookup(scalar))
    return elements.remember(ElementBuilder::makeKey(nullptr, index),
                             [&] { return Carried{buildIndex(index)}; })[0];
  auto argument = dyn_cast<BlockArgument>(scalar);
  if (!argument || argument.getOwner() != op.getBlock())
    return scalar;
  int64_t position = argument.getArgNumber();
  if (!sums.empty() && position >= op.getNumDpsInputs())
    return sums[position - op.getNumDpsInputs()];
  return elements.read(accessOperand(op->getOpOperand(position), loops, space),
                       lanes);
}

AffineExpr BodyBuilder::getExpression(Value index) {
  if (AffineExpr known = expressions.lookup(index))
    return known;
  Value value = get(index);
  return isVector(value) ? nullptr : space.get(value);
}

/// An expression stands for an unbounded integer, but `addi` and `subi` wrap.
static bool mayWrap(Operation &sum, IndexSpace::Range left,
                    IndexSpace::Range right) {
  auto isSmall = [](IndexSpace::Range range) {
    return range.min > -range.unbounded && range.max < range.unbounded;
  };
  if (cast<arith::ArithIntegerOverflowFlagsInterface>(sum).hasNoSignedWrap() ||
      (isSmall(left) && isSmall(right)))
    return false;
  // These could wrap only to a negative or a huge index, which no gather reads.
  bool wrapsOutOfBounds = isSmall(right) || left.min >= 0 ||
                          (isa<arith::AddIOp>(sum) && right.min >= 0);
  return !wrapsOutOfBounds ||
         !llvm::all_of(sum.getUsers(), llvm::IsaPred<tensor::ExtractOp>);
}

/// Null unless the op gives an index that is a known function of the loops.
AffineExpr BodyBuilder::describe(Operation &inner) {
  if (auto index = dyn_cast<linalg::IndexOp>(inner))
    return loops[index.getDim()];
  auto apply = dyn_cast<affine::AffineApplyOp>(inner);
  if (!(apply || isa<arith::AddIOp, arith::SubIOp>(inner)) ||
      !inner.getResult(0).getType().isIndex())
    return nullptr;
  Indices operands;
  for (Value operand : inner.getOperands())
    operands.push_back(getExpression(operand));
  if (llvm::is_contained(operands, nullptr))
    return nullptr;
  AffineExpr index;
  if (apply) {
    AffineMap map = apply.getAffineMap();
    if (!map.getResult(0).isPureAffine() || !isTame(map.getResult(0)))
      return nullptr;
    index = map.getResult(0).replaceDimsAndSymbols(
        ArrayRef(operands).take_front(map.getNumDims()),
        ArrayRef(operands).drop_front(map.getNumDims()));
  } else {
    if (mayWrap(inner, space.getRange(operands[0]),
                space.getRange(operands[1])))
      return nullptr;
    index = isa<arith::AddIOp>(inner) ? operands[0] + operands[1]
                                      : operands[0] - operands[1];
  }
  index = space.simplify(index);
  return isTame(index) ? index : nullptr;
}

Carried BodyBuilder::cloneWith(Operation &inner, ValueRange operands) {
  SmallVector<Type> types(inner.getResultTypes());
  if (llvm::any_of(operands, isVector))
    for (Type &type : types)
      type = lanes.getType(type);
  Operation *copy = inner.clone();
  copy->setOperands(operands);
  for (auto [result, type] : llvm::zip(copy->getResults(), types))
    result.setType(type);
  if (op.getNumReductionLoops())
    elements.allowFusing(copy);
  return rewriter.insert(copy)->getResults();
}

/// A lane that is not active repeats the last one that is, so it cannot trap.
Carried BodyBuilder::applyToEachLane(Operation &inner, ValueRange operands) {
  SmallVector<Carried> byLane;
  for (int64_t lane : llvm::seq(lanes.width)) {
    if (lane && lanes.picks[lane] == lanes.picks[lane - 1])
      break;
    byLane.push_back(
        cloneWith(inner, llvm::map_to_vector(operands, [&](Value v) {
                    return elements.mover.extractLane(v, lane, lanes);
                  })));
  }
  Carried results;
  for (unsigned result : llvm::seq(inner.getNumResults()))
    results.push_back(elements.mover.assemble(
        lanes, [&](int64_t lane) { return byLane[lane][result]; }));
  return results;
}

Carried BodyBuilder::apply(Operation &inner) {
  if (auto extract = dyn_cast<tensor::ExtractOp>(inner)) {
    Access access{extract.getTensor(), {}};
    for (Value index : extract.getIndices())
      access.indices.push_back(getExpression(index));
    if (!llvm::is_contained(access.indices, nullptr))
      return {elements.read(access, lanes)};
  }
  ElementBuilder::Key key{&inner};
  SmallVector<Value> operands;
  for (Value operand : inner.getOperands())
    key.push_back(operands.emplace_back(get(operand)).getImpl());
  return elements.remember(key, [&] {
    if (llvm::none_of(operands, isVector))
      return cloneWith(inner, operands);
    bool couldTrap =
        !isSpeculatable(&inner) ||
        isa<arith::RemSIOp, arith::RemUIOp, arith::FloorDivSIOp>(inner);
    if (!OpTrait::hasElementwiseMappableTraits(&inner) ||
        (couldTrap && lanes.mask))
      return applyToEachLane(inner, operands);
    for (Value &operand : operands)
      operand = elements.widen(operand, lanes);
    return cloneWith(inner, operands);
  });
}

Carried BodyBuilder::run(Value wanted) {
  Operation *yield = op.getBlock()->getTerminator();
  for (Operation &inner : op.getBlock()->without_terminator()) {
    if (wanted && inner.getNumResults() &&
        inner.getResult(0) == yield->getOperand(0))
      continue;
    if (AffineExpr index = describe(inner)) {
      expressions[inner.getResult(0)] = index;
      continue;
    }
    for (auto [scalar, value] : llvm::zip(inner.getResults(), apply(inner)))
      values[scalar] = value;
  }
  if (wanted)
    return {get(wanted)};
  return llvm::map_to_vector(yield->getOperands(),
                             [&](Value scalar) { return get(scalar); });
}

void ElementBuilder::allowFusing(Operation *op) const {
  if (!fma || !isa<arith::MulFOp, arith::AddFOp>(op))
    return;
  auto flagged = cast<arith::ArithFastMathInterface>(op);
  arith::FastMathFlags flags = flagged.getFastMathFlagsAttr().getValue() |
                               arith::FastMathFlags::contract;
  op->setAttr(flagged.getFastMathAttrName(),
              arith::FastMathFlagsAttr::get(op->getContext(), flags));
}

Carried ElementBuilder::applyBody(linalg::LinalgOp op, const Indices &loops,
                                  const Lanes &lanes, ValueRange sums,
                                  Value wanted) {
  return BodyBuilder(*this, op, loops, lanes, sums).run(wanted);
}

} // namespace tenon::cpu
