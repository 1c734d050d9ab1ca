#ifndef TENON_TRANSFORM_OPS_LOOPS_FUSION_FUSE_H
#define TENON_TRANSFORM_OPS_LOOPS_FUSION_FUSE_H

#include "mlir/IR/Iterators.h"
#include "tenon/transform_ops/loops/fusion/ProducerSlice.h"
#include "tenon/transform_ops/loops/fusion/Shift.h"

#include <variant>

namespace tenon {

/// Moves an earlier loop into the target, one slice for each iteration.
class Fuse : public MemoryRule {
public:
  using MemoryRule::MemoryRule;

  struct Options {
    /// Null to choose among the loops before the target.
    mlir::Operation *producer = nullptr;
    /// How many loops hold the slice. Absent for as many as can.
    std::optional<int64_t> depth;
    /// In percent of the producer's iterations.
    int64_t maxRecompute = 200;
    /// Whether to shift the loops, and not to slice the producer.
    bool shift = false;
    bool guards = false;
    /// Whether to shift them if no slice fits.
    bool shiftsIfRefused = false;
    void read(OptionReader &reader);
  };

  struct Plan {
    mlir::Operation *producer;
    std::variant<Slice, Shift> placement;
    /// Ops between the loops that must follow the producer, in order.
    llvm::SmallVector<mlir::Operation *> followers;
    /// The buffers in which the producer passes data to the consumer.
    llvm::SmallVector<mlir::Value> passed;
    /// Gives the forms in `placement` their meaning.
    std::unique_ptr<DependenceAnalysis> analysis;
  };

  // Consumers go first, so that a chain is pulled into its last loop.
  static constexpr mlir::WalkOrder walkOrder = mlir::WalkOrder::PreOrder;
  using WalkIterator = mlir::ReverseIterator;

  bool isCandidate(mlir::Operation *op, const Options &options);
  Verdict<Plan> analyze(mlir::Operation *target, const Options &options);
  void describe(const Plan &plan, Produced &produced);
  void getFootprint(mlir::Operation *target, const Plan &plan,
                    llvm::SmallVectorImpl<mlir::Operation *> &footprint);
  void commit(Plan &plan, mlir::RewriterBase &rewriter, Produced &produced);
  void notifyOperationErased(mlir::Operation *op) override;

protected:
  Verdict<Plan> chooseProducer(mlir::Operation *target, const Options &options,
                               bool assumeDisjoint);

private:
  /// What this rule has done with a loop so far.
  struct History {
    /// The most fusions that one of its ops has been through.
    unsigned rounds = 0;
    /// The most times that one of its ops runs, for each time that it did.
    double runs = 1;
    bool wasRefused = false;
  };

  Verdict<Plan> planFusion(const LoopAccesses &producer,
                           const LoopAccesses &consumer,
                           const AccessSet &consumed, const Options &options,
                           bool assumeDisjoint);

  CountedLoop moveSlice(Plan &plan, mlir::RewriterBase &rewriter);

  llvm::DenseMap<mlir::Operation *, History> histories;
};

/// Finds the runs of loops whose fusion only overlapping buffers could block.
class FusableIfDisjoint : public Fuse {
public:
  using Fuse::Fuse;

  struct Plan {
    /// The first and the last loop of each run.
    llvm::SmallVector<std::pair<mlir::Operation *, mlir::Operation *>> runs;
  };

  bool isCandidate(mlir::Operation *op, const Options &options);
  Verdict<Plan> analyze(mlir::Operation *target, const Options &options);
  void getFootprint(mlir::Operation *, const Plan &,
                    llvm::SmallVectorImpl<mlir::Operation *> &) {}
  void describe(const Plan &plan, Produced &produced);

private:
  /// Adds to `pending` the ops that no run covers.
  void findRuns(mlir::Block &block, const Options &options, Plan &plan,
                llvm::SmallVectorImpl<mlir::Operation *> &pending);
};

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_LOOPS_FUSION_FUSE_H
