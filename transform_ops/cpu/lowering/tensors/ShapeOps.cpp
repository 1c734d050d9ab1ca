#include "tenon/transform_ops/cpu/lowering/tensors/ShapeOps.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace tenon {
namespace {

using Sizes = SmallVector<OpFoldResult>;

/// A packed tensor's dimensions, with each tile next to its outer dimension.
struct TiledShape {
  Sizes sizes, joinedSizes;
  SmallVector<ReassociationIndices> groups;
  /// Where each dimension of the packed tensor is in `sizes`.
  SmallVector<int64_t> positions;
};

/// MLIR takes a slice of no elements at the end of a tensor to be out of
/// bounds.
bool hasNoElements(Value tensor) {
  return llvm::is_contained(cast<ShapedType>(tensor.getType()).getShape(), 0);
}

/// Each `build` gives the op's result, up to a cast.
class ShapeBuilder {
public:
  ShapeBuilder(RewriterBase &rewriter, Operation *op)
      : rewriter(rewriter), location(op->getLoc()),
        element(getElementTypeOrSelf(op->getResult(0))) {}

  Value build(linalg::PackOp op);
  Value build(linalg::UnPackOp op);
  Value build(tensor::PadOp op);
  Value build(tensor::GenerateOp op);
  Value build(tensor::SplatOp op);
  Value build(tensor::ConcatOp op);
  Value build(tensor::GatherOp op);
  Value build(tensor::ScatterOp op);
  Value build(tensor::BitcastOp op);

  Value cast(Value tensor, Type type) {
    if (tensor.getType() == type)
      return tensor;
    return tensor::CastOp::create(rewriter, location, type, tensor);
  }

private:
  Value getValue(OpFoldResult index) {
    return getValueOrCreateConstantIndexOp(rewriter, location, index);
  }
  template <typename Op>
  OpFoldResult compute(OpFoldResult left, OpFoldResult right) {
    Value value =
        rewriter.createOrFold<Op>(location, getValue(left), getValue(right));
    return isa<Attribute>(left) && isa<Attribute>(right)
               ? getAsOpFoldResult(value)
               : value;
  }
  Sizes getSizes(Value tensor) {
    return tensor::getMixedSizes(rewriter, location, tensor);
  }
  RankedTensorType getType(const Sizes &sizes) {
    return RankedTensorType::get(decomposeMixedValues(sizes).first, element);
  }
  Value makeEmpty(const Sizes &sizes) {
    return tensor::EmptyOp::create(rewriter, location, sizes, element);
  }
  Value fill(Value scalar, const Sizes &sizes) {
    return generate(sizes, nullptr, scalar);
  }
  Sizes repeat(size_t rank, int64_t value) {
    return Sizes(rank, rewriter.getIndexAttr(value));
  }
  Value insert(Value part, Value whole, const Sizes &offsets) {
    if (hasNoElements(part))
      return whole;
    return tensor::InsertSliceOp::create(rewriter, location, part, whole,
                                         offsets, getSizes(part),
                                         repeat(offsets.size(), 1));
  }
  Value extract(Value tensor, ValueRange indices) {
    return tensor::ExtractOp::create(rewriter, location, tensor, indices);
  }
  Value generate(const Sizes &sizes, function_ref<Value(ValueRange)> at,
                 Value everywhere = nullptr);
  Value inlineBody(Block &body, ValueRange arguments);
  TiledShape getTiledShape(Value packed, ArrayRef<int64_t> outerOrder,
                           ArrayRef<int64_t> tiledDims);
  SmallVector<Value> locate(ValueRange position, Value indices,
                            ArrayRef<int64_t> dims, int64_t rank);

  RewriterBase &rewriter;
  Location location;
  Type element;
};

} // namespace

