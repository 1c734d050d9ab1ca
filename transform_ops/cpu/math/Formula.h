// Builds arithmetic from C++ expressions, alike for scalars and vectors.

#ifndef TENON_TRANSFORM_OPS_CPU_MATH_FORMULA_H
#define TENON_TRANSFORM_OPS_CPU_MATH_FORMULA_H

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Builders.h"

namespace tenon {

/// Where a formula's ops go.
struct Formula {
  mlir::OpBuilder &builder;
  mlir::Location location;
  /// Whether `mulAdd` rounds once.
  bool hasFma = false;
};

/// A value in a formula, or a number that takes the type of the value it meets.
/// No op gets a fast-math or overflow flag, since formulas count on each
/// rounding. Integers are unsigned.
class Term {
public:
  Term(Formula &formula, mlir::Value value) : formula(&formula), value(value) {}
  Term(double number) : number(number) {}

  /// `other` as a value, which has this one's type if it is a number.
  Term like(Term other) const;
  Term constant(mlir::TypedAttr element) const;

  /// Makes an op of this value and `rest`.
  template <typename OpT, typename... Rest>
  Term apply(Rest... rest) const {
    // Braces fix the order in which constants are made.
    mlir::Value operands[] = {value, like(rest).value...};
    return {*formula, OpT::create(formula->builder, formula->location,
                                  mlir::ValueRange(operands))};
  }

  /// Makes a cast to the same shape of `element`.
  template <typename OpT>
  Term convert(mlir::Type element) const {
    return {*formula, OpT::create(formula->builder, formula->location,
                                  getShapeOf(element), value)};
  }

  /// Extends or truncates a float or an integer.
  Term resize(mlir::Type element) const;
  Term toF32() const { return resize(formula->builder.getF32Type()); }
  Term toF64() const { return resize(formula->builder.getF64Type()); }
  /// The same bits as an integer.
  Term bits() const;
  /// The same bits as the type of `other`.
  Term as(Term other) const;

  mlir::Type getElementType() const;
  /// The bits of one lane.
  unsigned getWidth() const;
  mlir::Type getShapeOf(mlir::Type element) const;

  Formula *formula = nullptr;
  mlir::Value value;

private:
  double number = 0;
};

Term operator+(Term left, Term right);
Term operator-(Term left, Term right);
Term operator*(Term left, Term right);
Term operator/(Term left, Term right);
Term operator-(Term x);
Term operator&(Term left, Term right);
Term operator|(Term left, Term right);
Term operator^(Term left, Term right);
Term operator<<(Term left, Term right);
Term operator>>(Term left, Term right);

// A comparison with a NaN is false.
Term operator<(Term left, Term right);
Term operator>(Term left, Term right);
Term operator==(Term left, Term right);
Term isNan(Term x);

/// One of `ifTrue` and `ifFalse` must be a value.
Term choose(Term condition, Term ifTrue, Term ifFalse);
/// These keep a NaN, and are one instruction on x86, unlike `arith.maximumf`.
Term atLeast(Term x, Term bound);
Term atMost(Term x, Term bound);

Term magnitude(Term x);
Term mulAdd(Term left, Term right, Term addend);
/// The constant coefficient comes first.
Term polynomial(Term x, llvm::ArrayRef<double> coefficients);

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_CPU_MATH_FORMULA_H
