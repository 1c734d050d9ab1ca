// Where a call may stand.

#ifndef TENON_TRANSFORM_OPS_PATTERNS_CALLPLACE_H
#define TENON_TRANSFORM_OPS_PATTERNS_CALLPLACE_H

#include "tenon/interfaces/Refusal.h"

#include <optional>

namespace tenon {

/// Why the IR would be invalid with a call in the place of `root`, if so.
std::optional<Refusal> checkCallPlace(mlir::Operation *root);

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_PATTERNS_CALLPLACE_H
