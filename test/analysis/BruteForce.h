// Compares the analyses with an enumeration of small domains, on seeded cases.

#ifndef TENON_TEST_ANALYSIS_BRUTEFORCE_H
#define TENON_TEST_ANALYSIS_BRUTEFORCE_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"
#include "llvm/ADT/Twine.h"

#include <random>

namespace tenon {

class Check {
public:
  explicit Check(mlir::MLIRContext &context) : context(context) {}

  /// From `least` to `greatest`, inclusive.
  int64_t pick(int64_t least, int64_t greatest) {
    return least + int64_t(random() % uint64_t(greatest - least + 1));
  }
  template <typename T>
  T pickFrom(std::initializer_list<T> choices) {
    return choices.begin()[random() % choices.size()];
  }
  /// Stops the program if `text` is not valid.
  mlir::OwningOpRef<mlir::ModuleOp> parse(llvm::StringRef text);
  void expect(bool holds, const llvm::Twine &problem);

  mlir::MLIRContext &context;
  unsigned failures = 0;

private:
  std::mt19937_64 random;
};

/// The result of a binary `arith` op. Nothing if it is undefined or poison.
std::optional<llvm::APInt>
evaluateArith(llvm::StringRef name, const llvm::APInt &a, const llvm::APInt &b);

void checkSolver(Check &check);
void checkConstantRanges(Check &check);
void checkIndexAlgebra(Check &check);
void checkTripCounts(Check &check);
void checkDependences(Check &check);

} // namespace tenon

#endif // TENON_TEST_ANALYSIS_BRUTEFORCE_H
