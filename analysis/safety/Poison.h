#ifndef TENON_ANALYSIS_SAFETY_POISON_H
#define TENON_ANALYSIS_SAFETY_POISON_H

#include "mlir/IR/Value.h"

namespace tenon {

/// Whether `value` may be poison or uninitialized, so that to branch on it,
/// divide by it or index with it would be undefined.
///
/// The arguments of a public function are taken to be well defined, as in C,
/// and so are those marked `llvm.noundef`. What is loaded, or comes from a call
/// or an unknown op, is not. Looks at a bounded number of definitions.
bool mayBePoison(mlir::Value value);

} // namespace tenon

#endif // TENON_ANALYSIS_SAFETY_POISON_H
