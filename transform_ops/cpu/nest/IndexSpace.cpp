// The way between the payload's values and expressions, in both directions.

#include "tenon/transform_ops/cpu/nest/IndexSpace.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "llvm/Support/SaveAndRestore.h"

#include <numeric>

using namespace mlir;

namespace tenon::cpu {

/// How many definitions are followed back from an index or a size.
constexpr int maxDepth = 48;
constexpr int maxNodes = 48;
constexpr int64_t maxConstant = int64_t{1} << 30;

Indices getVariables(ArrayRef<AffineExpr> expressions) {
  Indices variables;
  for (AffineExpr expression : expressions)
    expression.walk([&](AffineExpr part) {
      if (isa<AffineDimExpr>(part) && !llvm::is_contained(variables, part))
        variables.push_back(part);
    });
  return variables;
}

bool isTame(AffineExpr expression) {
  int nodes = 0;
  expression.walk([&](AffineExpr part) {
    auto constant = dyn_cast<AffineConstantExpr>(part);
    bool isHuge = constant && (constant.getValue() > maxConstant ||
                               constant.getValue() < -maxConstant);
    nodes += isHuge ? maxNodes : 1;
  });
  return nodes < maxNodes;
}

AffineExpr IndexSpace::addVariable(AffineExpr size) {
  counts.push_back(simplify(size));
  return getAffineDimExpr(counts.size() - 1, context);
}

AffineExpr IndexSpace::addSymbol(Symbol symbol) {
  symbols.push_back(symbol);
  return getAffineSymbolExpr(symbols.size() - 1, context);
}

Indices IndexSpace::compose(AffineMap map, ValueRange operands) {
  auto parts = llvm::map_to_vector(operands, [&](Value v) { return get(v); });
  Indices results;
  for (AffineExpr result : map.getResults())
    results.push_back(simplify(result.replaceDimsAndSymbols(
        ArrayRef(parts).take_front(map.getNumDims()),
        ArrayRef(parts).drop_front(map.getNumDims()))));
  return results;
}

IndexSpace::Symbol IndexSpace::describeOpaque(Value index) {
  Symbol symbol{{index, -1}, {}};
  Operation *op = index.getDefiningOp();
  Indices choices;
  if (isa_and_present<affine::AffineMinOp, affine::AffineMaxOp>(op)) {
    AffineMap map = op->getAttrOfType<AffineMapAttr>("map").getValue();
    if (map.getNumResults() && llvm::all_of(map.getResults(), isTame))
      choices = compose(map, op->getOperands());
  } else if (auto select = dyn_cast_if_present<arith::SelectOp>(op)) {
    choices = {get(select.getTrueValue()), get(select.getFalseValue())};
  }
  if (!choices.empty()) {
    symbol = {{index, -1}, getRange(choices[0]), 0};
    for (AffineExpr choice : choices) {
      auto [min, max] = getRange(choice);
      Range &range = symbol.range;
      range.min = isa<affine::AffineMaxOp>(op) ? std::max(range.min, min)
                                               : std::min(range.min, min);
      range.max = isa<affine::AffineMinOp>(op) ? std::min(range.max, max)
                                               : std::max(range.max, max);
      symbol.divisor = std::gcd(symbol.divisor, getDivisor(choice));
    }
    return symbol;
  }

  Operation *owner = op ? nullptr : index.getParentBlock()->getParentOp();
  auto counted = dyn_cast_if_present<scf::ForOp>(owner);
  if (counted ? counted.getUnsignedCmp()
              : !isa_and_present<scf::ForallOp>(owner))
    return symbol;
  auto loop = cast<LoopLikeOpInterface>(owner);
  unsigned position = cast<BlockArgument>(index).getArgNumber();
  if (position >= loop.getLoopInductionVars()->size())
    return symbol;
  AffineExpr lower = get((*loop.getLoopLowerBounds())[position]);
  int64_t end = getRange(get((*loop.getLoopUpperBounds())[position])).max;
  symbol.range = {getRange(lower).min, end - (end < Range::unbounded)};
  symbol.divisor = std::gcd(getDivisor(lower),
                            getDivisor(get((*loop.getLoopSteps())[position])));
  return symbol;
}

AffineExpr IndexSpace::describe(Value index) {
  if (depth > maxDepth)
    return addSymbol({{index, -1}, {}});
  if (auto apply = index.getDefiningOp<affine::AffineApplyOp>();
      apply && isTame(apply.getMap().getResult(0)))
    if (AffineExpr composed = compose(apply.getMap(), apply.getOperands())[0];
        isTame(composed))
      return composed;
  if (auto dim = index.getDefiningOp<tensor::DimOp>()) {
    auto type = dyn_cast<RankedTensorType>(dim.getSource().getType());
    int64_t position = dim.getConstantIndex().value_or(-1);
    if (type && position >= 0 && position < type.getRank())
      return getSize(dim.getSource(), position);
  }
  return addSymbol(describeOpaque(index));
}

AffineExpr IndexSpace::get(OpFoldResult index) {
  if (std::optional<int64_t> value = getConstantIntValue(index);
      value && (isa<Attribute>(index) || isTame(constant(*value))))
    return constant(*value);
  std::pair<Value, int> key{cast<Value>(index), -1};
  if (AffineExpr found = known.lookup(key))
    return found;
  llvm::SaveAndRestore deeper(depth, depth + 1);
  AffineExpr expression = describe(key.first);
  return known[key] = expression;
}

/// Null if the producer does not tell.
AffineExpr IndexSpace::traceSize(Value tensor, unsigned dimension) {
  Operation *op = tensor.getDefiningOp();
  if (auto empty = dyn_cast_if_present<tensor::EmptyOp>(op))
    return get(empty.getMixedSizes()[dimension]);
  if (auto slice = dyn_cast_if_present<tensor::ExtractSliceOp>(op)) {
    llvm::SmallBitVector dropped = slice.getDroppedDims();
    for (auto [position, size] : llvm::enumerate(slice.getMixedSizes()))
      if (!dropped[position] && dimension-- == 0)
        return get(size);
  }
  if (auto expand = dyn_cast_if_present<tensor::ExpandShapeOp>(op))
    return get(expand.getMixedOutputShape()[dimension]);
  if (auto collapse = dyn_cast_if_present<tensor::CollapseShapeOp>(op)) {
    AffineExpr product = constant(1);
    ReassociationIndices group = collapse.getReassociationIndices()[dimension];
    for (int64_t part : group)
      product = product * getSize(collapse.getSrc(), part);
    return product;
  }
  if (auto pad = dyn_cast_if_present<tensor::PadOp>(op))
    return get(pad.getMixedLowPad()[dimension]) +
           getSize(pad.getSource(), dimension) +
           get(pad.getMixedHighPad()[dimension]);
  if (auto concat = dyn_cast_if_present<tensor::ConcatOp>(op)) {
    AffineExpr sum = getSize(concat.getOperand(0), dimension);
    if (dimension == concat.getDim())
      for (Value input : concat.getInputs().drop_front())
        sum = sum + getSize(input, dimension);
    return sum;
  }
  if (isa_and_present<tensor::CastOp>(op) &&
      isa<RankedTensorType>(op->getOperand(0).getType()))
    return getSize(op->getOperand(0), dimension);
  if (auto filling = dyn_cast_if_present<DestinationStyleOpInterface>(op))
    return getSize(filling.getTiedOpOperand(cast<OpResult>(tensor))->get(),
                   dimension);
  return nullptr;
}

AffineExpr IndexSpace::getSize(Value tensor, unsigned dimension) {
  int64_t size = cast<ShapedType>(tensor.getType()).getDimSize(dimension);
  if (ShapedType::isStatic(size))
    return constant(size);
  std::pair<Value, int> key{tensor, dimension};
  if (AffineExpr found = known.lookup(key))
    return found;
  llvm::SaveAndRestore deeper(depth, depth + 1);
  AffineExpr traced = depth > maxDepth ? nullptr : traceSize(tensor, dimension);
  traced = traced && isTame(traced) ? simplify(traced)
                                    : addSymbol({key, {0, Range::unbounded}});
  return known[key] = traced;
}

AffineExpr IndexSpace::getLoopSize(linalg::LinalgOp op, unsigned loop) {
  // All of these are equal, so take the one that says the most.
  AffineExpr best;
  for (OpOperand &operand : llvm::reverse(op->getOpOperands()))
    for (auto [dimension, index] :
         llvm::enumerate(op.getMatchingIndexingMap(&operand).getResults()))
      if (index == getAffineDimExpr(loop, context))
        if (AffineExpr size = getSize(operand.get(), dimension);
            !best ||
            (isa<AffineConstantExpr>(size) && !isa<AffineConstantExpr>(best)))
          best = size;
  return best;
}

SmallVector<int64_t, 2> IndexSpace::getChoices(AffineExpr expression) const {
  if (auto value = dyn_cast<AffineConstantExpr>(expression))
    return {value.getValue()};
  auto symbol = dyn_cast<AffineSymbolExpr>(expression);
  if (!symbol || getMeaning(symbol).second >= 0)
    return {};
  if (auto select = getMeaning(symbol).first.getDefiningOp<arith::SelectOp>()) {
    std::optional<int64_t> first = getConstantIntValue(select.getTrueValue());
    std::optional<int64_t> second = getConstantIntValue(select.getFalseValue());
    if (first && second)
      return {*first, *second};
  }
  return {};
}

OpFoldResult IndexSpace::build(OpBuilder &builder, Location location,
                               AffineExpr expression) const {
  SmallVector<OpFoldResult> operands;
  auto asOperand = [&](Value value) {
    operands.push_back(value);
    return getAffineSymbolExpr(operands.size() - 1, context);
  };
  auto convert = [&](auto &self, AffineExpr part) -> AffineExpr {
    if (auto symbol = dyn_cast<AffineSymbolExpr>(part)) {
      auto [value, dimension] = getMeaning(symbol);
      return asOperand(dimension < 0 ? value
                                     : tensor::DimOp::create(builder, location,
                                                             value, dimension));
    }
    auto binary = dyn_cast<AffineBinaryOpExpr>(part);
    if (!binary)
      return part;
    if (binary.getKind() == AffineExprKind::Add ||
        isa<AffineConstantExpr>(binary.getRHS())) {
      AffineExpr left = self(self, binary.getLHS());
      return getAffineBinaryOpExpr(binary.getKind(), left,
                                   self(self, binary.getRHS()));
    }
    // Maps stay purely affine, since MLIR simplifies the others unreliably.
    Value left = buildValue(builder, location, binary.getLHS());
    Value right = buildValue(builder, location, binary.getRHS());
    if (binary.getKind() == AffineExprKind::Mul)
      return asOperand(arith::MulIOp::create(builder, location, left, right));
    if (binary.getKind() == AffineExprKind::CeilDiv)
      return asOperand(
          arith::CeilDivSIOp::create(builder, location, left, right));
    Value quotient =
        arith::FloorDivSIOp::create(builder, location, left, right);
    if (binary.getKind() == AffineExprKind::FloorDiv)
      return asOperand(quotient);
    Value whole = arith::MulIOp::create(builder, location, quotient, right);
    return asOperand(arith::SubIOp::create(builder, location, left, whole));
  };
  AffineExpr converted = convert(convert, simplify(expression));
  if (auto value = dyn_cast<AffineConstantExpr>(converted))
    return builder.getIndexAttr(value.getValue());
  if (isa<AffineSymbolExpr>(converted))
    return operands[0];
  return affine::makeComposedFoldedAffineApply(
      builder, location, AffineMap::get(0, operands.size(), converted),
      operands);
}

Value IndexSpace::buildValue(OpBuilder &builder, Location location,
                             AffineExpr expression) const {
  return getValueOrCreateConstantIndexOp(builder, location,
                                         build(builder, location, expression));
}

AffineExpr IndexSpace::buildMin(OpBuilder &builder, Location location,
                                AffineExpr first, AffineExpr second) {
  Range difference = getRange(simplify(first - second));
  if (difference.max <= 0 || difference.min >= 0)
    return simplify(difference.max <= 0 ? first : second);
  return get(affine::makeComposedFoldedAffineMin(
      builder, location, AffineMap::getMultiDimIdentityMap(2, context),
      {build(builder, location, first), build(builder, location, second)}));
}

AffineExpr IndexSpace::buildMax(OpBuilder &builder, Location location,
                                AffineExpr first, AffineExpr second) {
  Range difference = getRange(simplify(first - second));
  if (difference.max <= 0 || difference.min >= 0)
    return simplify(difference.max <= 0 ? second : first);
  return get(affine::makeComposedFoldedAffineMax(
      builder, location, AffineMap::getMultiDimIdentityMap(2, context),
      {build(builder, location, first), build(builder, location, second)}));
}

} // namespace tenon::cpu
