#include "tenon/transform_ops/cpu/convolution/Layout.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/IRMapping.h"
#include "tenon/transform_ops/cpu/nest/Combiner.h"
#include "tenon/transform_ops/cpu/nest/Nest.h"
#include "tenon/transform_ops/cpu/nest/Replacement.h"

using namespace mlir;

namespace tenon::cpu {

static linalg::TransposeOp asTranspose(Value tensor) {
  auto transpose = tensor.getDefiningOp<linalg::TransposeOp>();
  return isView(transpose) ? transpose : nullptr;
}

/// The dimension of its result for each of its input.
static SmallVector<int64_t> getStoredOrder(linalg::TransposeOp transpose) {
  return invertPermutationVector(transpose.getPermutation());
}

static Value createPermutedEmpty(OpBuilder &builder, Value like,
                                 ArrayRef<int64_t> dimensions) {
  IndexSpace space(builder.getContext());
  auto type = cast<RankedTensorType>(like.getType());
  SmallVector<Value> sizes;
  for (int64_t dimension : dimensions)
    if (type.isDynamicDim(dimension))
      sizes.push_back(space.buildValue(builder, like.getLoc(),
                                       space.getSize(like, dimension)));
  return tensor::EmptyOp::create(
      builder, like.getLoc(),
      type.clone(applyPermutation(type.getShape(), dimensions)), sizes);
}

static Value permute(OpBuilder &builder, Value tensor,
                     ArrayRef<int64_t> dimensions) {
  if (isIdentityPermutation(dimensions))
    return tensor;
  if (linalg::TransposeOp transpose = asTranspose(tensor);
      transpose && ArrayRef(getStoredOrder(transpose)) == dimensions)
    return transpose.getInput();
  Value empty = createPermutedEmpty(builder, tensor, dimensions);
  if (auto fill = tensor.getDefiningOp<linalg::FillOp>())
    return linalg::FillOp::create(builder, fill.getLoc(), fill.getInputs(),
                                  empty)
        .getResult(0);
  return linalg::TransposeOp::create(builder, tensor.getLoc(), tensor, empty,
                                     dimensions)
      ->getResult(0);
}

static AffineMap permute(AffineMap map, ArrayRef<int64_t> dimensions) {
  return AffineMap::get(map.getNumDims(), 0,
                        applyPermutation(map.getResults(), dimensions),
                        map.getContext());
}

/// A generic op with its result and its loops in another order. It reads what
/// is behind the transposes of its inputs.
static Value buildPermuted(RewriterBase &rewriter, linalg::LinalgOp op,
                           ArrayRef<int64_t> dimensions,
                           ArrayRef<int64_t> loops) {
  SmallVector<Value> inputs = op.getDpsInputs();
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  for (auto [input, map] : llvm::zip(inputs, maps))
    if (linalg::TransposeOp transpose = asTranspose(input)) {
      input = transpose.getInput();
      map = permute(map, getStoredOrder(transpose));
    }
  OpOperand &old = *op.getDpsInitOperand(0);
  Value init = isReadByBody(old) || op.getNumReductionLoops()
                   ? permute(rewriter, old.get(), dimensions)
                   : createPermutedEmpty(rewriter, old.get(), dimensions);
  maps.back() = permute(maps.back(), dimensions);

  SmallVector<int64_t> newLoops = invertPermutationVector(loops);
  auto renamed = llvm::map_to_vector(
      newLoops, [&](int64_t loop) { return rewriter.getAffineDimExpr(loop); });
  for (AffineMap &map : maps)
    map = map.replaceDimsAndSymbols(renamed, {}, loops.size(), 0);
  auto cloneBody = [&](OpBuilder &builder, Location, ValueRange arguments) {
    IRMapping mapping;
    mapping.map(op.getBlock()->getArguments(), arguments);
    for (Operation &inner : *op.getBlock())
      builder.clone(inner, mapping)->walk([&](linalg::IndexOp index) {
        if (index->getParentOfType<linalg::LinalgOp>() ==
            builder.getBlock()->getParentOp())
          index.setDim(newLoops[index.getDim()]);
      });
  };
  return linalg::GenericOp::create(
             rewriter, op.getLoc(), init.getType(), inputs, init, maps,
             applyPermutation(op.getIteratorTypesArray(), loops), cloneBody)
      .getResult(0);
}

/// Replaces `op` by a transpose of `permuted`.
static void replacePermuted(RewriterBase &rewriter, Operation *op,
                            Value permuted, ArrayRef<int64_t> dimensions,
                            Produced &produced) {
  produced.add(0, permuted.getDefiningOp());
  replaceAndPrune(
      rewriter, op,
      permute(rewriter, permuted, invertPermutationVector(dimensions)));
}

Verdict<PutChannelsLast::Plan>
PutChannelsLast::analyze(Operation *target, const Options &options) {
  Verdict<Convolution> found = findConvolution(target);
  if (found.isRefused())
    return found.takeRefusal();
  if (std::optional<Refusal> refusal = checkRoot(target))
    return std::move(*refusal);
  if (int64_t channels = found->countAdjacentChannels();
      ShapedType::isStatic(channels) && channels < options.minChannels)
    return refuse("{0} channels would lie side by side, and 'min_channels' is "
                  "{1}",
                  channels, options.minChannels);

  Plan plan{found->op, {}, {}};
  AffineMap result = plan.op.getIndexingMapsArray().back();
  for (bool isChannel : {false, true})
    for (auto [dimension, index] : llvm::enumerate(result.getResults()))
      if (auto loop = dyn_cast<AffineDimExpr>(index);
          isChannel ==
          (loop && llvm::is_contained(found->channels, loop.getPosition())))
        plan.dimensions.push_back(dimension);

  SmallVector<unsigned> oldTerms, terms;
  plan.op.getReductionDims(oldTerms);
  if (findCombiner(plan.op, options.reassociate).isRefused())
    terms = oldTerms;
  else
    llvm::append_range(
        terms, llvm::concat<unsigned>(found->window, found->summedChannels));
  if (found->hasChannelsLast() && terms == oldTerms)
    return refuse("the channels are last already");
  llvm::append_range(plan.loops, llvm::concat<unsigned>(
                                     found->pixels, found->channels, terms));
  return plan;
}

void PutChannelsLast::commit(Plan &plan, RewriterBase &rewriter,
                             Produced &produced) {
  rewriter.setInsertionPoint(plan.op);
  replacePermuted(rewriter, plan.op,
                  buildPermuted(rewriter, plan.op, plan.dimensions, plan.loops),
                  plan.dimensions, produced);
}

static bool canCarryLayout(Operation *op) {
  linalg::LinalgOp structured = asRegular(op);
  return isPiecewise(op) ||
         (isa<tensor::CollapseShapeOp>(op) && isReshape(op)) ||
         (structured && !isView(op) && op->getNumResults() == 1 &&
          !structured.getNumReductionLoops());
}

bool PropagateLayout::isCandidate(Operation *op, const Options &) {
  return canCarryLayout(op);
}

/// The inputs that have an element of their own for each of the result.
static SmallVector<OpOperand *> findWholeInputs(linalg::LinalgOp op) {
  SmallVector<int64_t> sizes = op.getStaticLoopRanges();
  SmallVector<OpOperand *> whole;
  for (OpOperand &operand : op->getOpOperands()) {
    auto view = operand.get().getDefiningOp<linalg::LinalgOp>();
    if (!isReadByBody(operand) || op.getRank(&operand) == 0 ||
        (isView(view) && !view.getIndexingMapsArray()[0].isPermutation()))
      continue;
    AffineMap map = op.getMatchingIndexingMap(&operand);
    if (llvm::all_of(llvm::enumerate(sizes), [&](auto size) {
          return size.value() == 1 || map.isFunctionOfDim(size.index());
        }))
      whole.push_back(&operand);
  }
  return whole;
}

static bool isIndexedLikeResult(OpOperand *operand) {
  auto op = cast<linalg::LinalgOp>(operand->getOwner());
  OpOperand *init = op.getDpsInitOperand(0);
  return op.getRank(operand) == op.getRank(init) &&
         llvm::all_of(llvm::zip(op.getMatchingIndexingMap(operand).getResults(),
                                op.getMatchingIndexingMap(init).getResults(),
                                op.getShape(init)),
                      [](auto dimension) {
                        auto [read, written, size] = dimension;
                        return read == written || size == 1;
                      });
}

/// The groups in the order in which they are stored, if each stays together.
static std::optional<SmallVector<int64_t>>
orderGroups(tensor::CollapseShapeOp collapse, ArrayRef<int64_t> stored) {
  SmallVector<ReassociationIndices, 4> groups =
      collapse.getReassociationIndices();
  SmallVector<int64_t> order;
  while (!stored.empty()) {
    auto *group = llvm::find_if(groups, [&](ArrayRef<int64_t> members) {
      return stored.take_front(members.size()) == members;
    });
    if (group == groups.end())
      return std::nullopt;
    order.push_back(group - groups.begin());
    stored = stored.drop_front(group->size());
  }
  return order;
}

Verdict<PropagateLayout::Plan>
PropagateLayout::analyze(Operation *target, const Options &options) {
  if (!canCarryLayout(target))
    return refuse("the op is not an elementwise linalg op with one result, a "
                  "pad with one value, a concat or a collapse of tensors")
        .neverApplies();
  SmallVector<OpOperand *> inputs;
  if (auto op = dyn_cast<linalg::LinalgOp>(target)) {
    if (!isMemoryEffectFree(op))
      return refuse("the body has side effects, whose order must stay");
    inputs = findWholeInputs(op);
    if (!llvm::all_of(inputs, isIndexedLikeResult))
      return refuse("an input is not indexed as the result is");
  } else {
    for (OpOperand &operand : target->getOpOperands())
      if (isa<RankedTensorType>(operand.get().getType()))
        inputs.push_back(&operand);
  }
  linalg::TransposeOp first =
      inputs.empty() ? nullptr : asTranspose(inputs[0]->get());
  for (OpOperand *input : inputs)
    if (linalg::TransposeOp other = asTranspose(input->get());
        !other || other.getPermutation() != first.getPermutation())
      return refuse("the inputs are not all transposed in the same way")
          .note(input->get().getLoc(), "this one would need a transpose");
  if (!first)
    return refuse("no input has the size of the result").neverApplies();
  if (options.amongConvolutions && !isAmongConvolutions(first))
    return refuse("the transpose is not among convolutions");

  Plan plan{target, getStoredOrder(first)};
  if (auto collapse = dyn_cast<tensor::CollapseShapeOp>(target)) {
    std::optional<SmallVector<int64_t>> order =
        orderGroups(collapse, plan.dimensions);
    if (!order)
      return refuse("the transpose parts dimensions that the op merges");
    plan.dimensions = std::move(*order);
  }
  return plan;
}

static Value buildPermuted(RewriterBase &rewriter, Operation *op,
                           ArrayRef<int64_t> dimensions) {
  if (auto structured = dyn_cast<linalg::LinalgOp>(op)) {
    SmallVector<int64_t> loops;
    AffineMap result = structured.getIndexingMapsArray().back();
    for (AffineExpr index : permute(result, dimensions).getResults())
      if (auto loop = dyn_cast<AffineDimExpr>(index))
        loops.push_back(loop.getPosition());
    return buildPermuted(rewriter, structured, dimensions, loops);
  }
  auto getStored = [](Value input) -> Value {
    return asTranspose(input).getInput();
  };
  auto type = cast<RankedTensorType>(op->getResult(0).getType());
  type = type.clone(applyPermutation(type.getShape(), dimensions));
  Location location = op->getLoc();
  if (auto concat = dyn_cast<tensor::ConcatOp>(op))
    return tensor::ConcatOp::create(
        rewriter, location, type,
        invertPermutationVector(dimensions)[concat.getDim()],
        llvm::map_to_vector(concat.getInputs(), getStored));
  Value source = getStored(op->getOperand(0));
  if (auto pad = dyn_cast<tensor::PadOp>(op))
    return tensor::PadOp::create(
        rewriter, location, type, source,
        applyPermutation(pad.getMixedLowPad(), dimensions),
        applyPermutation(pad.getMixedHighPad(), dimensions),
        buildPaddingValue(rewriter, pad));
  SmallVector<ReassociationIndices> groups = applyPermutation(
      ArrayRef(cast<tensor::CollapseShapeOp>(op).getReassociationIndices()),
      dimensions);
  int64_t next = 0;
  for (ReassociationIndices &group : groups)
    for (int64_t &dimension : group)
      dimension = next++;
  return tensor::CollapseShapeOp::create(rewriter, location, source, groups);
}

void PropagateLayout::commit(Plan &plan, RewriterBase &rewriter,
                             Produced &produced) {
  rewriter.setInsertionPoint(plan.op);
  replacePermuted(rewriter, plan.op,
                  buildPermuted(rewriter, plan.op, plan.dimensions),
                  plan.dimensions, produced);
}

} // namespace tenon::cpu
