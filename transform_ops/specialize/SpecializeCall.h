#ifndef TENON_TRANSFORM_OPS_SPECIALIZE_SPECIALIZECALL_H
#define TENON_TRANSFORM_OPS_SPECIALIZE_SPECIALIZECALL_H

#include "tenon/transform_ops/specialize/FunctionRule.h"
#include "tenon/transform_ops/specialize/StaticShapes.h"

namespace tenon {

/// Sends a call to a copy of its callee that has the call's constants built in.
class SpecializeCall : public FunctionRule {
public:
  using FunctionRule::FunctionRule;

  static constexpr int64_t defaultMaxCopies = 256;
  static constexpr int64_t defaultMaxOps = 1'000'000;

  struct Options {
    /// Empty for all that are constant.
    llvm::SmallVector<int64_t> arguments;
    /// Of one function, for the calls that are themselves in copies.
    int64_t maxCopies = defaultMaxCopies;
    /// In all the copies that this rule makes.
    int64_t maxOps = defaultMaxOps;
    void read(OptionReader &reader);
  };
  /// Ops of the budget, held for as long as a plan that would copy them lives.
  /// So a
  /// batch that is too large is refused early, and a dropped plan spends
  /// nothing.
  struct Reservation {
    Reservation(std::shared_ptr<int64_t> total, int64_t ops)
        : total(std::move(total)), ops(ops) {
      *this->total += ops;
    }
    Reservation(const Reservation &) = delete;
    ~Reservation() { *total -= ops; }

    std::shared_ptr<int64_t> total;
    int64_t ops;
  };
  struct Plan {
    mlir::CallOpInterface call;
    mlir::FunctionOpInterface callee;
    /// For each argument its constant, or a unit if it stays an argument.
    mlir::ArrayAttr constants;
    std::shared_ptr<Reservation> reservation = nullptr;
  };

  bool isCandidate(mlir::Operation *op, const Options &);
  Verdict<Plan> analyze(mlir::Operation *target, const Options &options);
  void commit(Plan &plan, mlir::RewriterBase &rewriter, Produced &produced);

private:
  bool admitsConstants(Plan &plan);
  std::optional<Refusal> checkCopy(Plan &plan, const Options &options);
  mlir::Operation *createCopy(mlir::RewriterBase &rewriter, Plan &plan,
                              const llvm::BitVector &builtIn,
                              Produced &produced);
  mlir::Operation *getOriginal(mlir::Operation *function) const {
    return originals.lookup_or(function, function);
  }
  bool isInCopy(mlir::Operation *call) const {
    return originals.contains(
        call->getParentOfType<mlir::FunctionOpInterface>());
  }

  /// By callee and constants.
  llvm::DenseMap<std::pair<mlir::Operation *, mlir::Attribute>,
                 mlir::Operation *>
      copies;
  llvm::DenseMap<mlir::Operation *, mlir::Operation *> originals;
  llvm::DenseMap<mlir::Operation *, int64_t> indirectCopyCounts;
  /// An upper bound: a function does not grow.
  llvm::DenseMap<mlir::Operation *, Verdict<int64_t>> sizes;
  /// Made or reserved.
  std::shared_ptr<int64_t> copiedOps = std::make_shared<int64_t>(0);
  llvm::DenseMap<std::pair<mlir::Operation *, mlir::Attribute>,
                 std::weak_ptr<Reservation>>
      reservations;
  /// The callees and constants that would make an invalid copy.
  llvm::DenseSet<std::pair<mlir::Operation *, mlir::Attribute>> unfit;
  StaticShapes shapes;
};

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_SPECIALIZE_SPECIALIZECALL_H
