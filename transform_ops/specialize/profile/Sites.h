// The places in a payload that a profile has counts for, and their names there.

#ifndef TENON_TRANSFORM_OPS_SPECIALIZE_PROFILE_SITES_H
#define TENON_TRANSFORM_OPS_SPECIALIZE_PROFILE_SITES_H

#include "mlir/Interfaces/FunctionInterfaces.h"
#include "tenon/interfaces/Refusal.h"
#include "tenon/transform_ops/specialize/Quantity.h"

#include <string>

namespace tenon {

/// Quantities that are counted together. They are those of one result, or of
/// one block's arguments.
struct Site {
  std::string function;
  llvm::SmallVector<Quantity> quantities;
  /// One for each quantity. Stored profiles hold these, so they never change.
  llvm::SmallVector<std::string> names;
};

/// Whether `op` is a public function that has something to count.
bool isProfiledByDefault(mlir::Operation *op);

/// The location for ops that only count. They get no number, so that they don't
/// change the names of other ops.
mlir::Location markAsCounting(mlir::Location location);

/// Names ops as they stood when it first saw their function.
class SiteFinder {
public:
  /// Of a function's dynamic sizes and integer arguments, or of the one result
  /// of another op.
  Verdict<Site> find(mlir::Operation *target);
  /// Of a scalar, or of the dynamic sizes of a tensor or a memref.
  Verdict<Site> find(mlir::Value value);

private:
  /// The `position`th of the `total` ops of its name in a function.
  struct Number {
    mlir::StringAttr function;
    unsigned position, total;
  };

  Number getNumber(mlir::Operation *op, mlir::FunctionOpInterface function);

  llvm::DenseMap<mlir::Operation *, Number> numbers;
};

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_SPECIALIZE_PROFILE_SITES_H