/// A tensor whose elements are `everywhere`, or else what `at` builds.
Value ShapeBuilder::generate(const Sizes &sizes,
                             function_ref<Value(ValueRange)> at,
                             Value everywhere) {
  Value empty = makeEmpty(sizes);
  if (everywhere && !isa<ShapedType>(element))
    return linalg::FillOp::create(rewriter, location, everywhere, empty)
        .getResult(0);
  auto nest = linalg::GenericOp::create(
      rewriter, location, empty.getType(), ValueRange(), empty,
      rewriter.getMultiDimIdentityMap(sizes.size()),
      SmallVector<utils::IteratorType>(sizes.size(),
                                       utils::IteratorType::parallel));
  OpBuilder::InsertionGuard guard(rewriter);
  rewriter.createBlock(&nest.getRegion(), {}, element, location);
  SmallVector<Value> indices;
  for (size_t dim = 0; dim < sizes.size(); ++dim)
    indices.push_back(linalg::IndexOp::create(rewriter, location, dim));
  linalg::YieldOp::create(rewriter, location,
                          everywhere ? everywhere : at(indices));
  return nest.getResult(0);
}

Value ShapeBuilder::inlineBody(Block &body, ValueRange arguments) {
  Operation *end = body.getTerminator();
  Block *into = rewriter.getInsertionBlock();
  rewriter.mergeBlocks(&body, into, arguments);
  Value result = end->getOperand(0);
  rewriter.eraseOp(end);
  rewriter.setInsertionPointToEnd(into);
  return result;
}

TiledShape ShapeBuilder::getTiledShape(Value packed,
                                       ArrayRef<int64_t> outerOrder,
                                       ArrayRef<int64_t> tiledDims) {
  Sizes sizes = getSizes(packed);
  int64_t rank = static_cast<int64_t>(sizes.size() - tiledDims.size());
  TiledShape shape;
  int64_t next = 0;
  for (int64_t dim = 0; dim < rank; ++dim) {
    shape.groups.push_back({next++});
    if (llvm::is_contained(tiledDims, dim))
      shape.groups.back().push_back(next++);
  }
  for (int64_t dim = 0; dim < rank; ++dim)
    shape.positions.push_back(
        shape.groups[outerOrder.empty() ? dim : outerOrder[dim]].front());
  for (int64_t dim : tiledDims)
    shape.positions.push_back(shape.groups[dim].back());
  shape.sizes =
      applyPermutation(sizes, invertPermutationVector(shape.positions));
  for (const ReassociationIndices &group : shape.groups)
    shape.joinedSizes.push_back(
        group.size() == 1 ? shape.sizes[group[0]]
                          : compute<arith::MulIOp>(shape.sizes[group[0]],
                                                   shape.sizes[group[1]]));
  return shape;
}

Value ShapeBuilder::build(linalg::PackOp op) {
  TiledShape shape =
      getTiledShape(op.getDest(), op.getOuterDimsPerm(), op.getInnerDimsPos());
  RankedTensorType joined = getType(shape.joinedSizes);
  Value source = op.getSource();
  if (op.getPaddingValue() &&
      (!joined.hasStaticShape() || joined != source.getType()))
    source = insert(source, fill(op.getPaddingValue(), shape.joinedSizes),
                    repeat(joined.getRank(), 0));
  source = cast(source, joined);
  if (!op.getInnerDimsPos().empty())
    source =
        tensor::ExpandShapeOp::create(rewriter, location, getType(shape.sizes),
                                      source, shape.groups, shape.sizes);
  return linalg::TransposeOp::create(rewriter, location, source, op.getDest(),
                                     shape.positions)
      ->getResult(0);
}

