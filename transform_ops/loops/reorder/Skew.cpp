#include "tenon/transform_ops/loops/reorder/Skew.h"

#include "tenon/transform_ops/loops/reorder/Band.h"
#include "tenon/transform_ops/loops/reorder/FormWriter.h"
#include "tenon/transform_ops/utils/ValidSymbols.h"

using namespace mlir;

namespace tenon {

constexpr int64_t maxFactor = 1 << 16;

void Skew::Options::read(OptionReader &reader) {
  reader.read("factor", factor);
  reader.read("level", level);
  if (factor < -maxFactor || factor > maxFactor)
    reader.reject("factor", "must be from -2^16 to 2^16");
  if (level < 1 || level >= int64_t(Band::maxDepth))
    reader.reject("level", "must be from 1 to " + Twine(Band::maxDepth - 1));
}

bool Skew::isCandidate(Operation *op, const Options &options) {
  return CountedLoop::is(op) &&
         CountedLoop::getHeight(op, options.level + 2) == options.level + 1;
}

/// The loops from `outer` to each loop that is `level` levels inside it.
static void findPaths(SmallVector<CountedLoop> &path, Operation *op,
                      size_t level,
                      SmallVectorImpl<SmallVector<CountedLoop>> &paths) {
  bool isLevel = CountedLoop::is(op);
  if (isLevel)
    path.emplace_back(op);
  if (path.size() > level)
    paths.push_back(path);
  else if (isLevel || isBranch(op))
    for (Region &region : op->getRegions())
      for (Operation &nested : region.getOps())
        findPaths(path, &nested, level, paths);
  if (isLevel)
    path.pop_back();
}

Verdict<Skew::Plan> Skew::analyze(Operation *target, const Options &options) {
  Verdict<CountedLoop> outer = CountedLoop::get(target);
  if (outer.isRefused())
    return outer.takeRefusal();
  SmallVector<CountedLoop> path;
  SmallVector<SmallVector<CountedLoop>> paths;
  findPaths(path, target, options.level, paths);
  if (paths.empty())
    return refuse("the target is not a nest of {0} loops", options.level + 1)
        .neverApplies();

  Plan plan{*outer, {}};
  IndexAlgebra algebra;
  for (ArrayRef<CountedLoop> loops : paths) {
    if (loops.back().isAffine() && !outer->isAffine())
      return refuse("the bounds of an 'affine.for' cannot follow the induction "
                    "variable of another kind of loop")
          .note(loops.back(), "this is the inner loop");
    Verdict<IterationSpace> space = IterationSpace::of(loops, algebra);
    if (space.isRefused())
      return space.takeRefusal();
    const IterationSpace::Level &first = space->getLevels().front();
    const IterationSpace::Level &last = space->getLevels().back();
    LinearForm shift =
        (first.step == 1 ? first.getIndex()
                         : LinearForm::ofUnknown(first.variable)) *
        (options.factor * last.step);
    if (!IterationSpace::isModest(space->getMagnitude(shift)))
      return refuse("a new bound could be beyond 2^60");
    plan.loops.push_back({std::move(*space), shift});
  }
  return plan;
}

/// Replaces the copy of a loop with a shifted one.
static Operation *shiftLoop(RewriterBase &rewriter,
                            const Skew::Plan::Shifted &shifted,
                            const IRMapping &parameters, IRMapping &copies) {
  const auto &[space, shift] = shifted;
  const IterationSpace::Level &level = space.getLevels().back();
  CountedLoop old(copies.lookup(level.loop.getOperation()));
  rewriter.setInsertionPoint(old);
  auto shiftBound = [&](Forms bound) {
    for (LinearForm &form : bound)
      form = form + shifted.shift;
    return express(rewriter, shifted.space, bound, parameters, copies);
  };
  AppliedMap lower = shiftBound(level.lower), upper = shiftBound(level.upper);
  CountedLoop made = createLoop(rewriter, old, old.isAffine(), lower, upper,
                                level.step, old.getInits());
  made->setDiscardableAttrs(old->getDiscardableAttrDictionary());

  rewriter.setInsertionPointToStart(made.getBody());
  copies.map(level.loop.getIndex(), made.getIndex());
  Value index = createLeast(
      rewriter, old->getLoc(),
      express(rewriter, space, level.getIndex() - shift, parameters, copies));
  IRMapping body;
  body.map(old.getIndex(), toIndexOf(rewriter, old, index));
  body.map(old.getCarried(), made.getCarried());
  closeLoops(rewriter, made.getOperation(), copyBody(rewriter, old, body));
  replaceLoop(rewriter, old, made->getResults());
  return made;
}

void Skew::commit(Plan &plan, RewriterBase &rewriter, Produced &produced) {
  SmallVector<Parameter> parameters;
  for (const Plan::Shifted &shifted : plan.loops)
    parameters.append(shifted.space.getParameters());
  replaceNest(rewriter, plan.outer, parameters, [&](const IRMapping &values) {
    IRMapping copies;
    Operation *outer = rewriter.clone(*plan.outer.getOperation(), copies);
    produced.add(0, outer);
    for (const Plan::Shifted &shifted : plan.loops)
      produced.add(1, shiftLoop(rewriter, shifted, values, copies));
    rewriter.setInsertionPointAfter(outer);
    return SmallVector<Value>(outer->getResults());
  });
}

} // namespace tenon
