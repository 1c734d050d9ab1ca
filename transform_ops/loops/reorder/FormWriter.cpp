#include "tenon/transform_ops/loops/reorder/FormWriter.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "tenon/transform_ops/utils/ValidSymbols.h"

using namespace mlir;

namespace tenon {

AffineExpr FormWriter::write(const LinearForm &form) const {
  AffineExpr sum = getAffineConstantExpr(0, context);
  for (const auto &[position, number] : form.terms) {
    const IterationSpace::Unknown &unknown = space.getUnknowns()[position];
    AffineExpr own = getAffineDimExpr(position, context);
    auto factor = int64_t(number);
    if (unknown.divisor)
      own = write(unknown.dividend).floorDiv(unknown.divisor);
    for (const Dimension &dimension : dimensions) {
      if (dimension.variable != position)
        continue;
      own = own - write(dimension.origin);
      if (factor % dimension.step == 0)
        factor /= dimension.step;
      else
        own = own.floorDiv(dimension.step);
    }
    sum = sum + own * factor;
  }
  return sum + int64_t(form.constant);
}

AffineMap FormWriter::toMap(ArrayRef<AffineExpr> results) const {
  return simplifyAffineMap(
      AffineMap::get(space.getUnknowns().size(), 0, results, context));
}

AppliedMap applyToUsed(AffineMap map, ValueRange operands) {
  llvm::SmallBitVector unusedDims = getUnusedDimsBitVector(map);
  llvm::SmallBitVector unusedSymbols = getUnusedSymbolsBitVector(map);
  unsigned dimCount = map.getNumDims();
  SmallVector<Value> used;
  for (unsigned position : llvm::seq(map.getNumInputs()))
    if (!(position < dimCount ? unusedDims[position]
                              : unusedSymbols[position - dimCount]))
      used.push_back(operands[position]);
  map = compressSymbols(compressDims(map, unusedDims), unusedSymbols);
  affine::canonicalizeMapAndOperands(&map, &used);
  return {map, used};
}

AppliedMap express(OpBuilder &builder, const IterationSpace &space,
                   ArrayRef<LinearForm> forms, const IRMapping &parameters,
                   const IRMapping &copies) {
  SmallVector<Dimension> dimensions;
  for (auto [position, level] : llvm::enumerate(space.getLevels()))
    dimensions.push_back({level.variable, level.origin, level.step, position});
  FormWriter writer{space, dimensions, builder.getContext()};
  AffineMap map = writer.toMap(llvm::map_to_vector(
      forms, [&](const LinearForm &form) { return writer.write(form); }));

  SmallVector<Value> operands;
  for (const IterationSpace::Unknown &unknown : space.getUnknowns())
    operands.push_back(parameters.lookupOrNull(unknown.parameter.value));
  for (const IterationSpace::Level &level : space.getLevels()) {
    if (!map.isFunctionOfDim(level.variable))
      continue;
    Value &index = operands[level.variable] =
        copies.lookup(level.loop.getIndex());
    if (!index.getType().isIndex())
      index = arith::IndexCastOp::create(builder, index.getLoc(),
                                         builder.getIndexType(), index);
  }
  return applyToUsed(map, operands);
}

CountedLoop createLoop(OpBuilder &builder, CountedLoop model, bool isAffine,
                       const AppliedMap &lower, const AppliedMap &upper,
                       int64_t step, ValueRange inits) {
  Location loc = model->getLoc();
  auto buildNothing = [](OpBuilder &, Location, Value, ValueRange) {};
  if (isAffine)
    return CountedLoop(affine::AffineForOp::create(
        builder, loc, lower.operands, lower.map, upper.operands, upper.map,
        step, inits, buildNothing));
  Value from = createGreatest(builder, loc, lower);
  Value to = createLeast(builder, loc, upper);
  Value by = arith::ConstantIndexOp::create(builder, loc, step);
  if (!model.getIndex().getType().isIndex())
    return CountedLoop(
        scf::ForOp::create(builder, loc, from, to, by, inits, buildNothing));
  return CountedLoop(cast<ForLoopOpInterface>(model.getOperation())
                         .createEmptyLoop(builder, {from, to, by}, inits));
}

SmallVector<Value> copyBody(OpBuilder &builder, CountedLoop loop,
                            IRMapping &copies) {
  for (Operation &op : loop.getBody()->without_terminator())
    builder.clone(op, copies);
  return llvm::map_to_vector(loop.getYielded(), [&](Value value) {
    return copies.lookupOrDefault(value);
  });
}

void closeLoops(OpBuilder &builder, ArrayRef<Operation *> loops,
                ValueRange values) {
  for (Operation *loop : llvm::reverse(loops)) {
    CountedLoop(loop).createYield(builder, values);
    values = loop->getResults();
  }
  builder.setInsertionPointAfter(loops.front());
}

Value toIndexOf(OpBuilder &builder, CountedLoop loop, Value value) {
  Value index = loop.getIndex();
  if (index.getType() != value.getType())
    value = arith::IndexCastOp::create(builder, loop->getLoc(), index.getType(),
                                       value);
  return keepValidAsSymbol(builder, index, value);
}

} // namespace tenon
