// Passes integers that are narrower than a register as C does.

#ifndef TENON_TOOLS_RUN_NARROWINTEGERS_H
#define TENON_TOOLS_RUN_NARROWINTEGERS_H

#include "mlir/IR/BuiltinOps.h"
#include "llvm/TargetParser/Triple.h"

namespace tenon::tools {

/// Has the model extend each narrow integer that it hands to C: the result of a
/// public function, and the arguments of an external one. A signless integer
/// of 8 bits or more counts as signed, as in the header. What C hands to the
/// model is never taken to be extended.
void extendNarrowIntegers(mlir::ModuleOp model, const llvm::Triple &triple);

} // namespace tenon::tools

#endif // TENON_TOOLS_RUN_NARROWINTEGERS_H
