#include "tenon/transform_ops/cpu/tiling/TileAndFuse.h"

#include "tenon/transform_ops/cpu/kernels/RegisterTile.h"
#include "tenon/transform_ops/cpu/nest/Replacement.h"

using namespace mlir;

namespace tenon::cpu {

void TileAndFuse::Options::read(OptionReader &reader) {
  reader.read("sizes", sizes);
  if (llvm::any_of(
          sizes, [](int64_t size) { return size < 0 || size > maxOptionSize; }))
    reader.reject("sizes", "must be from 0 to " + Twine(maxOptionSize));
  reader.read("threads", threads);
  reader.read("alone", alone);
  reader.read("innermost", innermost);
}

Verdict<TileAndFuse::Plan> TileAndFuse::analyze(Operation *target,
                                                const Options &options) {
  if (std::optional<Refusal> refusal = checkRegular(target))
    return std::move(*refusal);
  if (std::optional<Refusal> refusal = checkRoot(target))
    return std::move(*refusal);
  Plan plan{Nest(target), {}, 0, nullptr, options.threads};
  Nest &nest = plan.nest;
  Member root = nest.members[0];
  int64_t loops = root.loops.size();
  if (static_cast<int64_t>(options.sizes.size()) > loops)
    return refuse("there are {0} sizes for {1} loops", options.sizes.size(),
                  loops);
  if (options.innermost >= loops || options.innermost < -1)
    return refuse("'innermost' is {0}, but the op has {1} loops",
                  options.innermost, loops);
  if (llvm::any_of(root.loops, [&](AffineExpr loop) {
        return isa<AffineDimExpr>(loop) && nest.getStaticSize(loop) == 0;
      }))
    return refuse("a loop has no steps");
  if (options.innermost >= 0)
    plan.innermost = root.loops[options.innermost];

  Indices reductions = root.getReductionLoops(), axes;
  for (auto [loop, size] : llvm::zip(root.loops, options.sizes)) {
    if (!size || !isa<AffineDimExpr>(loop))
      continue;
    if (!llvm::is_contained(reductions, loop)) {
      axes.push_back(loop);
      plan.cuts.push_back(cutBy(nest, loop, nest.space.constant(size)));
    } else if (loop == reductions.front()) {
      plan.depth = size;
    } else {
      return refuse(
          "cutting a reduction loop other than the first would change "
          "the order of the sum");
    }
  }
  nest.grow(axes, [&](const Nest &, const Member &) -> StringRef {
    return options.alone ? "the script said so" : "";
  });
  return plan;
}

void TileAndFuse::commit(Plan &plan, RewriterBase &rewriter,
                         Produced &produced) {
  const Nest &nest = plan.nest;
  rewriter.setInsertionPoint(nest.root);
  BlockBuilder block(rewriter, nest, plan.innermost);
  const Member &root = nest.members[0];
  auto buildRoot = [&](ArrayRef<Access> inits) {
    Carried tiles = block.buildMember(root, block.readInputs(root), inits);
    produced.add(1, tiles[0].getDefiningOp());
    return tiles;
  };
  Operation *loop =
      buildTileLoops(rewriter, nest, plan.cuts, !plan.threads, block, [&] {
        for (const Member &member :
             llvm::reverse(llvm::drop_begin(nest.members)))
          produced.add(2, block.buildMember(member)[0].getDefiningOp());
        if (!plan.depth) {
          buildRoot(block.createInits(root));
          return;
        }
        AffineExpr terms =
            nest.space.getCount(root.getReductionLoops().front());
        block.accumulate(root, block.createInits(root), plan.depth,
                         terms.ceilDiv(plan.depth), buildRoot);
      });
  produced.add(0, loop);
  replaceNest(rewriter, nest, loop->getResults());
}

} // namespace tenon::cpu
