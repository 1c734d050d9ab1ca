#include "tenon/transform_ops/cpu/math/Formula.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;

namespace tenon {

Type Term::getElementType() const { return getElementTypeOrSelf(value); }

unsigned Term::getWidth() const {
  return getElementType().isIndex() ? IndexType::kInternalStorageBitWidth
                                    : getElementType().getIntOrFloatBitWidth();
}

Type Term::getShapeOf(Type element) const {
  auto vector = dyn_cast<VectorType>(value.getType());
  return vector ? vector.clone(element) : element;
}

static bool isFloat(Term x) { return isa<FloatType>(x.getElementType()); }

Term Term::like(Term other) const {
  if (other.value)
    return other;
  Type element = getElementType();
  if (isFloat(*this))
    return constant(FloatAttr::get(element, other.number));
  APInt whole(64, static_cast<int64_t>(other.number), /*isSigned=*/true);
  return constant(IntegerAttr::get(element, whole.sextOrTrunc(getWidth())));
}

Term Term::constant(TypedAttr element) const {
  TypedAttr lanes = element;
  if (auto vector = dyn_cast<VectorType>(value.getType()))
    lanes = DenseElementsAttr::get(vector, ArrayRef<Attribute>(element));
  return {*formula, arith::ConstantOp::create(formula->builder,
                                              formula->location, lanes)};
}

Term Term::resize(Type element) const {
  if (element == getElementType())
    return *this;
  if (element.getIntOrFloatBitWidth() > getWidth())
    return isFloat(*this) ? convert<arith::ExtFOp>(element)
                          : convert<arith::ExtUIOp>(element);
  return isFloat(*this) ? convert<arith::TruncFOp>(element)
                        : convert<arith::TruncIOp>(element);
}

Term Term::bits() const {
  return convert<arith::BitcastOp>(formula->builder.getIntegerType(getWidth()));
}

Term Term::as(Term other) const {
  return convert<arith::BitcastOp>(other.getElementType());
}

template <typename FloatOpT, typename IntegerOpT = FloatOpT>
static Term combine(Term left, Term right) {
  left = right.like(left);
  return isFloat(left) ? left.apply<FloatOpT>(right)
                       : left.apply<IntegerOpT>(right);
}

Term operator+(Term left, Term right) {
  return combine<arith::AddFOp, arith::AddIOp>(left, right);
}
Term operator-(Term left, Term right) {
  return combine<arith::SubFOp, arith::SubIOp>(left, right);
}
Term operator*(Term left, Term right) {
  return combine<arith::MulFOp, arith::MulIOp>(left, right);
}
Term operator/(Term left, Term right) {
  return combine<arith::DivFOp, arith::DivUIOp>(left, right);
}
Term operator-(Term x) { return x.apply<arith::NegFOp>(); }
Term operator&(Term left, Term right) {
  return combine<arith::AndIOp>(left, right);
}
Term operator|(Term left, Term right) {
  return combine<arith::OrIOp>(left, right);
}
Term operator^(Term left, Term right) {
  return combine<arith::XOrIOp>(left, right);
}
Term operator<<(Term left, Term right) {
  return combine<arith::ShLIOp>(left, right);
}
Term operator>>(Term left, Term right) {
  return combine<arith::ShRUIOp>(left, right);
}

static Term compare(arith::CmpFPredicate ofFloats,
                    arith::CmpIPredicate ofIntegers, Term left, Term right) {
  left = right.like(left);
  right = left.like(right);
  Formula &formula = *left.formula;
  if (isFloat(left))
    return {formula, arith::CmpFOp::create(formula.builder, formula.location,
                                           ofFloats, left.value, right.value)};
  return {formula, arith::CmpIOp::create(formula.builder, formula.location,
                                         ofIntegers, left.value, right.value)};
}

Term operator<(Term left, Term right) {
  return compare(arith::CmpFPredicate::OLT, arith::CmpIPredicate::ult, left,
                 right);
}
Term operator>(Term left, Term right) {
  return compare(arith::CmpFPredicate::OGT, arith::CmpIPredicate::ugt, left,
                 right);
}
Term operator==(Term left, Term right) {
  return compare(arith::CmpFPredicate::OEQ, arith::CmpIPredicate::eq, left,
                 right);
}
Term isNan(Term x) {
  return compare(arith::CmpFPredicate::UNO, arith::CmpIPredicate::ne, x, x);
}

Term choose(Term condition, Term ifTrue, Term ifFalse) {
  ifTrue = ifFalse.like(ifTrue);
  return condition.apply<arith::SelectOp>(ifTrue, ifTrue.like(ifFalse));
}

Term atLeast(Term x, Term bound) {
  bound = x.like(bound);
  return choose(bound > x, bound, x);
}

Term atMost(Term x, Term bound) {
  bound = x.like(bound);
  return choose(bound < x, bound, x);
}

Term magnitude(Term x) { return x.apply<math::AbsFOp>(); }

Term mulAdd(Term left, Term right, Term addend) {
  left = right.like(left);
  return left.formula->hasFma ? left.apply<math::FmaOp>(right, addend)
                              : left * right + addend;
}

Term polynomial(Term x, ArrayRef<double> coefficients) {
  Term sum = coefficients.back();
  for (double coefficient : llvm::reverse(coefficients.drop_back()))
    sum = mulAdd(sum, x, coefficient);
  return sum;
}

} // namespace tenon
