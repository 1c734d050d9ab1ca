#include "tenon/transform_ops/cpu/kernels/DotStep.h"

#include "mlir/Dialect/Utils/StructuredOpsUtils.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;

namespace tenon::cpu {

DotStep::DotStep(ElementBuilder &elements, linalg::LinalgOp op,
                 Operation *product, AffineExpr term)
    : elements(elements), op(op), product(product), term(term),
      terms(elements.rewriter, elements.location, elements.space,
            getStatic(elements.space.getCount(term)),
            elements.space.getCount(term)) {}

Value DotStep::read(unsigned input, const Indices &loops, const Lanes &lanes) {
  IndexSpace &space = elements.space;
  RewriterBase &rewriter = elements.rewriter;
  Access access = accessOperand(op->getOpOperand(input), loops, space);
  SmallVector<int64_t> shape{terms.width};
  const Lanes *flat = &terms;
  Substitution position{{term, terms.variable}};
  if (dependsOn(access.indices, lanes.variable)) {
    if (!interleaved.contains(lanes.variable))
      interleaved.try_emplace(lanes.variable, rewriter, elements.location,
                              space, lanes.width * terms.width,
                              space.simplify(lanes.active * terms.width));
    flat = &interleaved.at(lanes.variable);
    position = {{lanes.variable, flat->variable.floorDiv(terms.width)},
                {term, flat->variable % terms.width}};
    shape.insert(shape.begin(), lanes.width);
  }
  access.indices = space.substitute(access.indices, position);
  Value narrow = elements.widen(elements.read(access, *flat), *flat);
  narrow = rewriter.createOrFold<vector::ShapeCastOp>(
      elements.location, VectorType::get(shape, getElementTypeOrSelf(narrow)),
      narrow);
  Operation *extension = product->getOperand(input).getDefiningOp();
  return clone(rewriter, extension,
               VectorType::get(shape, product->getResult(0).getType()), narrow)
      ->getResult(0);
}

Value DotStep::add(Value sums, const Indices &loops, const Lanes &lanes) {
  Value left = read(0, loops, lanes), right = read(1, loops, lanes);
  RewriterBase &rewriter = elements.rewriter;
  auto hasLanes = [](Value side) {
    return cast<VectorType>(side.getType()).getRank() == 2;
  };
  if (!hasLanes(left) && !hasLanes(right))
    right = vector::BroadcastOp::create(
        rewriter, elements.location,
        VectorType::get({lanes.width, terms.width},
                        getElementTypeOrSelf(right)),
        right);
  AffineExpr both[] = {rewriter.getAffineDimExpr(0),
                       rewriter.getAffineDimExpr(1)};
  auto getIndices = [&](Value side) {
    return ArrayRef(both).drop_front(!hasLanes(side));
  };
  return vector::ContractionOp::create(
      rewriter, product->getLoc(), left, right, sums,
      ArrayRef<ArrayRef<AffineExpr>>{getIndices(left), getIndices(right),
                                     both[0]},
      ArrayRef{vector::IteratorType::parallel,
               vector::IteratorType::reduction});
}

} // namespace tenon::cpu
