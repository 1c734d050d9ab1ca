// Carries a passed overlap test past the lowering of views and branches, which
// takes apart the form that `disjointAttrName` describes. One cast that changes
// no type names all the tested memrefs anew:
//
//   %p, %q = builtin.unrealized_conversion_cast %a, %b {tenon.groups = [0, 1]}
//
// What is accessed through results of different groups doesn't overlap. That
// stays true wherever the op is copied or moved, and folding only loses it.

#ifndef TENON_TRANSFORM_OPS_CPU_LOWERING_LOOPS_DISJOINTNAMES_H
#define TENON_TRANSFORM_OPS_CPU_LOWERING_LOOPS_DISJOINTNAMES_H

#include "mlir/IR/Operation.h"

namespace tenon {

constexpr llvm::StringLiteral disjointGroupsName = "tenon.groups";

/// Makes that cast for each test in `function`.
void nameDisjointMemrefs(mlir::Operation *function);

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_CPU_LOWERING_LOOPS_DISJOINTNAMES_H
