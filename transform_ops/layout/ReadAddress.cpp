#include "tenon/transform_ops/layout/ReadAddress.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "tenon/analysis/memory/AccessedElements.h"

using namespace mlir;

namespace tenon {

/// Views further away than this are taken as they are.
constexpr int maxDepth = 6;
constexpr int64_t largeStride = 1 << 20;

static int64_t truncate(const LinearForm::Number &number) {
  return int64_t(llvm::mod(number - INT64_MIN, getWrapModulus()) + INT64_MIN);
}

int64_t ReadAddress::getCoefficient(const LinearForm &form,
                                    Value variable) const {
  return truncate(
      form.getCoefficient(algebra->of(variable).terms.front().first));
}

Value ReadAddress::build(const LinearForm &form, OpBuilder &builder,
                         Location location) const {
  auto number = [&](const LinearForm::Number &value) -> Value {
    return arith::ConstantIndexOp::create(builder, location, truncate(value));
  };
  Value sum =
      form.constant != 0 || form.isConstant() ? number(form.constant) : Value();
  for (const auto &[unknown, coefficient] : form.terms) {
    Value term = algebra->getAtom(unknown).value;
    if (coefficient != 1)
      term =
          arith::MulIOp::create(builder, location, term, number(coefficient));
    sum = sum ? arith::AddIOp::create(builder, location, term, sum) : term;
  }
  return sum;
}

static bool peelSubview(ReadAddress &address) {
  auto view = address.buffer.getDefiningOp<memref::SubViewOp>();
  if (!view || !view.getStrides().empty())
    return false;
  llvm::SmallBitVector dropped = getDroppedDims(view);
  SmallVector<LinearForm, 4> indices;
  const LinearForm *inner = address.indices.begin();
  for (auto [dimension, offset] : llvm::enumerate(view.getMixedOffsets())) {
    indices.push_back(address.algebra->of(offset));
    if (!dropped[dimension])
      indices.back().add(*inner++,
                         LinearForm::Number(view.getStaticStride(dimension)));
  }
  address.buffer = view.getSource();
  address.indices = std::move(indices);
  return true;
}

std::optional<ReadAddress> findReadAddress(Operation *op,
                                           IndexAlgebra &algebra) {
  std::optional<Subscripts> given = Subscripts::of(op);
  return given && !given->writes ? findAddress(op, algebra) : std::nullopt;
}

std::optional<ReadAddress> findAddress(Operation *op, IndexAlgebra &algebra) {
  std::optional<Subscripts> given = Subscripts::of(op);
  if (!given)
    return std::nullopt;
  auto memref = cast<TypedValue<MemRefType>>(given->memref->get());
  ReadAddress address{op, memref, getForms(*given, algebra), &algebra};
  if (!memref.getType().getElementType().isIntOrIndexOrFloat() ||
      !memref.getType().isStrided() ||
      !llvm::all_of(address.indices, [&](const LinearForm &index) {
        return algebra.isPlainSum(index);
      }))
    return std::nullopt;
  for (int depth = 0; depth < maxDepth && peelSubview(address);)
    ++depth;
  return address;
}

LinearForm ReadAddress::linearize() const {
  LinearForm sum;
  for (auto [index, stride] :
       llvm::zip(indices, buffer.getType().getStridesAndOffset().first))
    sum = sum + index * (ShapedType::isDynamic(stride) ? largeStride : stride);
  return algebra->dropWraps(sum);
}

int64_t ReadAddress::getElementBytes() const {
  Type element = buffer.getType().getElementType();
  return element.isIndex()
             ? 8
             : std::max<int64_t>(
                   llvm::divideCeil(element.getIntOrFloatBitWidth(), 8), 1);
}

Value clampIndex(OpBuilder &builder, Location location, Value index,
                 Value last) {
  Value capped = builder.createOrFold<arith::MinSIOp>(location, index, last);
  Value zero = arith::ConstantIndexOp::create(builder, location, 0);
  return builder.createOrFold<arith::MaxSIOp>(location, capped, zero);
}

Value clampToBuffer(OpBuilder &builder, Location location, Value index,
                    Value buffer, int64_t dimension) {
  Value size = builder.createOrFold<memref::DimOp>(location, buffer, dimension);
  Value one = arith::ConstantIndexOp::create(builder, location, 1);
  return clampIndex(builder, location, index,
                    builder.createOrFold<arith::SubIOp>(location, size, one));
}

} // namespace tenon
