#include "tenon/tools/tune/KernelSpaces.h"

#include "tenon/analysis/index/Contraction.h"
#include "tenon/interfaces/CountedLoopOpInterface.h"
#include "tenon/target/Processor.h"
#include "tenon/transform_ops/cpu/nest/Contraction.h"
#include "tenon/transform_ops/cpu/nest/KernelNames.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;

namespace tenon::tools {

constexpr uint64_t unbounded = UINT64_MAX;

/// All sizes that cover the `extent` are the same, so the first is the last.
static Axis getSizes(StringRef name, ArrayRef<uint64_t> sizes,
                     uint64_t extent = unbounded) {
  Axis axis{{{}}};
  for (uint64_t size : sizes) {
    axis.options.push_back(
        {llvm::formatv("{0} = {1}", name, size).str(), {double(size)}});
    if (size >= extent)
      break;
  }
  return axis;
}

/// For each width, the tallest tiles whose sums fit in the registers beside the
/// shorter of a row and a column.
static Axis getRegisterTiles(Operation *kernel, uint64_t extent = unbounded) {
  constexpr uint64_t mostRows = 12, heights = 3;
  uint64_t registers = findProcessor(kernel)->vectorRegisters;
  Axis axis{{{}}};
  for (uint64_t vectors : {1, 2, 3, 4, 6, 8})
    for (uint64_t rows = std::min(mostRows, extent), taken = 0;
         rows && taken < heights; --rows) {
      uint64_t sums = rows * vectors;
      // With few sums, each waits for its last step.
      if (sums + std::min(rows, vectors) >= registers ||
          (taken && sums < registers / 2))
        continue;
      axis.options.push_back(
          {llvm::formatv("tile_rows = {0}, tile_vectors = {1}", rows, vectors),
           {double(rows), double(vectors)}});
      // Tall tiles differ little from the next.
      rows -= rows / 8;
      ++taken;
    }
  return axis;
}

static Space getContractionSpace(Operation *kernel, const Axis &unroll) {
  uint64_t rows = unbounded, columns = unbounded, depth = unbounded;
  bool isLaidOut = false;
  kernel->walk([&](Operation *op) {
    if (!isContraction(op))
      return WalkResult::advance();
    Verdict<cpu::Contraction> found = cpu::findContraction(op);
    if (found.isRefused())
      return WalkResult::advance();
    // A dynamic size is negative, and so becomes huge.
    rows = found->getStaticSize(found->rowAxis);
    columns = found->getStaticSize(found->columnAxis);
    depth = countTerms(found->nest, found->getDeepest());
    std::optional<cpu::Weight> weight = found->findWeight(found->getDeepest());
    isLaidOut = !weight || weight->isConstant;
    return WalkResult::interrupt();
  });
  Space space{
      {getRegisterTiles(kernel, rows),
       getSizes("block_rows", {12, 24, 48, 96, 192, 384, 768}, rows),
       getSizes("block_columns", {48, 96, 192, 384, 768}, columns),
       getSizes("block_depth", {16, 64, 128, 256, 512, 1024, 4096}, depth),
       unroll}};
  if (!isLaidOut)
    space.axes.push_back({{{}, {"pack = true", {}}, {"pack = false", {}}}});
  return space;
}

static int countLevels(Operation *op) {
  int inside = 0;
  for (Region &region : op->getRegions())
    for (Operation &nested : region.getOps())
      inside = std::max(inside, countLevels(&nested));
  return inside + isLoop(op);
}

static Space getNestSpace(Operation *nest) {
  Space space{{getSizes("joined_rows", {1, 2, 3, 4, 6, 8, 12, 16, 32}),
               getSizes("vectors", {1, 2, 4}),
               getSizes("outer_vectors", {1, 2, 4, 8})}};
  // Only three loops can be a product.
  if (countLevels(nest) >= 3)
    space.axes.insert(space.axes.end(),
                      {getRegisterTiles(nest),
                       getSizes("block_columns", {16, 32, 64, 128, 256}),
                       getSizes("block_depth", {32, 64, 128, 256, 512})});
  return space;
}

Space getKernelSpace(StringRef kind, Operation *kernel) {
  if (isLoop(kernel))
    return getNestSpace(kernel);
  Axis unroll = getSizes("unroll", {1, 2, 4, 8});
  if (kind == cpu::contractionKind)
    return getContractionSpace(kernel, unroll);
  if (kind == cpu::convolutionKind)
    return {{getRegisterTiles(kernel),
             getSizes("thread_rows", {1, 2, 4, 7, 8, 14, 28, 56}),
             getSizes("thread_channels", {32, 64, 128, 256, 512}), unroll}};
  if (kind == cpu::attentionKind)
    return {{getSizes("thread_rows", {8, 16, 24, 32, 48, 64, 128}),
             getSizes("tile_rows", {2, 3, 4, 5, 6, 8}), unroll}};
  if (kind == cpu::normalizationKind)
    return {{getSizes("thread_rows", {1, 2, 4, 8, 16, 32, 64})}};
  return {{getSizes("thread_elements", {512, 2048, 4096, 32768, 131072}),
           getSizes("thread_rows", {8, 16, 64, 128})}};
}

} // namespace tenon::tools
