// May an op run where it did not? MLIR's `isSpeculatable` says yes to ops that
// divide by zero or read out of bounds, so each of those needs a proof here.

#ifndef TENON_ANALYSIS_SAFETY_SPECULATION_H
#define TENON_ANALYSIS_SAFETY_SPECULATION_H

#include "tenon/interfaces/Refusal.h"

#include <optional>

namespace tenon {

/// What keeps an op where it is. Cheap to make, unlike a refusal.
struct Hazard {
  Refusal toRefusal() const;

  mlir::Operation *op;
  /// Follows the op's name: "could divide by zero".
  llvm::StringRef risk;
  /// The note at `culprit`, or at `op` if that is null.
  llvm::StringRef detail;
  mlir::Operation *culprit = nullptr;
};

/// A nest of loops that may run longer is not speculated: its guard may be all
/// that keeps it from running for ages.
constexpr uint64_t maxSpeculatedIterations = 4096;

/// Why `op`, with the ops in its regions, must not run where it did not: it has
/// a memory effect, may trap or may not finish. It may produce poison.
std::optional<Hazard> findHazard(mlir::Operation *op);

/// The same, but without the ops in its regions.
std::optional<Hazard> findOwnHazard(mlir::Operation *op);

/// Why the arm conditions of `conditional` must not be computed where they were
/// not. To branch on them, see `findOwnHazard`.
std::optional<Hazard> findConditionHazard(mlir::Operation *conditional);

} // namespace tenon

#endif // TENON_ANALYSIS_SAFETY_SPECULATION_H
