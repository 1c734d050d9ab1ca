// MLIR's `expand-strided-metadata` crashes on a split into two dynamic sizes
// and on some slices that drop dimensions, and takes the wrong stride when it
// joins a dimension whose size turns out to be 1.

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "tenon/transform_ops/cpu/lowering/loops/BufferPatterns.h"

using namespace mlir;

namespace tenon {
namespace {

using Indices = SmallVector<OpFoldResult>;

struct View {
  Value base;
  OpFoldResult offset;
  Indices sizes, strides;
};

class ViewBuilder {
public:
  ViewBuilder(Operation *op, PatternRewriter &rewriter)
      : op(op), rewriter(rewriter), location(op->getLoc()) {}

  Value materialize(OpFoldResult index) {
    return getValueOrCreateConstantIndexOp(rewriter, location, index);
  }
  OpFoldResult add(OpFoldResult left, OpFoldResult right);
  OpFoldResult multiply(OpFoldResult left, OpFoldResult right);
  /// Appends the strides of contiguous `sizes`, of which the last is `stride`.
  void appendStrides(Indices &strides, ArrayRef<OpFoldResult> sizes,
                     OpFoldResult stride);
  View describe(Value buffer);
  LogicalResult replaceBy(View view);

private:
  Operation *op;
  PatternRewriter &rewriter;
  Location location;
};

} // namespace

OpFoldResult ViewBuilder::add(OpFoldResult left, OpFoldResult right) {
  if (isZeroInteger(left) || isZeroInteger(right))
    return isZeroInteger(left) ? right : left;
  Value operands[] = {materialize(left), materialize(right)};
  return arith::AddIOp::create(rewriter, location, operands[0], operands[1])
      .getResult();
}

OpFoldResult ViewBuilder::multiply(OpFoldResult left, OpFoldResult right) {
  if (isOneInteger(left) || isZeroInteger(right))
    return right;
  if (isOneInteger(right) || isZeroInteger(left))
    return left;
  Value operands[] = {materialize(left), materialize(right)};
  return arith::MulIOp::create(rewriter, location, operands[0], operands[1])
      .getResult();
}

void ViewBuilder::appendStrides(Indices &strides, ArrayRef<OpFoldResult> sizes,
                                OpFoldResult stride) {
  size_t first = strides.size();
  strides.resize(first + sizes.size());
  for (size_t dim = sizes.size(); dim-- > 0;) {
    strides[first + dim] = stride;
    if (dim > 0)
      stride = multiply(stride, sizes[dim]);
  }
}

/// Calls `visit` on each part of `view`, with what `type` says of that part.
static void zipWithType(View &view, MemRefType type,
                        function_ref<void(OpFoldResult &, int64_t)> visit) {
  auto [strides, offset] = type.getStridesAndOffset();
  visit(view.offset, offset);
  for (int64_t dim = 0; dim < type.getRank(); ++dim) {
    visit(view.sizes[dim], type.getDimSize(dim));
    visit(view.strides[dim], strides[dim]);
  }
}

View ViewBuilder::describe(Value buffer) {
  View view;
  if (auto cast = buffer.getDefiningOp<memref::ReinterpretCastOp>()) {
    view = {cast.getSource(), cast.getMixedOffsets().front(),
            cast.getMixedSizes(), cast.getMixedStrides()};
  } else {
    auto parts =
        memref::ExtractStridedMetadataOp::create(rewriter, location, buffer);
    view = {buffer, parts.getOffset(), getAsOpFoldResult(parts.getSizes()),
            getAsOpFoldResult(parts.getStrides())};
  }
  zipWithType(view, cast<MemRefType>(buffer.getType()),
              [&](OpFoldResult &part, int64_t known) {
                if (ShapedType::isStatic(known))
                  part = rewriter.getIndexAttr(known);
              });
  return view;
}

LogicalResult ViewBuilder::replaceBy(View view) {
  auto type = cast<MemRefType>(op->getResultTypes()[0]);
  // Even the stride of a dimension of size 1 must then be the usual one.
  if (type.getLayout().isIdentity()) {
    view.strides.clear();
    appendStrides(view.strides, view.sizes, rewriter.getIndexAttr(1));
  }
  zipWithType(view, type, [&](OpFoldResult &part, int64_t known) {
    if (ShapedType::isStatic(known))
      part = rewriter.getIndexAttr(known);
    else
      part = materialize(part);
  });
  rewriter.replaceOpWithNewOp<memref::ReinterpretCastOp>(
      op, type, view.base, view.offset, view.sizes, view.strides);
  return success();
}

static LogicalResult lowerSlice(memref::SubViewOp op,
                                PatternRewriter &rewriter) {
  ViewBuilder builder(op, rewriter);
  View source = builder.describe(op.getSource());
  View slice{source.base, source.offset, {}, {}};
  ArrayRef<int64_t> wanted = op.getType().getShape();
  for (auto [offset, size, staticSize, step, stride] :
       llvm::zip(op.getMixedOffsets(), op.getMixedSizes(), op.getStaticSizes(),
                 op.getMixedStrides(), source.strides)) {
    slice.offset = builder.add(slice.offset, builder.multiply(offset, stride));
    // Which of several unit dimensions is kept changes no address.
    if (wanted.empty() || wanted.front() != staticSize)
      continue;
    wanted = wanted.drop_front();
    slice.sizes.push_back(size);
    slice.strides.push_back(builder.multiply(step, stride));
  }
  return builder.replaceBy(slice);
}

static LogicalResult lowerSplit(memref::ExpandShapeOp op,
                                PatternRewriter &rewriter) {
  ViewBuilder builder(op, rewriter);
  View source = builder.describe(op.getSrc());
  View split{source.base, source.offset, op.getMixedOutputShape(), {}};
  for (auto [group, stride] :
       llvm::zip(op.getReassociationIndices(), source.strides))
    builder.appendStrides(
        split.strides, ArrayRef(split.sizes).slice(group.front(), group.size()),
        stride);
  // A source of rank 0 has no groups.
  split.strides.resize(split.sizes.size(), rewriter.getIndexAttr(1));
  return builder.replaceBy(split);
}

static LogicalResult lowerJoin(memref::CollapseShapeOp op,
                               PatternRewriter &rewriter) {
  ViewBuilder builder(op, rewriter);
  View source = builder.describe(op.getSrc());
  View joined{source.base, source.offset, {}, {}};
  OpFoldResult one = rewriter.getIndexAttr(1);
  for (const ReassociationIndices &group : op.getReassociationIndices()) {
    // The stride is that of the last dimension whose size is not 1.
    OpFoldResult size = source.sizes[group.front()];
    OpFoldResult stride = source.strides[group.front()];
    for (int64_t dim : llvm::drop_begin(group)) {
      OpFoldResult factor = source.sizes[dim];
      size = builder.multiply(size, factor);
      if (getConstantIntValue(factor)) {
        stride = isOneInteger(factor) ? stride : source.strides[dim];
        continue;
      }
      Value isUnit =
          arith::CmpIOp::create(rewriter, op.getLoc(), arith::CmpIPredicate::eq,
                                cast<Value>(factor), builder.materialize(one));
      Value outer = builder.materialize(stride);
      stride = arith::SelectOp::create(rewriter, op.getLoc(), isUnit, outer,
                                       builder.materialize(source.strides[dim]))
                   .getResult();
    }
    joined.sizes.push_back(size);
    joined.strides.push_back(stride);
  }
  return builder.replaceBy(joined);
}

static LogicalResult lowerReshape(memref::ReshapeOp op,
                                  PatternRewriter &rewriter) {
  auto type = dyn_cast<MemRefType>(op.getResult().getType());
  if (!type)
    return failure();
  ViewBuilder builder(op, rewriter);
  View view{op.getSource(), rewriter.getIndexAttr(0), {}, {}};
  for (int64_t dim = 0; dim < type.getRank(); ++dim) {
    if (!type.isDynamicDim(dim)) {
      view.sizes.push_back(rewriter.getIndexAttr(type.getDimSize(dim)));
      continue;
    }
    Value size =
        memref::LoadOp::create(rewriter, op.getLoc(), op.getShape(),
                               builder.materialize(rewriter.getIndexAttr(dim)));
    view.sizes.push_back(getValueOrCreateCastToIndexLike(
        rewriter, op.getLoc(), rewriter.getIndexType(), size));
  }
  return builder.replaceBy(view);
}

void populateViewPatterns(RewritePatternSet &patterns) {
  patterns.add(lowerSlice).add(lowerSplit).add(lowerJoin).add(lowerReshape);
}

} // namespace tenon
