// Hides a rule's own types from the driver.

#ifndef TENON_INTERFACES_ANYRULE_H
#define TENON_INTERFACES_ANYRULE_H

#include "tenon/interfaces/Rule.h"

#include <memory>

namespace tenon {

/// An entry of the target handle. For a value, `op` is the op that owns it.
struct Target {
  mlir::Operation *op;
  mlir::Value value;
};

class AnyPlan {
public:
  virtual ~AnyPlan() = default;
  virtual void
  getFootprint(llvm::SmallVectorImpl<mlir::Operation *> &footprint) = 0;
  virtual void describe(Produced &produced) = 0;
  virtual void commit(mlir::RewriterBase &rewriter, Produced &produced) = 0;
};

class AnyRule {
public:
  virtual ~AnyRule() = default;
  virtual Rule &getRule() = 0;
  virtual bool commitMayFail() const = 0;
  /// Sets the options of the calls that follow.
  virtual void readOptions(OptionReader &reader) = 0;
  virtual void
  findCandidates(mlir::Operation *scope,
                 llvm::function_ref<void(mlir::Operation *)> found) = 0;
  virtual Verdict<std::unique_ptr<AnyPlan>> analyze(Target target) = 0;
};

template <typename RuleT, bool Rewrites, bool TakesValues>
class RuleModel final : public AnyRule {
public:
  explicit RuleModel(mlir::Operation *topLevel) : rule(topLevel) {}

  Rule &getRule() override { return rule; }
  bool commitMayFail() const override { return RuleT::commitMayFail; }

  void readOptions(OptionReader &reader) override {
    options = {};
    options.read(reader);
  }

  void
  findCandidates(mlir::Operation *scope,
                 llvm::function_ref<void(mlir::Operation *)> found) override {
    using Iterator = typename RuleT::WalkIterator;
    scope->walk<RuleT::walkOrder, Iterator>([&](mlir::Operation *op) {
      if (op != scope && rule.isCandidate(op, options))
        found(op);
    });
  }

  Verdict<std::unique_ptr<AnyPlan>> analyze(Target target) override {
    if constexpr (TakesValues)
      if (target.value)
        return wrap(target.op, rule.analyze(target.value, options));
    return wrap(target.op, rule.analyze(target.op, options));
  }

private:
  using PlanT = typename RuleT::Plan;

  struct PlanModel final : AnyPlan {
    PlanModel(RuleT &rule, mlir::Operation *target, PlanT plan)
        : rule(rule), target(target), plan(std::move(plan)) {}

    void
    getFootprint(llvm::SmallVectorImpl<mlir::Operation *> &footprint) override {
      rule.getFootprint(target, plan, footprint);
    }
    void describe(Produced &produced) override {
      rule.describe(plan, produced);
    }
    void commit(mlir::RewriterBase &rewriter, Produced &produced) override {
      if constexpr (Rewrites)
        rule.commit(plan, rewriter, produced);
    }

    RuleT &rule;
    mlir::Operation *target;
    PlanT plan;
  };

  Verdict<std::unique_ptr<AnyPlan>> wrap(mlir::Operation *target,
                                         Verdict<PlanT> verdict) {
    if (verdict.isRefused())
      return verdict.takeRefusal();
    return std::unique_ptr<AnyPlan>(
        std::make_unique<PlanModel>(rule, target, std::move(*verdict)));
  }

  RuleT rule;
  typename RuleT::Options options;
};

} // namespace tenon

#endif // TENON_INTERFACES_ANYRULE_H
