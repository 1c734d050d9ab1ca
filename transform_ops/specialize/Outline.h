#ifndef TENON_TRANSFORM_OPS_SPECIALIZE_OUTLINE_H
#define TENON_TRANSFORM_OPS_SPECIALIZE_OUTLINE_H

#include "tenon/transform_ops/specialize/FunctionRule.h"

namespace tenon {

/// Moves an op, a run of ops or an arm of a conditional to a new function.
class Outline : public FunctionRule {
public:
  using FunctionRule::FunctionRule;

  static constexpr llvm::StringLiteral annotation = "tenon.outline";

  struct Options {
    /// Empty for the annotation's name, or else one made from the host's.
    llvm::StringRef name;
    /// The last op of a run that starts at the target.
    mlir::Operation *through = nullptr;
    std::optional<int64_t> arm;
    void read(OptionReader &reader);
  };
  struct Plan {
    mlir::Operation *target;
    CodeSpan span;
    OutlineHostOpInterface host;
    std::string name;
  };

  bool isCandidate(mlir::Operation *op, const Options &) {
    return op->getDiscardableAttr(annotation) != nullptr;
  }
  Verdict<Plan> analyze(mlir::Operation *target, const Options &options);
  void getFootprint(mlir::Operation *, const Plan &plan,
                    llvm::SmallVectorImpl<mlir::Operation *> &footprint) {
    llvm::append_range(footprint, plan.span.getOps());
  }
  void commit(Plan &plan, mlir::RewriterBase &rewriter, Produced &produced);
};

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_SPECIALIZE_OUTLINE_H
