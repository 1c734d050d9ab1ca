#ifndef TENON_TRANSFORM_OPS_CONTROL_FLOW_TOSELECT_H
#define TENON_TRANSFORM_OPS_CONTROL_FLOW_TOSELECT_H

#include "tenon/analysis/safety/Speculation.h"
#include "tenon/interfaces/Rule.h"

namespace tenon {

/// Computes all the arms of a conditional, and selects its results.
class ToSelect : public Rule {
public:
  using Rule::Rule;
  static constexpr mlir::WalkOrder walkOrder = mlir::WalkOrder::PreOrder;

  struct Options {
    void read(OptionReader &reader);
    std::optional<int64_t> budget;
  };
  struct Plan {
    mlir::Operation *conditional;
    int64_t cost;
  };

  bool isCandidate(mlir::Operation *op, const Options &);
  Verdict<Plan> analyze(mlir::Operation *target, const Options &options);
  void commit(Plan &plan, mlir::RewriterBase &rewriter, Produced &produced);
  void describe(const Plan &plan, Produced &produced);

  void notifyOperationErased(mlir::Operation *op) override {
    surveys.erase(op);
  }

private:
  /// Of the arms of one conditional.
  struct Survey {
    std::optional<Hazard> hazard;
    int64_t cost = 0;
  };
  Survey survey(mlir::Operation *conditional);

  /// A refused conditional has surveyed those in it, which are tried next.
  llvm::DenseMap<mlir::Operation *, Survey> surveys;
};

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_CONTROL_FLOW_TOSELECT_H
