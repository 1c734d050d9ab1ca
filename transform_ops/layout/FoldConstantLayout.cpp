#include "tenon/transform_ops/layout/FoldConstantLayout.h"

#include "mlir/IR/DialectResourceBlobManager.h"
#include "tenon/transform_ops/layout/OpReplacement.h"
#include "tenon/transform_ops/layout/TensorShapes.h"

using namespace mlir;

namespace tenon {

void FoldConstantLayout::Options::read(OptionReader &reader) {
  reader.read("max_growth", maxGrowth);
  if (maxGrowth < 0)
    reader.reject("max_growth", "must not be negative");
}

bool FoldConstantLayout::isCandidate(Operation *op, const Options &) {
  return isa<linalg::PackOp>(op) || matchTranspose(op);
}

Verdict<FoldConstantLayout::Plan>
FoldConstantLayout::analyze(Operation *target, const Options &options) {
  if (!isCandidate(target, options))
    return refuse("the target is not a pack or a transpose of a tensor")
        .neverApplies();
  Verdict<ConstantLayout> layout = traceConstant(target->getResult(0));
  if (layout.isRefused())
    return layout.takeRefusal();
  if (std::optional<Refusal> refusal =
          checkEvaluable(*layout, options.maxGrowth))
    return std::move(*refusal);
  return Plan{target, std::move(*layout)};
}

TypedAttr
FoldConstantLayout::evaluateResource(const ConstantLayout &layout,
                                     DenseResourceElementsAttr source) {
  Builder builder(source.getContext());
  Attribute recipe = ownResources.lookup_or(source, OwnResource{source}).recipe;
  for (const LayoutStep &step : layout.steps)
    recipe = builder.getArrayAttr(
        {recipe, builder.getDenseI64ArrayAttr(step.shape),
         builder.getDenseI64ArrayAttr(step.tiles),
         builder.getDenseI64ArrayAttr(step.order),
         step.padding ? step.padding : Attribute(builder.getUnitAttr())});
  Type type = source.getType().clone(layout.shape);
  TypedAttr &result = byRecipe[{recipe, type}];
  // The context keeps a name for good, so a rehearsal leaves the real ones
  // free.
  if (!result)
    result = isRehearsal ? evaluate(layout, "_rehearsed") : evaluate(layout);
  ++ownResources.try_emplace(result, OwnResource{recipe}).first->second.uses;
  return result;
}

void FoldConstantLayout::commit(Plan &plan, RewriterBase &rewriter,
                                Produced &produced) {
  Location location = plan.target->getLoc();
  rewriter.setInsertionPoint(plan.target);
  auto resource =
      dyn_cast<DenseResourceElementsAttr>(plan.layout.constant.getValue());
  auto folded = arith::ConstantOp::create(
      rewriter, location,
      resource ? evaluateResource(plan.layout, resource)
               : evaluate(plan.layout));
  if (resource)
    ownConstants.insert(folded);
  replaceAndClean(rewriter, plan.target,
                  castIfNeeded(rewriter, location, folded,
                               plan.target->getResult(0).getType()));
  produced.add(0, folded);
}

void FoldConstantLayout::notifyOperationErased(Operation *op) {
  if (!ownConstants.erase(op))
    return;
  auto resource =
      cast<DenseResourceElementsAttr>(cast<arith::ConstantOp>(op).getValue());
  OwnResource &own = ownResources[resource];
  if (--own.uses > 0)
    return;
  byRecipe.erase({own.recipe, resource.getType()});
  ownResources.erase(resource);
  // Assigning to a blob frees what it held.
  *resource.getRawHandle().getBlob() = AsmResourceBlob();
}

} // namespace tenon
