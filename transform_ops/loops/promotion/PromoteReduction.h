#ifndef TENON_TRANSFORM_OPS_LOOPS_PROMOTION_PROMOTEREDUCTION_H
#define TENON_TRANSFORM_OPS_LOOPS_PROMOTION_PROMOTEREDUCTION_H

#include "tenon/analysis/memory/Effects.h"
#include "tenon/transform_ops/loops/promotion/InvariantElements.h"

namespace tenon {

/// Makes a loop carry the elements that it updates in place.
class PromoteReduction : public MemoryRule {
public:
  using MemoryRule::MemoryRule;

  struct Options {
    void read(OptionReader &reader) { reader.read("innermost", innermost); }
    bool innermost = false;
  };

  /// When the load before the loop, or the store after it, may run.
  enum class When { Always, IfEntered, IfStored };
  struct Promotion {
    InvariantElement element;
    When loads, stores;
  };
  struct Plan {
    CountedLoop loop;
    llvm::SmallVector<Promotion, 1> promotions;
  };

  bool isCandidate(mlir::Operation *op, const Options &options);
  Verdict<Plan> analyze(mlir::Operation *target, const Options &);
  void commit(Plan &plan, mlir::RewriterBase &rewriter, Produced &produced);
};

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_LOOPS_PROMOTION_PROMOTEREDUCTION_H
