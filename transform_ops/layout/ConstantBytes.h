// Lays a constant's elements out anew, as raw bytes.

#ifndef TENON_TRANSFORM_OPS_LAYOUT_CONSTANTBYTES_H
#define TENON_TRANSFORM_OPS_LAYOUT_CONSTANTBYTES_H

#include "tenon/transform_ops/layout/ConstantLayout.h"

namespace tenon {

/// By how many bytes padding may enlarge a constant, unless a script says.
inline constexpr int64_t defaultMaxGrowth = int64_t{256} << 20;

/// Why `evaluate` cannot be called, if so.
std::optional<Refusal> checkEvaluable(const ConstantLayout &layout,
                                      int64_t maxGrowth = defaultMaxGrowth);

/// The elements in their new layout: a resource if the constant is one. Its
/// name then ends in `suffix`.
mlir::TypedAttr evaluate(const ConstantLayout &layout,
                         llvm::StringRef suffix = "_folded");

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_LAYOUT_CONSTANTBYTES_H
