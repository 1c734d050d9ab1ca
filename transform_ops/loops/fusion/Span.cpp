#include "tenon/transform_ops/loops/fusion/Span.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;

namespace tenon {

using Number = LinearForm::Number;

/// Edges that are further apart count as unrelated, so offsets stay small.
constexpr int64_t maxDistance = int64_t(1) << 40;

static Interval getLimits(Type type) {
  unsigned width = ConstantIntRanges::getStorageBitwidth(type);
  return {Number(llvm::minIntN(width)), Number(llvm::maxIntN(width))};
}

Edge Edge::of(const AppliedMap &bound, Extreme extreme,
              ArrayRef<LinearForm> forms, Type type, IndexAlgebra &algebra) {
  Interval limits = getLimits(type), all{limits.high, limits.low};
  for (const LinearForm &form : forms) {
    auto [low, high] = algebra.getInterval(form);
    all.low = std::min(all.low, std::max(low, limits.low));
    all.high = std::max(all.high, std::min(high, limits.high));
  }
  return {bound, extreme, type, SmallVector<LinearForm, 1>(forms), all};
}

Edge Edge::operator+(int64_t more) const {
  Edge moved = *this;
  for (LinearForm &form : moved.forms)
    form = form + more;
  moved.interval = {interval.low + more, interval.high + more};
  moved.offset += more;
  return moved;
}

std::optional<int64_t> Edge::getDistanceFrom(const Edge &other) const {
  if (forms.size() != other.forms.size() ||
      (forms.size() > 1 && extreme != other.extreme))
    return std::nullopt;
  LinearForm gap = forms.front() - other.forms.front();
  for (auto [own, rival] : llvm::zip(forms, other.forms))
    if (own - rival != gap)
      return std::nullopt;
  return abs(gap.constant) < maxDistance ? gap.getConstant() : std::nullopt;
}

bool Edge::fitsType() const { return getLimits(type).contains(interval); }

Verdict<Span> Span::of(CountedLoop loop, IndexAlgebra &algebra) {
  if (Verdict<CountedLoop> checked = CountedLoop::get(loop);
      checked.isRefused())
    return checked.takeRefusal();
  std::optional<InductionRange> range = algebra.getRange(loop.getIndex());
  if (!range || range->upper.empty())
    return refuse("an unsigned bound may be past the greatest signed value")
        .note(loop, "this is the loop");
  CountedRange given = loop.getRange();
  Type type = loop.getIndex().getType();
  return Span{
      {Edge::of(given.lower, Extreme::Greatest, range->lower, type, algebra)},
      {Edge::of(given.upper, Extreme::Least, range->upper, type, algebra)}};
}

Span Span::operator+(int64_t offset) const {
  Span moved = *this;
  for (Edge &edge : llvm::concat<Edge>(moved.lower, moved.upper))
    edge = edge + offset;
  return moved;
}

EdgeOrder::EdgeOrder(IndexAlgebra &algebra, Operation *place)
    : scenario(algebra), now(scenario.addExecution(nullptr)) {
  scenario.requireReached(now, place);
}

bool EdgeOrder::isAtMost(const Edge &a, const Edge &b) {
  if (std::optional<int64_t> distance = b.getDistanceFrom(a))
    return *distance >= 0;
  auto isBelowB = [&](const LinearForm &low) {
    auto isAbove = [&](const LinearForm &high) {
      return !scenario.allowsNegative(scenario.at(now, high - low));
    };
    return b.extreme == Extreme::Least ? llvm::all_of(b.forms, isAbove)
                                       : llvm::any_of(b.forms, isAbove);
  };
  return a.extreme == Extreme::Least ? llvm::any_of(a.forms, isBelowB)
                                     : llvm::all_of(a.forms, isBelowB);
}

bool EdgeOrder::isWithin(const Span &span, int64_t length) {
  for (const Edge &lower : span.lower)
    for (const Edge &upper : span.upper)
      if (isAtMost(upper, lower + length))
        return true;
  return false;
}

void EdgeOrder::prune(SmallVectorImpl<Edge> &edges, Extreme extreme) {
  auto beats = [&](const Edge &a, const Edge &b) {
    return extreme == Extreme::Least ? isAtMost(a, b) : isAtMost(b, a);
  };
  SmallVector<Edge, 1> kept;
  for (const Edge &edge : edges) {
    if (llvm::any_of(kept, [&](Edge &other) { return beats(other, edge); }))
      continue;
    llvm::erase_if(kept, [&](Edge &other) { return beats(edge, other); });
    kept.push_back(edge);
  }
  edges = std::move(kept);
}

std::optional<Span> EdgeOrder::simplify(Span span) {
  if (isWithin(span, 0))
    return std::nullopt;
  prune(span.lower, Extreme::Greatest);
  prune(span.upper, Extreme::Least);
  return span;
}

Value EdgeEmitter::createValue(const Edge &edge) {
  auto number = [&](const Number &value) -> Value {
    APInt bits(ConstantIntRanges::getStorageBitwidth(edge.type), int64_t(value),
               /*isSigned=*/true, /*implicitTrunc=*/true);
    return arith::ConstantOp::create(builder, location,
                                     builder.getIntegerAttr(edge.type, bits));
  };
  const auto &[map, operands] = edge.bound;
  Value value = edge.bound.getValue();
  if (value && edge.offset == 0)
    return value;
  if (edge.forms.size() == 1 && edge.forms[0].isConstant() && edge.fitsType())
    return number(edge.forms[0].constant);
  if (!value && map.getNumResults() == 1)
    value = affine::AffineApplyOp::create(builder, location, map, operands);
  else if (!value && edge.extreme == Extreme::Least)
    value = affine::AffineMinOp::create(builder, location, map, operands);
  else if (!value)
    value = affine::AffineMaxOp::create(builder, location, map, operands);
  if (edge.offset == 0)
    return value;

  Interval limits = getLimits(edge.type);
  if (edge.offset > 0 && !edge.fitsType())
    value = arith::MinSIOp::create(builder, location, value,
                                   number(limits.high - edge.offset));
  else if (!edge.fitsType())
    value = arith::MaxSIOp::create(builder, location, value,
                                   number(limits.low - edge.offset));
  return arith::AddIOp::create(builder, location, value,
                               number(Number(edge.offset)));
}

Value EdgeEmitter::createValue(ArrayRef<Edge> edges, Extreme extreme) {
  Value value = createValue(edges.front());
  for (const Edge &edge : edges.drop_front()) {
    Value rival = createValue(edge);
    if (extreme == Extreme::Least)
      value = arith::MinSIOp::create(builder, location, value, rival);
    else
      value = arith::MaxSIOp::create(builder, location, value, rival);
  }
  return value;
}

AppliedMap EdgeEmitter::toBound(Value value) const {
  if (!isAffine)
    return value;
  AppliedMap bound(builder.getDimIdentityMap(), value);
  affine::canonicalizeMapAndOperands(&bound.map, &bound.operands);
  return bound;
}

AppliedMap EdgeEmitter::createBound(ArrayRef<Edge> edges, Extreme extreme) {
  if (!isAffine)
    return createValue(edges, extreme);
  SmallVector<AffineExpr> results;
  SmallVector<Value> dims, symbols;
  for (const Edge &edge : edges) {
    bool isInline =
        edge.fitsType() && (edge.forms.size() == 1 || edge.extreme == extreme);
    Value value = isInline ? edge.bound.getValue() : createValue(edge);
    const auto &[map, operands] = value ? toBound(value) : edge.bound;
    for (AffineExpr result :
         map.shiftDims(dims.size()).shiftSymbols(symbols.size()).getResults())
      results.push_back(result + (isInline ? edge.offset : 0));
    llvm::append_range(dims, ArrayRef(operands).take_front(map.getNumDims()));
    llvm::append_range(symbols,
                       ArrayRef(operands).drop_front(map.getNumDims()));
  }
  AppliedMap bound(AffineMap::get(dims.size(), symbols.size(), results,
                                  builder.getContext()),
                   dims);
  bound.operands.append(symbols);
  affine::canonicalizeMapAndOperands(&bound.map, &bound.operands);
  return bound;
}

} // namespace tenon
