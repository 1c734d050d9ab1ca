// Branches at run time to a copy of some ops whose buffers do not overlap.

#ifndef TENON_TRANSFORM_OPS_SPECIALIZE_SPLITONDISJOINT_H
#define TENON_TRANSFORM_OPS_SPECIALIZE_SPLITONDISJOINT_H

#include "tenon/analysis/memory/Effects.h"
#include "tenon/transform_ops/specialize/CodeSpan.h"

namespace tenon {

class SplitOnDisjoint : public MemoryRule {
public:
  using MemoryRule::MemoryRule;

  struct Options {
    /// The last op to copy. Null for the target alone.
    mlir::Operation *through = nullptr;
    void read(OptionReader &reader) { reader.read("through", through); }
  };

  struct Plan {
    /// The ops to copy. The first is the target.
    CodeSpan span;
    /// Ops between those that need no copy, and go ahead of the test.
    llvm::SmallVector<mlir::Operation *> ahead;
    llvm::SmallVector<mlir::Value> tested;
    /// For each of those, a number that it shares with those that may overlap.
    llvm::SmallVector<size_t> groups;
    /// The pairs of two groups that are not already known to be disjoint.
    llvm::SmallVector<std::pair<mlir::Value, mlir::Value>> pairs;
    /// The memrefs from outside that `span` accesses.
    llvm::SetVector<mlir::Value> used;
    /// Those of them that are still in `span`, and will be made ahead of it.
    llvm::SetVector<mlir::Value> lifted;
  };

  bool isCandidate(mlir::Operation *op, const Options &options);
  Verdict<Plan> analyze(mlir::Operation *target, const Options &options);
  void getFootprint(mlir::Operation *target, const Plan &plan,
                    llvm::SmallVectorImpl<mlir::Operation *> &footprint);
  void commit(Plan &plan, mlir::RewriterBase &rewriter, Produced &produced);
};

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_SPECIALIZE_SPLITONDISJOINT_H
