#include "tenon/transform_ops/specialize/DisjointTest.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "tenon/analysis/memory/OverlapTest.h"

using namespace mlir;

namespace tenon {
namespace {

/// The address of a memref's lowest byte, and the one after its highest.
struct Addresses {
  Value begin, end;
};

/// Index arithmetic that emits nothing for what is known.
struct Calculator {
  OpFoldResult number(uint64_t value) {
    return builder.getIndexAttr(static_cast<int64_t>(value));
  }

  template <typename OpT>
  Value emit(OpFoldResult a, OpFoldResult b) {
    Value lhs = getValueOrCreateConstantIndexOp(builder, location, a);
    Value rhs = getValueOrCreateConstantIndexOp(builder, location, b);
    return OpT::create(builder, location, lhs, rhs);
  }

  OpFoldResult add(OpFoldResult a, OpFoldResult b) {
    std::optional<uint64_t> x = getConstantIntValue(a);
    std::optional<uint64_t> y = getConstantIntValue(b);
    if (x && y)
      return number(*x + *y);
    if (x == 0u || y == 0u)
      return x == 0u ? b : a;
    return emit<arith::AddIOp>(a, b);
  }

  OpFoldResult multiply(OpFoldResult a, OpFoldResult b) {
    std::optional<uint64_t> x = getConstantIntValue(a);
    std::optional<uint64_t> y = getConstantIntValue(b);
    if (x && y)
      return number(*x * *y);
    if (x == 1u || y == 1u)
      return x == 1u ? b : a;
    return emit<arith::MulIOp>(a, b);
  }

  Addresses getAddresses(Value memref);

  OpBuilder &builder;
  Location location;
};

} // namespace

Addresses Calculator::getAddresses(Value memref) {
  auto type = cast<MemRefType>(memref.getType());
  memref::ExtractStridedMetadataOp metadata;
  auto getMetadata = [&] {
    if (!metadata)
      metadata =
          memref::ExtractStridedMetadataOp::create(builder, location, memref);
    return metadata;
  };
  auto [strides, offset] = type.getStridesAndOffset();

  // In elements. A negative stride reaches down from the offset.
  OpFoldResult low = ShapedType::isDynamic(offset) ? getMetadata().getOffset()
                                                   : number(offset);
  OpFoldResult high = add(low, number(1));
  for (auto [dim, size, stride] : llvm::enumerate(type.getShape(), strides)) {
    bool isStrideKnown = !ShapedType::isDynamic(stride);
    OpFoldResult count = ShapedType::isDynamic(size)
                             ? getMetadata().getSizes()[dim]
                             : number(size);
    OpFoldResult last = add(count, number(-1));
    OpFoldResult reach = multiply(
        last, isStrideKnown ? number(stride) : getMetadata().getStrides()[dim]);
    if (isStrideKnown || type.getLayout().isIdentity()) {
      OpFoldResult &end = isStrideKnown && stride < 0 ? low : high;
      end = add(end, reach);
      continue;
    }
    low = add(low, emit<arith::MinSIOp>(reach, number(0)));
    high = add(high, emit<arith::MaxSIOp>(reach, number(0)));
  }

  Value pointer =
      memref::ExtractAlignedPointerAsIndexOp::create(builder, location, memref);
  OpFoldResult bytes = number(*getElementBytes(memref));
  return {cast<Value>(add(pointer, multiply(low, bytes))),
          cast<Value>(add(pointer, multiply(high, bytes)))};
}

Value buildDisjointTest(OpBuilder &builder, Location location,
                        ArrayRef<std::pair<Value, Value>> pairs) {
  Calculator calculator{builder, location};
  DenseMap<Value, Addresses> addresses;
  for (auto [a, b] : pairs)
    for (Value memref : {a, b})
      if (!addresses.contains(memref))
        addresses[memref] = calculator.getAddresses(memref);

  auto isBelow = [&](Value a, Value b) -> Value {
    return arith::CmpIOp::create(builder, location, arith::CmpIPredicate::ule,
                                 addresses[a].end, addresses[b].begin);
  };
  Value all;
  for (auto [a, b] : pairs) {
    Value below = isBelow(a, b), above = isBelow(b, a);
    Value apart = calculator.emit<arith::OrIOp>(below, above);
    all = all ? calculator.emit<arith::AndIOp>(all, apart) : apart;
  }
  return all;
}

} // namespace tenon
