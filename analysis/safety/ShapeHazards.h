// The part of Speculation.h that concerns indices and sizes.

#ifndef TENON_ANALYSIS_SAFETY_SHAPEHAZARDS_H
#define TENON_ANALYSIS_SAFETY_SHAPEHAZARDS_H

#include "tenon/analysis/safety/Speculation.h"

namespace tenon {

/// Why `op`, which has no memory effect, could go out of bounds or meet a shape
/// that it does not expect. Ops on tensors become loads and stores.
std::optional<Hazard> findShapeHazard(mlir::Operation *op);

} // namespace tenon

#endif // TENON_ANALYSIS_SAFETY_SHAPEHAZARDS_H
