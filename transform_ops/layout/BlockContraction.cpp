#include "tenon/transform_ops/layout/BlockContraction.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "tenon/analysis/index/Contraction.h"
#include "tenon/transform_ops/layout/Blocking.h"
#include "tenon/transform_ops/layout/ContractionPadding.h"
#include "tenon/transform_ops/layout/OpReplacement.h"
#include "tenon/transform_ops/layout/PackViews.h"
#include "tenon/transform_ops/layout/TensorShapes.h"

using namespace mlir;

namespace tenon {
namespace {

enum AxisName : uint8_t { M, N, K };
enum Result : uint8_t { Blocked, Packs, Unpack };
constexpr unsigned initOperand = 2;

/// For each operand, its axes in the order of the tiles, and within a tile.
constexpr AxisName outerAxes[3][2] = {{M, K}, {N, K}, {M, N}};
constexpr AxisName innerAxes[3][2] = {{M, K}, {K, N}, {M, N}};

/// How one operand is packed and then indexed.
struct OperandLayout {
  DimOrder outerOrder;
  SmallVector<int64_t> tiledDims;
  SmallVector<OpFoldResult> tiles;
  bool isPadded = false;
  AffineMap map;
};

} // namespace

void BlockContraction::Options::read(OptionReader &reader) {
  reader.read("tiles", tiles);
  if (tiles.size() != 3 || llvm::any_of(tiles, [](int64_t tile) {
        return tile < 0 || tile > maxTile;
      }))
    reader.reject("tiles", "must be three sizes from 0 to " + Twine(maxTile) +
                               ", for m, n and k");
}

bool BlockContraction::isCandidate(Operation *op, const Options &) {
  return findContractionLoops(op).has_value();
}

/// Whether no operand's type shows that `tile` divides the loop.
static bool needsPadding(linalg::LinalgOp op, int64_t loop, int64_t tile) {
  SmallVector<std::pair<Value, unsigned>> dims;
  op.mapIterationSpaceDimToAllOperandDims(loop, dims);
  return tile > 1 && llvm::none_of(dims, [&](std::pair<Value, unsigned> dim) {
           int64_t size = getTensorType(dim.first).getDimSize(dim.second);
           return ShapedType::isStatic(size) && size % tile == 0;
         });
}

/// The loop within a tile goes last, which keeps the order of the sum only if
/// `loop` is the innermost one that accumulates.
static bool isInnermostSum(linalg::LinalgOp op, int64_t loop) {
  AffineMap result = op.getIndexingMapsArray()[initOperand];
  return !result.isFunctionOfDim(loop) &&
         llvm::all_of(
             llvm::seq<int64_t>(loop + 1, op.getNumLoops()),
             [&](int64_t inner) { return result.isFunctionOfDim(inner); });
}

Verdict<BlockContraction::Plan>
BlockContraction::analyze(Operation *target, const Options &options) {
  auto loops = findContractionLoops(target);
  if (!loops)
    return refuse("the target is not a matmul-like linalg op").neverApplies();
  auto op = cast<linalg::LinalgOp>(target);
  if (!isOnPlainTensors(op) ||
      !llvm::all_of(op->getOperandTypes(), llvm::IsaPred<RankedTensorType>))
    return refuse("the operands must be tensors with no encoding");
  for (Operation &inner : *op.getBlock())
    if (!isMemoryEffectFree(&inner))
      return refuse("blocking would reorder the body's side effects")
          .note(&inner, "this op may have one");
  // `hasIndexSemantics` overlooks nested regions.
  if (op->walk([](linalg::IndexOp) {
          return WalkResult::interrupt();
        }).wasInterrupted())
    return refuse("the body reads its position through 'linalg.index'");

  Plan plan{op, {}, {}};
  std::array<ArrayRef<unsigned>, 3> candidates = {loops->m, loops->n, loops->k};
  for (auto [axis, choices, tile] :
       llvm::zip_equal(plan.axes, candidates, options.tiles)) {
    if (choices.empty())
      continue;
    int64_t loop = *llvm::max_element(choices);
    axis = {loop, tile, needsPadding(op, loop, tile)};
  }
  if (llvm::none_of(plan.axes, [](Axis axis) { return axis.tile; }))
    return refuse("the tiles block none of the target's dimensions");
  if (plan.axes[K].tile && !isInnermostSum(op, plan.axes[K].loop))
    return refuse("blocking k would reorder the sum; give it a tile of 0");

  if (llvm::any_of(plan.axes, [](Axis axis) { return axis.isPadded; })) {
    auto padding = findPaddingValues(op, plan.axes[K].isPadded);
    if (padding.isRefused())
      return padding.takeRefusal();
    plan.padding = *padding;
  }
  return plan;
}

/// `tileLoops` gives each blocked axis its loop within a tile.
static OperandLayout layOutOperand(BlockContraction::Plan &plan,
                                   unsigned operand,
                                   ArrayRef<unsigned> tileLoops,
                                   unsigned loopCount) {
  Builder builder(plan.target.getContext());
  AffineMap map = plan.target.getIndexingMapsArray()[operand];
  OperandLayout layout;
  SmallVector<AffineExpr> withinTile;
  for (AxisName name : innerAxes[operand]) {
    const BlockContraction::Axis &axis = plan.axes[name];
    if (!axis.tile)
      continue;
    AffineExpr loop = builder.getAffineDimExpr(axis.loop);
    layout.tiledDims.push_back(llvm::find(map.getResults(), loop) -
                               map.getResults().begin());
    layout.tiles.push_back(builder.getIndexAttr(axis.tile));
    layout.isPadded |= axis.isPadded;
    withinTile.push_back(builder.getAffineDimExpr(tileLoops[name]));
  }

  // Batch dimensions lead and reductions trail, so a panel is contiguous.
  SmallVector<utils::IteratorType> iterators =
      plan.target.getIteratorTypesArray();
  auto getPlace = [&](int64_t dim) {
    int64_t loop = map.getDimPosition(dim);
    if (loop == plan.axes[outerAxes[operand][1]].loop)
      return 3;
    if (iterators[loop] == utils::IteratorType::reduction)
      return 2;
    return loop == plan.axes[outerAxes[operand][0]].loop ? 1 : 0;
  };
  layout.outerOrder = getIdentityOrder(map.getNumResults());
  if (!layout.tiles.empty())
    llvm::sort(layout.outerOrder, [&](int64_t a, int64_t b) {
      return std::pair(getPlace(a), a) < std::pair(getPlace(b), b);
    });

  SmallVector<AffineExpr> indices =
      applyPermutation(map.getResults(), layout.outerOrder);
  indices.append(withinTile);
  layout.map = AffineMap::get(loopCount, 0, indices, builder.getContext());
  if (isIdentityPermutation(layout.outerOrder))
    layout.outerOrder.clear();
  return layout;
}

static linalg::PackOp packOperand(OpBuilder &builder,
                                  BlockContraction::Plan &plan,
                                  unsigned operand,
                                  const OperandLayout &layout) {
  Location location = plan.target.getLoc();
  Value source = plan.target->getOperand(operand);
  std::optional<Value> padding;
  if (layout.isPadded) {
    // The init's padding is cropped, so any will do. This one keeps it a fill.
    Value filled = operand == initOperand ? getFillValue(source) : nullptr;
    if (filled && filled.getType() == plan.padding[operand].getType())
      padding = filled;
    else
      padding =
          arith::ConstantOp::create(builder, location, plan.padding[operand]);
  }
  SmallVector<OpFoldResult> sizes = linalg::PackOp::getResultShape(
      builder, location, getSizes(builder, location, source), layout.tiles,
      layout.tiledDims, layout.outerOrder);
  Value destination = tensor::EmptyOp::create(
      builder, location, sizes, getTensorType(source).getElementType());
  return linalg::PackOp::create(builder, location, source, destination,
                                layout.tiledDims, layout.tiles, padding,
                                layout.outerOrder);
}

void BlockContraction::commit(Plan &plan, RewriterBase &rewriter,
                              Produced &produced) {
  linalg::LinalgOp op = plan.target;
  SmallVector<utils::IteratorType> iterators = op.getIteratorTypesArray();
  SmallVector<unsigned> tileLoops;
  for (const Axis &axis : plan.axes) {
    tileLoops.push_back(iterators.size());
    if (axis.tile)
      iterators.push_back(iterators[axis.loop]);
  }

  rewriter.setInsertionPoint(op);
  SmallVector<Value> operands(op->getOperands());
  SmallVector<AffineMap> maps;
  OperandLayout layout;
  for (auto [index, operand] : llvm::enumerate(operands)) {
    layout = layOutOperand(plan, index, tileLoops, iterators.size());
    maps.push_back(layout.map);
    if (layout.tiles.empty())
      continue;
    linalg::PackOp pack = packOperand(rewriter, plan, index, layout);
    produced.add(Packs, pack);
    operand = pack.getResult();
  }
  Operation *last = moveIntoGeneric(rewriter, op, operands, maps, iterators);
  produced.add(Blocked, last);

  // `layout` is now the init's.
  if (!layout.tiles.empty()) {
    Value destination = op->getOperand(initOperand);
    if (getFillValue(destination))
      destination = buildUniform(
          rewriter, destination,
          getIdentityOrder(getTensorType(destination).getRank()), nullptr);
    last = linalg::UnPackOp::create(rewriter, op.getLoc(), last->getResult(0),
                                    destination, layout.tiledDims, layout.tiles,
                                    layout.outerOrder);
    produced.add(Unpack, last);
  }
  rewriter.replaceOp(op, last);
}

} // namespace tenon
