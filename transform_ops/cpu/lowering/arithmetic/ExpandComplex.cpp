#include "tenon/transform_ops/cpu/lowering/arithmetic/ExpandComplex.h"

#include "mlir/Dialect/Complex/IR/Complex.h"
#include "tenon/transform_ops/cpu/lowering/arithmetic/ComplexFunctions.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace tenon {

bool ExpandComplex::isCandidate(Operation *op, const Options &) {
  return isa_and_present<complex::ComplexDialect>(op->getDialect()) &&
         !isa<complex::ConstantOp, complex::CreateOp, complex::ReOp,
              complex::ImOp>(op);
}

Verdict<ExpandComplex::Plan> ExpandComplex::analyze(Operation *target,
                                                    const Options &options) {
  if (!isCandidate(target, options))
    return refuse("the target is not arithmetic on complex numbers");
  if (!mayChange(target->getParentOp()))
    return refuse("the op around the target is outside the interpreter's root");
  return Plan{target};
}

namespace {

class Expansion {
public:
  Expansion(Operation *op, OpBuilder &builder)
      : op(op), formula{builder, op->getLoc()} {}

  Value build();

private:
  Complex exact(unsigned operand);
  Complex wide(unsigned operand);
  Value finish(Term x) { return x.resize(op->getResultTypes()[0]).value; }
  Value finish(Complex z);
  Term isEqual();
  Value reinterpret();

  Operation *op;
  Formula formula;
};

} // namespace

Complex Expansion::exact(unsigned operand) {
  Value z = op->getOperand(operand);
  Type part = cast<ComplexType>(z.getType()).getElementType();
  return {
      {formula, complex::ReOp::create(formula.builder, op->getLoc(), part, z)},
      {formula, complex::ImOp::create(formula.builder, op->getLoc(), part, z)}};
}

Complex Expansion::wide(unsigned operand) {
  Complex z = exact(operand);
  return z.re.getWidth() < 64 ? Complex{z.re.toF64(), z.im.toF64()} : z;
}

Value Expansion::finish(Complex z) {
  auto type = cast<ComplexType>(op->getResultTypes()[0]);
  Value re = z.re.resize(type.getElementType()).value;
  Value im = z.im.resize(type.getElementType()).value;
  return complex::CreateOp::create(formula.builder, op->getLoc(), type, re, im);
}

Term Expansion::isEqual() {
  Complex z = exact(0), w = exact(1);
  return (z.re == w.re) & (z.im == w.im);
}

/// The real part is the low half.
Value Expansion::reinterpret() {
  Type from = op->getOperandTypes()[0], to = op->getResultTypes()[0];
  if (from == to)
    return op->getOperand(0);
  Term whole(formula, op->getOperand(0));
  if (isa<ComplexType>(from)) {
    Complex z = exact(0);
    unsigned half = z.re.getWidth();
    Type integer = formula.builder.getIntegerType(2 * half);
    Term low = z.re.bits().resize(integer);
    whole = low | (z.im.bits().resize(integer) << half);
  }
  auto type = dyn_cast<ComplexType>(to);
  if (!type)
    return whole.convert<arith::BitcastOp>(to).value;
  unsigned half = whole.getWidth() / 2;
  auto getPart = [&](Term bits) {
    return bits.resize(formula.builder.getIntegerType(half))
        .convert<arith::BitcastOp>(type.getElementType());
  };
  return finish(Complex{getPart(whole.bits()), getPart(whole.bits() >> half)});
}

Value Expansion::build() {
  using namespace complex;
  auto *unary = TypeSwitch<Operation *, Complex (*)(Complex)>(op)
                    .Case([](SignOp) { return complexSign; })
                    .Case([](ExpOp) { return complexExp; })
                    .Case([](Expm1Op) { return complexExpm1; })
                    .Case([](LogOp) { return complexLog; })
                    .Case([](Log1pOp) { return complexLog1p; })
                    .Case([](SqrtOp) { return complexSqrt; })
                    .Case([](RsqrtOp) { return complexRsqrt; })
                    .Case([](SinOp) { return complexSin; })
                    .Case([](CosOp) { return complexCos; })
                    .Case([](TanOp) { return complexTan; })
                    .Case([](TanhOp) { return complexTanh; })
                    .Default(nullptr);
  if (unary)
    return finish(unary(wide(0)));
  return TypeSwitch<Operation *, Value>(op)
      .Case([&](AddOp) { return finish(exact(0) + exact(1)); })
      .Case([&](SubOp) { return finish(exact(0) - exact(1)); })
      .Case([&](MulOp) { return finish(exact(0) * exact(1)); })
      .Case([&](DivOp) { return finish(wide(0) / wide(1)); })
      .Case([&](PowOp) { return finish(complexPow(wide(0), wide(1))); })
      .Case([&](Atan2Op) { return finish(complexAtan2(wide(0), wide(1))); })
      .Case([&](PowiOp) {
        return finish(complexPowi(wide(0), {formula, op->getOperand(1)}));
      })
      .Case([&](AbsOp) { return finish(complexAbs(wide(0))); })
      .Case([&](AngleOp) { return finish(complexAngle(wide(0))); })
      .Case([&](EqualOp) { return isEqual().value; })
      .Case([&](NotEqualOp) { return (isEqual() ^ 1).value; })
      .Case<NegOp, ConjOp>([&](auto) {
        Complex z = exact(0);
        return finish(Complex{isa<NegOp>(op) ? -z.re : z.re, -z.im});
      })
      .Case([&](BitcastOp) { return reinterpret(); })
      .DefaultUnreachable();
}

void ExpandComplex::commit(Plan &plan, RewriterBase &rewriter, Produced &) {
  rewriter.setInsertionPoint(plan.op);
  rewriter.replaceOp(plan.op, Expansion(plan.op, rewriter).build());
}

} // namespace tenon
