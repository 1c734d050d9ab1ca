#include "tenon/transform_ops/cpu/VectorizeContraction.h"

#include "tenon/transform_ops/cpu/Cover.h"
#include "tenon/transform_ops/cpu/Kernel.h"

using namespace mlir;

namespace tenon {

Verdict<VectorizeContraction::Plan>
VectorizeContraction::analyze(Operation *target, const Options &options) {
  Verdict<Chain> chain = findChain(target);
  if (chain.isRefused())
    return chain.takeRefusal();
  if (chain->rank > 2)
    return refuse(
        "the result has rank {0}; 'tile_contraction' brings it down to 2",
        chain->rank);
  for (const Step &step : chain->steps)
    if (step.panelWidth)
      return refuse("the contraction is blocked; 'tile_contraction' takes its "
                    "panels apart")
          .note(step.op, "this op is blocked");
  return Plan{std::move(*chain), options};
}

void VectorizeContraction::commit(Plan &plan, RewriterBase &rewriter,
                                  Produced &produced) {
  const Chain &chain = plan.chain;
  const RegisterTile &tile = plan.options.tile;
  rewriter.setInsertionPoint(chain.getResult().getDefiningOp());
  IndexMath math{rewriter, chain.getResult().getLoc()};
  OpFoldResult rowCount =
      chain.rowAxis
          ? chain.buildSize(rewriter, chain.steps.back(), *chain.rowAxis)
          : math.constant(1);
  OpFoldResult columnCount =
      chain.buildSize(rewriter, chain.steps.back(), chain.getColumnAxis());

  SmallVector<Operation *> loops;
  auto buildColumns = [&](TileSide columns, Value tensor) {
    auto buildRows = [&](TileSide rows, Value current) {
      return buildKernel(rewriter, plan, rows, columns, current, loops);
    };
    return coverEvenly(math, rowCount, tile.rows, tensor, buildRows);
  };
  Value result = coverWithMask(math, columnCount, tile.columns,
                               chain.destination, buildColumns);
  replaceChain(rewriter, chain, result);
  for (Operation *loop : loops)
    produced.add(0, loop);
}

} // namespace tenon