Value ShapeBuilder::build(linalg::UnPackOp op) {
  if (hasNoElements(op.getDest()) || hasNoElements(op.getSource()))
    return op.getDest();
  TiledShape shape = getTiledShape(op.getSource(), op.getOuterDimsPerm(),
                                   op.getInnerDimsPos());
  Value whole = linalg::TransposeOp::create(
                    rewriter, location, op.getSource(), makeEmpty(shape.sizes),
                    invertPermutationVector(shape.positions))
                    ->getResult(0);
  if (!op.getInnerDimsPos().empty())
    whole = tensor::CollapseShapeOp::create(rewriter, location, whole,
                                            shape.groups);
  Sizes sizes = getSizes(op.getDest());
  return tensor::ExtractSliceOp::create(rewriter, location, whole,
                                        repeat(sizes.size(), 0), sizes,
                                        repeat(sizes.size(), 1));
}

Value ShapeBuilder::build(tensor::PadOp op) {
  Sizes inner = getSizes(op.getSource()), lows = op.getMixedLowPad(), sizes;
  for (auto [size, low, high] : llvm::zip(inner, lows, op.getMixedHighPad()))
    sizes.push_back(
        compute<arith::AddIOp>(compute<arith::AddIOp>(low, size), high));
  if (Value padding = op.getConstantPaddingValue()) {
    if (padding.getParentBlock() == op.getBody())
      padding = rewriter.clone(*padding.getDefiningOp())->getResult(0);
    return insert(op.getSource(), fill(padding, sizes), lows);
  }
  // The body may trap at a position that is not padding.
  return generate(sizes, [&](ValueRange position) {
    Value isInside = arith::ConstantIntOp::create(rewriter, location, 1, 1);
    SmallVector<Value> indices;
    for (auto [index, low, size] : llvm::zip(position, lows, inner)) {
      indices.push_back(getValue(compute<arith::SubIOp>(index, low)));
      Value fits =
          arith::CmpIOp::create(rewriter, location, arith::CmpIPredicate::ult,
                                indices.back(), getValue(size));
      isInside = arith::AndIOp::create(rewriter, location, isInside, fits);
    }
    auto choice = scf::IfOp::create(rewriter, location, element, isInside,
                                    /*withElseRegion=*/true);
    OpBuilder::InsertionGuard guard(rewriter);
    rewriter.setInsertionPointToEnd(choice.thenBlock());
    scf::YieldOp::create(rewriter, location, extract(op.getSource(), indices));
    rewriter.setInsertionPointToEnd(choice.elseBlock());
    scf::YieldOp::create(rewriter, location,
                         inlineBody(*op.getBody(), position));
    return choice.getResult(0);
  });
}

Value ShapeBuilder::build(tensor::GenerateOp op) {
  return generate(getMixedValues(op.getType().getShape(),
                                 op.getDynamicExtents(), op.getContext()),
                  [&](ValueRange position) {
                    return inlineBody(op.getBody().front(), position);
                  });
}

Value ShapeBuilder::build(tensor::SplatOp op) {
  return fill(op.getInput(),
              getMixedValues(op.getType().getShape(), op.getDynamicSizes(),
                             op.getContext()));
}

Value ShapeBuilder::build(tensor::ConcatOp op) {
  uint64_t dim = op.getDim();
  Sizes sizes = getSizes(op.getInputs().front());
  Sizes starts{rewriter.getIndexAttr(0)};
  for (Value part : op.getInputs())
    starts.push_back(
        compute<arith::AddIOp>(starts.back(), getSizes(part)[dim]));
  sizes[dim] = starts.back();
  Value whole = makeEmpty(sizes);
  Sizes offsets = repeat(sizes.size(), 0);
  for (auto [part, start] : llvm::zip(op.getInputs(), starts)) {
    offsets[dim] = start;
    whole = insert(part, whole, offsets);
  }
  return whole;
}

