// Puts an op and the producers worth fusing with it into one region.

#ifndef TENON_TRANSFORM_OPS_CPU_GROUPING_GROUP_H
#define TENON_TRANSFORM_OPS_CPU_GROUPING_GROUP_H

#include "mlir/IR/Iterators.h"
#include "tenon/interfaces/Rule.h"
#include "tenon/transform_ops/cpu/grouping/KernelKind.h"
#include "llvm/ADT/SetVector.h"

namespace tenon::cpu {

class Group : public Rule {
public:
  using Rule::Rule;
  /// Consumers go first, and take the producers that they can.
  using WalkIterator = mlir::ReverseIterator;

  struct Options {
    mlir::Operation *producer = nullptr;
    void read(OptionReader &reader) { reader.read("producer", producer); }
  };
  struct Plan {
    Kernel kernel;
    /// The members, and what they read through.
    llvm::SetVector<mlir::Operation *> ops;
  };

  bool isCandidate(mlir::Operation *op, const Options &);
  Verdict<Plan> analyze(mlir::Operation *target, const Options &options);
  void getFootprint(mlir::Operation *, const Plan &plan,
                    llvm::SmallVectorImpl<mlir::Operation *> &footprint) {
    plan.kernel.nest.getFootprint(footprint);
    footprint.append(plan.kernel.earlier);
  }
  void commit(Plan &plan, mlir::RewriterBase &rewriter, Produced &produced);
};

} // namespace tenon::cpu

#endif // TENON_TRANSFORM_OPS_CPU_GROUPING_GROUP_H
