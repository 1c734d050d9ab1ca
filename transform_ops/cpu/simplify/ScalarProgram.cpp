#include "tenon/transform_ops/cpu/simplify/ScalarProgram.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/TypeSwitch.h"

#include <cmath>

using namespace mlir;

namespace tenon::cpu {

using Function = std::function<Number(Number, Number, Number)>;

static Number real(double value) { return {value}; }
static Number whole(int64_t value) {
  Number number;
  number.whole = value;
  return number;
}

static unsigned getWidth(Type type) {
  return type.isIndex() ? 64 : type.getIntOrFloatBitWidth();
}

bool isNumberType(Type type) {
  return type.isF16() || type.isBF16() || type.isF32() || type.isF64() ||
         type.isIndex() ||
         (type.isSignlessInteger() && getWidth(type) >= 1 &&
          getWidth(type) <= 64);
}

Number fromBits(uint64_t bits, Type type) {
  if (type.isF32())
    return real(llvm::bit_cast<float>(static_cast<uint32_t>(bits)));
  if (type.isBF16())
    return real(llvm::bit_cast<float>(static_cast<uint32_t>(bits << 16)));
  if (auto kind = dyn_cast<FloatType>(type))
    return real(APFloat(kind.getFloatSemantics(), APInt(getWidth(type), bits))
                    .convertToDouble());
  return whole(llvm::SignExtend64(bits, getWidth(type)));
}

uint64_t toBits(Number number, Type type) {
  if (type.isF32())
    return llvm::bit_cast<uint32_t>(static_cast<float>(number.real));
  auto kind = dyn_cast<FloatType>(type);
  if (!kind)
    return number.whole & llvm::maskTrailingOnes<uint64_t>(getWidth(type));
  APFloat value(number.real);
  bool losesInfo = false;
  value.convert(kind.getFloatSemantics(), APFloat::rmNearestTiesToEven,
                &losesInfo);
  return value.bitcastToAPInt().getZExtValue();
}

/// A double has over twice the digits of each narrower type, so rounding a sum,
/// product, quotient or root twice gives what rounding it once does.
static Function compileFloat(Operation *op, Type type) {
  auto rounded = [type](auto compute) -> Function {
    return [type, compute](Number a, Number b, Number) {
      return fromBits(toBits(real(compute(a.real, b.real)), type), type);
    };
  };
  // These are libm's, in the width that the running program would ask for.
  auto fromLibm = [type](auto compute) -> Function {
    if (getWidth(type) < 32)
      return nullptr;
    return [isSingle = type.isF32(), compute](Number a, Number, Number) {
      return real(isSingle ? compute(static_cast<float>(a.real))
                           : compute(a.real));
    };
  };
  auto extreme = [](auto pick) -> Function {
    return [pick](Number a, Number b, Number) {
      return real(pick(APFloat(a.real), APFloat(b.real)).convertToDouble());
    };
  };
  unsigned from = getWidth(op->getOperand(0).getType());
  auto converted = [&](uint64_t mask) -> Function {
    if (from > 32 && !type.isF64())
      return nullptr;
    return [type, mask](Number a, Number, Number) {
      double value = mask ? static_cast<double>(a.whole & mask) : a.whole;
      return fromBits(toBits(real(value), type), type);
    };
  };
  auto same = [](double a, double) { return a; };
  return TypeSwitch<Operation *, Function>(op)
      .Case([&](arith::AddFOp) { return rounded(std::plus()); })
      .Case([&](arith::SubFOp) { return rounded(std::minus()); })
      .Case([&](arith::MulFOp) { return rounded(std::multiplies()); })
      .Case([&](arith::DivFOp) { return rounded(std::divides()); })
      .Case([&](arith::NegFOp) {
        return rounded([](double a, double) { return -a; });
      })
      .Case([&](arith::ExtFOp) { return rounded(same); })
      .Case([&](arith::TruncFOp narrow) {
        return narrow.getRoundingmode() ? nullptr : rounded(same);
      })
      .Case([&](arith::SIToFPOp) { return converted(0); })
      .Case([&](arith::UIToFPOp) {
        return converted(llvm::maskTrailingOnes<uint64_t>(from));
      })
      .Case([&](arith::MaximumFOp) { return extreme(llvm::maximum); })
      .Case([&](arith::MinimumFOp) { return extreme(llvm::minimum); })
      .Case([&](math::AbsFOp) {
        return rounded([](double a, double) { return std::abs(a); });
      })
      .Case([&](math::SqrtOp) {
        return rounded([](double a, double) { return std::sqrt(a); });
      })
      .Case([&](math::FloorOp) {
        return fromLibm([](auto a) { return std::floor(a); });
      })
      .Case([&](math::RoundEvenOp) {
        return fromLibm([](auto a) { return std::nearbyint(a); });
      })
      .Case([&](math::RsqrtOp) {
        return fromLibm([](auto a) { return 1 / std::sqrt(a); });
      })
      .Case([&](math::ExpOp) {
        return fromLibm([](auto a) { return std::exp(a); });
      })
      .Case([&](math::LogOp) {
        return fromLibm([](auto a) { return std::log(a); });
      })
      .Case([&](math::TanhOp) {
        return fromLibm([](auto a) { return std::tanh(a); });
      })
      .Case([&](math::SinOp) {
        return fromLibm([](auto a) { return std::sin(a); });
      })
      .Case([&](math::CosOp) {
        return fromLibm([](auto a) { return std::cos(a); });
      })
      .Default(nullptr);
}

static Function compileInteger(Operation *op, Type type) {
  unsigned width = getWidth(type), from = getWidth(op->getOperand(0).getType());
  uint64_t mask = llvm::maskTrailingOnes<uint64_t>(from);
  auto wrapped = [width](auto compute) -> Function {
    return [width, compute](Number a, Number b, Number) {
      return whole(llvm::SignExtend64(compute(static_cast<uint64_t>(a.whole),
                                              static_cast<uint64_t>(b.whole)),
                                      width));
    };
  };
  return TypeSwitch<Operation *, Function>(op)
      .Case([&](arith::AddIOp) { return wrapped(std::plus()); })
      .Case([&](arith::SubIOp) { return wrapped(std::minus()); })
      .Case([&](arith::MulIOp) { return wrapped(std::multiplies()); })
      .Case([&](arith::AndIOp) { return wrapped(std::bit_and()); })
      .Case([&](arith::OrIOp) { return wrapped(std::bit_or()); })
      .Case([&](arith::XOrIOp) { return wrapped(std::bit_xor()); })
      .Case([&](arith::ShLIOp) {
        return wrapped(
            [mask](uint64_t a, uint64_t b) { return a << (b & mask) % 64; });
      })
      .Case([&](arith::ShRUIOp) {
        return wrapped([mask](uint64_t a, uint64_t b) {
          return (a & mask) >> (b & mask) % 64;
        });
      })
      .Case([&](arith::ShRSIOp) {
        return wrapped(
            [mask](int64_t a, uint64_t b) { return a >> (b & mask) % 64; });
      })
      .Case<arith::ExtSIOp, arith::TruncIOp, arith::IndexCastOp>(
          [&](auto) { return wrapped([](uint64_t a, uint64_t) { return a; }); })
      .Case<arith::ExtUIOp, arith::IndexCastUIOp>([&](auto) {
        return wrapped([mask](uint64_t a, uint64_t) { return a & mask; });
      })
      .Case([&](arith::CmpIOp compare) {
        return wrapped(
            [predicate = compare.getPredicate()](uint64_t a, uint64_t b) {
              return arith::applyCmpPredicate(predicate, APInt(64, a),
                                              APInt(64, b));
            });
      })
      .Case([&](arith::CmpFOp compare) -> Function {
        return
            [predicate = compare.getPredicate()](Number a, Number b, Number) {
              return whole(-arith::applyCmpPredicate(predicate, APFloat(a.real),
                                                     APFloat(b.real)));
            };
      })
      .Default(nullptr);
}

static Function compileOp(Operation *op) {
  if (op->getNumResults() != 1 || !op->getNumOperands() ||
      !llvm::all_of(op->getOperandTypes(), isNumberType) ||
      !isNumberType(op->getResult(0).getType()))
    return nullptr;
  if (isa<arith::SelectOp>(op))
    return [](Number test, Number a, Number b) { return test.whole ? a : b; };
  Type type = op->getResult(0).getType();
  return isa<FloatType>(type) ? compileFloat(op, type)
                              : compileInteger(op, type);
}

Verdict<ScalarProgram> ScalarProgram::compile(linalg::LinalgOp op,
                                              Value wanted) {
  ScalarProgram program;
  Block *body = op.getBlock();
  program.argumentCount = op->getNumOperands();
  program.slots.resize(program.argumentCount + op.getNumLoops(), whole(0));
  DenseMap<Value, unsigned> slots;
  for (BlockArgument argument : body->getArguments())
    slots[argument] = argument.getArgNumber();
  auto findSlot = [&](Value value) -> std::optional<unsigned> {
    APInt bits;
    if (APFloat number(0.0); matchPattern(value, m_ConstantFloat(&number)))
      bits = number.bitcastToAPInt();
    else if (!matchPattern(value, m_ConstantInt(&bits)))
      return slots.contains(value) ? std::optional(slots[value]) : std::nullopt;
    if (!isNumberType(value.getType()) ||
        !value.getDefiningOp<arith::ConstantOp>())
      return std::nullopt;
    program.slots.push_back(fromBits(bits.getZExtValue(), value.getType()));
    return program.slots.size() - 1;
  };
  DenseSet<Value> needed{wanted};
  SmallVector<Operation *> ops;
  for (Operation &inner : llvm::reverse(body->without_terminator()))
    if (llvm::any_of(inner.getResults(),
                     [&](Value v) { return needed.contains(v); })) {
      needed.insert_range(inner.getOperands());
      ops.push_back(&inner);
    }
  program.readArguments.resize(program.argumentCount);
  for (BlockArgument argument : body->getArguments())
    program.readArguments[argument.getArgNumber()] = needed.contains(argument);

  Refusal unknown =
      refuse("the body reads a value that is not a constant number");
  for (Operation *inner : llvm::reverse(ops)) {
    if (auto index = dyn_cast<linalg::IndexOp>(inner))
      slots[index] = program.argumentCount + index.getDim();
    if (isa<linalg::IndexOp, arith::ConstantOp>(inner))
      continue;
    Step step{compileOp(inner), {}, 0};
    if (!step.function)
      return refuse("'{0}' is not computed at compile time", inner->getName())
          .note(inner, "the op is here");
    for (auto [slot, operand] :
         llvm::zip(step.operands, inner->getOperands())) {
      std::optional<unsigned> found = findSlot(operand);
      if (!found)
        return std::move(unknown).note(inner, "this op reads it");
      slot = *found;
    }
    step.result = slots[inner->getResult(0)] = program.slots.size();
    program.slots.push_back(whole(0));
    program.steps.push_back(std::move(step));
  }
  std::optional<unsigned> last = findSlot(wanted);
  if (!last || !isNumberType(wanted.getType()))
    return unknown;
  program.yielded = *last;
  return program;
}

Number ScalarProgram::run() {
  for (const auto &[function, operands, result] : steps)
    slots[result] =
        function(slots[operands[0]], slots[operands[1]], slots[operands[2]]);
  return slots[yielded];
}

} // namespace tenon::cpu
