#include "tenon/transform_ops/specialize/BranchShapes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/TypeUtilities.h"
#include "tenon/transform_ops/specialize/StaticShapes.h"

using namespace mlir;

namespace tenon {

constexpr int maxCasts = 16;

/// MLIR folds a chain of casts into one, which must then be valid too.
static bool wasCastFromOtherThan(Value source, Type type) {
  for (int casts = 0; casts < maxCasts; ++casts) {
    Operation *op = source.getDefiningOp();
    if (!isa_and_present<tensor::CastOp, memref::CastOp>(op))
      break;
    source = op->getOperand(0);
    if (failed(verifyCompatibleShape(source.getType(), type)))
      return true;
  }
  return false;
}

void BranchShapes::add(const Quantity &size, Attribute constant) {
  auto *known = views.find(size.value);
  ShapedType type = known != views.end()
                        ? known->second.type
                        : cast<ShapedType>(size.value.getType());
  SmallVector<int64_t> shape(type.getShape());
  int64_t number = cast<IntegerAttr>(constant).getInt();
  // A size of 0 stays dynamic, as no slice of a static one verifies.
  if (number <= 0)
    return;
  shape[*size.dimension] = number;
  type = type.clone(shape);
  if (!wasCastFromOtherThan(size.value, type))
    views[size.value].type = type;
}

void BranchShapes::createStaticCasts(RewriterBase &rewriter,
                                     Location location) {
  for (auto &[source, view] : views)
    view.sharp = createShapeCast(rewriter, location, view.type, source);
}

void BranchShapes::createDynamicCasts(RewriterBase &rewriter, Location location,
                                      IRMapping &mapping) {
  for (auto &[source, view] : views) {
    view.blunt =
        createShapeCast(rewriter, location, source.getType(), view.sharp);
    mapping.map(source, view.blunt);
  }
}

void BranchShapes::measureSources(RewriterBase &rewriter) {
  for (auto &[source, view] : views)
    for (Operation *user : llvm::to_vector(view.blunt.getUsers())) {
      if (!isa<tensor::DimOp, memref::DimOp>(user))
        continue;
      std::optional<Quantity> size = Quantity::findSize(user->getResult(0));
      if (size && !view.type.isDynamicDim(*size->dimension)) {
        rewriter.setInsertionPoint(user);
        rewriter.replaceOpWithNewOp<arith::ConstantIndexOp>(
            user, view.type.getDimSize(*size->dimension));
        continue;
      }
      rewriter.modifyOpInPlace(
          user, [&, &source = source] { user->setOperand(0, source); });
    }
}

void BranchShapes::eraseUnusedCasts(RewriterBase &rewriter) {
  for (View &view : llvm::make_second_range(views))
    if (view.blunt.use_empty()) {
      rewriter.eraseOp(view.blunt.getDefiningOp());
      rewriter.eraseOp(view.sharp.getDefiningOp());
    }
}

} // namespace tenon
