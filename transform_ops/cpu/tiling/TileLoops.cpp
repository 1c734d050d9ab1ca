#include "tenon/transform_ops/cpu/tiling/TileLoops.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "tenon/transform_ops/cpu/nest/Replacement.h"

using namespace mlir;

namespace tenon::cpu {

Operation *buildTileLoops(RewriterBase &rewriter, const Nest &nest,
                          ArrayRef<Cut> cuts, bool isSerial,
                          BlockBuilder &block,
                          function_ref<void()> buildMembers) {
  OpBuilder::InsertionGuard guard(rewriter);
  IndexSpace &space = nest.space;
  Location location = nest.root->getLoc();
  SmallVector<Value> destinations = createDestinations(rewriter, nest);
  SmallVector<OpFoldResult> counts;
  for (const Cut &cut : cuts)
    if (getStatic(cut.count) != 1)
      counts.push_back(space.build(rewriter, location, cut.count));
  // A script gets a loop even for one tile.
  if (counts.empty())
    counts.push_back(rewriter.getIndexAttr(1));

  SmallVector<tensor::ExtractSliceOp> slices;
  auto buildTile = [&](ValueRange indices, ValueRange tensors) {
    for (const Cut &cut : cuts) {
      bool hasLoop = getStatic(cut.count) != 1;
      block.cutToPiece(cut.axis, cut.step,
                       hasLoop ? space.get(indices.front())
                               : space.constant(0));
      indices = indices.drop_front(hasLoop);
    }
    for (auto [tensor, old] : llvm::zip(tensors, destinations))
      slices.push_back(block.addDestination(tensor, old));
    buildMembers();
    return block.finish();
  };

  if (!isSerial) {
    auto loop = scf::ForallOp::create(rewriter, location, counts, destinations,
                                      std::nullopt);
    rewriter.setInsertionPoint(loop.getTerminator());
    Carried tiles =
        buildTile(loop.getInductionVars(), loop.getRegionIterArgs());
    rewriter.setInsertionPointToStart(loop.getTerminator().getBody());
    for (auto [tile, slice] : llvm::zip(tiles, slices))
      tensor::ParallelInsertSliceOp::create(
          rewriter, location, tile, slice.getSource(), slice.getMixedOffsets(),
          slice.getMixedSizes(), slice.getMixedStrides());
    return loop;
  }

  auto repeat = [&](int64_t value) {
    return SmallVector<Value>(
        counts.size(),
        space.buildValue(rewriter, location, space.constant(value)));
  };
  SmallVector<Value> starts = repeat(0), steps = repeat(1);
  return scf::buildLoopNest(
             rewriter, location, starts,
             getValueOrCreateConstantIndexOp(rewriter, location, counts), steps,
             destinations,
             [&](OpBuilder &, Location, ValueRange indices,
                 ValueRange tensors) {
               scf::ValueVector results;
               Carried tiles = buildTile(indices, tensors);
               for (auto [tile, slice] : llvm::zip(tiles, slices))
                 results.push_back(tensor::InsertSliceOp::create(
                     rewriter, location, tile, slice.getSource(),
                     slice.getMixedOffsets(), slice.getMixedSizes(),
                     slice.getMixedStrides()));
               return results;
             })
      .loops.front();
}

} // namespace tenon::cpu
