#include "tenon/transform_ops/loops/fusion/Guard.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IntegerSet.h"

using namespace mlir;

namespace tenon {

using Predicate = arith::CmpIPredicate;

Guard Guard::of(Span part, const Span &whole, bool inAffineLoop) {
  if (whole.upper.size() > 1)
    return {std::move(part), /*isAffine=*/false};
  const Edge &start = whole.lower.front(), &end = whole.upper.front();
  bool isAffine =
      inAffineLoop && end.interval.high - start.interval.low <= INT64_MAX;
  // The guard runs only if the loop's end is past its start.
  for (Edge &edge : llvm::concat<Edge>(part.lower, part.upper)) {
    std::optional<int64_t> fromStart = edge.getDistanceFrom(start);
    std::optional<int64_t> fromEnd = edge.getDistanceFrom(end);
    if (fromStart)
      edge.interval.high =
          std::min(edge.interval.high, end.interval.high - 1 + *fromStart);
    if (fromEnd)
      edge.interval.low =
          std::max(edge.interval.low, start.interval.low + 1 + *fromEnd);
    isAffine &= fromStart.value_or(-1) >= 0 || fromEnd.value_or(1) <= 0;
  }
  return {std::move(part), isAffine};
}

static Operation *createAffineIf(EdgeEmitter &emitter, const Span &span,
                                 Value index, TypeRange types, bool hasElse) {
  OpBuilder &builder = emitter.builder;
  SmallVector<AffineExpr> constraints;
  SmallVector<Value> dims{index}, symbols;
  auto add = [&](ArrayRef<Edge> edges, Extreme extreme) {
    if (edges.empty())
      return;
    auto [map, operands] = emitter.createBound(edges, extreme);
    AffineExpr own = builder.getAffineDimExpr(0);
    for (AffineExpr edge :
         map.shiftDims(dims.size()).shiftSymbols(symbols.size()).getResults())
      constraints.push_back(extreme == Extreme::Least ? edge - 1 - own
                                                      : own - edge);
    llvm::append_range(dims, ArrayRef(operands).take_front(map.getNumDims()));
    llvm::append_range(symbols,
                       ArrayRef(operands).drop_front(map.getNumDims()));
  };
  add(span.lower, Extreme::Greatest);
  add(span.upper, Extreme::Least);
  auto set = IntegerSet::get(dims.size(), symbols.size(), constraints,
                             SmallVector<bool>(constraints.size(), false));
  dims.append(symbols);
  affine::canonicalizeSetAndOperands(&set, &dims);
  return affine::AffineIfOp::create(builder, emitter.location, types, set, dims,
                                    hasElse);
}

static Operation *createScfIf(EdgeEmitter &emitter, const Span &span,
                              Value index, TypeRange types, bool hasElse) {
  OpBuilder &builder = emitter.builder;
  Value condition;
  auto add = [&](ArrayRef<Edge> edges, Predicate predicate) {
    for (const Edge &edge : edges) {
      Value holds = arith::CmpIOp::create(builder, emitter.location, predicate,
                                          index, emitter.createValue(edge));
      condition = condition ? arith::AndIOp::create(builder, emitter.location,
                                                    condition, holds)
                            : holds;
    }
  };
  add(span.lower, Predicate::sge);
  add(span.upper, Predicate::slt);
  return scf::IfOp::create(builder, emitter.location, types, condition,
                           hasElse);
}

Operation *Guard::createBranch(OpBuilder &builder, Location location,
                               Value index, TypeRange types,
                               bool hasElse) const {
  EdgeEmitter emitter{builder, location, isAffine};
  return (isAffine ? createAffineIf : createScfIf)(emitter, span, index, types,
                                                   hasElse);
}

SmallVector<Value> Guard::build(OpBuilder &builder, Location location,
                                Value index, ValueRange otherwise,
                                BodyBuilder buildBody) const {
  if (span.lower.empty() && span.upper.empty())
    return buildBody();
  Operation *branch = createBranch(builder, location, index,
                                   otherwise.getTypes(), !otherwise.empty());
  OpBuilder::InsertionGuard restore(builder);
  builder.setInsertionPointToStart(&branch->getRegion(0).front());
  SmallVector<Value> yielded = buildBody();
  if (otherwise.empty())
    return {};
  for (auto [arm, values] :
       {std::pair<unsigned, ValueRange>(0, yielded), {1, otherwise}}) {
    builder.setInsertionPointToEnd(&branch->getRegion(arm).front());
    if (isAffine)
      affine::AffineYieldOp::create(builder, location, values);
    else
      scf::YieldOp::create(builder, location, values);
  }
  return branch->getResults();
}

} // namespace tenon