/// Maps a position among the gathered or scattered elements to one in the
/// tensor of `rank`. The former may or may not have unit dimensions for `dims`.
SmallVector<Value> ShapeBuilder::locate(ValueRange position, Value indices,
                                        ArrayRef<int64_t> dims, int64_t rank) {
  size_t next = llvm::cast<ShapedType>(indices.getType()).getRank() - 1;
  SmallVector<Value> entry = position.take_front(next), result;
  bool keepsUnitDims = position.size() == next + rank;
  entry.emplace_back();
  for (int64_t dim = 0; dim < rank; ++dim) {
    const int64_t *listed = llvm::find(dims, dim);
    if (listed == dims.end()) {
      result.push_back(position[next++]);
      continue;
    }
    next += keepsUnitDims ? 1 : 0;
    entry.back() = getValue(rewriter.getIndexAttr(listed - dims.begin()));
    result.push_back(getValueOrCreateCastToIndexLike(
        rewriter, location, rewriter.getIndexType(), extract(indices, entry)));
  }
  return result;
}

Value ShapeBuilder::build(tensor::GatherOp op) {
  Sizes sizes = getSizes(op.getIndices()), all = getSizes(op.getSource());
  sizes.pop_back();
  bool keepsUnitDims =
      op.getType().getShape().size() == sizes.size() + all.size();
  for (auto [dim, size] : llvm::enumerate(all)) {
    if (!llvm::is_contained(op.getGatherDims(), static_cast<int64_t>(dim)))
      sizes.push_back(size);
    else if (keepsUnitDims)
      sizes.push_back(rewriter.getIndexAttr(1));
  }
  return generate(sizes, [&](ValueRange position) {
    return extract(op.getSource(),
                   locate(position, op.getIndices(), op.getGatherDims(),
                          op.getSourceType().getRank()));
  });
}

Value ShapeBuilder::build(tensor::ScatterOp op) {
  Sizes sizes = getSizes(op.getSource());
  auto getValues = [&](const Sizes &values) {
    return getValueOrCreateConstantIndexOp(rewriter, location, values);
  };
  return scf::buildLoopNest(
             rewriter, location, getValues(repeat(sizes.size(), 0)),
             getValues(sizes), getValues(repeat(sizes.size(), 1)), op.getDest(),
             [&](OpBuilder &, Location, ValueRange position,
                 ValueRange whole) -> scf::ValueVector {
               Value scalar = extract(op.getSource(), position);
               return {tensor::InsertOp::create(
                   rewriter, location, scalar, whole[0],
                   locate(position, op.getIndices(), op.getScatterDims(),
                          op.getDestType().getRank()))};
             })
      .results[0];
}

Value ShapeBuilder::build(tensor::BitcastOp op) {
  auto getSignless = [&](Type type) -> Type {
    return type.isInteger()
               ? rewriter.getIntegerType(type.getIntOrFloatBitWidth())
               : type;
  };
  auto changeSign = [&](Value scalar, Type type) {
    return scalar.getType() == type ? scalar
                                    : UnrealizedConversionCastOp::create(
                                          rewriter, location, type, scalar)
                                          .getResult(0);
  };
  return generate(getSizes(op.getSource()), [&](ValueRange position) {
    Value bits = extract(op.getSource(), position);
    bits = changeSign(bits, getSignless(bits.getType()));
    return changeSign(arith::BitcastOp::create(rewriter, location,
                                               getSignless(element), bits),
                      element);
  });
}

bool isShapeOp(Operation *op) {
  return isa<linalg::PackOp, linalg::UnPackOp, tensor::PadOp,
             tensor::GenerateOp, tensor::SplatOp, tensor::ConcatOp,
             tensor::GatherOp, tensor::ScatterOp, tensor::BitcastOp>(op);
}

void decomposeShapeOp(RewriterBase &rewriter, Operation *op) {
  ShapeBuilder builder(rewriter, op);
  Value result =
      TypeSwitch<Operation *, Value>(op)
          .Case<linalg::PackOp, linalg::UnPackOp, tensor::PadOp,
                tensor::GenerateOp, tensor::SplatOp, tensor::ConcatOp,
                tensor::GatherOp, tensor::ScatterOp, tensor::BitcastOp>(
              [&](auto typed) { return builder.build(typed); });
  rewriter.replaceOp(op, builder.cast(result, op->getResult(0).getType()));
}

} // namespace tenon
