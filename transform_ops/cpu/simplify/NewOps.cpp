#include "tenon/transform_ops/cpu/simplify/NewOps.h"

#include "tenon/transform_ops/cpu/nest/Replacement.h"

using namespace mlir;

namespace tenon::cpu {

Value createGeneric(OpBuilder &builder, Location location, ValueRange inputs,
                    Value init, ArrayRef<AffineMap> maps, ScalarBuilder body) {
  SmallVector<utils::IteratorType> kinds;
  for (unsigned loop : llvm::seq(maps.back().getNumDims()))
    kinds.push_back(maps.back().isFunctionOfDim(loop)
                        ? utils::IteratorType::parallel
                        : utils::IteratorType::reduction);
  return linalg::GenericOp::create(
             builder, location, init.getType(), inputs, init, maps, kinds,
             [&](OpBuilder &inner, Location, ValueRange arguments) {
               linalg::YieldOp::create(inner, location, body(inner, arguments));
             })
      .getResult(0);
}

Value createEmptyAs(OpBuilder &builder, Value tensor, Type element) {
  IndexSpace space(builder.getContext());
  auto empty = createEmptyLike(builder, tensor, space);
  empty.setType(cast<RankedTensorType>(empty.getType()).clone(element));
  return empty;
}

Value mapElements(OpBuilder &builder, Value tensor, Type element,
                  ScalarBuilder body) {
  AffineMap same = builder.getMultiDimIdentityMap(
      cast<ShapedType>(tensor.getType()).getRank());
  return createGeneric(builder, tensor.getLoc(), tensor,
                       createEmptyAs(builder, tensor, element), {same, same},
                       body);
}

void makeGeneric(RewriterBase &rewriter, Operation *op) {
  if (isa<linalg::GenericOp, linalg::MapOp, linalg::ReduceOp>(op))
    return;
  auto named = cast<linalg::LinalgOp>(op);
  rewriter.setInsertionPoint(op);
  auto generic = linalg::GenericOp::create(
      rewriter, op->getLoc(), op->getResultTypes(), named.getDpsInputs(),
      named.getDpsInits(), named.getIndexingMapsArray(),
      named.getIteratorTypesArray());
  rewriter.inlineRegionBefore(op->getRegion(0), generic.getRegion(),
                              generic.getRegion().end());
  rewriter.replaceOp(op, generic);
}

AffineMap splitLoop(AffineMap map, unsigned loop, int64_t size) {
  AffineExpr run = getAffineDimExpr(loop, map.getContext());
  AffineExpr step = getAffineDimExpr(map.getNumDims(), map.getContext());
  return map.replace(run, run * size + step, map.getNumDims() + 1, 0);
}

} // namespace tenon::cpu
