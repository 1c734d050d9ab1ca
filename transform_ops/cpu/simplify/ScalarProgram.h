// Runs the body of a linalg op at compile time.

#ifndef TENON_TRANSFORM_OPS_CPU_SIMPLIFY_SCALARPROGRAM_H
#define TENON_TRANSFORM_OPS_CPU_SIMPLIFY_SCALARPROGRAM_H

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "tenon/interfaces/Refusal.h"

namespace tenon::cpu {

/// A float of any type, exactly; or an integer, sign-extended.
union Number {
  double real;
  int64_t whole;
};

/// Whether a `Number` can hold the type's values.
bool isNumberType(mlir::Type type);
Number fromBits(uint64_t bits, mlir::Type type);
uint64_t toBits(Number number, mlir::Type type);

class ScalarProgram {
public:
  /// Takes the ops that `wanted` depends on. It refuses one whose result the
  /// host
  /// cannot give exactly.
  static Verdict<ScalarProgram> compile(mlir::linalg::LinalgOp op,
                                        mlir::Value wanted);

  bool reads(unsigned argument) const { return readArguments[argument]; }

  /// Set the body's arguments and the loops first.
  Number run();
  Number &argument(unsigned position) { return slots[position]; }
  int64_t &loop(unsigned position) {
    return slots[argumentCount + position].whole;
  }
  size_t size() const { return steps.size(); }

private:
  struct Step {
    std::function<Number(Number, Number, Number)> function;
    std::array<unsigned, 3> operands;
    unsigned result;
  };

  llvm::SmallVector<Number> slots;
  std::vector<Step> steps;
  llvm::SmallBitVector readArguments;
  unsigned argumentCount = 0, yielded = 0;
};

} // namespace tenon::cpu

#endif // TENON_TRANSFORM_OPS_CPU_SIMPLIFY_SCALARPROGRAM_H
