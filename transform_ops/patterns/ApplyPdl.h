#ifndef TENON_TRANSFORM_OPS_PATTERNS_APPLYPDL_H
#define TENON_TRANSFORM_OPS_PATTERNS_APPLYPDL_H

#include "tenon/interfaces/Rule.h"
#include "tenon/transform_ops/patterns/CalleeTable.h"
#include "tenon/transform_ops/patterns/PdlPatterns.h"

namespace tenon {

/// What the rules that search for a pattern's matches have in common.
class PdlRule : public Rule {
public:
  explicit PdlRule(mlir::Operation *topLevel = nullptr)
      : Rule(topLevel), topLevel(topLevel) {}

  struct Options {
    /// From C++, the result of `PdlPatterns::compile`.
    const PdlPatterns *patterns = nullptr;
    bool rootOnly = false;

    void read(OptionReader &reader, bool rewrites);
  };

  bool isCandidate(mlir::Operation *op, const Options &options);

protected:
  PdlMatcher &getMatcher(const Options &options);

  /// The ops that may be roots, each after those nested in it.
  llvm::SmallVector<mlir::Operation *> listRoots(mlir::Operation *target,
                                                 const Options &options) const;
  bool mayBeRoot(mlir::Operation *op) const;

  mlir::Operation *topLevel;

private:
  llvm::DenseMap<const PdlPatterns *, std::unique_ptr<PdlMatcher>> matchers;
};

/// Rewrites the matches of PDL patterns in an op.
class ApplyPdl : public PdlRule {
public:
  /// The default of `maxRewrites`: so many, and so many more for each op.
  static constexpr int64_t baseRewrites = 1000, rewritesPerOp = 10;
  /// The most passes over the target, for a fixpoint.
  static constexpr int64_t maxSweeps = 100;

  static constexpr bool commitMayFail = true;

  explicit ApplyPdl(mlir::Operation *topLevel = nullptr)
      : PdlRule(topLevel), callees(topLevel) {}

  struct Options : PdlRule::Options {
    bool once = false;
    std::optional<int64_t> maxRewrites;
    bool warnRefused = false;

    void read(OptionReader &reader);
  };
  struct Plan {
    mlir::Operation *target;
    Options options;
    /// The ops of the first match.
    llvm::SmallVector<mlir::Operation *> matched;
  };

  Verdict<Plan> analyze(mlir::Operation *target, const Options &options);
  void getFootprint(mlir::Operation *target, const Plan &plan,
                    llvm::SmallVectorImpl<mlir::Operation *> &footprint);
  void commit(Plan &plan, mlir::RewriterBase &rewriter, Produced &produced);

  void notifyOperationErased(mlir::Operation *op) override {
    callees.notifyErased(op);
  }
  void notifyOperationInserted(mlir::Operation *op,
                               mlir::OpBuilder::InsertPoint) override {
    callees.notifyInserted(op);
  }

private:
  class Sweeper;

  /// A match whose rewrite can go ahead. Sets `declined` if one can't.
  std::optional<PdlMatch> match(mlir::Operation *root, const Options &options,
                                std::optional<Refusal> &declined);

  CalleeTable callees;
  llvm::DenseSet<mlir::Operation *> targets;
};

/// Lists the matches of PDL patterns in an op.
class PdlRoots : public PdlRule {
public:
  using PdlRule::PdlRule;

  struct Options : PdlRule::Options {
    void read(OptionReader &reader) {
      PdlRule::Options::read(reader, /*rewrites=*/false);
    }
  };
  using Plan = llvm::SmallVector<PdlMatch, 0>;

  Verdict<Plan> analyze(mlir::Operation *target, const Options &options);
  void describe(const Plan &plan, Produced &produced);

private:
  llvm::DenseSet<mlir::Operation *> described;
};

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_PATTERNS_APPLYPDL_H
