#include "tenon/transform_ops/cpu/lowering/arithmetic/ExpandArithmetic.h"

#include "mlir/Dialect/Index/IR/IndexOps.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "mlir/IR/TypeUtilities.h"
#include "tenon/transform_ops/cpu/lowering/arithmetic/FloatFormats.h"
#include "tenon/transform_ops/cpu/lowering/arithmetic/IntegerPower.h"
#include "llvm/ADT/TypeSwitch.h"

#include <cmath>

using namespace mlir;

namespace tenon {

using Terms = SmallVector<Term, 2>;

static bool hasType(Operation *op, function_ref<bool(Type)> test) {
  return llvm::any_of(op->getOperandTypes(), test) ||
         llvm::any_of(op->getResultTypes(), test);
}

static bool isArithmetic(Operation *op) {
  return (isa_and_present<arith::ArithDialect, math::MathDialect>(
              op->getDialect()) ||
          isa<vector::FMAOp, vector::ReductionOp, index::CeilDivSOp,
              index::CeilDivUOp, index::FloorDivSOp>(op)) &&
         !hasType(op, llvm::IsaPred<TensorType>);
}

/// Whether `op` has a formula in simpler ops, whatever its floats are.
static bool isComposite(Operation *op) {
  if (isa<arith::AddUIExtendedOp, arith::MulSIExtendedOp,
          arith::MulUIExtendedOp>(op)) {
    Type type = op->getResultTypes()[0];
    return isa<VectorType, IndexType>(type);
  }
  if (auto truncation = dyn_cast<arith::TruncFOp>(op))
    return truncation.getRoundingmode().has_value();
  return isa<arith::CeilDivSIOp, arith::CeilDivUIOp, arith::FloorDivSIOp,
             index::CeilDivSOp, index::CeilDivUOp, index::FloorDivSOp,
             arith::ScalingExtFOp, arith::ScalingTruncFOp, math::ClampFOp,
             math::SincosOp, math::IPowIOp, math::FPowIOp, math::IsNaNOp,
             math::IsInfOp, math::IsFiniteOp, math::IsNormalOp>(op);
}

static bool convertsF16(const Processor &processor) {
  return processor.triple.isAArch64() || processor.has("f16c") ||
         processor.has("zfhmin");
}

/// Whether `op` computes with a narrow float in a way that no instruction does.
static bool needsWidening(Operation *op, const Processor &processor) {
  if (!hasType(op, isNarrowFloat) || isa<arith::SelectOp, arith::BitcastOp>(op))
    return false;
  Type to = getElementTypeOrSelf(op->getResult(0));
  if (isa<arith::ConstantOp>(op))
    return !to.isF16() && !to.isBF16();
  if (auto reduction = dyn_cast<vector::ReductionOp>(op))
    return !reduction.getSourceVectorType().isScalable() &&
           !reduction.isMasked();
  Type from = getElementTypeOrSelf(op->getOperand(0));
  return !(isa<arith::ExtFOp, arith::TruncFOp>(op) && convertsF16(processor) &&
           ((from.isF16() && to.isF32()) || (from.isF32() && to.isF16())));
}

bool ExpandArithmetic::needsExpansion(Operation *op,
                                      const Processor &processor) {
  return isArithmetic(op) && (isComposite(op) || needsWidening(op, processor) ||
                              libm.needsCall(op, processor));
}

bool ExpandArithmetic::isCandidate(Operation *op, const Options &) {
  if (!isArithmetic(op))
    return false;
  // Looking up the processor for every addition would be slow.
  if (!isComposite(op) && !hasType(op, isNarrowFloat) &&
      !isa<math::MathDialect>(op->getDialect()) && !isa<arith::RemFOp>(op))
    return false;
  Verdict<Processor> processor = findProcessor(op);
  return processor.isRefused() || needsExpansion(op, *processor);
}

Verdict<ExpandArithmetic::Plan>
ExpandArithmetic::analyze(Operation *target, const Options &options) {
  Operation *table = target->getParentWithTrait<OpTrait::SymbolTable>();
  if (!table || !mayChange(table))
    return refuse("the module around the target is outside the interpreter's "
                  "root");
  if (!isCandidate(target, options))
    return refuse("the target is not arithmetic on scalars or vectors that "
                  "LLVM lacks");
  if (isa<vector::MaskOp>(target->getParentOp()))
    return refuse("a vector.mask can hold only one op");
  Verdict<Processor> processor = findProcessor(target);
  if (processor.isRefused())
    return processor.takeRefusal();
  if (auto truncation = dyn_cast<arith::TruncFOp>(target);
      truncation && truncation.getRoundingmode() &&
      getElementTypeOrSelf(truncation.getIn()).getIntOrFloatBitWidth() > 64)
    return refuse("a rounding mode needs an operand of at most 64 bits");
  if (libm.needsCall(target, *processor))
    if (auto function = libm.choose(target, *processor); function.isRefused())
      return function.takeRefusal();
  return Plan{target, *processor};
}

/// Corrects a division that rounds towards zero.
static Term divideSigned(Term x, Term y, bool roundsUp) {
  Term quotient = x.apply<arith::DivSIOp>(y);
  Term isNegativeQuotient = isNegative(x ^ y);
  Term moved = roundsUp ? choose(isNegativeQuotient, quotient, quotient + 1)
                        : choose(isNegativeQuotient, quotient - 1, quotient);
  return choose(quotient * y == x, quotient, moved);
}

static Terms multiplyExtended(Term x, Term y, bool isSigned) {
  Type type = x.getElementType();
  Type wide = x.formula->builder.getIntegerType(2 * x.getWidth());
  auto extend = [&](Term factor) {
    if (type.isIndex())
      return isSigned ? factor.convert<arith::IndexCastOp>(wide)
                      : factor.convert<arith::IndexCastUIOp>(wide);
    return isSigned ? factor.convert<arith::ExtSIOp>(wide)
                    : factor.resize(wide);
  };
  Term left = extend(x);
  Term high = (left * extend(y)) >> x.getWidth();
  return {x * y, type.isIndex() ? high.convert<arith::IndexCastOp>(type)
                                : high.resize(type)};
}

static Term toAtLeastF32(Term x) { return x.getWidth() < 32 ? x.toF32() : x; }

/// Only a scale's exponent counts. The product is exact in f64.
static Term applyScale(Term x, Term scale, bool divides, Type result) {
  if (!isa<Float8E8M0FNUType>(scale.getElementType()))
    scale = (scale.toF32().bits() >> 23)
                .resize(x.formula->builder.getI8Type())
                .convert<arith::BitcastOp>(
                    Float8E8M0FNUType::get(result.getContext()));
  Term wide = x.getWidth() < 64 ? x.toF64() : x;
  scale = scale.resize(wide.getElementType());
  return (divides ? wide / scale : wide * scale).resize(result);
}

static Term isNormal(Term x) {
  APFloat least = APFloat::getSmallestNormalized(
      cast<FloatType>(x.getElementType()).getFloatSemantics());
  Term size = magnitude(x);
  Term isTiny = size < x.constant(FloatAttr::get(x.getElementType(), least));
  return choose(isTiny, 0, toAtLeastF32(size) < INFINITY);
}

static Terms expandComposite(Operation *op, Formula &formula) {
  Term x(formula, op->getOperand(0)), y(formula, op->getOperands().back());
  Type result = getElementTypeOrSelf(op->getResult(0));
  return TypeSwitch<Operation *, Terms>(op)
      .Case<arith::CeilDivSIOp, index::CeilDivSOp>(
          [&](auto) { return Terms{divideSigned(x, y, /*roundsUp=*/true)}; })
      .Case<arith::FloorDivSIOp, index::FloorDivSOp>(
          [&](auto) { return Terms{divideSigned(x, y, /*roundsUp=*/false)}; })
      .Case<arith::CeilDivUIOp, index::CeilDivUOp>(
          [&](auto) { return Terms{choose(x == 0, x, (x - 1) / y + 1)}; })
      .Case([&](arith::AddUIExtendedOp) {
        Term sum = x + y;
        return Terms{sum, sum < x};
      })
      .Case<arith::MulSIExtendedOp, arith::MulUIExtendedOp>([&](auto) {
        return multiplyExtended(x, y, isa<arith::MulSIExtendedOp>(op));
      })
      .Case<arith::ScalingExtFOp, arith::ScalingTruncFOp>([&](auto) {
        return Terms{applyScale(x, y, isa<arith::ScalingTruncFOp>(op), result)};
      })
      .Case([&](arith::TruncFOp truncation) {
        arith::RoundingMode mode = *truncation.getRoundingmode();
        if (mode != arith::RoundingMode::to_nearest_even)
          x = roundInMode(x.toF64(), cast<FloatType>(result), mode);
        return Terms{x.resize(result)};
      })
      .Case([&](math::ClampFOp clamp) {
        return Terms{x.apply<arith::MinimumFOp>(y).apply<arith::MaximumFOp>(
            Term(formula, clamp.getMin()))};
      })
      .Case([&](math::SincosOp) {
        return Terms{x.apply<math::SinOp>(), x.apply<math::CosOp>()};
      })
      .Case([&](math::IPowIOp) { return Terms{raiseInteger(x, y)}; })
      .Case([&](math::FPowIOp) { return Terms{raiseFloat(x, y)}; })
      .Case([&](math::IsNaNOp) { return Terms{isNan(x)}; })
      .Case([&](math::IsInfOp) {
        return Terms{magnitude(toAtLeastF32(x)) == INFINITY};
      })
      .Case([&](math::IsFiniteOp) {
        return Terms{magnitude(toAtLeastF32(x)) < INFINITY};
      })
      .Case([&](math::IsNormalOp) { return Terms{isNormal(x)}; })
      .DefaultUnreachable();
}

/// LLVM has no such floats, so they are integers there.
static Term spellAsBits(arith::ConstantOp constant, Formula &formula) {
  Type element = getElementTypeOrSelf(constant.getType());
  Type integer =
      formula.builder.getIntegerType(element.getIntOrFloatBitWidth());
  TypedAttr bits;
  if (auto scalar = dyn_cast<FloatAttr>(constant.getValue()))
    bits = IntegerAttr::get(integer, scalar.getValue().bitcastToAPInt());
  else if (auto dense = dyn_cast<DenseElementsAttr>(constant.getValue()))
    bits = dense.bitcast(integer);
  else
    bits = DenseResourceElementsAttr::get(
        cast<ShapedType>(constant.getType()).clone(integer),
        cast<DenseResourceElementsAttr>(constant.getValue()).getRawHandle());
  return Term(formula, arith::ConstantOp::create(formula.builder,
                                                 formula.location, bits))
      .convert<arith::BitcastOp>(element);
}

/// Every conversion goes by way of f32.
static Term convertFloat(Term x, FloatType to) {
  if (x.getWidth() == 32)
    return encodeFloat(x, to);
  if (x.getWidth() > 32)
    return roundToOdd(x).resize(to);
  return to.isF32() ? decodeFloat(x) : x.toF32().resize(to);
}

/// Each step rounds, as in a loop.
static Term reduceInOrder(vector::ReductionOp op, Formula &formula) {
  Value sum = op.getAcc();
  for (Value lane : vector::ToElementsOp::create(formula.builder, op.getLoc(),
                                                 op.getVector())
                        .getElements())
    sum = sum ? vector::makeArithReduction(formula.builder, op.getLoc(),
                                           op.getKind(), sum, lane,
                                           op.getFastmathAttr())
              : lane;
  return {formula, sum};
}

/// f32 has over twice the digits, so rounding twice gives the same as once.
static Term computeInF32(Operation *op, Formula &formula) {
  auto widen = [&](Value value) {
    return isNarrowFloat(value.getType()) ? Term(formula, value).toF32().value
                                          : value;
  };
  SmallVector<Value> operands = llvm::map_to_vector(op->getOperands(), widen);
  Operation *wide = op->clone();
  wide->setOperands(operands);
  Term result(formula, wide->getResult(0));
  Type element = result.getElementType();
  if (isNarrowFloat(element))
    result.value.setType(result.getShapeOf(formula.builder.getF32Type()));
  formula.builder.insert(wide);
  return result.resize(element);
}

static Term expandNarrow(Operation *op, Formula &formula) {
  auto operand = [&](unsigned position) {
    return Term(formula, op->getOperand(position));
  };
  Type result = getElementTypeOrSelf(op->getResult(0));
  return TypeSwitch<Operation *, Term>(op)
      .Case(
          [&](arith::ConstantOp value) { return spellAsBits(value, formula); })
      .Case<arith::ExtFOp, arith::TruncFOp>([&](auto) {
        return convertFloat(operand(0), cast<FloatType>(result));
      })
      .Case<arith::SIToFPOp, arith::UIToFPOp>([&](auto) {
        return roundIntegerToOdd(operand(0), isa<arith::SIToFPOp>(op))
            .resize(result);
      })
      .Case(
          [&](vector::ReductionOp sum) { return reduceInOrder(sum, formula); })
      .Case([&](math::FmaOp) {
        Term left = operand(0).toF64();
        Term exact = left * operand(1).toF64();
        return (exact + operand(2).toF64()).resize(result);
      })
      .Default([&](Operation *) { return computeInF32(op, formula); });
}

void ExpandArithmetic::expand(Operation *op, const Processor &processor,
                              RewriterBase &rewriter) {
  Operation *before = op->getPrevNode();
  rewriter.setInsertionPoint(op);
  Formula formula{rewriter, op->getLoc()};
  SmallVector<Value> results;
  if (isComposite(op)) {
    for (Term result : expandComposite(op, formula))
      results.push_back(result.value);
  } else if (needsWidening(op, processor)) {
    results.push_back(expandNarrow(op, formula).value);
  } else if (auto function = libm.choose(op, processor);
             !function.isRefused()) {
    results.push_back(libm.call(rewriter, op, *function));
  } else {
    return;
  }

  SmallVector<Operation *> made;
  for (Operation *next = op->getPrevNode(); next != before;
       next = next->getPrevNode())
    next->walk([&](Operation *inner) {
      if (needsExpansion(inner, processor))
        made.push_back(inner);
    });
  rewriter.replaceOp(op, results);
  for (Operation *inner : made)
    expand(inner, processor, rewriter);
}

void ExpandArithmetic::commit(Plan &plan, RewriterBase &rewriter, Produced &) {
  expand(plan.op, plan.processor, rewriter);
}

} // namespace tenon
