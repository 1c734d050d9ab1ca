// Finds where a weight's elements pass through four bits.

#ifndef TENON_TRANSFORM_OPS_CPU_NARROW_FINDNIBBLE_H
#define TENON_TRANSFORM_OPS_CPU_NARROW_FINDNIBBLE_H

#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace tenon::cpu {

constexpr int64_t nibbleBits = 4, nibbleValues = 16;

/// An integer in the body of an op. Adding the low four bits of `value - least`
/// to `least` gives all that matters of it.
struct Nibble {
  mlir::Value value;
  int64_t least = 0;
};

/// The last one that all uses of the constant input `stored` pass through, if
/// any. `looksAtData` also counts on the values that a large constant holds.
Nibble findNibble(mlir::OpOperand &stored, bool looksAtData);

} // namespace tenon::cpu

#endif // TENON_TRANSFORM_OPS_CPU_NARROW_FINDNIBBLE_H
