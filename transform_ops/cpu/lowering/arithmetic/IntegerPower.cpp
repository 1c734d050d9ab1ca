#include "tenon/transform_ops/cpu/lowering/arithmetic/IntegerPower.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;

namespace tenon {

static SmallVector<Value> getValues(ArrayRef<Term> terms) {
  return llvm::map_to_vector(terms, [](Term term) { return term.value; });
}

SmallVector<Term> raiseBySquaring(ArrayRef<Term> base, ArrayRef<Term> one,
                                  Term exponent, Multiply multiply) {
  Formula &formula = *exponent.formula;
  auto getTerms = [&](ValueRange values) {
    return llvm::map_to_vector(
        values, [&](Value value) { return Term(formula, value); });
  };
  auto index = [&](int64_t value) -> Value {
    return arith::ConstantIndexOp::create(formula.builder, formula.location,
                                          value);
  };
  // From the highest bit down, so that no square overflows unless the power
  // does. Every lane takes the same number of rounds.
  size_t parts = base.size();
  SmallVector<Value> initial = getValues(one);
  initial.push_back(exponent.value);
  Value bounds[] = {index(0), index(exponent.getWidth()), index(1)};
  auto loop = scf::ForOp::create(
      formula.builder, formula.location, bounds[0], bounds[1], bounds[2],
      initial,
      [&](OpBuilder &builder, Location location, Value, ValueRange carried) {
        SmallVector<Term> power = getTerms(carried.take_front(parts));
        Term bits(formula, carried.back());
        SmallVector<Term> next = multiply(power, power);
        SmallVector<Term> longer = multiply(next, base);
        Term isSet = isNegative(bits);
        for (size_t part = 0; part < parts; ++part)
          next[part] = choose(isSet, longer[part], next[part]);
        next.push_back(bits + bits);
        scf::YieldOp::create(builder, location, getValues(next));
      });
  return getTerms(loop.getResults().take_front(parts));
}

Term isNegative(Term x) {
  Formula &formula = *x.formula;
  return {formula, arith::CmpIOp::create(formula.builder, formula.location,
                                         arith::CmpIPredicate::slt, x.value,
                                         x.like(0).value)};
}

Term raiseInteger(Term base, Term exponent) {
  Term power = raiseBySquaring(base, base.like(1), exponent,
                               [](ArrayRef<Term> left, ArrayRef<Term> right) {
                                 return SmallVector<Term>{left[0] * right[0]};
                               })
                   .front();
  // Only 1 and -1 have a reciprocal that doesn't round to zero.
  Term isUnit = (base == 1) | (base == -1);
  return choose(isNegative(exponent), choose(isUnit, power, 0), power);
}

/// `llvm.powi` needs a runtime library, and loses a digit for each tenfold of
/// the exponent.
Term raiseFloat(Term base, Term exponent) {
  Term wide = base.getWidth() < 64 ? base.toF64() : base;
  if (exponent.getElementType().isIndex())
    exponent = exponent.convert<arith::IndexCastOp>(
        exponent.formula->builder.getI64Type());
  Term real = exponent.convert<arith::SIToFPOp>(wide.getElementType());
  Term size = magnitude(wide).apply<math::PowFOp>(real);
  // The conversion may have made a large exponent even.
  Term odd = size.apply<math::CopySignOp>(wide);
  return choose((exponent & 1) == 0, size, odd).resize(base.getElementType());
}

} // namespace tenon
