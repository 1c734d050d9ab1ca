// Finds the files that a script names.

#ifndef TENON_TRANSFORM_OPS_UTILS_SCRIPTPATHS_H
#define TENON_TRANSFORM_OPS_UTILS_SCRIPTPATHS_H

#include "mlir/IR/Operation.h"

#include <string>

namespace tenon {

/// A relative `name` starts at the folder of the file that holds `scriptOp`.
/// The result is absolute, so no program can take it for a flag.
std::string resolveBesideScript(mlir::Operation *scriptOp,
                                llvm::StringRef name);

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_UTILS_SCRIPTPATHS_H
