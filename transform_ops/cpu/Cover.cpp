#include "tenon/transform_ops/cpu/Cover.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Interfaces/ValueBoundsOpInterface.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;

namespace tenon {

using Sizes = llvm::SmallSetVector<int64_t, 4>;

/// The values that `size` can have, if it is a constant or a choice of two.
static SmallVector<int64_t, 2> getChoices(OpFoldResult size) {
  if (std::optional<int64_t> constant = getConstantIntValue(size))
    return {*constant};
  if (auto select = cast<Value>(size).getDefiningOp<arith::SelectOp>()) {
    std::optional<int64_t> first = getConstantIntValue(select.getTrueValue());
    std::optional<int64_t> second = getConstantIntValue(select.getFalseValue());
    if (first && second)
      return {*first, *second};
  }
  return {};
}

static bool isAtMost(const IndexMath &math, OpFoldResult size, int64_t most) {
  if (SmallVector<int64_t, 2> choices = getChoices(size); !choices.empty())
    return *llvm::max_element(choices) <= most;
  return ValueBoundsConstraintSet::compare(size, ValueBoundsConstraintSet::LE,
                                           math.constant(most));
}

static void fill(const IndexMath &math, Block &block,
                 function_ref<Value()> build) {
  OpBuilder::InsertionGuard guard(math.builder);
  math.builder.setInsertionPointToStart(&block);
  scf::YieldOp::create(math.builder, math.location, build());
}

/// Builds a tile at `offset` for each of `sizes`, and branches on `size`. With
/// no `buildOther`, it is always one of them.
static Value branchOnSize(const IndexMath &math, OpFoldResult offset,
                          OpFoldResult size, Sizes sizes, Value tensor,
                          TileBuilder buildTile,
                          function_ref<Value()> buildOther = nullptr) {
  auto buildCase = [&](int64_t known) {
    return known ? buildTile({offset, known}, tensor) : tensor;
  };
  int64_t last = buildOther ? 0 : sizes.pop_back_val();
  auto buildDefault = [&] {
    return buildOther ? buildOther() : buildCase(last);
  };
  if (sizes.empty())
    return buildDefault();
  auto branch = scf::IndexSwitchOp::create(math.builder, math.location,
                                           tensor.getType(), math.toValue(size),
                                           sizes.getArrayRef(), sizes.size());
  for (auto [position, region] : llvm::enumerate(branch.getCaseRegions())) {
    int64_t known = sizes[position];
    fill(math, region.emplaceBlock(), [&] { return buildCase(known); });
  }
  fill(math, branch.getDefaultRegion().emplaceBlock(), buildDefault);
  return branch.getResult(0);
}

Value buildTensorLoop(const IndexMath &math, OpFoldResult end, int64_t step,
                      Value tensor, function_ref<Value(Value, Value)> body) {
  auto loop = scf::ForOp::create(
      math.builder, math.location, math.toValue(math.constant(0)),
      math.toValue(end), math.toValue(math.constant(step)), tensor);
  fill(math, *loop.getBody(),
       [&] { return body(loop.getInductionVar(), loop.getRegionIterArg(0)); });
  return loop.getResult(0);
}

/// The larger tiles come first. Each has one of `sizes`.
static Value loopEvenly(const IndexMath &math, OpFoldResult size,
                        int64_t tileSize, const Sizes &sizes, Value tensor,
                        TileBuilder buildTile) {
  AffineExpr first = math.operand(0), second = math.operand(1);
  if (sizes.size() == 1)
    return buildTensorLoop(math, size, sizes[0], tensor,
                           [&](Value offset, Value current) {
                             return buildTile({offset, sizes[0]}, current);
                           });

  OpBuilder &builder = math.builder;
  Value total = math.toValue(size);
  Value count = math.toValue(math.apply(first.ceilDiv(tileSize), size));
  Value least =
      builder.createOrFold<arith::DivUIOp>(math.location, total, count);
  Value larger =
      builder.createOrFold<arith::RemUIOp>(math.location, total, count);
  return buildTensorLoop(
      math, count, 1, tensor, [&](Value index, Value current) {
        auto getStart = [&](OpFoldResult tile) {
          return math.apply(first * second + math.operand(2),
                            {tile, least, math.min(tile, larger)});
        };
        OpFoldResult start = getStart(index),
                     end = getStart(math.add(index, 1));
        return branchOnSize(math, start,
                            math.apply(first - second, {end, start}), sizes,
                            current, buildTile);
      });
}

Value coverEvenly(const IndexMath &math, OpFoldResult size, int64_t tileSize,
                  Value tensor, TileBuilder buildTile) {
  // The sizes of a tile that is alone, and of one among several.
  Sizes alone, several;
  SmallVector<int64_t, 2> choices = getChoices(size);
  for (int64_t choice : choices) {
    int64_t count = llvm::divideCeil(choice, tileSize);
    if (count <= 1) {
      alone.insert(choice);
      continue;
    }
    several.insert(choice / count);
    several.insert(llvm::divideCeil(choice, count));
  }
  if (choices.empty()) {
    alone.insert_range(llvm::seq_inclusive<int64_t>(0, tileSize));
    if (!isAtMost(math, size, tileSize))
      several.insert_range(
          llvm::seq_inclusive<int64_t>((tileSize + 1) / 2, tileSize));
  }
  auto buildSeveral = [&] {
    return loopEvenly(math, size, tileSize, several, tensor, buildTile);
  };
  return branchOnSize(math, math.constant(0), size, alone, tensor, buildTile,
                      several.empty() ? nullptr
                                      : function_ref<Value()>(buildSeveral));
}

Value coverWithMask(const IndexMath &math, OpFoldResult size, int64_t tileSize,
                    Value tensor, TileBuilder buildTile) {
  SmallVector<int64_t, 2> choices = getChoices(size);
  OpFoldResult offset = math.constant(0);
  Sizes sizes;
  if (isAtMost(math, size, tileSize)) {
    if (choices.empty())
      sizes.insert(tileSize);
  } else {
    offset = math.apply(math.operand(0).floorDiv(tileSize) * tileSize, size);
    tensor = buildTensorLoop(math, offset, tileSize, tensor,
                             [&](Value at, Value current) {
                               return buildTile({at, tileSize}, current);
                             });
    size = math.apply(math.operand(0) % tileSize, size);
    for (int64_t &choice : choices)
      choice %= tileSize;
  }
  sizes.insert_range(choices);
  if (!choices.empty())
    return branchOnSize(math, offset, size, sizes, tensor, buildTile);
  sizes.insert(0);
  return branchOnSize(math, offset, size, sizes, tensor, buildTile, [&] {
    return buildTile({offset, tileSize, math.toValue(size)}, tensor);
  });
}

} // namespace tenon
