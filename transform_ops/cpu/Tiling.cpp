#include "tenon/transform_ops/cpu/Tiling.h"

#include "tenon/target/CacheLine.h"

using namespace mlir;

namespace tenon {

/// Each of a block's buffers must fit on a thread's stack.
constexpr int64_t maxBufferBytes = 512 << 10;

int64_t Tiling::getBufferColumns(Type element) const {
  // A tile walks down a wide block. Rows that are an odd number of lines apart
  // spread over all the sets of a cache.
  int64_t line = cacheLineBytes * 8 / element.getIntOrFloatBitWidth();
  bool collides =
      block.columns > tile.columns && block.columns % (2 * line) == 0;
  return block.columns + (collides ? line : 0);
}

static std::optional<Refusal> checkBuffer(StringRef what, int64_t rows,
                                          int64_t columns, Type element) {
  if (ShapedType::isDynamic(rows))
    return refuse(
        "{0} would have a dynamic size; set the rows and the depth in 'block'",
        what);
  if (rows > maxBufferBytes * 8 / element.getIntOrFloatBitWidth() / columns)
    return refuse("{0} would take over {1} bytes; make 'block' smaller", what,
                  maxBufferBytes);
  return std::nullopt;
}

static std::optional<Refusal> planPacking(const Chain &chain, const Step &step,
                                          int64_t depth, Tiling &tiling) {
  std::optional<unsigned> weight = chain.findPanelOperand(step);
  if (!weight)
    return refuse("no operand is shared by the rows, so none can be packed");
  Type element = getElementTypeOrSelf(step.operands[*weight].value);
  if (auto refusal = checkBuffer("the packed panel", depth,
                                 tiling.getBufferColumns(element), element))
    return refusal;
  tiling.packedDepths[step.op] = depth;
  return std::nullopt;
}

/// In place, a panel's rows lie far apart and evict each other from the cache,
/// and a transposed weight is read element by element.
static bool repaysPacking(const Chain &chain, const Step &step,
                          const Tiling &tiling) {
  const auto &[tile, block, packedDepths] = tiling;
  if (step.panelWidth)
    return false;
  auto exceeds = [](int64_t size, int64_t most) {
    return ShapedType::isDynamic(size) || size > most;
  };
  return chain.hasTransposedWeight(step) ||
         (exceeds(block.rows, tile.rows) &&
          exceeds(chain.getStaticSize(step, chain.getColumnAxis()),
                  block.columns));
}

/// They share the room of one buffer. One that does not fit is read in place.
static void planPackingOfOthers(const Chain &chain, Tiling &tiling) {
  int64_t room = maxBufferBytes;
  for (const Step &step : chain.steps) {
    if (!step.reduces || &step == &chain.getDeepest() ||
        !repaysPacking(chain, step, tiling))
      continue;
    std::optional<unsigned> weight = chain.findPanelOperand(step);
    int64_t depth = chain.getStaticSize(step, depthAxis);
    if (!weight || ShapedType::isDynamic(depth))
      continue;
    Type element = getElementTypeOrSelf(step.operands[*weight].value);
    int64_t rowBytes =
        tiling.getBufferColumns(element) * element.getIntOrFloatBitWidth() / 8;
    int64_t rows = llvm::alignTo(depth, tiling.tile.lanes);
    if (rows < 0 || rows > room / rowBytes)
      continue;
    room -= rows * rowBytes;
    tiling.packedDepths[step.op] = depth;
  }
}

Verdict<Tiling> planTiling(const Chain &chain, RegisterTile tile,
                           CacheBlock block, bool pack, bool packOthers) {
  const Step &deepest = chain.getDeepest();
  block.columns =
      llvm::alignTo(std::max<int64_t>(block.columns, 1), tile.columns);
  if (block.columns > tile.columns && chain.panelWidth)
    return refuse(
        "with a weight in panels, a block is as wide as the register tile");
  for (const Step &step : chain.steps)
    if (step.panelWidth && tile.columns % step.panelWidth)
      return refuse(
                 "the register tile has {0} columns, but the panels have {1}",
                 tile.columns, step.panelWidth)
          .note(step.op, "this op is blocked");

  // A block that covers a static loop is that loop.
  int64_t depth = chain.getStaticSize(deepest, depthAxis);
  if (ShapedType::isStatic(depth) && block.depth >= depth)
    block.depth = 0;
  int64_t rows = chain.getStaticRows();
  block.rows = llvm::alignTo(block.rows, tile.rows);
  if (!block.rows || (ShapedType::isStatic(rows) && block.rows > rows))
    block.rows = rows;
  if (block.depth)
    if (auto refusal = checkBuffer("the partial sums", block.rows,
                                   block.columns, deepest.getElementType()))
      return std::move(*refusal);

  Tiling tiling{tile, block, {}};
  if (pack)
    if (auto refusal = planPacking(chain, deepest,
                                   block.depth ? block.depth : depth, tiling))
      return std::move(*refusal);
  if (packOthers)
    planPackingOfOthers(chain, tiling);
  return tiling;
}

} // namespace tenon
