#include "tenon/transform_ops/layout/PrefetchTile.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "tenon/analysis/memory/AccessedElements.h"
#include "tenon/target/CacheLine.h"

using namespace mlir;

namespace tenon {

constexpr int64_t maxLines = 8;
constexpr size_t maxBuffers = 4;
/// The nearest cache is too small for a second tile.
constexpr unsigned locality = 2;

/// Leaves out the parallel loops inside, which have tiles of their own.
static void walkTile(scf::ForallOp tiles,
                     function_ref<void(Operation *)> visit) {
  tiles.getBody()->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (isa<scf::ForallOp>(op))
      return WalkResult::skip();
    visit(op);
    return WalkResult::advance();
  });
}

/// Null if the next tile would come in no sooner than without a prefetch.
static scf::ForOp findBusiestLaterPass(scf::ForallOp tiles) {
  SmallVector<scf::ForOp> passes;
  walkTile(tiles, [&](Operation *op) {
    auto loop = dyn_cast<scf::ForOp>(op);
    if (loop &&
        llvm::none_of(*loop.getBody(), llvm::IsaPred<LoopLikeOpInterface>))
      passes.push_back(loop);
  });
  // A pass that carries many sums is long only because it is unrolled.
  auto weigh = [](scf::ForOp pass) {
    return pass.getBody()->getOperations().size() / (pass.getNumResults() + 1);
  };
  const scf::ForOp *busiest = llvm::max_element(
      passes, [&](scf::ForOp a, scf::ForOp b) { return weigh(a) < weigh(b); });
  return busiest == passes.begin() ? nullptr : *busiest;
}

/// The buffer from outside the loop that `op` writes a part of, if any.
static Value findOutput(Operation *op, scf::ForallOp tiles) {
  std::optional<Subscripts> access = Subscripts::of(op);
  if (!access || !access->writes)
    return nullptr;
  Value buffer = access->memref->get();
  while (auto view = buffer.getDefiningOp<memref::SubViewOp>())
    buffer = view.getSource();
  return tiles.isDefinedOutsideOfLoop(buffer) ? buffer : nullptr;
}

bool PrefetchTile::isCandidate(Operation *op, const Options &) {
  return isa<scf::ForallOp>(op);
}

Verdict<PrefetchTile::Plan> PrefetchTile::analyze(Operation *target,
                                                  const Options &options) {
  auto tiles = dyn_cast<scf::ForallOp>(target);
  if (!tiles || !tiles.getRank() || !tiles.isNormalized())
    return refuse("the target is not an scf.forall that counts from 0 by 1")
        .neverApplies();
  bool prefetches = false;
  walkTile(tiles,
           [&](Operation *op) { prefetches |= isa<memref::PrefetchOp>(op); });
  if (prefetches)
    return refuse("the tile prefetches already");
  scf::ForOp pass = findBusiestLaterPass(tiles);
  if (!pass || !pass.getInductionVar().getType().isIndex() ||
      !isOneInteger(pass.getStep()))
    return refuse(
        "the busiest loop is the first over the tile, or does not count by 1");

  auto algebra =
      std::make_unique<IndexAlgebra>(IndexAlgebra::Follow::PlainSums);
  for (Operation &op : *pass.getBody()) {
    std::optional<ReadAddress> ahead = findReadAddress(&op, *algebra);
    if (!ahead || ahead->indices.empty() ||
        !tiles.isDefinedOutsideOfLoop(ahead->buffer))
      continue;
    MemRefType type = ahead->buffer.getType();
    int64_t bytes = ahead->getElementBytes();
    int64_t stride =
        ahead->getCoefficient(ahead->indices.back(), pass.getInductionVar());
    if (stride < 1 || stride > maxLines * cacheLineBytes / bytes ||
        (type.hasStaticShape() &&
         type.getNumElements() < options.minBytes / bytes))
      continue;
    bool moves = false;
    for (LinearForm &index : ahead->indices) {
      int64_t growth =
          ahead->getCoefficient(index, tiles.getInductionVars().back());
      index = index + growth;
      moves |= growth != 0;
    }
    if (!moves)
      continue;
    SmallVector<Value, 2> buffers{ahead->buffer};
    walkTile(tiles, [&](Operation *writer) {
      Value output = findOutput(writer, tiles);
      if (output && buffers.size() < maxBuffers &&
          !llvm::is_contained(buffers, output) &&
          cast<MemRefType>(output.getType()).getShape() == type.getShape() &&
          cast<MemRefType>(output.getType()).isStrided())
        buffers.push_back(output);
    });
    return Plan{*ahead, stride, buffers, std::move(algebra)};
  }
  return refuse("the busiest loop reads no row of a large enough buffer that "
                "moves with the tile")
      .note(pass, "the loop is here");
}

void PrefetchTile::commit(Plan &plan, RewriterBase &rewriter,
                          Produced &produced) {
  const ReadAddress &ahead = plan.ahead;
  Location location = ahead.read->getLoc();
  rewriter.setInsertionPoint(ahead.read);
  auto buildIndex = [&](Value buffer, int64_t dimension,
                        int64_t offset) -> Value {
    Value index =
        ahead.build(ahead.indices[dimension] + offset, rewriter, location);
    return clampToBuffer(rewriter, location, index, buffer, dimension);
  };
  int64_t columns = static_cast<int64_t>(ahead.indices.size()) - 1;
  int64_t line = std::max<int64_t>(cacheLineBytes / ahead.getElementBytes(), 1);
  for (Value buffer : plan.buffers) {
    SmallVector<Value> indices(columns + 1);
    for (int64_t dimension : llvm::seq(columns))
      indices[dimension] = buildIndex(buffer, dimension, 0);
    for (int64_t offset = 0; offset < plan.stride; offset += line) {
      indices.back() = buildIndex(buffer, columns, offset);
      produced.add(0, memref::PrefetchOp::create(
                          rewriter, location, buffer, indices,
                          /*isWrite=*/false, locality, /*isDataCache=*/true));
    }
  }
}

} // namespace tenon
