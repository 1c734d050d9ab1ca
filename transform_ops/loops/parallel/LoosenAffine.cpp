#include "tenon/transform_ops/loops/parallel/LoosenAffine.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/IntegerSet.h"
#include "tenon/analysis/index/AffineSymbols.h"
#include "tenon/analysis/memory/Access.h"
#include "tenon/transform_ops/loops/common/CountedLoop.h"

using namespace mlir;
using namespace mlir::affine;

namespace tenon {

Operation *findRigidAffineOp(Operation *loop) {
  Operation *found = nullptr;
  loop->walk([&](Operation *op) {
    if (!needsAffineOperands(op) ||
        isa<AffineForOp, AffineIfOp, AffinePrefetchOp>(op) ||
        Subscripts::of(op))
      return;
    if (llvm::any_of(getAffineOperands(op), [&](Value operand) {
          return isDefinedInside(operand, loop) && !isValidSymbol(operand);
        }))
      found = op;
  });
  return found;
}

static SmallVector<Value> applyEach(OpBuilder &builder, Location location,
                                    AffineMap map, ValueRange operands) {
  SmallVector<Value> values;
  for (unsigned position : llvm::seq(map.getNumResults())) {
    AffineMap one = map.getSubMap(position);
    if (auto dim = dyn_cast<AffineDimExpr>(one.getResult(0))) {
      values.push_back(operands[dim.getPosition()]);
      continue;
    }
    SmallVector<Value> used(operands);
    canonicalizeMapAndOperands(&one, &used);
    values.push_back(builder.createOrFold<AffineApplyOp>(location, one, used));
  }
  return values;
}

static Operation *createAccess(OpBuilder &builder, Operation *op,
                               const Subscripts &given) {
  Location loc = op->getLoc();
  SmallVector<Value> at = applyEach(builder, loc, given.map, given.operands);
  Value memref = given.memref->get();
  if (isa<AffineLoadOp>(op))
    return memref::LoadOp::create(builder, loc, memref, at);
  if (isa<AffineStoreOp>(op))
    return memref::StoreOp::create(builder, loc, op->getOperand(0), memref, at);
  if (given.writes)
    return vector::StoreOp::create(builder, loc, op->getOperand(0), memref, at);
  return vector::LoadOp::create(
      builder, loc, cast<VectorType>(op->getResult(0).getType()), memref, at);
}

/// One comparison, which the analyses can read: no constraint is negative.
static Value createCondition(OpBuilder &builder, AffineIfOp op) {
  IntegerSet set = op.getIntegerSet();
  SmallVector<AffineExpr> margins(set.getConstraints());
  for (auto [margin, isEquality] :
       llvm::zip(set.getConstraints(), set.getEqFlags()))
    if (isEquality)
      margins.push_back(-margin);
  Location loc = op.getLoc();
  Value least =
      AffineMinOp::create(builder, loc,
                          AffineMap::get(set.getNumDims(), set.getNumSymbols(),
                                         margins, builder.getContext()),
                          op->getOperands());
  return arith::CmpIOp::create(builder, loc, arith::CmpIPredicate::sge, least,
                               arith::ConstantIndexOp::create(builder, loc, 0));
}

/// A twin with regions gets them without their blocks.
static Operation *createTwin(RewriterBase &rewriter, Operation *op) {
  Location loc = op->getLoc();
  if (std::optional<Subscripts> given = Subscripts::of(op))
    return createAccess(rewriter, op, *given);
  if (auto prefetch = dyn_cast<AffinePrefetchOp>(op))
    return memref::PrefetchOp::create(
        rewriter, loc, prefetch.getMemref(),
        applyEach(rewriter, loc, prefetch.getAffineMap(),
                  prefetch.getMapOperands()),
        prefetch.getIsWrite(), prefetch.getLocalityHint(),
        prefetch.getIsDataCache());
  if (auto branch = dyn_cast<AffineIfOp>(op))
    return scf::IfOp::create(rewriter, loc, op->getResultTypes(),
                             createCondition(rewriter, branch),
                             /*addThenBlock=*/false, /*addElseBlock=*/false);
  CountedLoop loop(op);
  Value lower = loop.createLower(rewriter), upper = loop.createUpper(rewriter);
  auto twin = scf::ForOp::create(
      rewriter, loc, lower, upper, loop.createStep(rewriter), loop.getInits(),
      [](OpBuilder &, Location, Value, ValueRange) {});
  rewriter.eraseBlock(twin.getBody());
  return twin;
}

void loosenAffineOps(RewriterBase &rewriter, Operation *scope) {
  SmallVector<Operation *> affineOps;
  scope->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (needsAffineOperands(op))
      affineOps.push_back(op);
  });
  for (Operation *op : affineOps) {
    if (llvm::all_of(getAffineOperands(op),
                     [](Value operand) { return isValidDim(operand); }))
      continue;
    rewriter.setInsertionPoint(op);
    Operation *twin = createTwin(rewriter, op);
    for (NamedAttribute attribute : op->getDiscardableAttrs())
      if (attribute.getName() != AffineLoadOp::getMapAttrStrName() &&
          attribute.getName() != AffineIfOp::getConditionAttrStrName())
        twin->setAttr(attribute.getName(), attribute.getValue());
    for (auto [from, to] : llvm::zip(op->getRegions(), twin->getRegions())) {
      rewriter.inlineRegionBefore(from, to, to.end());
      for (Block &block : to) {
        Operation *yield = block.getTerminator();
        rewriter.setInsertionPoint(yield);
        rewriter.replaceOpWithNewOp<scf::YieldOp>(yield, yield->getOperands());
      }
    }
    rewriter.replaceOp(op, twin);
  }
}

} // namespace tenon
