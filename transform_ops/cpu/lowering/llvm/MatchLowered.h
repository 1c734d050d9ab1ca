// Finds what a lowering to LLVM has left over.

#ifndef TENON_TRANSFORM_OPS_CPU_LOWERING_LLVM_MATCHLOWERED_H
#define TENON_TRANSFORM_OPS_CPU_LOWERING_LLVM_MATCHLOWERED_H

#include "tenon/interfaces/Rule.h"

namespace tenon {

/// Whether `op` is of a dialect that a lowering to LLVM must leave nothing of.
/// The ops of other dialects may be the host's to lower.
bool isLoweredByTenon(mlir::Operation *op);

class MatchLowered : public Rule {
public:
  using Rule::Rule;

  struct Plan {};

  Verdict<Plan> analyze(mlir::Operation *target, const Options &);
};

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_CPU_LOWERING_LLVM_MATCHLOWERED_H
