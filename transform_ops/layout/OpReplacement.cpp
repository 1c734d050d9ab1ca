#include "tenon/transform_ops/layout/OpReplacement.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "tenon/transform_ops/layout/TensorShapes.h"

using namespace mlir;

namespace tenon {

linalg::GenericOp moveIntoGeneric(RewriterBase &rewriter, linalg::LinalgOp op,
                                  ValueRange operands, ArrayRef<AffineMap> maps,
                                  ArrayRef<utils::IteratorType> iterators) {
  ValueRange inits = operands.take_back(op.getNumDpsInits());
  auto generic = linalg::GenericOp::create(
      rewriter, op.getLoc(), TypeRange(inits), operands.drop_back(inits.size()),
      inits, maps, iterators);
  for (NamedAttribute attribute : op->getDiscardableAttrs())
    if (attribute.getName() !=
        linalg::LinalgDialect::kMemoizedIndexingMapsAttrName)
      generic->setDiscardableAttr(attribute.getName(), attribute.getValue());
  rewriter.inlineRegionBefore(op->getRegion(0), generic.getRegion(),
                              generic.getRegion().end());
  return generic;
}

static void addDefiningOps(llvm::SetVector<Operation *> &ops,
                           ValueRange values) {
  for (Value value : values)
    if (Operation *op = value.getDefiningOp())
      ops.insert(op);
}

static bool isScaffolding(Operation *op) {
  if (auto generic = dyn_cast<linalg::GenericOp>(op))
    return generic.isSingleInputOutput() &&
           llvm::hasSingleElement(*generic.getBody());
  return op->hasTrait<OpTrait::ConstantLike>() ||
         isa<linalg::PackOp, linalg::FillOp, linalg::TransposeOp,
             linalg::CopyOp, tensor::EmptyOp, tensor::DimOp, tensor::CastOp,
             tensor::ExpandShapeOp, tensor::CollapseShapeOp,
             affine::AffineApplyOp>(op);
}

void eraseUnused(RewriterBase &rewriter, llvm::SetVector<Operation *> pending) {
  while (!pending.empty()) {
    Operation *op = pending.pop_back_val();
    if (!isScaffolding(op))
      continue;
    Value destination = getDestination(op);
    if (destination &&
        llvm::all_of(op->getUsers(), llvm::IsaPred<tensor::DimOp>))
      rewriter.replaceAllUsesWith(op->getResult(0), destination);
    if (!op->use_empty())
      continue;
    addDefiningOps(pending, op->getOperands());
    rewriter.eraseOp(op);
  }
}

void replaceAndClean(RewriterBase &rewriter, Operation *op,
                     ValueRange replacements) {
  llvm::SetVector<Operation *> sources;
  addDefiningOps(sources, op->getOperands());
  rewriter.replaceOp(op, replacements);
  eraseUnused(rewriter, std::move(sources));
}

} // namespace tenon
