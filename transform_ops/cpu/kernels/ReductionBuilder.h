// The loops of one reduction, for all the registers of a tile at once.

#ifndef TENON_TRANSFORM_OPS_CPU_KERNELS_REDUCTIONBUILDER_H
#define TENON_TRANSFORM_OPS_CPU_KERNELS_REDUCTIONBUILDER_H

#include "tenon/transform_ops/cpu/kernels/ElementBuilder.h"
#include "tenon/transform_ops/cpu/kernels/KernelPlan.h"

namespace tenon::cpu {

/// One vector of a register tile.
struct Register {
  /// The index along each axis.
  Substitution position;
  Lanes lanes;
};

/// Tells an ElementBuilder's `readSum` which register is being computed, and
/// which of its lanes if they are taken one by one.
using RegisterSelector =
    llvm::function_ref<void(size_t index, std::optional<int64_t> lane)>;

/// Returns the member's results for each register in turn.
Carried
buildReduction(ElementBuilder &elements, const KernelPlan &plan,
               const Member &member, llvm::ArrayRef<Register> registers,
               RegisterSelector select,
               llvm::SmallVectorImpl<mlir::Operation *> &innermostLoops);

} // namespace tenon::cpu

#endif // TENON_TRANSFORM_OPS_CPU_KERNELS_REDUCTIONBUILDER_H
