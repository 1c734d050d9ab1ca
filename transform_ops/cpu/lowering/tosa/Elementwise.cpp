// TOSA's elementwise ops, each as one `linalg.generic`.

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"
#include "mlir/IR/Matchers.h"
#include "tenon/transform_ops/cpu/lowering/tosa/TosaDraft.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace tenon {
namespace {

using Formula = function_ref<Value(ValueRange)>;

/// Drafts the target from a formula for one element.
struct Elementwise {
  /// The formula gets an element of the first `count` operands.
  void numbers(unsigned count, Formula formula) {
    Type type = draft.resultType();
    draft.give(draft.broadcast(
        draft.target->getOperands().take_front(count), type, [&](ValueRange x) {
          Values widened;
          for (Value element : x)
            widened.push_back(
                draft.convert(element, getArithmeticType(element.getType())));
          return draft.convert(formula(widened), type, sign);
        }));
  }
  void floats(unsigned count, Formula formula) {
    if (!isFloat())
      return draft.reject("the elements must be floats");
    numbers(count, formula);
  }
  void integers(unsigned count, Formula formula) {
    if (isFloat())
      return draft.reject("the elements must be integers");
    numbers(count, formula);
  }
  template <typename Op>
  void floatFunction() {
    floats(1, [&](ValueRange x) { return draft.make<Op>(x[0]); });
  }
  template <typename Op>
  void integerOperator() {
    integers(2, [&](ValueRange x) { return draft.make<Op>(x[0], x[1]); });
  }
  void extremum(bool greatest) {
    Extremum kind = getExtremum(draft.target, greatest);
    numbers(2, [&](ValueRange x) { return draft.pick(kind, x[0], x[1]); });
  }
  /// A shift past the width would be poison. Here it shifts every bit out.
  template <typename Op>
  void logicalShift() {
    integers(2, [&](ValueRange x) {
      Value width = draft.integer(operandType, getWidth());
      Value fits = draft.isLess(x[1], width, Sign::Unsigned);
      return draft.select(fits, draft.make<Op>(x[0], x[1]),
                          draft.zero(operandType));
    });
  }

  void arithmeticShift(bool rounds);
  void multiply(tosa::MulOp op);
  void negate(tosa::NegateOp op);
  void clamp(tosa::ClampOp op);
  void cast(tosa::CastOp op);
  void select(tosa::SelectOp op);

  bool isFloat() const { return isa<FloatType>(operandType); }
  unsigned getWidth() const { return operandType.getIntOrFloatBitWidth(); }

  TosaDraft &draft;
  Type operandType;
  Sign sign;
};

} // namespace

void Elementwise::arithmeticShift(bool rounds) {
  integers(2, [&](ValueRange x) {
    auto shift = [&](Value amount) {
      amount = draft.make<arith::MinUIOp>(
          amount, draft.integer(operandType, getWidth() - 1));
      return sign == Sign::Signed ? draft.make<arith::ShRSIOp>(x[0], amount)
                                  : draft.make<arith::ShRUIOp>(x[0], amount);
    };
    Value shifted = shift(x[1]);
    if (!rounds)
      return shifted;
    Value one = draft.integer(operandType, 1), zero = draft.zero(operandType);
    Value lastBitOut =
        draft.make<arith::AndIOp>(shift(draft.subtract(x[1], one)), one);
    return draft.add(shifted,
                     draft.select(draft.isEqual(x[1], zero), zero, lastBitOut));
  });
}

void Elementwise::multiply(tosa::MulOp op) {
  Type type = getArithmeticType(draft.resultType());
  if (isFloat() != isa<FloatType>(type))
    return draft.reject("integers and floats are mixed");
  Value shift = draft.scalar(op.getShift());
  bool shifts = !isFloat() && !matchPattern(shift, m_Zero());
  if (shifts) {
    type = draft.getIntegerType(std::max(64U, 2 * getWidth()));
    shift = draft.convert(shift, type);
  }
  numbers(2, [&](ValueRange x) {
    Value left = draft.convert(x[0], type, sign);
    Value product = draft.multiply(left, draft.convert(x[1], type, sign));
    return shifts ? draft.shiftRounding(product, shift) : product;
  });
}

