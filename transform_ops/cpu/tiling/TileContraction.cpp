#include "tenon/transform_ops/cpu/tiling/TileContraction.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "tenon/transform_ops/cpu/kernels/KernelPlan.h"
#include "tenon/transform_ops/cpu/nest/DotProduct.h"
#include "tenon/transform_ops/cpu/nest/Replacement.h"
#include "tenon/transform_ops/cpu/tiling/TileLoops.h"

using namespace mlir;

namespace tenon::cpu {

constexpr int64_t nibblesInWord = 8;

void TileContraction::Options::read(OptionReader &reader) {
  tile.read(reader);
  block.read(reader);
  reader.read("pack", pack);
  reader.read("pack_others", packOthers);
  reader.read("serial", serial);
  fewRowsTile.readOptional(reader, "few_rows_tile");
  fewRowsBlock.read(reader, "few_rows_block");
}

Verdict<TileContraction::Plan>
TileContraction::analyze(Operation *target, const Options &options) {
  Verdict<Contraction> found = findContraction(target);
  if (found.isRefused())
    return found.takeRefusal();
  Verdict<ContractionBlocks> blocks = planBlocks(
      *found, options.tile, options.block, options.pack, options.packOthers);
  if (blocks.isRefused())
    return blocks.takeRefusal();
  if (!options.fewRowsTile.rows ||
      ShapedType::isStatic(found->getStaticSize(found->rowAxis)))
    return Plan{std::move(*found), std::move(*blocks), std::nullopt,
                options.serial};

  // A weight that is read once is only worth copying to transpose it.
  bool pack =
      options.pack && found->findWeight(found->getDeepest())->isTransposed;
  CacheBlock block = options.fewRowsBlock;
  block.rows = std::max(block.rows, options.fewRowsTile.rows);
  Verdict<ContractionBlocks> fewRows =
      planBlocks(*found, options.fewRowsTile, block, pack, options.packOthers);
  if (fewRows.isRefused())
    return fewRows.takeRefusal();
  return Plan{std::move(*found), std::move(*blocks), std::move(*fewRows),
              options.serial};
}

namespace {

/// Builds the loop for one choice of blocks.
class LoopOfBlocks {
public:
  /// Each copy of a weight, with its lanes.
  using Copies = SmallVector<std::pair<Operation *, int64_t>>;

  LoopOfBlocks(RewriterBase &rewriter, const TileContraction::Plan &plan,
               const ContractionBlocks &blocks, Produced &produced,
               Copies &copies)
      : rewriter(rewriter), contraction(plan.contraction),
        nest(contraction.nest), space(nest.space), blocks(blocks),
        hasFewRows(&blocks != &plan.blocks), serial(plan.serial),
        produced(produced), copies(copies), block(rewriter, nest) {}

  Value build();

private:
  Cut cutRows();
  Carried buildContraction(const Member &member, ArrayRef<Access> inits);
  Access interleave(const Access &weight, Indices order);
  void buildInDepths(const Member &member);

