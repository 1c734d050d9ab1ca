#include "tenon/transform_ops/cpu/lowering/tosa/ScalarBuilder.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/TypeUtilities.h"

#include <cmath>

using namespace mlir;

namespace tenon {

static Type widenFloat(Type type, unsigned narrowest) {
  return isa<FloatType>(type) && type.getIntOrFloatBitWidth() < narrowest
             ? Float32Type::get(type.getContext())
             : type;
}

Type getWideType(Type type) { return widenFloat(type, 32); }

Type getArithmeticType(Type type) { return widenFloat(type, 16); }

static unsigned getWidth(Type type) {
  type = getElementTypeOrSelf(type);
  return type.isIndex() ? IndexType::kInternalStorageBitWidth
                        : type.getIntOrFloatBitWidth();
}

static APInt getLimit(bool greatest, unsigned width, Sign sign) {
  if (sign == Sign::Unsigned)
    return greatest ? APInt::getMaxValue(width) : APInt::getZero(width);
  return greatest ? APInt::getSignedMaxValue(width)
                  : APInt::getSignedMinValue(width);
}

ScalarBuilder::ScalarBuilder(Location location)
    : OpBuilder(location.getContext()), location(location) {
  setInsertionPointToEnd(&body);
}

Value ScalarBuilder::constant(TypedAttr value) {
  Value &known = constants[value];
  if (!known) {
    InsertionGuard guard(*this);
    setInsertionPointToStart(&body);
    known = make<arith::ConstantOp>(value);
  }
  return known;
}

Value ScalarBuilder::integer(Type type, int64_t value) {
  APInt bits = APInt(64, value, /*isSigned=*/true).sextOrTrunc(getWidth(type));
  if (auto vector = dyn_cast<VectorType>(type))
    return constant(DenseElementsAttr::get(vector, ArrayRef(bits)));
  return constant(getIntegerAttr(type, bits));
}

Value ScalarBuilder::real(Type type, double value) {
  return constant(getFloatAttr(type, value));
}

Value ScalarBuilder::index(OpFoldResult value) {
  if (auto known = dyn_cast<Attribute>(value))
    return index(cast<IntegerAttr>(known).getInt());
  return cast<Value>(value);
}

Value ScalarBuilder::add(Value left, Value right) {
  return either<arith::AddIOp, arith::AddFOp>(left, right);
}

Value ScalarBuilder::subtract(Value left, Value right) {
  return either<arith::SubIOp, arith::SubFOp>(left, right);
}

Value ScalarBuilder::multiply(Value left, Value right) {
  return either<arith::MulIOp, arith::MulFOp>(left, right);
}

Value ScalarBuilder::select(Value condition, Value yes, Value no) {
  return make<arith::SelectOp>(condition, yes, no);
}

Value ScalarBuilder::isLess(Value left, Value right, Sign sign) {
  if (isa<FloatType>(left.getType()))
    return make<arith::CmpFOp>(arith::CmpFPredicate::OLT, left, right);
  return make<arith::CmpIOp>(sign == Sign::Signed ? arith::CmpIPredicate::slt
                                                  : arith::CmpIPredicate::ult,
                             left, right);
}

Value ScalarBuilder::isEqual(Value left, Value right) {
  if (isa<FloatType>(left.getType()))
    return make<arith::CmpFOp>(arith::CmpFPredicate::OEQ, left, right);
  return make<arith::CmpIOp>(arith::CmpIPredicate::eq, left, right);
}

Value ScalarBuilder::pick(Extremum kind, Value left, Value right) {
  if (isa<FloatType>(left.getType()) && kind.ignoresNan)
    return kind.greatest ? make<arith::MaxNumFOp>(left, right)
                         : make<arith::MinNumFOp>(left, right);
  if (kind.sign == Sign::Unsigned)
    return kind.greatest
               ? either<arith::MaxUIOp, arith::MaximumFOp>(left, right)
               : either<arith::MinUIOp, arith::MinimumFOp>(left, right);
  return kind.greatest ? either<arith::MaxSIOp, arith::MaximumFOp>(left, right)
                       : either<arith::MinSIOp, arith::MinimumFOp>(left, right);
}

Value ScalarBuilder::neutral(Extremum kind, Type type) {
  auto floatType = dyn_cast<FloatType>(type);
  if (!floatType)
    return constant(getIntegerAttr(
        type, getLimit(!kind.greatest, getWidth(type), kind.sign)));
  const llvm::fltSemantics &format = floatType.getFloatSemantics();
  return constant(getFloatAttr(
      type, kind.ignoresNan ? APFloat::getQNaN(format)
                            : APFloat::getInf(format, kind.greatest)));
}

Value ScalarBuilder::clamp(Value value, Value least, Value most) {
  return pick({/*greatest=*/false}, pick({}, value, least), most);
}

Value ScalarBuilder::roundToInteger(Value value, Type type, Sign sign) {
  Type wide = getWideType(value.getType());
  Value rounded = make<math::RoundEvenOp>(convert(value, wide));
  bool isSigned = sign == Sign::Signed;
  // The greatest integer may be no float, but the power of two after it is.
  double end = std::ldexp(1.0, static_cast<int>(getWidth(type)) - isSigned);
  Value least = real(wide, isSigned ? -end : 0);
  Value fits = isLess(rounded, real(wide, end));
  Value safe = select(fits, pick({}, rounded, least), zero(wide));
  Value exact = isSigned ? make<arith::FPToSIOp>(type, safe)
                         : make<arith::FPToUIOp>(type, safe);
  Value overflows =
      make<arith::CmpFOp>(arith::CmpFPredicate::OGE, rounded, real(wide, end));
  return select(overflows, neutral({/*greatest=*/false, sign}, type), exact);
}

Value ScalarBuilder::convert(Value value, Type type, Sign sign) {
  Type from = value.getType();
  bool isSigned = sign == Sign::Signed;
  if (from == type)
    return value;
  if (isa<FloatType>(from)) {
    if (!isa<FloatType>(type))
      return roundToInteger(value, type, sign);
    // Between two narrow formats, neither need hold the other's values.
    if (getWidth(from) < 32 && getWidth(type) < 32)
      value = make<arith::ExtFOp>(getF32Type(), value);
    return getWidth(value.getType()) < getWidth(type)
               ? make<arith::ExtFOp>(type, value)
               : make<arith::TruncFOp>(type, value);
  }
  if (isa<FloatType>(type)) {
    if (from.isIndex())
      value = convert(value, getI64Type());
    Type first = getArithmeticType(type);
    return convert(isSigned ? make<arith::SIToFPOp>(first, value)
                            : make<arith::UIToFPOp>(first, value),
                   type);
  }
  if (from.isIndex() || type.isIndex())
    return isSigned ? make<arith::IndexCastOp>(type, value)
                    : make<arith::IndexCastUIOp>(type, value);
  if (getWidth(from) > getWidth(type))
    return make<arith::TruncIOp>(type, value);
  return isSigned ? createOrFold<arith::ExtSIOp>(location, type, value)
                  : createOrFold<arith::ExtUIOp>(location, type, value);
}

Value ScalarBuilder::saturate(Value value, Type type, Sign sign) {
  Type wide = value.getType();
  if (getWidth(wide) <= getWidth(type))
    value = convert(value, wide = getIntegerType(2 * getWidth(type)));
  auto limit = [&](bool greatest) {
    return convert(neutral({!greatest, sign}, type), wide, sign);
  };
  Value least = limit(false);
  return convert(clamp(value, least, limit(true)), type);
}

Value ScalarBuilder::shiftRounding(Value value, Value shift) {
  Type type = value.getType();
  Value one = integer(type, 1);
  // A shift past the width would be poison.
  shift = createOrFold<arith::MinUIOp>(location, shift,
                                       integer(type, getWidth(type) - 1));
  Value half = createOrFold<arith::ShRUIOp>(
      location, createOrFold<arith::ShLIOp>(location, one, shift), one);
  return make<arith::ShRSIOp>(make<arith::AddIOp>(value, half), shift);
}

} // namespace tenon
