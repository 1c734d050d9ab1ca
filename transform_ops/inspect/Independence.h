// The questions that scripts can put to the dependence analysis.

#ifndef TENON_TRANSFORM_OPS_INSPECT_INDEPENDENCE_H
#define TENON_TRANSFORM_OPS_INSPECT_INDEPENDENCE_H

#include "tenon/analysis/memory/Effects.h"

namespace tenon {

/// Matches loops whose iterations can run in any order.
class Parallel : public MemoryRule {
public:
  using MemoryRule::MemoryRule;

  struct Options {
    bool ignoreIterArgs = false;
    bool assumeDisjoint = false;
    void read(OptionReader &reader);
  };
  struct Plan {};

  bool isCandidate(mlir::Operation *op, const Options &options);
  Verdict<Plan> analyze(mlir::Operation *target, const Options &options);
};

/// Matches ops that neither depend on other ops nor are depended on by them.
class Independent : public MemoryRule {
public:
  using MemoryRule::MemoryRule;

  struct Options {
    llvm::SmallVector<mlir::Operation *> others;
    bool assumeDisjoint = false;
    void read(OptionReader &reader);
  };
  struct Plan {};

  Verdict<Plan> analyze(mlir::Operation *target, const Options &options);
};

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_INSPECT_INDEPENDENCE_H
