#ifndef TENON_TRANSFORM_OPS_SPECIALIZE_SPLITONCONSTANT_H
#define TENON_TRANSFORM_OPS_SPECIALIZE_SPLITONCONSTANT_H

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Dominance.h"
#include "tenon/transform_ops/specialize/FunctionRule.h"
#include "tenon/transform_ops/specialize/StaticShapes.h"
#include "tenon/transform_ops/specialize/profile/PinChoice.h"

namespace tenon {

/// Makes the code after a value one branch for each of some constants, and one
/// for all other values.
class SplitOnConstant : public FunctionRule {
public:
  using FunctionRule::FunctionRule;

  static constexpr llvm::StringLiteral annotation = "pin_to_constants";
  static constexpr int64_t defaultMaxCopies = 256;
  static constexpr int64_t defaultMaxOps = 1'000'000;

  struct Options {
    /// Empty for those of the annotation or the profile.
    llvm::SmallVector<mlir::Attribute> constants;
    ProfileOptions counted;
    bool untilLastUse = false;
    bool assumeDefined = false;
    /// Of any one op, and in all.
    int64_t maxCopies = defaultMaxCopies;
    int64_t maxOps = defaultMaxOps;
    void read(OptionReader &reader);
  };
  struct Plan {
    PinChoice choice;
    mlir::Location location;
    /// None if a profile gave no case, and so nothing changes.
    std::optional<CodeSpan> span = std::nullopt;
    /// Null if the branches stay in place.
    OutlineHostOpInterface host = nullptr;
    bool outlinesFallback = false;
    bool freezes = false;
    bool honoursAnnotations = false;
    /// The most versions of one op that the dispatch will hold.
    uint64_t versions = 1;
  };

  static constexpr mlir::WalkOrder walkOrder = mlir::WalkOrder::PreOrder;

  bool isCandidate(mlir::Operation *op, const Options &options) {
    return options.counted.profile
               ? isProfiledByDefault(op)
               : op->getDiscardableAttr(annotation) != nullptr;
  }
  Verdict<Plan> analyze(mlir::Operation *target, const Options &options);
  Verdict<Plan> analyze(mlir::Value value, const Options &options);
  void getFootprint(mlir::Operation *target, const Plan &plan,
                    llvm::SmallVectorImpl<mlir::Operation *> &footprint);
  void commit(Plan &plan, mlir::RewriterBase &rewriter, Produced &produced);

protected:
  bool outlinesBranches = false;

private:
  class Budget;

  /// What is built into a branch. Each is tried if the one before is invalid.
  enum class BuiltIn { StaticShapes, Constant, Nothing };

  /// What a dispatch that this rule made adds to later splits in or around it.
  struct Dispatch {
    uint64_t versions;
    uint64_t copiesOfFallback;
  };

  /// The code that each branch is a copy of.
  struct Original {
    mlir::scf::ExecuteRegionOp code;
    /// The slices that it updates for its `scf.forall`.
    llvm::SmallVector<mlir::tensor::ExtractSliceOp> tiles;
  };

  static Verdict<llvm::SmallVector<mlir::Attribute>>
  readConstants(mlir::Value value, llvm::ArrayRef<mlir::Attribute> given);
  uint64_t countEarlierCopies(mlir::Block *block) const;
  Verdict<Plan> planFromProfile(Verdict<Site> site, mlir::Location location,
                                const Options &options);
  Verdict<Plan> planSplit(PinChoice choice, mlir::Location location,
                          const Options &options, bool untilLastUse);
  Verdict<CodeSpan> findSpan(llvm::ArrayRef<Quantity> quantities,
                             bool untilLastUse, Budget &budget);
  mlir::Operation *buildBranch(mlir::RewriterBase &rewriter, const Plan &plan,
                               const Original &original,
                               llvm::ArrayRef<mlir::Attribute> constants,
                               BuiltIn builtIn);

  llvm::DenseMap<mlir::Operation *, Dispatch> dispatches;
  mlir::DominanceInfo dominance;
  StaticShapes shapes;
  SiteFinder sites;
};

/// Splits, and outlines the branch of each constant.
class Pin : public SplitOnConstant {
public:
  explicit Pin(mlir::Operation *topLevel = nullptr)
      : SplitOnConstant(topLevel) {
    outlinesBranches = true;
  }
};

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_SPECIALIZE_SPLITONCONSTANT_H