void Elementwise::negate(tosa::NegateOp op) {
  if (isFloat())
    return floatFunction<arith::NegFOp>();
  Type wide = draft.getIntegerType(2 * std::max(8U, getWidth()));
  Value offset = draft.convert(draft.scalar(op.getInput1Zp()), wide, sign);
  Sign resultSign = getSign(op.getOutput());
  offset = draft.createOrFold<arith::AddIOp>(
      draft.location, offset,
      draft.convert(draft.scalar(op.getOutputZp()), wide, resultSign));
  numbers(1, [&](ValueRange x) {
    Value negated = draft.subtract(offset, draft.convert(x[0], wide, sign));
    return draft.saturate(negated, operandType, resultSign);
  });
}

void Elementwise::clamp(tosa::ClampOp op) {
  auto bound = [&](Value value, Attribute limit, bool isLower) {
    Extremum kind = getExtremum(op, isLower);
    Type type = value.getType();
    if (isFloat() != isa<FloatAttr>(limit)) {
      draft.reject("the bounds must have the type of the elements");
      return value;
    }
    if (auto integer = dyn_cast<IntegerAttr>(limit))
      return draft.pick(kind, value,
                        draft.constant(draft.getIntegerAttr(
                            type, integer.getValue().sextOrTrunc(getWidth()))));
    Value number =
        draft.real(type, llvm::cast<FloatAttr>(limit).getValueAsDouble());
    return number == draft.neutral(kind, type)
               ? value
               : draft.pick(kind, value, number);
  };
  numbers(1, [&](ValueRange x) {
    return bound(bound(x[0], op.getMinVal(), true), op.getMaxVal(), false);
  });
}

void Elementwise::cast(tosa::CastOp op) {
  Type type = draft.resultType();
  if (!type.isInteger(1))
    return draft.give(draft.convertAll(draft.input(op.getInput()), type,
                                       isFloat() ? getSign(op) : sign));
  numbers(1, [&](ValueRange x) {
    Value zero = draft.zero(x[0].getType());
    return isFloat() ? draft.make<arith::CmpFOp>(arith::CmpFPredicate::UNE,
                                                 x[0], zero)
                     : draft.make<arith::CmpIOp>(arith::CmpIPredicate::ne, x[0],
                                                 zero);
  });
}

void Elementwise::select(tosa::SelectOp op) {
  draft.give(
      draft.broadcast(op->getOperands(), draft.resultType(), [&](ValueRange x) {
        return draft.select(x[0], x[1], x[2]);
      }));
}

