#include "tenon/transform_ops/loops/vectorize/LaneGroup.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Index/IR/IndexOps.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Interfaces/InferIntRangeInterface.h"

using namespace mlir;

namespace tenon {

using Operands = LaneGroup::Operands;

static std::optional<int64_t> getConstant(const Lanes &lanes) {
  APInt value;
  if (lanes.isUniform() && matchPattern(lanes.first, m_ConstantInt(&value)))
    return value.trySExtValue();
  return std::nullopt;
}

static unsigned getWidth(Type type) {
  return ConstantIntRanges::getStorageBitwidth(type);
}

/// Strides have 64 bits, so they say too little about wider integers.
static bool isLinear(const Lanes &lanes) {
  return lanes.first && getWidth(lanes.first.getType()) <= 64;
}

/// `first`, with the strides of `base` plus `factor` times those of `term`.
static Lanes withStrides(Value first, const Lanes &base, const Lanes &term,
                         int64_t factor) {
  Lanes sum = Lanes::uniform(first);
  for (size_t dim :
       llvm::seq(std::max(base.strides.size(), term.strides.size())))
    sum.strides.push_back(base.getStride(dim) +
                          uint64_t(factor) * term.getStride(dim));
  return sum;
}

Lanes LaneGroup::add(const Lanes &lhs, const Lanes &rhs) const {
  if (!isLinear(lhs) || !isLinear(rhs))
    return apply<arith::AddIOp>(lhs, rhs);
  return withStrides(b.createOrFold<arith::AddIOp>(lhs.first, rhs.first), lhs,
                     rhs, 1);
}

Lanes LaneGroup::subtract(const Lanes &lhs, const Lanes &rhs) const {
  if (!isLinear(lhs) || !isLinear(rhs))
    return apply<arith::SubIOp>(lhs, rhs);
  return withStrides(b.createOrFold<arith::SubIOp>(lhs.first, rhs.first), lhs,
                     rhs, -1);
}

Lanes LaneGroup::multiply(const Lanes &lhs, const Lanes &rhs) const {
  for (auto [term, other] : {std::pair(&lhs, &rhs), {&rhs, &lhs}})
    if (std::optional<int64_t> factor = getConstant(*other);
        factor && isLinear(*term))
      return withStrides(b.createOrFold<arith::MulIOp>(lhs.first, rhs.first),
                         *other, *term, *factor);
  return apply<arith::MulIOp>(lhs, rhs);
}

static Lanes createIndex(const LaneGroup &group, int64_t value) {
  return Lanes::uniform(arith::ConstantIndexOp::create(group.b, value));
}

/// Makes the disabled lanes divide by one.
static Lanes protectDivisor(const LaneGroup &group, const Lanes &divisor) {
  if (!group.mask || getConstant(divisor).value_or(0) > 0)
    return divisor;
  Value vector = group.toVector(divisor);
  return Lanes::varying(group.b.createOrFold<arith::SelectOp>(
      group.mask, vector, createNumber(group.b, vector.getType(), 1)));
}

static Lanes divide(const LaneGroup &group, AffineExprKind kind,
                    const Lanes &dividend, const Lanes &divisor) {
  if (kind == AffineExprKind::CeilDiv)
    return group.apply<arith::CeilDivSIOp>(dividend, divisor);
  bool isMod = kind == AffineExprKind::Mod;
  int64_t constant = getConstant(divisor).value_or(0);
  if (constant > 0 && llvm::isPowerOf2_64(constant))
    return isMod ? group.apply<arith::AndIOp>(dividend,
                                              createIndex(group, constant - 1))
                 : group.apply<arith::ShRSIOp>(
                       dividend, createIndex(group, llvm::Log2_64(constant)));
  Lanes quotient = group.apply<arith::FloorDivSIOp>(dividend, divisor);
  return isMod ? group.subtract(dividend, group.multiply(quotient, divisor))
               : quotient;
}

static Lanes evaluateExpr(const LaneGroup &group, AffineExpr expr,
                          unsigned dimCount, Operands operands) {
  if (auto constant = dyn_cast<AffineConstantExpr>(expr))
    return createIndex(group, constant.getValue());
  if (auto dim = dyn_cast<AffineDimExpr>(expr))
    return operands[dim.getPosition()];
  if (auto symbol = dyn_cast<AffineSymbolExpr>(expr))
    return operands[dimCount + symbol.getPosition()];
  auto binary = cast<AffineBinaryOpExpr>(expr);
  Lanes lhs = evaluateExpr(group, binary.getLHS(), dimCount, operands);
  Lanes rhs = evaluateExpr(group, binary.getRHS(), dimCount, operands);
  if (expr.getKind() == AffineExprKind::Add)
    return group.add(lhs, rhs);
  if (expr.getKind() == AffineExprKind::Mul)
    return group.multiply(lhs, rhs);
  // An affine divisor is positive wherever the division runs.
  if (group.mask)
    rhs = rhs.isUniform()
              ? group.apply<arith::MaxSIOp>(rhs, createIndex(group, 1))
              : protectDivisor(group, rhs);
  return divide(group, expr.getKind(), lhs, rhs);
}

SmallVector<Lanes> LaneGroup::evaluate(AffineMap map, Operands operands) const {
  SmallVector<Lanes> results;
  for (AffineExpr result : map.getResults())
    results.push_back(evaluateExpr(*this, result, map.getNumDims(), operands));
  return results;
}

static bool isDivision(Operation *op) {
  return isa<arith::DivSIOp, arith::DivUIOp, arith::RemSIOp, arith::RemUIOp,
             arith::CeilDivSIOp, arith::CeilDivUIOp, arith::FloorDivSIOp>(op);
}

/// Ranges prove nothing here, since disabled lanes run past the loop's bounds.
/// Integer powers may divide, and LLVM has no vector form of them.
bool isHarmless(Operation *op) {
  return op->hasTrait<OpTrait::Elementwise>() &&
         op->hasTrait<OpTrait::Vectorizable>() && isPure(op) &&
         !isDivision(op) && !isa<math::IPowIOp, math::FPowIOp>(op);
}

static std::optional<Lanes> runLinear(const LaneGroup &group, Operation *op,
                                      Operands operands) {
  if (isa<arith::AddIOp, index::AddOp>(op) && llvm::all_of(operands, isLinear))
    return group.add(operands[0], operands[1]);
  if (isa<arith::SubIOp, index::SubOp>(op) && llvm::all_of(operands, isLinear))
    return group.subtract(operands[0], operands[1]);
  if (isa<arith::MulIOp, index::MulOp>(op) && llvm::all_of(operands, isLinear))
    return group.multiply(operands[0], operands[1]);
  if (!isa<arith::ShLIOp, arith::IndexCastOp, arith::IndexCastUIOp>(op) ||
      !isLinear(operands[0]))
    return std::nullopt;

  Lanes result = operands[0];
  Type type = op->getResult(0).getType();
  if (isa<arith::ShLIOp>(op)) {
    uint64_t shift = getConstant(operands[1]).value_or(-1);
    if (shift >= getWidth(type))
      return std::nullopt;
    return group.multiply(result, Lanes::uniform(createNumber(
                                      group.b, type, uint64_t(1) << shift)));
  }
  // Dropping high bits keeps the strides, as extending would not.
  if (getWidth(type) > getWidth(result.getElementType()))
    return std::nullopt;
  result.first = group.b.createOrFold<arith::IndexCastOp>(type, result.first);
  return result;
}

static Operation *cloneWith(OpBuilder &builder, Operation *op,
                            ValueRange operands) {
  Operation *copy = op->clone();
  copy->setOperands(operands);
  return builder.insert(copy);
}

static Value reshape(ImplicitLocOpBuilder &b, Value vector, Shape shape) {
  if (cast<VectorType>(vector.getType()).getShape() == shape)
    return vector;
  return b.createOrFold<vector::ShapeCastOp>(
      withShape(cast<VectorType>(vector.getType()), shape), vector);
}

static Values runOnVectors(const LaneGroup &group, Operation *op,
                           Operands operands) {
  Values vectors;
  for (const Lanes &operand : operands) {
    bool isDivisor = isDivision(op) && !vectors.empty();
    vectors.push_back(
        group.toVector(isDivisor ? protectDivisor(group, operand) : operand));
  }
  // MLIR lowers an op with two results only on vectors of one dimension.
  SmallVector<int64_t> shape(group.shape);
  if (op->getNumResults() > 1)
    shape = {llvm::product_of(group.shape)};
  for (Value &vector : vectors)
    vector = reshape(group.b, vector, shape);
  Values results;
  for (Value result : cloneWith(group.b, op, vectors)->getResults()) {
    result.setType(VectorType::get(shape, result.getType()));
    results.push_back(reshape(group.b, result, group.shape));
  }
  return results;
}

static Values runLaneByLane(const LaneGroup &group, Operation *op,
                            Operands operands) {
  ImplicitLocOpBuilder &b = group.b;
  int64_t count = llvm::product_of(group.shape);
  Value mask = group.mask ? reshape(b, group.mask, count) : nullptr;
  Values sources, inits;
  for (const Lanes &operand : operands)
    sources.push_back(operand.isUniform()
                          ? operand.first
                          : reshape(b, group.toVector(operand), count));
  for (Type type : op->getResultTypes())
    inits.push_back(createNumber(b, VectorType::get(count, type), 0));

  auto runLane = [&](Value index, ValueRange carried) {
    OpFoldResult lane = index;
    auto extract = [&](Value source) -> Value {
      if (!source || !isa<VectorType>(source.getType()))
        return source;
      return vector::ExtractOp::create(b, source, lane);
    };
    return createIf(b, extract(mask), carried, [&] {
      Operation *copy = cloneWith(b, op, llvm::map_to_vector(sources, extract));
      Values updated;
      for (auto [result, vector] : llvm::zip(copy->getResults(), carried))
        updated.push_back(vector::InsertOp::create(b, result, vector, lane));
      return updated;
    });
  };
  Values results = createLaneLoop(b, count, inits, runLane);
  for (Value &result : results)
    result = reshape(b, result, group.shape);
  return results;
}

SmallVector<Lanes> LaneGroup::run(Operation *op, Operands operands) const {
  if (std::optional<Lanes> result = runLinear(*this, op, operands))
    return {*result};
  return llvm::map_to_vector(isHarmless(op) || isDivision(op)
                                 ? runOnVectors(*this, op, operands)
                                 : runLaneByLane(*this, op, operands),
                             Lanes::varying);
}

} // namespace tenon
