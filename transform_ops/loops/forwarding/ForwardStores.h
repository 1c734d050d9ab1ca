#ifndef TENON_TRANSFORM_OPS_LOOPS_FORWARDING_FORWARDSTORES_H
#define TENON_TRANSFORM_OPS_LOOPS_FORWARDING_FORWARDSTORES_H

#include "tenon/analysis/memory/Effects.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"

namespace tenon {

/// Removes the loads inside an op whose values are at hand, and the stores and
/// buffers that nothing reads.
class ForwardStores : public MemoryRule {
public:
  using MemoryRule::MemoryRule;

  struct Plan {
    /// Each load that goes, with a value that stays.
    llvm::MapVector<mlir::Operation *, mlir::Value> loads;
    /// The other ops that go. Each comes after its users.
    llvm::SetVector<mlir::Operation *> dead;
    /// Whether addresses rest on those loads, so that more may go afterwards.
    bool changesAddresses = false;
    mlir::Operation *target = nullptr;
  };

  bool isCandidate(mlir::Operation *op, const Options &options);
  Verdict<Plan> analyze(mlir::Operation *target, const Options &options);
  void commit(Plan &plan, mlir::RewriterBase &rewriter, Produced &produced);
};

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_LOOPS_FORWARDING_FORWARDSTORES_H
