#include "tenon/transform_ops/loops/reorder/Parameters.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "tenon/analysis/index/IndexAlgebra.h"
#include "tenon/analysis/safety/Speculation.h"
#include "tenon/transform_ops/utils/ValidSymbols.h"
#include "llvm/ADT/MapVector.h"

using namespace mlir;

namespace tenon {

constexpr size_t maxDefinitions = 64;

bool isAvailableAhead(Value value, Operation *nest) {
  llvm::SmallSetVector<Value, 8> sources;
  sources.insert(value);
  for (size_t next = 0; next < sources.size(); ++next) {
    if (!isDefinedInside(sources[next], nest))
      continue;
    Operation *op = sources[next].getDefiningOp();
    if (!op || next >= maxDefinitions || !isArithmetic(op) || findHazard(op))
      return false;
    sources.insert_range(op->getOperands());
  }
  return true;
}

Value computeAhead(OpBuilder &builder, Value value, Operation *nest,
                   IRMapping &copies) {
  if (isDefinedInside(value, nest) && !copies.contains(value)) {
    for (Value operand : value.getDefiningOp()->getOperands())
      computeAhead(builder, operand, nest, copies);
    builder.clone(*value.getDefiningOp(), copies);
  }
  return copies.lookupOrDefault(value);
}

/// Works next to the definition, where the result can be an affine symbol.
static Value toIndex(OpBuilder &builder, Value value, bool freezes) {
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointAfterValue(value);
  Location loc = value.getLoc();
  if (freezes && value.getType().isIndex())
    value =
        arith::IndexCastOp::create(builder, loc, builder.getI64Type(), value);
  if (freezes)
    value = LLVM::FreezeOp::create(builder, loc, value);
  if (value.getType().isIndex())
    return value;
  return arith::IndexCastOp::create(builder, loc, builder.getIndexType(),
                                    value);
}

void replaceNest(RewriterBase &rewriter, Operation *nest,
                 ArrayRef<Parameter> parameters, NestBuilder build) {
  llvm::SmallMapVector<Value, Parameter, 4> merged;
  for (const Parameter &parameter : parameters) {
    Parameter &all = merged[parameter.value];
    all.isTested |= parameter.isTested;
    all.isUnsigned |= parameter.isUnsigned;
    all.isFrozen |= parameter.isFrozen;
  }

  rewriter.setInsertionPoint(nest);
  Location loc = nest->getLoc();
  IRMapping copies, indices;
  Value areSmall;
  auto require = [&](arith::CmpIPredicate predicate, Value index,
                     int64_t limit) {
    Value holds = arith::CmpIOp::create(
        rewriter, loc, predicate, index,
        arith::ConstantIndexOp::create(rewriter, loc, limit));
    areSmall = areSmall ? arith::AndIOp::create(rewriter, loc, areSmall, holds)
                        : holds;
  };
  for (auto &[value, parameter] : merged) {
    Value index = toIndex(rewriter, computeAhead(rewriter, value, nest, copies),
                          parameter.isFrozen);
    indices.map(value, index);
    if (parameter.isTested)
      require(arith::CmpIPredicate::sle, index, Parameter::testedLimit);
    if (parameter.isTested || parameter.isUnsigned)
      require(arith::CmpIPredicate::sge, index,
              parameter.isUnsigned ? 0 : -Parameter::testedLimit);
  }
  if (!areSmall)
    return replaceLoop(rewriter, nest, build(indices));

  auto test = scf::IfOp::create(rewriter, loc, nest->getResultTypes(), areSmall,
                                /*addThenBlock=*/true, /*addElseBlock=*/true);
  test->setDiscardableAttr(smallBoundsAttrName, rewriter.getUnitAttr());
  rewriter.setInsertionPointToEnd(test.elseBlock());
  scf::YieldOp::create(rewriter, loc, rewriter.clone(*nest)->getResults());
  rewriter.setInsertionPointToEnd(test.thenBlock());
  SmallVector<Value> results = build(indices);
  rewriter.setInsertionPointToEnd(test.thenBlock());
  scf::YieldOp::create(rewriter, loc, results);
  rewriter.setInsertionPointAfter(test);
  replaceLoop(rewriter, nest, test.getResults());
}

} // namespace tenon
