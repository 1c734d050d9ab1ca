// Barriers, and other ops that a team of threads must reach together. Threads
// that ran different copies of one would wait at different places.

#ifndef TENON_ANALYSIS_SAFETY_COLLECTIVEOPS_H
#define TENON_ANALYSIS_SAFETY_COLLECTIVEOPS_H

#include "tenon/interfaces/Refusal.h"

#include <optional>

namespace tenon {

/// Names a collective op at any depth in `ops`, which are of one region, if
/// there is one outside `skipped`.
std::optional<Refusal> checkNoCollective(llvm::ArrayRef<mlir::Operation *> ops,
                                         mlir::Operation *skipped = nullptr);

/// Whether `op` is run by a team whose threads all give it the same operands.
bool hasUniformOperands(mlir::Operation *op);

} // namespace tenon

#endif // TENON_ANALYSIS_SAFETY_COLLECTIVEOPS_H
