#ifndef TENON_TRANSFORM_OPS_SPECIALIZE_PROFILE_COUNTVALUES_H
#define TENON_TRANSFORM_OPS_SPECIALIZE_PROFILE_COUNTVALUES_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/SymbolTable.h"
#include "tenon/interfaces/Rule.h"
#include "tenon/transform_ops/specialize/profile/Sites.h"

namespace tenon {

/// Makes a program count values, and write the counts to a profile.
class CountValues : public Rule {
public:
  using Rule::Rule;

  struct Options {
    /// Empty if the program writes only where its host says.
    llvm::StringRef file = "tenon-profile.json";
    llvm::StringRef writer = "tenon_write_profile";
    void read(OptionReader &reader);
  };
  struct Plan {
    Site site;
    mlir::ModuleOp module;
    Options options;
  };

  static constexpr mlir::WalkOrder walkOrder = mlir::WalkOrder::PreOrder;

  bool isCandidate(mlir::Operation *op, const Options &) {
    return isProfiledByDefault(op);
  }
  Verdict<Plan> analyze(mlir::Operation *target, const Options &options);
  Verdict<Plan> analyze(mlir::Value value, const Options &options);
  /// One counter is never in the way of another.
  void getFootprint(mlir::Operation *, const Plan &,
                    llvm::SmallVectorImpl<mlir::Operation *> &) {}
  void commit(Plan &plan, mlir::RewriterBase &rewriter, Produced &produced);

private:
  Verdict<Plan> makePlan(Verdict<Site> site, const Options &options);
  std::optional<Refusal> checkNames(mlir::ModuleOp module,
                                    llvm::StringRef writer);
  /// Adds the ops of `source`, but for the symbols that the module has.
  void define(mlir::RewriterBase &rewriter, mlir::ModuleOp module,
              mlir::Location location, llvm::StringRef source);

  SiteFinder sites;
  mlir::SymbolTableCollection tables;
  unsigned lastCounter = 0;
};

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_SPECIALIZE_PROFILE_COUNTVALUES_H
