#include "tenon/transform_ops/cpu/math/ApproximateMath.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"
#include "tenon/target/Processor.h"
#include "tenon/transform_ops/cpu/math/Approximations.h"
#include "llvm/ADT/TypeSwitch.h"

#include <cmath>

using namespace mlir;

namespace tenon {

using Approximation = std::function<Term(Term)>;

static Approximation findFunction(Operation *op) {
  return TypeSwitch<Operation *, Term (*)(Term)>(op)
      .Case([](math::ExpOp exp) {
        return exp->hasAttr(atMostZeroName) ? approximateExpOfNegative
                                            : approximateExp;
      })
      .Case([](math::Exp2Op) { return approximateExp2; })
      .Case([](math::LogOp) { return approximateLog; })
      .Case([](math::Log2Op) { return approximateLog2; })
      .Case([](math::TanhOp) { return approximateTanh; })
      .Case([](math::ErfOp) { return approximateErf; })
      .Case([](math::RsqrtOp) { return approximateRsqrt; })
      .Case([](math::SinOp) { return approximateSin; })
      .Case([](math::CosOp) { return approximateCos; })
      .Default(nullptr);
}

/// The number that every lane of `value` holds.
static std::optional<double> findConstant(Value value) {
  while (auto broadcast = value.getDefiningOp<vector::BroadcastOp>())
    value = broadcast.getSource();
  if (APFloat real(0.0); matchPattern(value, m_ConstantFloat(&real)))
    return real.convertToDouble();
  if (APInt integer; matchPattern(value, m_ConstantInt(&integer)))
    return integer.signedRoundToDouble();
  return std::nullopt;
}

static Verdict<Approximation> planPower(Operation *power) {
  std::optional<double> exponent = findConstant(power->getOperand(1));
  if (!exponent || *exponent != std::trunc(*exponent) ||
      std::abs(*exponent) > maxExponent)
    return refuse("the exponent is not a whole constant from -{0} to {0}",
                  maxExponent);
  return Approximation([whole = static_cast<int64_t>(*exponent)](Term x) {
    return approximatePower(x, whole);
  });
}

static Verdict<Approximation> planDivision(arith::DivFOp division) {
  std::optional<double> divisor = findConstant(division.getRhs());
  // A denormal reciprocal has too few digits.
  double size = std::abs(divisor.value_or(0));
  if (std::isnan(size) || size < 1 || size > 0x1p126)
    return refuse("the divisor is not a constant of a size from 1 to 2^126");
  return Approximation([factor = 1 / *divisor](Term x) { return x * factor; });
}

bool ApproximateMath::isCandidate(Operation *op, const Options &options) {
  if (isa<arith::DivFOp>(op))
    return options.reciprocals;
  return isa<math::PowFOp, math::FPowIOp>(op) || findFunction(op);
}

Verdict<ApproximateMath::Plan>
ApproximateMath::analyze(Operation *target, const Options &options) {
  auto division = dyn_cast<arith::DivFOp>(target);
  if (!isCandidate(target, options))
    return division ? refuse("a division needs the option 'reciprocals'")
                    : refuse("there is no approximation of '{0}'",
                             target->getName());
  Type type = target->getResult(0).getType();
  auto vector = dyn_cast<VectorType>(type);
  if (!isa<Float32Type, Float16Type, BFloat16Type>(
          vector ? vector.getElementType() : type))
    return refuse("{0} is not a scalar or a vector of f32, f16 or bf16", type);
  if (vector && vector.isScalable() && vector.getRank() > 1)
    return refuse("the vector is scalable and has several dimensions");
  if (!mayChange(target->getParentOp()))
    return refuse("the op around the target is outside the interpreter's root");
  if (isa<vector::MaskOp>(target->getParentOp()))
    return refuse("a vector.mask can hold only one op");
  Verdict<Processor> processor = findProcessor(target);
  if (processor.isRefused())
    return processor.takeRefusal();

  Verdict<Approximation> approximation = division ? planDivision(division)
                                         : target->getNumOperands() == 2
                                             ? planPower(target)
                                             : findFunction(target);
  if (approximation.isRefused())
    return approximation.takeRefusal();
  return Plan{target, std::move(*approximation), processor->hasFma()};
}

void ApproximateMath::commit(Plan &plan, RewriterBase &rewriter, Produced &) {
  rewriter.setInsertionPoint(plan.op);
  Formula formula{rewriter, plan.op->getLoc(), plan.hasFma};
  Term x(formula, plan.op->getOperand(0));
  rewriter.replaceOp(
      plan.op, plan.approximate(x.toF32()).resize(x.getElementType()).value);
}

} // namespace tenon