  RewriterBase &rewriter;
  const Contraction &contraction;
  const Nest &nest;
  IndexSpace &space;
  const ContractionBlocks &blocks;
  /// Whether the rows are known to fit in one block.
  bool hasFewRows;
  bool serial;
  Produced &produced;
  Copies &copies;
  BlockBuilder block;
};

} // namespace

/// Makes the blocks nearly equal, so that threads get equal work.
Cut LoopOfBlocks::cutRows() {
  AffineExpr axis = contraction.rowAxis, rows = space.getCount(axis);
  AffineExpr one = space.constant(1);
  int64_t most = blocks.block.rows;
  // No rows make a block too, so that the loop's bounds stay static.
  if (hasFewRows)
    return {axis,
            space.buildMin(rewriter, nest.root->getLoc(), rows,
                           space.constant(most)),
            one};
  if (ShapedType::isDynamic(most) || most == getMostSteps(nest, axis))
    return {axis, rows, one};
  Location location = nest.root->getLoc();
  AffineExpr some = space.buildMax(rewriter, location, rows, one);
  AffineExpr share = some.ceilDiv(some.ceilDiv(most));
  AffineExpr step = share.ceilDiv(blocks.tile.rows) * blocks.tile.rows;
  // The bound changes nothing, but gives the block's buffers a static size.
  return cutBy(nest, axis,
               space.buildMin(rewriter, location, step, space.constant(most)));
}

/// Copies a weight with the terms of one dot instruction side by side. The copy
/// runs along the columns and those terms as one dimension.
Access LoopOfBlocks::interleave(const Access &weight, Indices order) {
  std::swap(order.end()[-1], order.end()[-2]);
  Value copy =
      block
          .copy(weight,
                block.createScratch(order, getElementTypeOrSelf(weight.tensor)))
          .tensor;
  SmallVector<ReassociationIndices> groups;
  SmallVector<OpFoldResult> sizes;
  for (int64_t dimension : llvm::seq<int64_t>(order.size())) {
    if (order[dimension] != order.back())
      groups.emplace_back();
    groups.back().push_back(dimension);
    sizes.push_back(
        space.build(rewriter, copy.getLoc(), space.getCount(order[dimension])));
  }
  auto flat =
      tensor::CollapseShapeOp::create(rewriter, copy.getLoc(), copy, groups);
  copies.emplace_back(flat, blocks.tile.lanes *
                                getStatic(space.getCount(order.back())));
  return {tensor::ExpandShapeOp::create(rewriter, copy.getLoc(), copy.getType(),
                                        flat, groups, sizes),
          order};
}

Carried LoopOfBlocks::buildContraction(const Member &member,
                                       ArrayRef<Access> inits) {
  SmallVector<Access> inputs = block.readInputs(member);
  if (blocks.packed.contains(member.op)) {
    Access &weight =
        inputs[contraction.findWeight(member)->operand->getOperandNumber()];
    // In the order of their use: the terms, and then the columns.
    Indices order = getVariables(weight.indices),
            last = member.getReductionLoops();
    last.push_back(contraction.columnAxis);
    for (AffineExpr variable : last)
      if (AffineExpr *found = llvm::find(order, block.getLocal(variable));
          found != order.end())
        std::rotate(found, found + 1, order.end());
    Type element = getElementTypeOrSelf(weight.tensor);
    if (findDotProduct(member.op) && order.size() > 1 &&
        order.back() == block.getLocal(contraction.columnAxis) &&
        order.end()[-2] == member.loops.back()) {
      weight = interleave(weight, order);
    } else {
      weight = block.copy(
          weight, block.createScratch(order, element,
                                      blocks.getBufferColumns(element)));
      copies.emplace_back(weight.getProducer(), blocks.tile.lanes);
    }
  }
  Carried results = block.buildMember(member, inputs, inits);
  if (isContraction(results[0].getDefiningOp())) {
    produced.add(1, results[0].getDefiningOp());
    produced.add(2, blocks.tile.toAttribute(rewriter.getContext()));
  }
  return results;
}

/// A static depth's last block is left to fuse with the members that follow. A
/// dynamic one would need all its kernels twice for that.
void LoopOfBlocks::buildInDepths(const Member &member) {
  int64_t step = blocks.block.depth;
  AffineExpr variable = member.getReductionLoops().front();
  AffineExpr total = space.getCount(variable), count = total.ceilDiv(step);
  auto buildPiece = [&](ArrayRef<Access> sums) {
    return buildContraction(member, sums);
  };
  if (!isa<AffineConstantExpr>(total) || serial) {
    block.accumulate(member, block.createInits(member), step, count,
                     buildPiece);
    return;
  }
  Access tile = block.createTiles(member)[0];
  Access sums = block.copy(
      block.read(
          accessOperand(*member.op.getDpsInitOperand(0), member.loops, space)),
      block.createScratch(tile.indices, getElementTypeOrSelf(tile.tensor)));
  sums.tensor =
      block.accumulate(member, {sums}, step, count - 1, buildPiece)[0];
  block.cut(variable, (count - 1) * step, total - (count - 1) * step);
  buildContraction(member, block.copy(sums, tile));
}

Value LoopOfBlocks::build() {
  SmallVector<Cut> cuts;
  for (AffineExpr axis : nest.getLongAxes())
    cuts.push_back(axis == contraction.rowAxis
                       ? cutRows()
                       : cutBy(nest, axis,
                               space.constant(axis == contraction.columnAxis
                                                  ? blocks.block.columns
                                                  : 1)));
  for (Cut &cut : cuts)
    if (int64_t most = getMostSteps(nest, cut.axis);
        most > 0 && most <= getStatic(cut.step))
      cut = {cut.axis, space.getCount(cut.axis), space.constant(1)};
  auto buildMembers = [&] {
    for (const Member &member : llvm::reverse(nest.members)) {
      if (&member == &contraction.getDeepest() && blocks.block.depth)
        buildInDepths(member);
      else
        buildContraction(member, block.createInits(member));
    }
  };
  Type type = nest.root->getResult(0).getType();
  if (serial && nest.getLongAxes().size() == nest.axes.size() &&
      llvm::all_of(cuts, [&](const Cut &cut) {
        return cut.step == space.getCount(cut.axis);
      })) {
    block.useDestination(createDestinations(rewriter, nest)[0]);
    buildMembers();
    return castTo(rewriter, block.finish()[0], type);
  }
  Operation *loop =
      buildTileLoops(rewriter, nest, cuts, serial, block, buildMembers);
  produced.add(0, loop);
  return castTo(rewriter, loop->getResult(0), type);
}

static Value buildLoops(RewriterBase &rewriter,
                        const TileContraction::Plan &plan, Produced &produced,
                        LoopOfBlocks::Copies &copies) {
  if (!plan.fewRows)
    return LoopOfBlocks(rewriter, plan, plan.blocks, produced, copies).build();
  const Nest &nest = plan.contraction.nest;
  Location location = nest.root->getLoc();
  Value rows = nest.space.buildValue(
      rewriter, location, nest.space.getCount(plan.contraction.rowAxis));
  Value areFew =
      arith::CmpIOp::create(rewriter, location, arith::CmpIPredicate::ule, rows,
                            arith::ConstantIndexOp::create(
                                rewriter, location, plan.fewRows->block.rows));
  auto branch =
      scf::IfOp::create(rewriter, location, nest.root->getResultTypes(), areFew,
                        /*withElseRegion=*/true);
  for (auto [body, blocks] : {std::pair(branch.thenBlock(), &*plan.fewRows),
                              std::pair(branch.elseBlock(), &plan.blocks)}) {
    rewriter.setInsertionPointToStart(body);
    scf::YieldOp::create(
        rewriter, location,
        LoopOfBlocks(rewriter, plan, *blocks, produced, copies).build());
  }
  return branch.getResult(0);
}

void TileContraction::commit(Plan &plan, RewriterBase &rewriter,
                             Produced &produced) {
  const Nest &nest = plan.contraction.nest;
  rewriter.setInsertionPoint(nest.root);
  LoopOfBlocks::Copies copies;
  replaceNest(rewriter, nest, buildLoops(rewriter, plan, produced, copies));
  // A copy that stayed a linalg op would be read through.
  SmallVector<Operation *> noReductions;
  for (auto [copy, lanes] : copies)
    if (Verdict<KernelPlan> kernel = planKernel(copy, {}, {});
        !kernel.isRefused()) {
      kernel->tile.columns = kernel->tile.columns / kernel->tile.lanes * lanes;
      kernel->tile.lanes = lanes;
      // A row's place within a packed word is then a constant.
      if (llvm::any_of(kernel->reads.loads,
                       [](auto &load) { return load.isConverted; }) &&
          kernel->rowAxis)
        kernel->tile.rows = nibblesInWord;
      buildKernel(rewriter, *kernel, noReductions);
    }
}

} // namespace tenon::cpu