bool draftElementwise(TosaDraft &draft) {
  Operation *target = draft.target;
  if (target->getNumOperands() == 0)
    return false;
  Value first = target->getOperand(0);
  Elementwise each{draft, getStorageType(first), getSign(first)};
  bool isSigned = each.sign == Sign::Signed;
  bool isKnown = true;
  TypeSwitch<Operation *>(target)
      .Case([&](tosa::CeilOp) { each.floatFunction<math::CeilOp>(); })
      .Case([&](tosa::FloorOp) { each.floatFunction<math::FloorOp>(); })
      .Case([&](tosa::CosOp) { each.floatFunction<math::CosOp>(); })
      .Case([&](tosa::SinOp) { each.floatFunction<math::SinOp>(); })
      .Case([&](tosa::ErfOp) { each.floatFunction<math::ErfOp>(); })
      .Case([&](tosa::ExpOp) { each.floatFunction<math::ExpOp>(); })
      .Case([&](tosa::LogOp) { each.floatFunction<math::LogOp>(); })
      .Case([&](tosa::TanhOp) { each.floatFunction<math::TanhOp>(); })
      .Case([&](tosa::RsqrtOp) {
        each.floats(1, [&](ValueRange x) {
          return draft.make<math::RsqrtOp>(
              draft.convert(x[0], getWideType(each.operandType)));
        });
      })
      .Case([&](tosa::PowOp) {
        each.floats(2, [&](ValueRange x) {
          return draft.make<math::PowFOp>(x[0], x[1]);
        });
      })
      .Case([&](tosa::ReciprocalOp) {
        each.floats(1, [&](ValueRange x) {
          return draft.make<arith::DivFOp>(draft.real(x[0].getType(), 1), x[0]);
        });
      })
      .Case([&](tosa::SigmoidOp) {
        // In f16, exp(-x) overflows where the result is still above zero.
        each.floats(1, [&](ValueRange x) {
          Type wide = getWideType(each.operandType);
          Value one = draft.real(wide, 1);
          Value power = draft.make<math::ExpOp>(
              draft.make<arith::NegFOp>(draft.convert(x[0], wide)));
          return draft.make<arith::DivFOp>(one, draft.add(power, one));
        });
      })
      .Case([&](tosa::AbsOp) {
        each.numbers(1, [&](ValueRange x) {
          if (each.isFloat())
            return draft.make<math::AbsFOp>(x[0]);
          return isSigned ? draft.make<math::AbsIOp>(x[0]) : x[0];
        });
      })
      .Case([&](tosa::AddOp) {
        each.numbers(2, [&](ValueRange x) { return draft.add(x[0], x[1]); });
      })
      .Case([&](tosa::SubOp) {
        each.numbers(2,
                     [&](ValueRange x) { return draft.subtract(x[0], x[1]); });
      })
      .Case([&](tosa::EqualOp) {
        each.numbers(2,
                     [&](ValueRange x) { return draft.isEqual(x[0], x[1]); });
      })
      .Case([&](tosa::GreaterOp) {
        each.numbers(2, [&](ValueRange x) {
          return draft.isLess(x[1], x[0], each.sign);
        });
      })
      .Case([&](tosa::GreaterEqualOp) {
        each.numbers(2, [&](ValueRange x) {
          if (each.isFloat())
            return draft.make<arith::CmpFOp>(arith::CmpFPredicate::OGE, x[0],
                                             x[1]);
          return draft.make<arith::CmpIOp>(isSigned ? arith::CmpIPredicate::sge
                                                    : arith::CmpIPredicate::uge,
                                           x[0], x[1]);
        });
      })
      .Case([&](tosa::MaximumOp) { each.extremum(true); })
      .Case([&](tosa::MinimumOp) { each.extremum(false); })
      .Case<tosa::BitwiseAndOp, tosa::LogicalAndOp>(
          [&](auto) { each.integerOperator<arith::AndIOp>(); })
      .Case<tosa::BitwiseOrOp, tosa::LogicalOrOp>(
          [&](auto) { each.integerOperator<arith::OrIOp>(); })
      .Case<tosa::BitwiseXorOp, tosa::LogicalXorOp>(
          [&](auto) { each.integerOperator<arith::XOrIOp>(); })
      .Case<tosa::BitwiseNotOp, tosa::LogicalNotOp>([&](auto) {
        each.integers(1, [&](ValueRange x) {
          return draft.make<arith::XOrIOp>(x[0],
                                           draft.integer(each.operandType, -1));
        });
      })
      .Case([&](tosa::IntDivOp) { each.integerOperator<arith::DivSIOp>(); })
      .Case([&](tosa::ClzOp) {
        each.integers(1, [&](ValueRange x) {
          return draft.make<math::CountLeadingZerosOp>(x[0]);
        });
      })
      .Case(
          [&](tosa::LogicalLeftShiftOp) { each.logicalShift<arith::ShLIOp>(); })
      .Case([&](tosa::LogicalRightShiftOp) {
        each.logicalShift<arith::ShRUIOp>();
      })
      .Case([&](tosa::ArithmeticRightShiftOp op) {
        each.arithmeticShift(op.getRound());
      })
      .Case([&](tosa::MulOp op) { each.multiply(op); })
      .Case([&](tosa::NegateOp op) { each.negate(op); })
      .Case([&](tosa::ClampOp op) { each.clamp(op); })
      .Case([&](tosa::CastOp op) { each.cast(op); })
      .Case([&](tosa::SelectOp op) { each.select(op); })
      .Default([&](Operation *) { isKnown = false; });
  return isKnown;
}

} // namespace tenon
