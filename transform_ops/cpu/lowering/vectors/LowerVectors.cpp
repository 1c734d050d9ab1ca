#include "tenon/transform_ops/cpu/lowering/vectors/LowerVectors.h"

#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Conversion/VectorToSCF/VectorToSCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Dialect/Vector/Transforms/LoweringPatterns.h"
#include "mlir/Dialect/Vector/Transforms/VectorRewritePatterns.h"
#include "tenon/interfaces/upstream/Differences.h"
#include "tenon/target/Processor.h"
#include "tenon/transform_ops/cpu/lowering/ReleaseHandles.h"
#include "tenon/transform_ops/cpu/lowering/vectors/VectorPatterns.h"

using namespace mlir;

namespace tenon {

/// LLVM's instruction selector crashes on longer rows.
constexpr int64_t maxRowLanes = 1 << 15;
/// Each lane costs compile time, as vectors are taken apart into registers.
constexpr double maxLanes = 1 << 16;

static std::optional<Refusal> checkVector(Operation *op, Type type) {
  auto vector = dyn_cast<VectorType>(type);
  if (!vector || vector.getRank() == 0)
    return std::nullopt;
  if (vector.getShape().back() > maxRowLanes ||
      llvm::product_of(vector.getShape(), 1.0) > maxLanes)
    return refuse(
               "{0} is past the limit of {1:F0} lanes, and {2} in a row; tile "
               "the op",
               type, maxLanes, maxRowLanes)
        .note(op, "this op has such a vector");
  if (!vector.isScalable())
    return std::nullopt;
  Verdict<Processor> processor = findProcessor(op);
  if (processor.isRefused())
    return processor.takeRefusal();
  if (processor->triple.isAArch64() || processor->triple.isRISCV())
    return std::nullopt;
  return refuse("{0} is scalable, and '{1}' has no such vectors", type,
                processor->cpu)
      .note(op, "this op has such a vector");
}

Verdict<LowerVectors::Plan> LowerVectors::analyze(Operation *target,
                                                  const Options &options) {
  Verdict<Plan> plan = PatternRule::analyze(target, options);
  if (plan.isRefused())
    return plan;
  std::optional<Refusal> refusal;
  target->walk([&](Operation *op) {
    for (Type type :
         llvm::concat<Type>(op->getOperandTypes(), op->getResultTypes()))
      if ((refusal = checkVector(op, type)))
        return WalkResult::interrupt();
    return WalkResult::advance();
  });
  if (refusal)
    return std::move(*refusal);
  return plan;
}

namespace {

/// MLIR's lowerings count on the folders of vector ops, and on no others.
struct FoldVectorOp : RewritePattern {
  explicit FoldVectorOp(MLIRContext *context)
      : RewritePattern(MatchAnyOpTypeTag(), 2 * beforeStock, context) {}

  LogicalResult matchAndRewrite(Operation *op,
                                PatternRewriter &rewriter) const override {
    SmallVector<Value> results;
    if (!isa_and_present<vector::VectorDialect>(op->getDialect()) ||
        isa<vector::MaskOp>(op->getParentOp()) ||
        failed(rewriter.tryFold(op, results)))
      return failure();
    if (results.empty())
      rewriter.modifyOpInPlace(op, [] {});
    else
      rewriter.replaceOp(op, results);
    return success();
  }
};

} // namespace

/// Takes apart what is masked or reduces, while it is still whole.
static void populateFirstStage(RewritePatternSet &patterns) {
  vector::MaskOp::getCanonicalizationPatterns(patterns, patterns.getContext());
  populateVectorReductionPatterns(patterns);
  vector::populateVectorMaskLoweringPatternsForSideEffectingOps(patterns);
  populateMultiReductionPatterns(patterns);
  vector::populateVectorScanLoweringPatterns(patterns);
  vector::populateVectorTransferPermutationMapLoweringPatterns(patterns);
}

static void populateSecondStage(RewritePatternSet &patterns) {
  populateVectorMemoryPatterns(patterns);
  populateVectorLanePatterns(patterns);
  populateVectorReductionPatterns(patterns);
  populateVectorToSCFConversionPatterns(
      patterns, VectorTransferToSCFOptions().enableFullUnroll());
  populateAffineToStdConversionPatterns(patterns);
  vector::populateVectorBitCastLoweringPatterns(patterns);
  vector::populateVectorBroadcastLoweringPatterns(patterns);
  vector::populateVectorContractLoweringPatterns(
      patterns, vector::VectorContractLowering::Dot);
  vector::populateVectorFromElementsUnrollPatterns(patterns);
  vector::populateVectorInsertExtractStridedSliceTransforms(patterns);
  vector::populateVectorInterleaveLoweringPatterns(patterns);
  vector::populateVectorMaskMaterializationPatterns(
      patterns, /*force32BitVectorIndices=*/false);
  vector::populateVectorMaskOpLoweringPatterns(patterns);
  vector::populateVectorRankReducingFMAPattern(patterns);
  vector::populateVectorShapeCastLoweringPatterns(patterns);
  vector::populateVectorStepLoweringPatterns(patterns);
  vector::populateVectorToElementsUnrollPatterns(patterns);
  vector::populateVectorTransferLoweringPatterns(patterns,
                                                 /*maxTransferRank=*/1);
  vector::populateVectorTransposeLoweringPatterns(
      patterns, vector::VectorTransposeLowering::EltWise);
}

void LowerVectors::commit(Plan &plan, RewriterBase &rewriter, Produced &) {
  if (stages.empty()) {
    for (auto *populate : {populateFirstStage, populateSecondStage}) {
      RewritePatternSet patterns(rewriter.getContext());
      patterns.add<FoldVectorOp>(rewriter.getContext());
      populate(patterns);
      stages.emplace_back(std::move(patterns));
    }
  }
  releaseContents(plan.function, rewriter);
  for (const FrozenRewritePatternSet &patterns : stages)
    applyWithoutFolding(plan.function, patterns);
}

} // namespace tenon
