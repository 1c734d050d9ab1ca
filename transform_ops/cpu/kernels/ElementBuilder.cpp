#include "tenon/transform_ops/cpu/kernels/ElementBuilder.h"

#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;

namespace tenon::cpu {

ElementBuilder::Key ElementBuilder::makeKey(const void *head,
                                            ArrayRef<AffineExpr> indices) {
  Key key{head};
  for (AffineExpr index : indices)
    key.push_back(index.getAsOpaquePointer());
  return key;
}

Carried ElementBuilder::remember(Key key, function_ref<Carried()> build) {
  for (Scope &scope : scopes)
    if (auto found = scope.computed.find(key); found != scope.computed.end())
      return found->second;
  Carried values = build();
  return scopes.back().computed[std::move(key)] = values;
}

Carried ElementBuilder::inScope(function_ref<Carried()> build) {
  scopes.emplace_back();
  Carried results = build();
  finishGathers(scopes.pop_back_val().gathers, results);
  return results;
}

/// The expression without its constant term, and that term.
static std::pair<AffineExpr, int64_t> splitOffset(AffineExpr index) {
  auto sum = dyn_cast<AffineBinaryOpExpr>(index);
  AffineExpr last =
      sum && sum.getKind() == AffineExprKind::Add ? sum.getRHS() : index;
  int64_t offset = isa<AffineConstantExpr>(last) ? getStatic(last) : 0;
  return {index - offset, offset};
}

/// Four gathers that are adjacent in memory become loads and a transpose.
void ElementBuilder::finishGathers(ArrayRef<Gather> gathers, Carried &results) {
  OpBuilder::InsertionGuard guard(rewriter);
  std::map<Key, std::map<int64_t, size_t>> rows;
  auto findRow = [&](const Access &access) {
    Indices indices = access.indices;
    auto [start, offset] = splitOffset(indices.back());
    indices.back() = start;
    return std::pair(&rows[makeKey(access.tensor.getImpl(), indices)], offset);
  };
  for (auto [position, gather] : llvm::enumerate(gathers)) {
    auto [row, offset] = findRow(gather.access);
    row->emplace(offset, position);
  }
  // The first of any four to be needed is the first that this loop meets.
  SmallVector<Value> values(gathers.size());
  for (auto [position, gather] : llvm::enumerate(gathers)) {
    rewriter.setInsertionPoint(gather.placeholder);
    auto [row, offset] = findRow(gather.access);
    for (int64_t start = offset; start > offset - 4 && !values[position];
         --start) {
      auto four = llvm::seq(start, start + 4);
      if (!llvm::all_of(four,
                        [&, row = row](int64_t at) { return row->count(at); }))
        continue;
      for (auto [at, value] :
           llvm::zip(four, mover.loadTransposed(gathers[row->at(start)].access,
                                                gather.lanes)))
        if (!values[row->at(at)])
          values[row->at(at)] = value;
    }
    if (!values[position])
      values[position] = mover.load(gather.access, gather.lanes);
    llvm::replace(results, Value(gather.placeholder->getResult(0)),
                  values[position]);
    rewriter.replaceOp(gather.placeholder, values[position]);
  }
}

Value ElementBuilder::widen(Value value, const Lanes &lanes) {
  if (lanes.width == 1 || isa<VectorType>(value.getType()))
    return value;
  VectorType type = lanes.getType(value.getType());
  return remember({type.getAsOpaquePointer(), value.getImpl()}, [&] {
    return Carried{
        vector::BroadcastOp::create(rewriter, location, type, value)};
  })[0];
}

Value ElementBuilder::load(const Access &access, const Lanes &lanes) {
  if (SplatElementsAttr splat; matchPattern(access.tensor, m_Constant(&splat)))
    return arith::ConstantOp::create(rewriter, location,
                                     splat.getSplatValue<TypedAttr>());
  if (!mover.canTranspose(access, lanes))
    return mover.load(access, lanes);
  auto placeholder = ub::PoisonOp::create(
      rewriter, location, lanes.getType(getElementTypeOrSelf(access.tensor)));
  scopes.back().gathers.push_back({placeholder, access, lanes});
  return placeholder;
}

Value ElementBuilder::compute(const Access &access, const Lanes &lanes) {
  for (auto &[element, tensor] : overwritten)
    if (access == element)
      return mover.load({tensor, access.indices}, lanes);
  Operation *op = access.getProducer();
  const Member *member = nest.find(op);
  if (!member && !reads.inlined.contains(op))
    return load(access, lanes);
  if (isView(op))
    return read(stepThroughView(access, space), lanes);
  if (!member && isPiecewise(op))
    return readPiecewise(access, lanes);
  Indices loops = findLoops(access, space);
  return remember(makeKey(op, loops), [&] {
    return applyBody(cast<linalg::LinalgOp>(op), loops, lanes);
  })[cast<OpResult>(access.tensor).getResultNumber()];
}

Value ElementBuilder::read(const Access &access, const Lanes &lanes) {
  if (!isa<RankedTensorType>(access.tensor.getType()))
    return access.tensor;
  if (const Member *member = nest.find(access.getProducer());
      member && member->reduces())
    return readSum(cast<OpResult>(access.tensor));
  return remember(makeKey(access.tensor.getImpl(), access.indices),
                  [&] { return Carried{compute(access, lanes)}; })[0];
}

} // namespace tenon::cpu
