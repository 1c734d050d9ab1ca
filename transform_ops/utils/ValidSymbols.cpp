#include "tenon/transform_ops/utils/ValidSymbols.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;

namespace tenon {

static Value hideIfDimension(OpBuilder &builder, Location loc, Value index) {
  if (affine::isValidSymbol(index) || !affine::isValidDim(index))
    return index;
  return arith::AddIOp::create(builder, loc, index,
                               arith::ConstantIndexOp::create(builder, loc, 0));
}

Value keepValidAsSymbol(OpBuilder &builder, Value replaced, Value value) {
  if (llvm::none_of(replaced.getUsers(),
                    llvm::IsaPred<affine::AffineApplyOp>) ||
      affine::isValidDim(replaced))
    return value;
  return hideIfDimension(builder, replaced.getLoc(), value);
}

void mendAffineApply(RewriterBase &rewriter, affine::AffineApplyOp apply) {
  unsigned dimCount = apply.getAffineMap().getNumDims();
  Region *scope = affine::getAffineScope(apply);
  for (OpOperand &symbol : apply->getOpOperands().drop_front(dimCount)) {
    if (affine::isValidSymbol(symbol.get(), scope))
      continue;
    rewriter.setInsertionPoint(apply);
    Value plain = hideIfDimension(rewriter, apply.getLoc(), symbol.get());
    if (plain != symbol.get())
      rewriter.modifyOpInPlace(apply, [&] { symbol.set(plain); });
  }
}

void replaceLoop(RewriterBase &rewriter, Operation *loop, ValueRange results) {
  SmallVector<Value> replacements;
  for (auto [old, result] : llvm::zip(loop->getResults(), results))
    replacements.push_back(keepValidAsSymbol(rewriter, old, result));
  rewriter.replaceOp(loop, replacements);
}

} // namespace tenon
