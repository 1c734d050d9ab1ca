#include "tenon/transform_ops/loops/unroll/Unroll.h"

#include "tenon/transform_ops/utils/ValidSymbols.h"

using namespace mlir;

namespace tenon {

bool Unroll::isCandidate(Operation *op, const Options &) {
  return CountedLoop::is(op) && CountedLoop::getHeight(op, 2) == 1;
}

Verdict<Unroll::Plan> Unroll::analyze(Operation *target,
                                      const Options &options) {
  return IterationGroups::plan(target, options, /*defaultFactor=*/4);
}

void Unroll::commit(Plan &plan, RewriterBase &rewriter, Produced &produced) {
  CountedLoop loop = plan.getLoop();
  if (plan.changesNothing())
    return produced.add(0, loop);

  auto buildGroup = [&](ValueRange indices, ValueRange inits) {
    SmallVector<Value> carried = inits;
    for (Value index : indices) {
      IRMapping mapping;
      mapping.map(loop.getIndex(),
                  keepValidAsSymbol(rewriter, loop.getIndex(), index));
      for (auto [argument, value] : llvm::zip(loop.getCarried(), carried))
        mapping.map(argument, keepValidAsSymbol(rewriter, argument, value));
      for (Operation &op : loop.getBody()->without_terminator())
        rewriter.clone(op, mapping);
      for (auto [value, yielded] : llvm::zip(carried, loop.getYielded()))
        value = mapping.lookupOrDefault(yielded);
    }
    return carried;
  };
  rewriter.setInsertionPoint(loop);
  replaceLoop(rewriter, loop, plan.build(rewriter, buildGroup, produced));
}

} // namespace tenon
