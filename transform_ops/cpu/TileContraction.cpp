#include "tenon/transform_ops/cpu/TileContraction.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "tenon/transform_ops/cpu/BlockBuilder.h"

using namespace mlir;

namespace tenon {

void TileContraction::Options::read(OptionReader &reader) {
  tile.read(reader);
  block.read(reader);
  reader.read("pack", pack);
  reader.read("pack_others", packOthers);
  fewRowsTile.readOptional(reader, "few_rows_tile");
  fewRowsBlock.read(reader, "few_rows_block");
}

Verdict<TileContraction::Plan>
TileContraction::analyze(Operation *target, const Options &options) {
  Verdict<Chain> chain = findChain(target);
  if (chain.isRefused())
    return chain.takeRefusal();
  Verdict<Tiling> tiling = planTiling(*chain, options.tile, options.block,
                                      options.pack, options.packOthers);
  if (tiling.isRefused())
    return tiling.takeRefusal();
  if (!options.fewRowsTile.rows || ShapedType::isStatic(chain->getStaticRows()))
    return Plan{std::move(*chain), std::move(*tiling), std::nullopt};

  // A weight that is read once is only worth copying to transpose it.
  bool pack = options.pack && chain->hasTransposedWeight(chain->getDeepest());
  CacheBlock block = options.fewRowsBlock;
  block.rows = std::max(block.rows, options.fewRowsTile.rows);
  Verdict<Tiling> fewRows =
      planTiling(*chain, options.fewRowsTile, block, pack, options.packOthers);
  if (fewRows.isRefused())
    return fewRows.takeRefusal();
  return Plan{std::move(*chain), std::move(*tiling), std::move(*fewRows)};
}

namespace {

/// An axis cut into `count` pieces of `step`, of which the last may be shorter.
struct Cut {
  OpFoldResult total;
  OpFoldResult step;
  OpFoldResult count;
};

} // namespace

static OpFoldResult divideUp(const IndexMath &math, OpFoldResult dividend,
                             OpFoldResult divisor) {
  return math.apply(math.operand(0).ceilDiv(math.operand(1)),
                    {dividend, divisor});
}

/// Makes the blocks nearly equal, so that threads get equal work.
static OpFoldResult getRowStep(const IndexMath &math, OpFoldResult rows,
                               const Tiling &tiling) {
  OpFoldResult one = math.constant(1);
  OpFoldResult some = math.max(rows, one);
  OpFoldResult count =
      ShapedType::isDynamic(tiling.block.rows)
          ? one
          : divideUp(math, some, math.constant(tiling.block.rows));
  if (isOneInteger(count))
    return some;
  return math.apply(math.operand(0).ceilDiv(tiling.tile.rows) *
                        tiling.tile.rows,
                    divideUp(math, some, count));
}

static AxisSpan getPiece(const IndexMath &math, const Cut &cut,
                         OpFoldResult index) {
  OpFoldResult offset =
      math.apply(math.operand(0) * math.operand(1), {index, cut.step});
  std::optional<int64_t> total = getConstantIntValue(cut.total),
                         step = getConstantIntValue(cut.step);
  if (step == 1 && (total || !isOneInteger(cut.count)))
    return {offset, cut.step};
  if (!total || !step)
    return {offset,
            math.min(cut.step, math.apply(math.operand(0) - math.operand(1),
                                          {cut.total, offset}))};
  if (*total <= *step || *total % *step == 0)
    return {offset, math.constant(std::min(*total, *step))};
  // A choice between constants lets the kernel be built for just those two.
  Value isLast = arith::CmpIOp::create(
      math.builder, math.location, arith::CmpIPredicate::eq,
      math.toValue(index), math.toValue(math.add(cut.count, -1)));
  Value size = arith::SelectOp::create(
      math.builder, math.location, isLast,
      math.toValue(math.constant(*total % *step)), math.toValue(cut.step));
  return {offset, size};
}

/// With `hasFewRows`, they are known to fit in one block.
static Value buildLoop(RewriterBase &rewriter, const Chain &chain,
                       const Tiling &tiling, bool hasFewRows,
                       Produced &produced) {
  Location location = chain.getResult().getLoc();
  IndexMath math{rewriter, location};

  SmallVector<Cut> cuts;
  SmallVector<OpFoldResult> sizes, counts;
  for (Axis axis : llvm::seq(chain.rank)) {
    OpFoldResult total = chain.buildSize(rewriter, chain.steps.back(), axis);
    if (hasFewRows && axis == chain.rowAxis) {
      // No rows make a block too, so that the loop's bounds stay static.
      OpFoldResult most = math.constant(tiling.block.rows);
      cuts.push_back({total, most, math.constant(1)});
    } else {
      int64_t size = axis == chain.getColumnAxis() ? tiling.block.columns : 1;
      OpFoldResult step = axis == chain.rowAxis
                              ? getRowStep(math, total, tiling)
                              : math.constant(size);
      cuts.push_back({total, step, divideUp(math, total, step)});
    }
    sizes.push_back(total);
    counts.push_back(cuts.back().count);
  }
  // An empty tensor is made anew, so that each has one user to give way to.
  Value destination = chain.destination;
  if (!destination || destination.getDefiningOp<tensor::EmptyOp>())
    destination = tensor::EmptyOp::create(rewriter, location, sizes,
                                          chain.steps.back().getElementType());

  auto loop = scf::ForallOp::create(rewriter, location, counts, destination,
                                    std::nullopt);
  rewriter.setInsertionPoint(loop.getTerminator());
  AxisSpans spans;
  for (auto [axis, cut, index] : llvm::enumerate(cuts, loop.getInductionVars()))
    spans[axis] =
        getPiece(math, cut, isOneInteger(cut.count) ? math.constant(0) : index);
  if (chain.panelWidth)
    spans[panelAxis] = {math.apply(math.operand(0).floorDiv(chain.panelWidth),
                                   spans[chain.getColumnAxis()].offset),
                        math.constant(1)};

  TensorAccess whole{loop.getRegionIterArgs().front(),
                     llvm::to_vector<4>(llvm::seq(chain.rank))};
  Axis kept[] = {chain.rowAxis.value_or(chain.getColumnAxis()),
                 chain.getColumnAxis()};
  auto slice = sliceAccess(rewriter, location, whole, spans, kept)
                   .value.getDefiningOp<tensor::ExtractSliceOp>();
  SmallVector<Operation *> contractions;
  Value block = buildBlock(rewriter, chain, tiling, spans, slice, contractions);
  rewriter.setInsertionPointToStart(loop.getTerminator().getBody());
  tensor::ParallelInsertSliceOp::create(
      rewriter, location, block, whole.value, slice.getMixedOffsets(),
      slice.getMixedSizes(), slice.getMixedStrides());

  rewriter.setInsertionPointAfter(loop);
  produced.add(0, loop);
  for (Operation *contraction : contractions) {
    produced.add(1, contraction);
    produced.add(2, tiling.tile.toAttribute(rewriter.getContext()));
  }
  return rewriter.createOrFold<tensor::CastOp>(
      location, chain.getResult().getType(), loop.getResult(0));
}

void TileContraction::commit(Plan &plan, RewriterBase &rewriter,
                             Produced &produced) {
  const Chain &chain = plan.chain;
  rewriter.setInsertionPoint(chain.getResult().getDefiningOp());
  if (!plan.fewRows)
    return replaceChain(rewriter, chain,
                        buildLoop(rewriter, chain, plan.tiling,
                                  /*hasFewRows=*/false, produced));

  IndexMath math{rewriter, chain.getResult().getLoc()};
  Value rows = math.toValue(
      chain.buildSize(rewriter, chain.steps.back(), *chain.rowAxis));
  Value areFew = arith::CmpIOp::create(
      rewriter, math.location, arith::CmpIPredicate::ule, rows,
      math.toValue(math.constant(plan.fewRows->block.rows)));
  auto branch = scf::IfOp::create(rewriter, math.location,
                                  chain.getResult().getType(), areFew,
                                  /*withElseRegion=*/true);
  for (auto [block, tiling] : {std::pair(branch.thenBlock(), &*plan.fewRows),
                               std::pair(branch.elseBlock(), &plan.tiling)}) {
    rewriter.setInsertionPointToStart(block);
    Value result =
        buildLoop(rewriter, chain, *tiling, tiling != &plan.tiling, produced);
    scf::YieldOp::create(rewriter, math.location, result);
  }
  replaceChain(rewriter, chain, branch.getResult(0));
}

} // namespace tenon
