#include "tenon/transform_ops/specialize/AffineOperands.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Interfaces/ShapedOpInterfaces.h"
#include "tenon/analysis/index/AffineSymbols.h"
#include "tenon/transform_ops/utils/ValidSymbols.h"

using namespace mlir;
using namespace mlir::affine;

namespace tenon {

/// Adds the indices on which it depends whether `dim` is a symbol. Fails if it
/// is one for measuring a value at the top level of `span`.
static LogicalResult addSizes(ShapedDimOpInterface dim, const CodeSpan &span,
                              SmallVectorImpl<Value> &pending) {
  Value shaped = dim.getShapedValue();
  if (!span.contains(shaped))
    return success();
  while (shaped.getParentRegion() != span.getBlock()->getParent()) {
    Operation *definition = shaped.getDefiningOp();
    if (!definition)
      break;
    if (!isa<memref::CastOp>(definition)) {
      llvm::copy_if(definition->getOperands(), std::back_inserter(pending),
                    [](Value operand) { return operand.getType().isIndex(); });
      return success();
    }
    shaped = definition->getOperand(0);
  }
  return success(!span.contains(shaped));
}

Operation *findUserOfTopLevelSymbol(const CodeSpan &span) {
  if (!isAffineTopLevel(span.getBlock()))
    return nullptr;
  Region *scope = span.getBlock()->getParent();
  DenseSet<Value> seen;
  return span.findOp([&](Operation *user) {
    SmallVector<Value> pending = getAffineOperands(user);
    while (!pending.empty()) {
      Value value = pending.pop_back_val();
      if (!value.getType().isIndex())
        return true;
      if (!seen.insert(value).second || !span.contains(value))
        continue;
      Operation *definition = value.getDefiningOp();
      if (!definition) {
        if (value.getParentRegion() == scope)
          return true;
      } else if (auto dim = dyn_cast<ShapedDimOpInterface>(definition)) {
        if (failed(addSizes(dim, span, pending)))
          return true;
      } else if (isPure(definition)) {
        llvm::append_range(pending, definition->getOperands());
      } else {
        return true;
      }
    }
    return false;
  });
}

std::optional<Refusal> checkResultsMayBeOpaque(const CodeSpan &span) {
  if (isAffineTopLevel(span.getBlock()))
    return std::nullopt;
  llvm::SetVector<Value> affected;
  affected.insert_range(span.getResults());
  for (size_t next = 0; next < affected.size(); ++next) {
    Value value = affected[next];
    // The size of a buffer can be a symbol, through casts and views.
    if (!isa<BaseMemRefType>(value.getType()) && !isValidDim(value))
      continue;
    for (Operation *user : value.getUsers()) {
      if (span.contains(user))
        continue;
      if (llvm::is_contained(getAffineOperands(user), value))
        return refuse("an affine op needs to see how a result is computed")
            .note(user, "this op takes it as a dimension or a symbol");
      if (user->getNumRegions() == 0 || isPure(user))
        affected.insert_range(user->getResults());
    }
  }
  return std::nullopt;
}

void mendAffineApplies(RewriterBase &rewriter, Operation *root) {
  root->walk([&](AffineApplyOp apply) { mendAffineApply(rewriter, apply); });
}

} // namespace tenon
