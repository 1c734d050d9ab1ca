#include "tenon/transform_ops/cpu/kernels/LoopBuilder.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;

namespace tenon::cpu {

static void sortUniquely(SmallVector<int64_t> &sizes) {
  llvm::sort(sizes);
  sizes.erase(llvm::unique(sizes), sizes.end());
}

void LoopBuilder::fill(Block &block, function_ref<Carried()> body) {
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToStart(&block);
  scf::YieldOp::create(builder, location, body());
}

Carried LoopBuilder::repeat(AffineExpr count, Carried carried, Body body) {
  count = space.simplify(count);
  if (isa<AffineConstantExpr>(count) && getStatic(count) <= 1)
    return getStatic(count) == 1 ? body(space.constant(0), carried) : carried;
  Value start = space.buildValue(builder, location, space.constant(0));
  Value end = space.buildValue(builder, location, count);
  Value step = space.buildValue(builder, location, space.constant(1));
  auto loop = scf::ForOp::create(builder, location, start, end, step, carried);
  size_t before = innermost.size();
  fill(*loop.getBody(), [&] {
    return body(space.get(loop.getInductionVar()),
                Carried(loop.getRegionIterArgs()));
  });
  if (innermost.size() == before)
    innermost.push_back(loop);
  return loop.getResults();
}

Carried LoopBuilder::branchOnSize(AffineExpr size, SmallVector<int64_t> sizes,
                                  Carried carried, CaseBody body,
                                  function_ref<Carried()> other) {
  sortUniquely(sizes);
  auto buildCase = [&](int64_t known) {
    return known > 0 ? body(known) : carried;
  };
  int64_t last = other ? 0 : sizes.pop_back_val();
  auto buildDefault = [&] { return other ? other() : buildCase(last); };
  if (sizes.empty())
    return buildDefault();
  auto branch = scf::IndexSwitchOp::create(
      builder, location, ValueRange(carried).getTypes(),
      space.buildValue(builder, location, size), sizes, sizes.size());
  for (auto [position, region] : llvm::enumerate(branch.getCaseRegions())) {
    int64_t known = sizes[position];
    fill(region.emplaceBlock(), [&] { return buildCase(known); });
  }
  fill(branch.getDefaultRegion().emplaceBlock(), buildDefault);
  return branch.getResults();
}

/// The larger tiles come first. Each has one of `sizes`.
Carried LoopBuilder::loopEvenly(AffineExpr size, int64_t tileSize,
                                SmallVector<int64_t> sizes, Carried carried,
                                TileBody body) {
  sortUniquely(sizes);
  AffineExpr count = size.ceilDiv(tileSize);
  if (sizes.size() == 1)
    return repeat(count, carried, [&](AffineExpr index, Carried current) {
      return body({index * sizes[0], sizes[0]}, current);
    });

  Value total = space.buildValue(builder, location, size);
  Value tiles = space.buildValue(
      builder, location,
      space.buildMax(builder, location, count, space.constant(1)));
  // LLVM sees through an unsigned division, and then repeats it in inner loops.
  AffineExpr least =
      space.get(builder.createOrFold<arith::DivSIOp>(location, total, tiles));
  AffineExpr larger =
      space.get(builder.createOrFold<arith::RemSIOp>(location, total, tiles));
  return repeat(count, carried, [&](AffineExpr index, Carried current) {
    AffineExpr extra = space.buildMin(builder, location, index, larger);
    AffineExpr start =
        space.get(space.build(builder, location, index * least + extra));
    AffineExpr actual =
        least + space.buildMin(builder, location, index + 1, larger) - extra;
    return branchOnSize(actual, sizes, current, [&](int64_t known) {
      return body({start, known}, current);
    });
  });
}

Carried LoopBuilder::coverEvenly(AffineExpr size, int64_t tileSize,
                                 bool setsLoneTileApart, Carried carried,
                                 TileBody body) {
  // The sizes of a tile that is alone, and of one among several.
  SmallVector<int64_t> alone, several;
  SmallVector<int64_t, 2> choices = space.getChoices(size);
  for (int64_t choice : choices) {
    int64_t count = llvm::divideCeilSigned(choice, tileSize);
    if (count <= 1)
      alone.push_back(choice);
    else
      several.append({choice / count, llvm::divideCeilSigned(choice, count)});
  }
  if (choices.empty()) {
    int64_t most = space.getRange(size).max;
    if (most <= tileSize || setsLoneTileApart)
      llvm::append_range(alone, llvm::seq_inclusive<int64_t>(
                                    0, std::clamp<int64_t>(most, 0, tileSize)));
    if (most > tileSize)
      llvm::append_range(
          several, llvm::seq_inclusive<int64_t>(
                       setsLoneTileApart ? (tileSize + 1) / 2 : 1, tileSize));
  }
  auto buildAlone = [&](int64_t known) {
    return body({space.constant(0), known}, carried);
  };
  auto buildSeveral = [&] {
    return loopEvenly(size, tileSize, several, carried, body);
  };
  return branchOnSize(size, alone, carried, buildAlone,
                      several.empty() ? nullptr
                                      : function_ref<Carried()>(buildSeveral));
}

Carried LoopBuilder::coverInVectors(AffineExpr size, int64_t tileSize,
                                    int64_t lanes, Carried carried,
                                    TileBody body) {
  SmallVector<int64_t> choices(space.getChoices(size));
  auto buildAt = [&](AffineExpr offset) {
    return
        [&, offset](int64_t known) { return body({offset, known}, carried); };
  };
  if (!choices.empty() && *llvm::max_element(choices) <= tileSize)
    return branchOnSize(size, choices, carried, buildAt(space.constant(0)));

  AffineExpr whole = size.floorDiv(tileSize), rest = size % tileSize;
  carried = repeat(whole, carried, [&](AffineExpr index, Carried current) {
    return body({index * tileSize, tileSize}, current);
  });
  if (!choices.empty()) {
    for (int64_t &choice : choices)
      choice %= tileSize;
    return branchOnSize(rest, choices, carried, buildAt(whole * tileSize));
  }
  bool fillsVectors = space.getDivisor(space.simplify(size)) % lanes == 0;
  return repeat(
      rest.ceilDiv(lanes), carried, [&](AffineExpr index, Carried current) {
        Span span{whole * tileSize + index * lanes, lanes};
        if (!fillsVectors)
          span.actualSize = space.buildMin(
              builder, location, rest - index * lanes, space.constant(lanes));
        return body(span, current);
      });
}

} // namespace tenon::cpu
