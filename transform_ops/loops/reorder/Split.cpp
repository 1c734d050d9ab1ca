#include "tenon/transform_ops/loops/reorder/Split.h"

#include "tenon/transform_ops/loops/reorder/Tighten.h"

using namespace mlir;

namespace tenon {

Verdict<Split::Plan> Split::planPieces(IterationSpace &space,
                                       ArrayRef<Piece> pieces) {
  IterationSpace::Level level = space.getLevels().front();
  Plan plan{level.loop, {}, space.getParameters()};
  for (const Piece &piece : pieces) {
    Forms constraints = level.constraints;
    constraints.append(piece.constraints);
    if (!space.isPossible(constraints))
      continue;
    Verdict<Scan> scan = Scan::plan(space, getDimension(space, 0), constraints,
                                    level.getIndex());
    if (scan.isRefused())
      return scan.takeRefusal();
    plan.pieces.emplace_back(std::move(*scan), piece.result);
  }
  return plan;
}

void Split::commit(Plan &plan, RewriterBase &rewriter, Produced &produced) {
  CountedLoop loop = plan.loop;
  if (plan.changesNothing)
    return produced.add(0, loop);
  auto buildBody = [&](ValueRange indices, ValueRange carried) {
    IRMapping copies;
    copies.map(loop.getIndex(), toIndexOf(rewriter, loop, indices.front()));
    copies.map(loop.getCarried(), carried);
    return copyBody(rewriter, loop, copies);
  };
  SmallVector<Operation *> made;
  replaceNest(
      rewriter, loop, plan.parameters, [&](const IRMapping &parameters) {
        SmallVector<Value> carried = loop.getInits();
        for (const auto &[scan, result] : plan.pieces) {
          made.push_back(
              scan.build(rewriter, parameters, carried, buildBody).front());
          carried = ValueRange(made.back()->getResults());
          produced.add(result, made.back());
        }
        return carried;
      });
  for (Operation *piece : made)
    tighten(rewriter, piece);
}

} // namespace tenon
