#include "tenon/transform_ops/cpu/nest/Convolution.h"

#include "tenon/transform_ops/cpu/nest/KernelNames.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;

namespace tenon::cpu {

constexpr size_t maxSearchedOps = 48;
constexpr size_t maxSearchedUsers = 8;

static SmallVector<unsigned> getResultLoops(linalg::LinalgOp op) {
  SmallVector<unsigned> loops;
  AffineMap map = op.getMatchingIndexingMap(op.getDpsInitOperand(0));
  for (AffineExpr index : map.getResults())
    if (auto loop = dyn_cast<AffineDimExpr>(index))
      loops.push_back(loop.getPosition());
  return loops;
}

bool Convolution::hasChannelsLast() const {
  return ArrayRef(getResultLoops(op)).take_back(channels.size()) ==
         ArrayRef(channels);
}

int64_t Convolution::countAdjacentChannels() const {
  SmallVector<int64_t> sizes = op.getStaticLoopRanges();
  for (unsigned loop : llvm::reverse(channels))
    if (sizes[loop] != 1)
      return sizes[loop];
  return 1;
}

/// Sets the loops of each index of the form `position * stride + offset *
/// dilation`. Fails on any other index that is more than a loop.
static LogicalResult findSlidingLoops(linalg::LinalgOp op, AffineMap map,
                                      llvm::SmallBitVector &sliding) {
  IndexSpace space(op.getContext());
  for (unsigned loop = 0; loop < op.getNumLoops(); ++loop)
    space.addVariable(space.constant(IndexSpace::Range::unbounded));
  SmallVector<utils::IteratorType> kinds = op.getIteratorTypesArray();
  for (AffineExpr index : map.getResults()) {
    if (isa<AffineDimExpr, AffineConstantExpr>(index))
      continue;
    if (!isTame(index))
      return failure();
    int positions = 0, offsets = 0;
    for (AffineExpr variable : getVariables(index)) {
      unsigned loop = cast<AffineDimExpr>(variable).getPosition();
      if (space.getSlope(index, variable).value_or(0) <= 0)
        return failure();
      ++(linalg::isParallelIterator(kinds[loop]) ? positions : offsets);
      sliding.set(loop);
    }
    if (positions != 1 || offsets > 1)
      return failure();
  }
  return success();
}

/// Takes any product of a weight and several dimensions of rows.
static Verdict<Convolution> findRoles(Operation *target) {
  linalg::LinalgOp op = asRegular(target);
  if (!op || op->getNumResults() != 1 || !op.getNumReductionLoops())
    return refuse("the op is not a linalg op on tensors that reduces into one "
                  "result")
        .neverApplies();
  SmallVector<OpOperand *> inputs = op.getDpsInputOperands();
  llvm::erase_if(inputs, [&](OpOperand *input) {
    return !isReadByBody(*input) || op.getRank(input) == 0;
  });
  if (inputs.empty() || inputs.size() > 2)
    return refuse("the op does not read one image and at most one weight")
        .neverApplies();

  // The image has the windows, or else the most dimensions.
  auto rank = [&](OpOperand *input) {
    return std::pair(
        !op.getMatchingIndexingMap(input).isProjectedPermutation(true),
        op.getRank(input));
  };
  if (rank(inputs.front()) < rank(inputs.back()))
    std::swap(inputs.front(), inputs.back());
  Convolution found;
  found.op = op;
  found.image = inputs[0];
  found.weight = inputs.size() == 2 ? inputs[1] : nullptr;
  AffineMap image = op.getMatchingIndexingMap(found.image);
  llvm::SmallBitVector sliding(op.getNumLoops());
  if (failed(findSlidingLoops(op, image, sliding)) ||
      (found.weight && rank(found.weight).first))
    return refuse("an index is not a loop, nor a position and an offset in a "
                  "window of one input");
  found.isPointwise = sliding.none();

  for (unsigned loop : getResultLoops(op)) {
    bool isChannel =
        found.weight &&
        op.getMatchingIndexingMap(found.weight).isFunctionOfDim(loop);
    if (isChannel ? sliding[loop] : !image.isFunctionOfDim(loop))
      return refuse(
          "the weight moves with the window, or a loop reads nothing");
    if (isChannel)
      found.channels.push_back(loop);
    else
      found.pixels.push_back(loop);
  }
  if (!found.weight) {
    auto last = llvm::find_if(llvm::reverse(found.pixels),
                              [&](unsigned loop) { return !sliding[loop]; });
    if (last != found.pixels.rend()) {
      found.channels.push_back(*last);
      llvm::erase(found.pixels, found.channels[0]);
    }
  }
  if (found.channels.empty())
    return refuse("the result has no dimension of channels");
  SmallVector<unsigned> reductions;
  op.getReductionDims(reductions);
  for (unsigned loop : reductions)
    (sliding[loop] ? found.window : found.summedChannels).push_back(loop);
  if (found.isPointwise &&
      (!found.weight || found.pixels.size() < 2 || found.channels.size() > 1 ||
       image.isFunctionOfDim(found.channels[0])))
    return refuse("no input is read through a window").neverApplies();
  return found;
}

/// Whether no matmul looks like it: it has a window, or it turns channels that
/// come first into channels that come last.
static bool isUnmistakable(const Convolution &found) {
  return !found.isPointwise || (found.hasChannelsLast() &&
                                found.op.getMatchingIndexingMap(found.image)
                                    .getResults()
                                    .back()
                                    .isFunctionOfDim(found.pixels.back()));
}

static size_t countLongDimensions(Value tensor) {
  ArrayRef<int64_t> shape = cast<ShapedType>(tensor.getType()).getShape();
  return shape.size() - llvm::count(shape, 1);
}

static bool keepsImage(Operation *op) {
  if (isReshape(op))
    return countLongDimensions(op->getOperand(0)) ==
           countLongDimensions(op->getResult(0));
  linalg::LinalgOp structured = asRegular(op);
  return isPiecewise(op) || (structured && !isa<linalg::FillOp>(op) &&
                             !structured.getNumReductionLoops() &&
                             countLongDimensions(op->getResult(0)) > 1);
}

bool isAmongConvolutions(Operation *op) {
  SetVector<Operation *> reached;
  reached.insert(op);
  for (size_t next = 0; next < std::min(reached.size(), maxSearchedOps);
       ++next) {
    Operation *current = reached[next];
    Verdict<Convolution> found = findRoles(current);
    if (!found.isRefused() && isUnmistakable(*found))
      return true;
    if (next && found.isRefused() && !keepsImage(current))
      continue;
    for (Value operand : current->getOperands().take_front(maxSearchedUsers))
      if (Operation *producer = operand.getDefiningOp();
          producer && !isa<tensor::EmptyOp, arith::ConstantOp>(producer))
        reached.insert(producer);
    if (llvm::hasNItemsOrLess(current->getUsers(), maxSearchedUsers))
      reached.insert_range(current->getUsers());
  }
  return false;
}

Verdict<Convolution> findConvolution(Operation *op) {
  Verdict<Convolution> found = findRoles(op);
  if (found.isRefused() || !found->isPointwise)
    return found;
  // A kernel's neighbours are out of sight.
  auto kind = op->getParentOp()->getAttrOfType<StringAttr>(kernelAttrName);
  if (kind ? kind != convolutionKind : !isAmongConvolutions(op))
    return refuse("no input is read through a window").neverApplies();
  return found;
}

Value buildPaddingValue(OpBuilder &builder, tensor::PadOp pad) {
  Value padding = pad.getConstantPaddingValue();
  Operation *inside = padding.getDefiningOp();
  return inside && pad->isAncestor(inside)
             ? builder.clone(*inside)->getResult(0)
             : padding;
}

Verdict<Convolution> IsConvolution::analyze(Operation *target,
                                            const Options &options) {
  Verdict<Convolution> found = findConvolution(target);
  if (!found.isRefused() && options.channelsLast && !found->hasChannelsLast())
    return refuse("the channels are not the last dimensions of the result");
  return found;
}

} // namespace tenon::cpu
