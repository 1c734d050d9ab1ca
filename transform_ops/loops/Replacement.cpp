#include "tenon/transform_ops/loops/Replacement.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;

namespace tenon {

Value keepValidAsSymbol(OpBuilder &builder, Value replaced, Value value) {
  if (!value.getType().isIndex() ||
      llvm::none_of(replaced.getUsers(), llvm::IsaPred<affine::AffineApplyOp>))
    return value;
  if (affine::isValidDim(replaced) || affine::isValidSymbol(value) ||
      !affine::isValidDim(value))
    return value;
  Location loc = replaced.getLoc();
  return arith::AddIOp::create(builder, loc, value,
                               arith::ConstantIndexOp::create(builder, loc, 0));
}

void replaceLoop(RewriterBase &rewriter, Operation *loop, ValueRange results) {
  SmallVector<Value> replacements;
  for (auto [old, result] : llvm::zip(loop->getResults(), results))
    replacements.push_back(keepValidAsSymbol(rewriter, old, result));
  rewriter.replaceOp(loop, replacements);
}

} // namespace tenon
