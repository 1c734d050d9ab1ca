#include "tenon/transform_ops/cpu/simplify/Reshaping.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "tenon/transform_ops/cpu/nest/Contraction.h"
#include "tenon/transform_ops/cpu/nest/Convolution.h"
#include "tenon/transform_ops/cpu/simplify/GenericForm.h"

using namespace mlir;

namespace tenon::cpu {

bool DropUnitDims::isCandidate(Operation *op, const Options &options) {
  return LinalgRule::isCandidate(op, options) &&
         llvm::any_of(op->getOperandTypes(), [](Type type) {
           auto tensor = dyn_cast<RankedTensorType>(type);
           return tensor && llvm::is_contained(tensor.getShape(), 1);
         });
}

Verdict<DropUnitDims::Plan> DropUnitDims::analyze(Operation *target,
                                                  const Options &) {
  if (std::optional<Refusal> refusal = checkRegular(target))
    return std::move(*refusal);
  auto op = cast<linalg::LinalgOp>(target);
  Plan plan{op, llvm::SmallBitVector(op.getNumLoops(), true)};
  bool hasUnusedDimension = false;
  for (OpOperand &operand : op->getOpOperands())
    for (auto [index, size] :
         llvm::zip(op.getMatchingIndexingMap(&operand).getResults(),
                   op.getShape(&operand))) {
      if (auto loop = dyn_cast<AffineDimExpr>(index); loop && size != 1)
        plan.unitLoops.reset(loop.getPosition());
      hasUnusedDimension |= size == 1 && getStatic(index) == 0;
    }
  if (plan.unitLoops.none() && !hasUnusedDimension)
    return refuse("no loop and no dimension is known to have one step")
        .neverApplies();
  return plan;
}

void DropUnitDims::commit(Plan &plan, RewriterBase &rewriter,
                          Produced &produced) {
  rewriter.setInsertionPoint(plan.op);
  GenericForm form(plan.op);
  Indices loops;
  unsigned count = 0;
  for (unsigned loop : llvm::seq(plan.unitLoops.size()))
    loops.push_back(plan.unitLoops[loop] ? rewriter.getAffineConstantExpr(0)
                                         : rewriter.getAffineDimExpr(count++));
  form.replaceLoops(loops, count);
  for (OpOperand &operand : plan.op->getOpOperands()) {
    unsigned position = operand.getOperandNumber();
    ArrayRef<int64_t> shape = plan.op.getShape(&operand);
    SmallVector<ReassociationIndices> groups;
    ReassociationIndices group;
    Indices indices;
    for (auto [dimension, index] :
         llvm::enumerate(form.maps[position].getResults())) {
      group.push_back(dimension);
      if (shape[dimension] == 1 && getStatic(index) == 0)
        continue;
      groups.push_back(std::exchange(group, {}));
      indices.push_back(index);
    }
    if (!groups.empty())
      groups.back().append(group);
    if (groups.size() < shape.size())
      form.collapseOperand(rewriter, position, groups, indices);
  }
  produced.add(0, form.replace(rewriter));
}

/// Whether each operand has the loops side by side, or has none of them.
static bool canMerge(linalg::LinalgOp op, ArrayRef<AffineExpr> loops) {
  ArrayRef<AffineExpr> written = op.getIndexingMapsArray().back().getResults();
  if (!llvm::all_of(loops, [&](AffineExpr loop) {
        return isa<AffineDimExpr>(loop) && llvm::is_contained(written, loop);
      }))
    return false;
  for (auto index : op.getBlock()->getOps<linalg::IndexOp>())
    if (llvm::is_contained(loops,
                           getAffineDimExpr(index.getDim(), op.getContext())))
      return false;
  return llvm::all_of(op.getIndexingMapsArray(), [&](AffineMap map) {
    ArrayRef<AffineExpr> indices = map.getResults();
    size_t uses = llvm::count_if(indices, [&](AffineExpr index) {
      return llvm::any_of(loops,
                          [&](auto loop) { return dependsOn(index, loop); });
    });
    return !uses || (uses == loops.size() &&
                     std::search(indices.begin(), indices.end(), loops.begin(),
                                 loops.end()) != indices.end());
  });
}

/// The longest run of rows that one weight serves.
static Indices findSharedRows(linalg::LinalgOp op) {
  ArrayRef<AffineExpr> written = op.getIndexingMapsArray().back().getResults();
  for (size_t length = written.size() - 1;
       length >= 2 && length < written.size(); --length)
    for (size_t first = 0; first + length < written.size(); ++first) {
      ArrayRef<AffineExpr> rows = written.slice(first, length);
      if (canMerge(op, rows) &&
          llvm::any_of(op.getDpsInputOperands(), [&](OpOperand *input) {
            ArrayRef<AffineExpr> indices =
                op.getMatchingIndexingMap(input).getResults();
            return dependsOn(indices, written.back()) &&
                   !dependsOn(indices, rows[0]);
          }))
        return Indices(rows);
    }
  return {};
}

static tensor::ExpandShapeOp asSplitResult(Value tensor) {
  auto expand = tensor.getDefiningOp<tensor::ExpandShapeOp>();
  return expand && expand.getSrc().getDefiningOp<linalg::LinalgOp>() &&
                 !isView(expand.getSrc().getDefiningOp())
             ? expand
             : nullptr;
}

/// The rows that an operand's producer has merged.
static Indices findSplitRows(linalg::LinalgOp op) {
  ArrayRef<AffineExpr> written = op.getIndexingMapsArray().back().getResults();
  for (OpOperand &operand : op->getOpOperands()) {
    tensor::ExpandShapeOp expand = asSplitResult(operand.get());
    if (!expand || !isReadByBody(operand) || written.empty())
      continue;
    ArrayRef<AffineExpr> indices =
        op.getMatchingIndexingMap(&operand).getResults();
    for (ReassociationIndices &group : expand.getReassociationIndices())
      if (ArrayRef<AffineExpr> rows = indices.slice(group[0], group.size());
          rows.size() > 1 && rows.back() != indices.back() &&
          canMerge(op, rows))
        return Indices(rows);
  }
  return {};
}

bool MergeRows::isCandidate(Operation *op, const Options &options) {
  if (!LinalgRule::isCandidate(op, options) || isView(op))
    return false;
  return (reusesOperand(op) &&
          cast<linalg::LinalgOp>(op).getNumParallelLoops() > 2) ||
         llvm::any_of(op->getOperands(), asSplitResult);
}

Verdict<MergeRows::Plan> MergeRows::analyze(Operation *target,
                                            const Options &) {
  if (std::optional<Refusal> refusal = checkRegular(target))
    return std::move(*refusal);
  auto op = cast<linalg::LinalgOp>(target);
  if (Verdict<Convolution> found = findConvolution(op);
      !found.isRefused() && found->hasChannelsLast())
    return refuse("the op is a convolution, whose tiles are rows of an image");
  Indices loops = reusesOperand(op) ? findSharedRows(op) : Indices();
  if (loops.empty())
    loops = findSplitRows(op);
  if (loops.empty())
    return refuse("no rows share a weight, or were split by a reshape, and lie "
                  "side by side in every operand")
        .neverApplies();
  return Plan{op, llvm::to_vector(loops)};
}

void MergeRows::commit(Plan &plan, RewriterBase &rewriter, Produced &produced) {
  rewriter.setInsertionPoint(plan.op);
  GenericForm form(plan.op);
  SmallVector<AffineMap> oldMaps = form.maps;
  auto isAbsorbed = [&](AffineExpr loop) {
    return llvm::is_contained(llvm::drop_begin(plan.loops), loop);
  };
  Indices loops;
  unsigned count = 0;
  for (unsigned loop : llvm::seq(plan.op.getNumLoops()))
    loops.push_back(isAbsorbed(rewriter.getAffineDimExpr(loop))
                        ? rewriter.getAffineConstantExpr(0)
                        : rewriter.getAffineDimExpr(count++));
  form.replaceLoops(loops, count);
  for (auto [position, old] : llvm::enumerate(oldMaps)) {
    SmallVector<ReassociationIndices> groups;
    Indices indices;
    for (auto [dimension, index] : llvm::enumerate(old.getResults())) {
      if (!isAbsorbed(index)) {
        groups.emplace_back();
        indices.push_back(form.maps[position].getResult(dimension));
      }
      groups.back().push_back(dimension);
    }
    if (groups.size() < old.getNumResults())
      form.collapseOperand(rewriter, position, groups, indices);
  }
  linalg::GenericOp merged = form.replace(rewriter);
  produced.add(0, merged);
  for (Operation *expand : merged->getUsers())
    for (Operation *reader : expand->getUsers())
      if (isCandidate(reader, {}))
        produced.revisit.push_back(reader);
}

} // namespace tenon::cpu
