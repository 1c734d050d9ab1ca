#include "tenon/transform_ops/cpu/Step.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/Utils/Utils.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;

namespace tenon {

/// Whether a vector of `type` has the layout of consecutive elements.
static bool isVectorElement(Type type) {
  return type.isIntOrFloat() &&
         llvm::is_contained({8u, 16u, 32u, 64u}, type.getIntOrFloatBitWidth());
}

static std::optional<Refusal> checkBody(linalg::LinalgOp op) {
  for (Operation &inner : op.getBlock()->without_terminator()) {
    if (isa<arith::ConstantOp>(inner))
      continue;
    auto isScalar = [](Type type) { return type.isIntOrFloat(); };
    if (!OpTrait::hasElementwiseMappableTraits(&inner) ||
        !llvm::all_of(inner.getOperandTypes(), isScalar) ||
        !llvm::all_of(inner.getResultTypes(), isScalar))
      return refuse("the body has no vector form")
          .note(&inner, "this op is not elementwise on numbers");
    // The lanes past the last column compute on zeros.
    if (!isPure(&inner) ||
        isa<arith::RemSIOp, arith::RemUIOp, arith::FloorDivSIOp>(inner))
      return refuse("the body could trap in an unused lane")
          .note(&inner, "this op is not safe on any operands");
  }
  return std::nullopt;
}

static bool hasPlainShape(linalg::LinalgOp op) {
  return op && op.hasPureTensorSemantics() && op->getNumResults() == 1 &&
         op.hasOnlyProjectedPermutations() &&
         op.getBlock()->getNumArguments() == op->getNumOperands() &&
         llvm::none_of(op->getOperandTypes(), [](Type type) {
           auto tensor = dyn_cast<RankedTensorType>(type);
           return isa<ShapedType>(type) && (!tensor || tensor.getEncoding());
         });
}

/// The axis of each of the op's loops, given those of its result.
static SmallVector<Axis> getLoopAxes(linalg::LinalgOp op,
                                     ArrayRef<Axis> resultAxes) {
  SmallVector<Axis> loopAxes(op.getNumLoops(), depthAxis);
  AffineMap map = op.getIndexingMapsArray().back();
  for (auto [dimension, axis] : llvm::enumerate(resultAxes))
    loopAxes[map.getDimPosition(dimension)] = axis;
  return loopAxes;
}

static TensorAccess readAccess(linalg::LinalgOp op, OpOperand &operand,
                               ArrayRef<Axis> loopAxes) {
  TensorAccess access{operand.get(), {}};
  AffineMap map = op.getMatchingIndexingMap(&operand);
  for (unsigned dimension : llvm::seq(map.getNumResults()))
    access.axes.push_back(loopAxes[map.getDimPosition(dimension)]);
  return access;
}

/// Reads from the source of fills, broadcasts and transposes instead.
static TensorAccess skipRearrangements(TensorAccess access) {
  while (auto op = access.value.getDefiningOp<linalg::LinalgOp>()) {
    if (!hasPlainShape(op) || op.getNumDpsInputs() != 1 ||
        op.getNumLoops() != access.axes.size() ||
        !isa<linalg::YieldOp>(op.getBlock()->front()) ||
        op.getBlock()->front().getOperand(0) != op.getBlock()->getArgument(0))
      break;
    TensorAccess source =
        readAccess(op, op->getOpOperand(0), getLoopAxes(op, access.axes));
    // A plain copy is a step of its own, and a broadcast alone may give an axis
    // its length.
    if (source.axes == access.axes ||
        (access.has(depthAxis) && !source.has(depthAxis)))
      break;
    access = source;
  }
  return access;
}

/// Whether the reshape splits or joins just the last of `rank` dimensions.
static bool regroupsLast(ArrayRef<ReassociationIndices> groups, int64_t rank) {
  return rank > 0 && groups.back().size() == 2 && groups.back().back() == rank;
}

/// Whether the slice only drops the last columns.
static bool cropsColumns(tensor::ExtractSliceOp slice) {
  RankedTensorType from = slice.getSourceType(), to = slice.getType();
  return slice.hasZeroOffset() && slice.hasUnitStride() &&
         from.getRank() == to.getRank() && to.getRank() > 0 &&
         from.getShape().drop_back() == to.getShape().drop_back();
}

static tensor::CollapseShapeOp asUnblocking(Operation *op) {
  auto collapse = dyn_cast_if_present<tensor::CollapseShapeOp>(op);
  if (!collapse || !collapse.getSrc().hasOneUse() ||
      !regroupsLast(collapse.getReassociationIndices(),
                    collapse.getType().getRank()) ||
      ShapedType::isDynamic(collapse.getType().getShape().back()) ||
      !isContraction(collapse.getSrc().getDefiningOp()))
    return nullptr;
  return collapse;
}

static Operation *getOnlyUser(Value value) {
  return value.hasOneUse() ? *value.user_begin() : nullptr;
}

Value getUnblockedResult(linalg::LinalgOp op) {
  Value result = op->getResult(0);
  auto collapse = asUnblocking(getOnlyUser(result));
  if (!collapse)
    return result;
  auto slice =
      dyn_cast_if_present<tensor::ExtractSliceOp>(getOnlyUser(collapse));
  if (slice && !readStep(slice).isRefused())
    return slice;
  return readStep(collapse).isRefused() ? result : collapse.getResult();
}

/// The `x` of `expand_shape(pad(x))`, if both change only its last dimension.
static Value findUnblocked(Value blocked) {
  auto expand = blocked.getDefiningOp<tensor::ExpandShapeOp>();
  if (!expand || !regroupsLast(expand.getReassociationIndices(),
                               expand.getSrcType().getRank()))
    return nullptr;
  auto isZero = [](OpFoldResult size) { return isZeroInteger(size); };
  if (auto pad = expand.getSrc().getDefiningOp<tensor::PadOp>();
      pad && pad.hasZeroLowPad() &&
      llvm::all_of(llvm::drop_end(pad.getMixedHighPad()), isZero))
    return pad.getSource();
  return expand.getSrc();
}

/// Rewrites an access to a blocked view as one to its source.
static TensorAccess unblock(TensorAccess access, RankedTensorType resultType) {
  Value source = findUnblocked(access.value);
  size_t rank = access.axes.size() - 1;
  if (!source || access.axes[rank - 1] != panelAxis ||
      access.axes[rank] != inPanelAxis)
    return access;
  if (cast<ShapedType>(source.getType()).getShape().back() !=
      resultType.getShape().back())
    return access;
  access.value = source;
  access.axes.pop_back();
  access.axes.back() = resultType.getRank() - 1;
  return access;
}

/// Whether the slice keeps every element along the other dimensions.
static bool keepsRows(tensor::ExtractSliceOp slice, linalg::LinalgOp op) {
  SmallVector<OpFoldResult> sizes = slice.getMixedSizes();
  for (auto [dimension, size] : llvm::enumerate(llvm::drop_end(sizes))) {
    if (isa<Attribute>(size))
      continue;
    // A dynamic size must be the length of the same loop in some operand.
    auto dim = cast<Value>(size).getDefiningOp<tensor::DimOp>();
    std::optional<int64_t> index = dim ? dim.getConstantIndex() : std::nullopt;
    SmallVector<std::pair<Value, unsigned>> same{
        {slice.getSource(), dimension}};
    op.mapIterationSpaceDimToAllOperandDims(
        op.getIndexingMapsArray().back().getDimPosition(dimension), same);
    auto givesSize = [&](std::pair<Value, unsigned> extent) {
      auto [tensor, position] = extent;
      // Blocking leaves all but the last two dimensions as they were.
      bool isKept = position + 2 < cast<ShapedType>(tensor.getType()).getRank();
      return position == *index &&
             (tensor == dim.getSource() ||
              (isKept && findUnblocked(tensor) == dim.getSource()));
    };
    if (!index || llvm::none_of(same, givesSize))
      return false;
  }
  return true;
}

Verdict<Step> readStep(Value result) {
  Value computed = result;
  auto slice = result.getDefiningOp<tensor::ExtractSliceOp>();
  if (slice && cropsColumns(slice) && slice.getSource().hasOneUse())
    computed = slice.getSource();
  auto collapse = asUnblocking(computed.getDefiningOp());
  computed = collapse ? collapse.getSrc() : result;

  auto op = computed.getDefiningOp<linalg::LinalgOp>();
  if (!hasPlainShape(op))
    return refuse("the op is not a linalg op on tensors with one result and "
                  "permutations as maps");
  auto type = cast<RankedTensorType>(result.getType());
  int64_t computedRank = type.getRank() + (collapse ? 1 : 0);
  if (type.getRank() == 0 || op.getNumReductionLoops() > 1 ||
      op.getNumParallelLoops() != computedRank ||
      !llvm::all_of(op.getIndexingMapsArray().back().getResults(),
                    [&](AffineExpr loop) {
                      return linalg::isParallelIterator(
                          op.getIteratorTypesArray()[cast<AffineDimExpr>(loop)
                                                         .getPosition()]);
                    }))
    return refuse(
        "the op needs a result of rank 1 or more, and at most one reduction");
  if (slice && (!keepsRows(slice, op) || type.isDynamicDim(type.getRank() - 1)))
    return refuse("the slice crops more than the padding");
  if (std::optional<Refusal> refusal = checkBody(op))
    return std::move(*refusal);

  Step step{op, result, {}, op.getNumReductionLoops() == 1};
  auto resultAxes = llvm::to_vector(llvm::seq<Axis>(type.getRank()));
  if (collapse) {
    step.panelWidth = collapse.getSrcType().getShape().back();
    resultAxes.back() = panelAxis;
    resultAxes.push_back(inPanelAxis);
  }
  SmallVector<Axis> loopAxes = getLoopAxes(op, resultAxes);
  for (OpOperand &operand : op->getOpOperands()) {
    if (!isVectorElement(getElementTypeOrSelf(operand.get())))
      return refuse("{0} is not a number of 8, 16, 32 or 64 bits",
                    getElementTypeOrSelf(operand.get()));
    TensorAccess &access = step.operands.emplace_back();
    if (step.reduces || op.payloadUsesValueFromOperand(&operand))
      access =
          skipRearrangements(unblock(readAccess(op, operand, loopAxes), type));
    if (access.has(panelAxis) != access.has(inPanelAxis))
      return refuse("an operand has only one of the two blocked dimensions");
  }
  return step;
}

} // namespace tenon
