#include "tenon/analysis/safety/ShapeHazards.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "tenon/analysis/index/Bounds.h"
#include "tenon/analysis/safety/Poison.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace tenon {

static bool isWellDefined(OpFoldResult index) {
  return isa<Attribute>(index) || !mayBePoison(cast<Value>(index));
}

/// Whether `size` elements from `offset`, `stride` apart, lie in a dimension.
static bool fits(Value shaped, unsigned dim, OpFoldResult offset,
                 OpFoldResult size, int64_t stride = 1) {
  if (!isWellDefined(offset) || !isWellDefined(size) || stride < 1 ||
      stride > INT32_MAX || !isAtLeast(offset, 0) || !isAtLeast(size, 0))
    return false;
  SmallVector<Value, 2> operands;
  auto toExpr = [&](OpFoldResult term) {
    std::optional<int64_t> constant = getConstantIntValue(term);
    // Folding larger constants could overflow.
    if (constant && (*constant <= INT32_MAX || isa<Attribute>(term)))
      return getAffineConstantExpr(*constant, shaped.getContext());
    operands.push_back(cast<Value>(term));
    return getAffineSymbolExpr(operands.size() - 1, shaped.getContext());
  };
  AffineExpr first = toExpr(offset);
  AffineExpr last = first + (toExpr(size) - 1) * stride;
  return isBelowSize({AffineMap::get(0, operands.size(), last), operands},
                     shaped, dim);
}

static bool elementFits(Value tensor, ValueRange indices) {
  OpFoldResult one = getAsIndexOpFoldResult(tensor.getContext(), 1);
  return llvm::all_of(llvm::enumerate(indices), [&](auto index) {
    return fits(tensor, index.index(), index.value(), one);
  });
}

static bool sliceFits(Value tensor, OffsetSizeAndStrideOpInterface slice) {
  SmallVector<OpFoldResult> offsets = slice.getMixedOffsets(),
                            sizes = slice.getMixedSizes(),
                            strides = slice.getMixedStrides();
  return llvm::all_of(llvm::seq<unsigned>(offsets.size()), [&](unsigned dim) {
    return fits(tensor, dim, offsets[dim], sizes[dim],
                getConstantIntValue(strides[dim]).value_or(0));
  });
}

static bool transferFits(VectorTransferOpInterface transfer) {
  Value base = transfer.getBase();
  VectorType type = transfer.getVectorType();
  if (type.isScalable() ||
      isa<VectorType>(transfer.getShapedType().getElementType()) ||
      (transfer.getMask() && mayBePoison(transfer.getMask())))
    return false;
  // A dimension that the op checks itself has no extent here.
  SmallVector<std::optional<int64_t>> extents(transfer.getIndices().size(), 1);
  for (auto [position, result] :
       llvm::enumerate(transfer.getPermutationMap().getResults()))
    if (auto dim = dyn_cast<AffineDimExpr>(result))
      extents[dim.getPosition()] =
          transfer.isDimInBounds(position)
              ? std::optional(type.getDimSize(position))
              : std::nullopt;
  return llvm::all_of(llvm::enumerate(transfer.getIndices()), [&](auto entry) {
    OpFoldResult index = Value(entry.value());
    std::optional<int64_t> extent = extents[entry.index()];
    return extent ? fits(base, entry.index(), index,
                         getAsIndexOpFoldResult(base.getContext(), *extent))
                  : isWellDefined(index) && isAtLeast(index, 0);
  });
}

static bool claimsNoLayout(MemRefType from, MemRefType to) {
  if (from.getLayout() == to.getLayout())
    return true;
  if (!from.isStrided() || !to.isStrided())
    return false;
  auto [known, knownOffset] = from.getStridesAndOffset();
  auto [claimed, claimedOffset] = to.getStridesAndOffset();
  known.push_back(knownOffset);
  claimed.push_back(claimedOffset);
  // An identity layout claims even its dynamic strides.
  return !to.getLayout().isIdentity() &&
         llvm::equal(known, claimed, [](int64_t source, int64_t result) {
           return ShapedType::isStatic(source) || ShapedType::isDynamic(result);
         });
}

