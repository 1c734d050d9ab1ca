// Arithmetic on signless scalars, built in a block of its own.

#ifndef TENON_TRANSFORM_OPS_CPU_LOWERING_TOSA_SCALARBUILDER_H
#define TENON_TRANSFORM_OPS_CPU_LOWERING_TOSA_SCALARBUILDER_H

#include "mlir/IR/Builders.h"
#include "llvm/ADT/DenseMap.h"

namespace tenon {

/// How the bits of a signless integer are read. Floats ignore it.
enum class Sign { Signed, Unsigned };

/// Which end of the order a maximum or a minimum keeps, and how.
struct Extremum {
  bool greatest = true;
  Sign sign = Sign::Signed;
  bool ignoresNan = false;
};

/// The type in which sums of `type` are kept: narrow floats become f32.
mlir::Type getWideType(mlir::Type type);

/// The type in which one op on `type` is computed. No processor has arithmetic
/// on floats of under 16 bits.
mlir::Type getArithmeticType(mlir::Type type);

class ScalarBuilder : public mlir::OpBuilder {
public:
  explicit ScalarBuilder(mlir::Location location);

  template <typename Op, typename... Arguments>
  Op build(Arguments &&...arguments) {
    return Op::create(*this, location, std::forward<Arguments>(arguments)...);
  }
  template <typename Op, typename... Arguments>
  mlir::Value make(Arguments &&...arguments) {
    return build<Op>(std::forward<Arguments>(arguments)...)->getResult(0);
  }
  /// `IntegerOp` or `FloatOp`, as the operands' type asks.
  template <typename IntegerOp, typename FloatOp>
  mlir::Value either(mlir::Value left, mlir::Value right) {
    return llvm::isa<mlir::FloatType>(left.getType())
               ? make<FloatOp>(left, right)
               : make<IntegerOp>(left, right);
  }

  /// Constants are shared, and stand at the start of the block.
  mlir::Value constant(mlir::TypedAttr value);
  /// `type` may be a vector of integers.
  mlir::Value integer(mlir::Type type, int64_t value);
  mlir::Value real(mlir::Type type, double value);
  mlir::Value zero(mlir::Type type) { return constant(getZeroAttr(type)); }
  mlir::Value index(mlir::OpFoldResult value);
  mlir::Value index(int64_t value) { return constant(getIndexAttr(value)); }

  mlir::Value add(mlir::Value left, mlir::Value right);
  mlir::Value subtract(mlir::Value left, mlir::Value right);
  mlir::Value multiply(mlir::Value left, mlir::Value right);
  mlir::Value select(mlir::Value condition, mlir::Value yes, mlir::Value no);
  /// False if either is a NaN.
  mlir::Value isLess(mlir::Value left, mlir::Value right,
                     Sign sign = Sign::Signed);
  mlir::Value isEqual(mlir::Value left, mlir::Value right);

  mlir::Value pick(Extremum kind, mlir::Value left, mlir::Value right);
  /// The value that `pick` never prefers. A float `type` must have infinities.
  mlir::Value neutral(Extremum kind, mlir::Type type);
  mlir::Value clamp(mlir::Value value, mlir::Value least, mlir::Value most);

  /// Integers wrap. A float becomes the nearest integer in range, or 0 if it is
  /// a NaN. `sign` is that of the integer side, the source's if both are.
  mlir::Value convert(mlir::Value value, mlir::Type type,
                      Sign sign = Sign::Signed);
  /// Narrows a signed integer to the nearest value of `type`.
  mlir::Value saturate(mlir::Value value, mlir::Type type, Sign sign);
  /// `value / 2^shift`, with halves rounded up.
  mlir::Value shiftRounding(mlir::Value value, mlir::Value shift);

  const mlir::Location location;

protected:
  mlir::Block body;

private:
  mlir::Value roundToInteger(mlir::Value value, mlir::Type type, Sign sign);

  llvm::DenseMap<mlir::Attribute, mlir::Value> constants;
};

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_CPU_LOWERING_TOSA_SCALARBUILDER_H
