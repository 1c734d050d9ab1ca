#ifndef TENON_TRANSFORM_OPS_INSPECT_FINDREMEDY_H
#define TENON_TRANSFORM_OPS_INSPECT_FINDREMEDY_H

#include "tenon/interfaces/RuleChecker.h"
#include "llvm/ADT/DenseSet.h"

namespace tenon {

/// Finds where a rewrite is refused, and a given one is the remedy.
class FindRemedy : public Rule {
public:
  explicit FindRemedy(mlir::Operation *topLevel)
      : Rule(topLevel), checker(topLevel) {}

  struct Options {
    void read(OptionReader &reader);
    llvm::StringRef rewrite, by;
    mlir::DictionaryAttr rewriteOptions;
  };
  struct Plan {
    std::optional<Remedy> remedy;
  };
  static constexpr mlir::WalkOrder walkOrder = mlir::WalkOrder::PreOrder;

  bool isCandidate(mlir::Operation *op, const Options &options);
  Verdict<Plan> analyze(mlir::Operation *target, const Options &options);
  void describe(const Plan &plan, Produced &produced);

private:
  RuleChecker checker;
  /// The scope that `within` is walking, and the rewrite's candidates so far.
  mlir::Operation *scope = nullptr;
  llvm::DenseSet<mlir::Operation *> candidates;
  /// The targets of the remedies that were given out.
  llvm::DenseSet<mlir::Operation *> given;
};

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_INSPECT_FINDREMEDY_H