/// Whether the cast claims no rank, size or stride that its source's type
/// lacks.
static bool claimsNothing(Operation *castOp) {
  auto from = cast<ShapedType>(castOp->getOperand(0).getType());
  auto to = cast<ShapedType>(castOp->getResult(0).getType());
  if (!to.hasRank() || !from.hasRank())
    return !to.hasRank();
  if (isa<MemRefType>(to) &&
      !claimsNoLayout(cast<MemRefType>(from), cast<MemRefType>(to)))
    return false;
  return llvm::all_of(llvm::seq(to.getRank()), [&](int64_t dim) {
    return to.isDynamicDim(dim) || !from.isDynamicDim(dim);
  });
}

static bool isDynamicTensor(Type type) {
  auto tensor = dyn_cast<TensorType>(type);
  return tensor && !tensor.hasStaticShape();
}

static bool staysInBounds(Operation *op) {
  return llvm::TypeSwitch<Operation *, bool>(op)
      .Case([](tensor::ExtractOp op) {
        return elementFits(op.getTensor(), op.getIndices());
      })
      .Case([](tensor::InsertOp op) {
        return elementFits(op.getDest(), op.getIndices());
      })
      .Case<tensor::ExtractSliceOp, memref::SubViewOp>(
          [](auto op) { return sliceFits(op.getSource(), op); })
      .Case(
          [](tensor::InsertSliceOp op) { return sliceFits(op.getDest(), op); })
      .Case([](VectorTransferOpInterface op) { return transferFits(op); })
      .Case<tensor::DimOp, memref::DimOp>([](auto op) {
        auto type = cast<ShapedType>(op.getSource().getType());
        std::optional<int64_t> dim = op.getConstantIndex();
        return dim && type.hasRank() && *dim >= 0 && *dim < type.getRank();
      })
      .Case<tensor::GatherOp, tensor::ScatterOp>([](auto) { return false; })
      .Default([](Operation *) { return true; });
}

static bool hasSureShapes(Operation *op) {
  if (isa<tensor::CastOp, memref::CastOp>(op))
    return claimsNothing(op);
  if (isa<tensor::ExtractOp, tensor::InsertOp, tensor::ExtractSliceOp,
          tensor::DimOp, tensor::RankOp, tensor::CollapseShapeOp,
          VectorTransferOpInterface>(op) ||
      op->hasTrait<OpTrait::IsTerminator>())
    return true;
  if (auto insert = dyn_cast<tensor::InsertSliceOp>(op))
    return insert.getSourceType().hasStaticShape();
  if (auto pad = dyn_cast<tensor::PadOp>(op); pad && pad->getNumOperands() > 1)
    return false;
  if (isa<tensor::ExpandShapeOp, memref::ExpandShapeOp>(op))
    return cast<ShapedType>(op->getResult(0).getType()).hasStaticShape();
  if (auto collapse = dyn_cast<memref::CollapseShapeOp>(op))
    return memref::CollapseShapeOp::isGuaranteedCollapsible(
        collapse.getSrcType(), collapse.getReassociationIndices());
  if (isa<tensor::ReshapeOp>(op))
    return false;

  SmallVector<Value, 4> tensors;
  for (Value operand : op->getOperands())
    if (isa<TensorType>(operand.getType()))
      tensors.push_back(operand);
  if (op->hasTrait<OpTrait::Elementwise>() || isa<linalg::FillOp>(op))
    return llvm::all_of(tensors, [&](Value tensor) {
      return haveEqualSizes(tensors.front(), tensor);
    });
  return llvm::none_of(op->getOperandTypes(), isDynamicTensor) &&
         llvm::none_of(op->getResultTypes(), isDynamicTensor);
}

/// Ops on tensors of other dialects may index with their data, as a gather
/// does.
static bool isAudited(Operation *op) {
  auto isTensor = llvm::IsaPred<TensorType>;
  return op->hasTrait<OpTrait::Elementwise>() ||
         llvm::none_of(op->getOperandTypes(), isTensor) ||
         isa<tensor::TensorDialect, linalg::LinalgDialect,
             vector::VectorDialect>(op->getDialect()) ||
         op->hasTrait<OpTrait::IsTerminator>();
}

std::optional<Hazard> findShapeHazard(Operation *op) {
  if (!staysInBounds(op))
    return Hazard{op, "could go out of bounds",
                  "an index is not known to be in bounds here"};
  if (!hasSureShapes(op))
    return Hazard{op, "could meet a wrong size",
                  "a run-time size is not known to be valid here"};
  if (!isAudited(op))
    return Hazard{op, "could go out of bounds",
                  "how this op indexes its tensors is not known"};
  return std::nullopt;
}

} // namespace tenon
