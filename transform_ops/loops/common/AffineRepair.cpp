#include "tenon/transform_ops/loops/common/AffineRepair.h"

#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Rewrite/PatternApplicator.h"
#include "tenon/analysis/index/AffineSymbols.h"
#include "tenon/transform_ops/utils/ValidSymbols.h"

using namespace mlir;

namespace tenon {

static bool isInvalid(Operation *op) {
  if (isa<affine::AffineYieldOp>(op))
    return !isa<affine::AffineDialect>(op->getParentOp()->getDialect());
  return llvm::any_of(getAffineOperands(op),
                      [](Value index) { return !affine::isValidDim(index); });
}

namespace {

class Repairer {
public:
  explicit Repairer(RewriterBase &outer) : rewriter(outer.getContext()) {
    rewriter.setListener(outer.getListener());
  }

  Operation *repair(Operation *op);

private:
  void lower(Operation *op);

  PatternRewriter rewriter;
  /// Made on first use, since most rewrites leave nothing to lower.
  std::optional<FrozenRewritePatternSet> patterns;
};

} // namespace

void Repairer::lower(Operation *op) {
  if (!patterns) {
    RewritePatternSet set(op->getContext());
    populateAffineToStdConversionPatterns(set);
    populateAffineToVectorConversionPatterns(set);
    patterns.emplace(std::move(set));
  }
  PatternApplicator applicator(*patterns);
  applicator.applyDefaultCostModel();
  (void)applicator.matchAndRewrite(op, rewriter);
}

Operation *Repairer::repair(Operation *op) {
  if (auto apply = dyn_cast<affine::AffineApplyOp>(op))
    mendAffineApply(rewriter, apply);
  if (isInvalid(op)) {
    Operation *next = op->getNextNode();
    bool hasRegions = op->getNumRegions() > 0;
    DictionaryAttr attributes = op->getDiscardableAttrDictionary();
    lower(op);
    if (!hasRegions)
      return nullptr;
    // The patterns make the new loop or branch last.
    op = next->getPrevNode();
    op->setDiscardableAttrs(attributes);
  }
  for (Region &region : op->getRegions())
    for (Block &block : region)
      for (Operation &nested : llvm::make_early_inc_range(block))
        repair(&nested);
  return op;
}

Operation *repairAffineOps(RewriterBase &rewriter, Operation *root) {
  return Repairer(rewriter).repair(root);
}

} // namespace tenon
