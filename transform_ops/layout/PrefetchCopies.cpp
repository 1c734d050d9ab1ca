#include "tenon/transform_ops/layout/PrefetchCopies.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "tenon/target/CacheLine.h"

using namespace mlir;

namespace tenon {

using Job = PrefetchCopies::Job;
using Loops = PrefetchCopies::Loops;

/// Keeps products of counts and extents from overflowing.
constexpr int64_t maxCount = 1 << 20;
/// A processor follows fewer runs than this without hints.
constexpr int64_t minRuns = 32;
constexpr size_t maxJobs = 16;
constexpr unsigned locality = 2;

/// 0 unless the loop counts indices from 0 to a small constant.
static int64_t countSteps(scf::ForOp loop) {
  int64_t end = getConstantIntValue(loop.getUpperBound()).value_or(0);
  int64_t step = getConstantIntValue(loop.getStep()).value_or(0);
  return isZeroInteger(loop.getLowerBound()) &&
                 loop.getStep().getType().isIndex() && step > 0 && end > 0 &&
                 end <= maxCount
             ? llvm::divideCeilSigned(end, step)
             : 0;
}

/// The innermost loops in `pass` that run a known, small number of times.
static SmallVector<Loops, 2> findInnermostLoops(Operation *pass) {
  SmallVector<Loops, 2> found;
  pass->walk<WalkOrder::PreOrder>([&](Operation *op) {
    auto loop = dyn_cast<scf::ForOp>(op);
    if (!isa<scf::IfOp, scf::IndexSwitchOp>(op) && (!loop || !countSteps(loop)))
      return WalkResult::skip();
    if (!loop || llvm::any_of(*loop.getBody(), [](Operation &inner) {
          return inner.getNumRegions();
        }))
      return WalkResult::advance();
    Loops loops;
    int64_t steps = 1;
    for (; op != pass->getParentOp() && steps <= maxCount;
         op = op->getParentOp())
      if (auto around = dyn_cast<scf::ForOp>(op))
        steps *= countSteps(loops.emplace_back(around));
    if (steps <= maxCount)
      found.push_back(loops);
    return WalkResult::skip();
  });
  return found;
}

/// Nothing unless the access covers many separate runs of a large buffer.
static std::optional<Job> findBox(Operation *access, const Loops &copy,
                                  scf::ForallOp tiles, IndexAlgebra &algebra,
                                  int64_t minBytes) {
  std::optional<ReadAddress> corner = findAddress(access, algebra);
  if (!corner || !tiles.isDefinedOutsideOfLoop(corner->buffer))
    return std::nullopt;
  MemRefType type = corner->buffer.getType();
  if (!type.hasStaticShape() ||
      type.getNumElements() < minBytes / corner->getElementBytes())
    return std::nullopt;
  Job job{*corner, {}, 0, {}};
  int64_t elements = 1;
  for (auto [index, size] : llvm::zip(job.corner.indices, type.getShape())) {
    int64_t extent = 1;
    for (scf::ForOp loop : copy) {
      int64_t factor = corner->getCoefficient(index, loop.getInductionVar());
      if (factor < 0 || factor > maxCount)
        return std::nullopt;
      extent =
          std::max(extent, factor * *getConstantIntValue(loop.getUpperBound()));
      index = index - algebra.of(loop.getInductionVar()) * factor;
    }
    elements *= std::min(extent, maxCount);
    if (extent > size || elements >= maxCount ||
        algebra.dependsOn(index, [&](Value value) {
          return !tiles.isDefinedOutsideOfLoop(value) &&
                 !llvm::is_contained(tiles.getInductionVars(), value);
        }))
      return std::nullopt;
    job.extents.push_back(extent);
  }
  job.walked =
      llvm::find_if(job.extents, [](int64_t extent) { return extent > 1; }) -
      job.extents.begin();
  size_t next = job.walked + 1;
  if (next >= job.extents.size() || job.extents[job.walked] < minRuns ||
      ArrayRef(job.extents).drop_front(next) ==
          type.getShape().drop_front(next))
    return std::nullopt;
  return job;
}

Verdict<PrefetchCopies::Plan> PrefetchCopies::analyze(Operation *target,
                                                      const Options &options) {
  auto tiles = dyn_cast<scf::ForallOp>(target);
  if (!tiles || !tiles.getRank() || !tiles.isNormalized())
    return refuse("the target is not an scf.forall that counts from 0 by 1")
        .neverApplies();
  Plan plan{{},
            std::make_unique<IndexAlgebra>(IndexAlgebra::Follow::PlainSums)};
  SmallVector<Loops, 2> sums;
  SmallVector<Job, 0> beforeAnySum;
  auto assign = [&](Job job) {
    for (const Loops &sum : sums)
      if (plan.jobs.size() < maxJobs &&
          countSteps(sum[0]) <= job.extents[job.walked]) {
        job.sum = sum;
        plan.jobs.push_back(job);
      }
  };
  for (Operation &pass : *tiles.getBody()) {
    SmallVector<Loops, 2> innermost = findInnermostLoops(&pass);
    auto isSum = [](Loops &loops) {
      return loops.size() > 1 && loops[0].getNumResults();
    };
    if (llvm::any_of(innermost, isSum)) {
      llvm::erase_if(innermost, std::not_fn(isSum));
      sums = std::move(innermost);
      continue;
    }
    DenseSet<Value> seen;
    for (Loops &copy : innermost)
      for (Operation &op : *copy[0].getBody()) {
        std::optional<Job> job =
            findBox(&op, copy, tiles, *plan.algebra, options.minBytes);
        if (!job || !seen.insert(job->corner.buffer).second)
          continue;
        if (sums.empty())
          beforeAnySum.push_back(*job);
        else
          assign(*job);
      }
  }
  for (Job &job : beforeAnySum) {
    for (LinearForm &index : job.corner.indices)
      index = index +
              job.corner.getCoefficient(index, tiles.getInductionVars().back());
    assign(job);
  }
  if (plan.jobs.empty())
    return refuse(
        "the tile has no sum, or no copy of {0} runs of a large enough buffer",
        minRuns);
  return plan;
}

/// Each run of the sum's innermost loop takes one line from as many of the
/// box's runs as it has steps.
static Operation *buildPrefetch(Job &job, RewriterBase &rewriter) {
  scf::ForOp inner = job.sum[0];
  Location location = inner.getLoc();
  auto countOf = [&](scf::ForOp loop, unsigned dim) {
    return rewriter.getAffineDimExpr(dim).floorDiv(
        *getConstantIntValue(loop.getStep()));
  };
  AffineExpr round = rewriter.getAffineConstantExpr(0);
  SmallVector<Value> operands;
  int64_t rounds = 1;
  for (scf::ForOp loop : llvm::drop_begin(job.sum)) {
    round = round + countOf(loop, operands.size()) * rounds;
    rounds *= countSteps(loop);
    operands.push_back(loop.getInductionVar());
  }
  SmallVector<int64_t> strides(job.extents.size(), 1), counts;
  strides[job.walked] = countSteps(inner);
  strides.back() =
      std::max<int64_t>(cacheLineBytes / job.corner.getElementBytes(), 1);
  for (auto [extent, stride] : llvm::zip(job.extents, strides))
    counts.push_back(llvm::divideCeilSigned(extent, stride));
  int64_t pieces = llvm::product_of(counts);
  AffineExpr piece = (round * pieces).floorDiv(rounds);

  rewriter.setInsertionPoint(inner);
  SmallVector<Value> indices;
  AffineExpr corner = rewriter.getAffineDimExpr(operands.size());
  operands.emplace_back();
  for (auto [dimension, size] :
       llvm::enumerate(job.corner.buffer.getType().getShape())) {
    pieces /= counts[dimension];
    AffineExpr offset =
        piece.floorDiv(pieces) % counts[dimension] * strides[dimension];
    operands.back() =
        job.corner.build(job.corner.indices[dimension], rewriter, location);
    Value index = affine::AffineApplyOp::create(
        rewriter, location, AffineMap::get(operands.size(), 0, corner + offset),
        operands);
    Value last = arith::ConstantIndexOp::create(
        rewriter, location,
        size - (dimension == job.walked ? strides[dimension] : 1));
    indices.push_back(clampIndex(rewriter, location, index, last));
  }
  rewriter.setInsertionPointToStart(inner.getBody());
  // An exact division is one that LLVM can turn back into a counter.
  indices[job.walked] = arith::AddIOp::create(
      rewriter, location, indices[job.walked],
      arith::DivUIOp::create(rewriter, location, inner.getInductionVar(),
                             inner.getStep(), /*isExact=*/true));
  return memref::PrefetchOp::create(
      rewriter, location, job.corner.buffer, indices,
      /*isWrite=*/false, locality, /*isDataCache=*/true);
}

void PrefetchCopies::commit(Plan &plan, RewriterBase &rewriter,
                            Produced &produced) {
  for (Job &job : plan.jobs)
    produced.add(0, buildPrefetch(job, rewriter));
}

} // namespace tenon
