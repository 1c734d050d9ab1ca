#include "tenon/transform_ops/cpu/lowering/loops/LowerToLoops.h"

#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Dialect/Affine/Transforms/Transforms.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/MemRef/Transforms/Transforms.h"
#include "tenon/transform_ops/cpu/lowering/ReleaseHandles.h"
#include "tenon/transform_ops/cpu/lowering/loops/BufferPatterns.h"
#include "tenon/transform_ops/cpu/lowering/loops/DisjointNames.h"

using namespace mlir;

namespace tenon {
namespace {

struct LowerLinalg : OpInterfaceRewritePattern<linalg::LinalgOp> {
  using OpInterfaceRewritePattern::OpInterfaceRewritePattern;

  LogicalResult matchAndRewrite(linalg::LinalgOp op,
                                PatternRewriter &rewriter) const override {
    if (!op.hasPureBufferSemantics() ||
        failed(linalg::linalgOpToLoops(rewriter, op)))
      return failure();
    rewriter.eraseOp(op);
    return success();
  }
};

} // namespace

void LowerToLoops::commit(Plan &plan, RewriterBase &rewriter, Produced &) {
  if (!views) {
    RewritePatternSet first(rewriter.getContext());
    populateViewPatterns(first);
    memref::populateExpandReallocPatterns(first);
    views = std::move(first);

    RewritePatternSet second(rewriter.getContext());
    second.add<LowerLinalg>(rewriter.getContext());
    populateAccessPatterns(second);
    populateAffineToStdConversionPatterns(second);
    populateAffineToVectorConversionPatterns(second);
    affine::populateAffineExpandIndexOpsPatterns(second);
    loops = std::move(second);
  }
  releaseContents(plan.function, rewriter);
  nameDisjointMemrefs(plan.function);
  // Linalg asks for the sizes of its operands, which can crash on a subview.
  applyWithoutFolding(plan.function, *views);
  applyWithoutFolding(plan.function, *loops);
}

} // namespace tenon
