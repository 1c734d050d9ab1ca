#include "tenon/transform_ops/cpu/PanelCopy.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "tenon/transform_ops/cpu/BlockBuilder.h"
#include "tenon/transform_ops/cpu/Cover.h"

using namespace mlir;

namespace tenon {

Value createPanelBuffer(OpBuilder &builder, Location location, int64_t depth,
                        int64_t columns, int64_t lanes, Type element) {
  // Whole vectors and squares are written, even at the edges.
  int64_t padded = llvm::alignTo(depth, lanes);
  return tensor::EmptyOp::create(builder, location,
                                 ArrayRef<int64_t>{padded, columns}, element);
}

namespace {

struct PanelCopier {
  /// Reads along the source's last dimension, with zeros past its end.
  Value read(Value outer, Value inner) {
    auto type = cast<ShapedType>(source.getType());
    bool isWhole = !type.isDynamicDim(1) && type.getDimSize(1) % lanes == 0;
    Value zero = arith::ConstantOp::create(
        builder, location, builder.getZeroAttr(type.getElementType()));
    return vector::TransferReadOp::create(
        builder, location, VectorType::get(lanes, type.getElementType()),
        source, ValueRange{outer, inner}, zero, ArrayRef(isWhole));
  }

  Value write(Value vector, Value buffer, OpFoldResult depth,
              OpFoldResult column) {
    return vector::TransferWriteOp::create(
               builder, location, vector, buffer,
               ValueRange{math.toValue(depth), math.toValue(column)},
               ArrayRef(true))
        .getResult();
  }

  Value copyStraight(Value buffer) {
    return buildTensorLoop(
        math, depthSize, 1, buffer, [&](Value depth, Value copied) {
          return buildTensorLoop(math, columnCount, lanes, copied,
                                 [&](Value column, Value current) {
                                   return write(read(depth, column), current,
                                                depth, column);
                                 });
        });
  }

  Value transposeSquare(Value buffer, Value depth, Value column) {
    auto type = VectorType::get({lanes, lanes}, getElementTypeOrSelf(source));
    Value square =
        arith::ConstantOp::create(builder, location, builder.getZeroAttr(type));
    for (int64_t lane : llvm::seq(lanes)) {
      // The columns past the last repeat it, and are never used.
      OpFoldResult from =
          math.min(math.add(column, lane), math.add(columnCount, -1));
      square = vector::InsertOp::create(
          builder, location, read(math.toValue(from), depth), square, lane);
    }
    square = vector::TransposeOp::create(builder, location, square,
                                         ArrayRef<int64_t>{1, 0});
    for (int64_t lane : llvm::seq(lanes))
      buffer = write(vector::ExtractOp::create(builder, location, square, lane),
                     buffer, math.add(depth, lane), column);
    return buffer;
  }

  Value copyTransposed(Value buffer) {
    return buildTensorLoop(
        math, columnCount, lanes, buffer, [&](Value column, Value copied) {
          return buildTensorLoop(
              math, depthSize, lanes, copied, [&](Value depth, Value current) {
                return transposeSquare(current, depth, column);
              });
        });
  }

  OpBuilder &builder;
  Location location;
  Value source;
  OpFoldResult depthSize;
  OpFoldResult columnCount;
  int64_t lanes;
  IndexMath math{builder, location};
};

} // namespace

TensorAccess copyPanel(OpBuilder &builder, Location location,
                       const TensorAccess &panel, Value buffer, int64_t lanes) {
  bool isTransposed = panel.axes.back() == depthAxis;
  Axis columnAxis = panel.axes[isTransposed ? 0 : 1];
  SmallVector<OpFoldResult> sizes =
      tensor::getMixedSizes(builder, location, panel.value);
  PanelCopier copier{
      builder, location, panel.value, sizes[isTransposed], sizes[!isTransposed],
      lanes};
  TensorAccess copy{isTransposed ? copier.copyTransposed(buffer)
                                 : copier.copyStraight(buffer),
                    {depthAxis, columnAxis}};
  OpFoldResult zero = builder.getIndexAttr(0);
  AxisSpans used{{depthAxis, {zero, copier.depthSize}},
                 {columnAxis, {zero, copier.columnCount}}};
  return sliceAccess(builder, location, copy, used, copy.axes);
}

} // namespace tenon
