// Finds the constraints that the iterations of a peeled main loop meet.

#include "tenon/transform_ops/loops/common/Reduction.h"
#include "tenon/transform_ops/loops/reorder/Band.h"
#include "tenon/transform_ops/loops/reorder/Split.h"
#include "tenon/transform_ops/loops/reorder/Tighten.h"

using namespace mlir;

namespace tenon {

using Level = IterationSpace::Level;

constexpr int64_t maxPeeled = int64_t(1) << 24;
/// Each constraint makes one more copy of the loop.
constexpr size_t maxEdges = 16;

void Peel::Options::read(OptionReader &reader) {
  reader.read("first", first);
  reader.read("last", last);
  reader.read("common", common);
  if (first < 0 || first > maxPeeled)
    reader.reject("first", "must be from 0 to 2^24");
  if (last < 0 || last > maxPeeled)
    reader.reject("last", "must be from 0 to 2^24");
}

static void addCounts(const Level &level, const Peel::Options &options,
                      Forms &wanted) {
  if (options.first)
    for (const LinearForm &bound : level.lower)
      wanted.push_back(level.getIndex() - bound - options.first * level.step);
  if (options.last)
    for (const LinearForm &bound : level.upper)
      wanted.push_back(bound - 1 - level.getIndex() -
                       options.last * level.step);
}

/// The lower and the upper bound that are the least constant apart.
static std::optional<std::pair<LinearForm, LinearForm>>
findTile(const Level &level) {
  std::optional<std::pair<LinearForm, LinearForm>> tile;
  for (const LinearForm &lower : level.lower)
    for (const LinearForm &upper : level.upper)
      if (lower.terms == upper.terms &&
          (!tile || upper.constant - lower.constant <
                        tile->second.constant - tile->first.constant))
        tile.emplace(lower, upper);
  return tile;
}

/// Adds what makes the tiles in `op` whole, and takes the first arm of its
/// branches.
static void addInterior(Operation *op, IterationSpace &space,
                        IndexAlgebra &algebra, Forms &wanted) {
  bool isLevel = CountedLoop::is(op) &&
                 space.getLevels().size() < Band::maxDepth &&
                 !space.addLevel(CountedLoop(op));
  if (isLevel) {
    const Level &level = space.getLevels().back();
    if (auto tile = findTile(level)) {
      for (const LinearForm &lower : level.lower)
        wanted.push_back(tile->first - lower);
      for (const LinearForm &upper : level.upper)
        wanted.push_back(upper - tile->second);
    }
  } else if (auto forms = readInequalities(op, algebra)) {
    for (const LinearForm &form : *forms)
      if (std::optional<LinearForm> condition = space.read(form))
        wanted.push_back(*condition);
  }
  if (isLevel || isBranch(op))
    for (Region &region : op->getRegions())
      for (Operation &nested : region.getOps())
        addInterior(&nested, space, algebra, wanted);
  if (isLevel)
    space.dropLevel();
}

/// Adds the bounds that hold in all iterations of each tile around the target.
static void addCommon(IterationSpace &space, IndexAlgebra &algebra,
                      Forms &wanted) {
  Level level = space.getLevels().front();
  for (size_t outer : llvm::seq(space.getUnknowns().size())) {
    auto index = dyn_cast_if_present<BlockArgument>(
        space.getUnknowns()[outer].parameter.value);
    Operation *loop = index ? index.getOwner()->getParentOp() : nullptr;
    if (!loop || !CountedLoop::is(loop) || index.getArgNumber() != 0)
      continue;
    Verdict<IterationSpace> around =
        IterationSpace::of(CountedLoop(loop), algebra);
    auto tile = around.isRefused() ? std::nullopt
                                   : findTile(around->getLevels().front());
    if (!tile || tile->first.isConstant())
      continue;
    // `sign` is 1 for a lower bound, whose greatest value counts.
    auto addBound = [&, &ends = *tile](const LinearForm &bound, int64_t sign) {
      LinearForm::Number factor = bound.getCoefficient(outer);
      std::optional<LinearForm> end = space.read(
          around->toAlgebra(factor * sign > 0 ? ends.second - 1 : ends.first));
      if (factor == 0 || !end)
        return;
      LinearForm tightest =
          bound + (*end - LinearForm::ofUnknown(outer)) * factor;
      wanted.push_back((level.getIndex() - tightest) * sign);
    };
    for (const LinearForm &bound : level.lower)
      addBound(bound, 1);
    for (const LinearForm &bound : level.upper)
      addBound(bound - 1, -1);
  }
}

/// Keeps the constraints that are about the target alone, and that some of its
/// iterations meet and others don't.
static Forms findEdges(const IterationSpace &space, ArrayRef<LinearForm> wanted,
                       bool mayLeaveNone) {
  const Level &level = space.getLevels().front();
  Forms known = level.constraints, edges;
  for (const LinearForm &form : wanted) {
    std::optional<LinearForm> edge = space.linearize(form);
    if (!edge)
      continue;
    LinearForm own = LinearForm::ofUnknown(level.variable) *
                     edge->getCoefficient(level.variable);
    if (own == 0 || space.varies(*edge - own) || space.implies(known, *edge))
      continue;
    known.push_back(*edge);
    if (mayLeaveNone || space.isPossible(known))
      edges.push_back(*edge);
    else
      known.pop_back();
  }
  return edges;
}

Verdict<Split::Plan> Peel::analyze(Operation *target, const Options &options) {
  Verdict<CountedLoop> loop = CountedLoop::get(target);
  if (loop.isRefused())
    return loop.takeRefusal();
  IndexAlgebra algebra;
  Verdict<IterationSpace> space = IterationSpace::of(*loop, algebra);
  if (space.isRefused())
    return space.takeRefusal();

  Forms wanted;
  bool isCounted = options.first || options.last;
  if (options.common)
    addCommon(*space, algebra, wanted);
  addCounts(space->getLevels().front(), options, wanted);
  if (!isCounted && !options.common)
    for (Operation &op : *loop->getBody())
      addInterior(&op, *space, algebra, wanted);
  Forms edges = findEdges(*space, wanted, isCounted);
  if (edges.empty())
    return Plan{*loop, {}, {}, /*changesNothing=*/true};
  if (edges.size() > maxEdges)
    return refuse("the loop would be cut in more than {0} places", maxEdges);

  // The edges that rise come first, each after the iterations that fail it.
  unsigned variable = space->getLevels().front().variable;
  auto *falling =
      std::partition(edges.begin(), edges.end(), [&](const LinearForm &edge) {
        return edge.getCoefficient(variable) > 0;
      });
  SmallVector<Piece> pieces;
  for (auto *edge = edges.begin(); edge != falling; ++edge) {
    pieces.push_back({Forms(edges.begin(), edge), 1});
    pieces.back().constraints.push_back(*edge * -1 - 1);
  }
  pieces.push_back({edges, 0});
  for (auto *edge = falling; edge != edges.end(); ++edge) {
    pieces.push_back({Forms(edges.begin(), falling), 1});
    pieces.back().constraints.append(edge + 1, edges.end());
    pieces.back().constraints.push_back(*edge * -1 - 1);
  }
  return planPieces(*space, pieces);
}

} // namespace tenon
