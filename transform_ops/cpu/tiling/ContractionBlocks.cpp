#include "tenon/transform_ops/cpu/tiling/ContractionBlocks.h"

#include "tenon/target/CacheLine.h"

using namespace mlir;

namespace tenon::cpu {

/// Each of a block's buffers is meant for a core's own cache.
constexpr int64_t maxBufferBytes = 512 << 10;

static int64_t getBytes(Type element) {
  return element.isIndex()
             ? 8
             : llvm::divideCeil(element.getIntOrFloatBitWidth(), 8);
}

int64_t ContractionBlocks::getBufferColumns(Type element) const {
  // A tile walks down a wide block. Rows that are an odd number of lines apart
  // spread over all the sets of a cache.
  int64_t line = std::max<int64_t>(cacheLineBytes / getBytes(element), 1);
  bool collides =
      block.columns > tile.columns && block.columns % (2 * line) == 0;
  return block.columns + (collides ? line : 0);
}

int64_t getMostSteps(const Nest &nest, AffineExpr variable) {
  if (!variable)
    return 1;
  AffineExpr count = nest.space.getCount(variable);
  int64_t most = nest.space.getRange(count).max;
  return isa<AffineConstantExpr>(count) || most <= maxOptionSize
             ? std::max<int64_t>(most, 1)
             : ShapedType::kDynamic;
}

/// The terms in a block of `depth`, or `ShapedType::kDynamic`.
static int64_t countBlockTerms(const Nest &nest, const Member &member,
                               int64_t depth) {
  uint64_t terms = 1;
  for (AffineExpr loop : member.getReductionLoops()) {
    int64_t steps = depth ? std::exchange(depth, 0) : getMostSteps(nest, loop);
    if (ShapedType::isDynamic(steps))
      return steps;
    terms = std::min<uint64_t>(llvm::SaturatingMultiply<uint64_t>(terms, steps),
                               maxBufferBytes + 1);
  }
  return terms;
}

static std::optional<Refusal> checkBuffer(StringRef what, int64_t rows,
                                          int64_t columns, Type element) {
  if (ShapedType::isDynamic(rows))
    return refuse(
        "{0} would have a dynamic size; set the rows and the depth in 'block'",
        what);
  if (rows > maxBufferBytes / getBytes(element) / columns)
    return refuse("{0} would take over {1} bytes; make 'block' smaller", what,
                  maxBufferBytes);
  return std::nullopt;
}

/// In place, a panel's rows lie far apart and evict each other from the cache,
/// and a transposed weight is read element by element.
static bool repaysPacking(const Contraction &contraction, const Weight &weight,
                          const ContractionBlocks &blocks) {
  auto exceeds = [](int64_t size, int64_t most) {
    return ShapedType::isDynamic(size) || size > most;
  };
  return !weight.panelWidth &&
         (weight.isTransposed ||
          (exceeds(blocks.block.rows, blocks.tile.rows) &&
           exceeds(contraction.getStaticSize(contraction.columnAxis),
                   blocks.block.columns)));
}

/// They share the room of one buffer. One that does not fit is read in place.
static void planPackingOfOthers(const Contraction &contraction,
                                ContractionBlocks &blocks) {
  int64_t room = maxBufferBytes;
  for (const Member &member : llvm::reverse(contraction.nest.members)) {
    std::optional<Weight> weight = contraction.findWeight(member);
    if (!weight || &member == &contraction.getDeepest() ||
        !repaysPacking(contraction, *weight, blocks))
      continue;
    int64_t rows = countBlockTerms(contraction.nest, member, 0);
    Type element = getElementTypeOrSelf(weight->operand->get());
    int64_t rowBytes = blocks.getBufferColumns(element) * getBytes(element);
    if (rows < 0 || rows > room / rowBytes)
      continue;
    room -= rows * rowBytes;
    blocks.packed.insert(member.op);
  }
}

Verdict<ContractionBlocks> planBlocks(const Contraction &contraction,
                                      RegisterTile tile, CacheBlock block,
                                      bool pack, bool packOthers) {
  const Nest &nest = contraction.nest;
  const Member &deepest = contraction.getDeepest();
  block.columns =
      llvm::alignTo(std::max<int64_t>(block.columns, 1), tile.columns);
  if (contraction.panelWidth && tile.columns % contraction.panelWidth)
    return refuse("the register tile has {0} columns, but the panels have {1}",
                  tile.columns, contraction.panelWidth);

  // A block that covers a static loop is that loop.
  Indices loops = deepest.getReductionLoops();
  if (int64_t depth = loops.empty() ? 1 : getMostSteps(nest, loops[0]);
      ShapedType::isStatic(depth) && block.depth >= depth)
    block.depth = 0;
  int64_t rows = getMostSteps(nest, contraction.rowAxis);
  block.rows = llvm::alignTo(block.rows, tile.rows);
  if (!block.rows || (ShapedType::isStatic(rows) && block.rows > rows))
    block.rows = rows;
  if (block.depth)
    if (auto refusal =
            checkBuffer("the partial sums", block.rows, block.columns,
                        getElementTypeOrSelf(deepest.op->getResult(0))))
      return std::move(*refusal);

  ContractionBlocks blocks{tile, block, {}};
  if (pack) {
    std::optional<Weight> weight = contraction.findWeight(deepest);
    if (!weight)
      return refuse("no operand is shared by the rows, so none can be packed");
    Type element = getElementTypeOrSelf(weight->operand->get());
    if (auto refusal = checkBuffer("the packed panel",
                                   countBlockTerms(nest, deepest, block.depth),
                                   blocks.getBufferColumns(element), element))
      return std::move(*refusal);
    blocks.packed.insert(deepest.op);
  }
  if (packOthers)
    planPackingOfOthers(contraction, blocks);
  return blocks;
}

} // namespace tenon::cpu
