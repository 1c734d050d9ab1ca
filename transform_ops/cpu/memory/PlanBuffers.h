// Takes a function's temporary buffers off the heap.

#ifndef TENON_TRANSFORM_OPS_CPU_MEMORY_PLANBUFFERS_H
#define TENON_TRANSFORM_OPS_CPU_MEMORY_PLANBUFFERS_H

#include "tenon/interfaces/Rule.h"
#include "tenon/transform_ops/cpu/memory/BlockPool.h"
#include "tenon/transform_ops/cpu/memory/Frames.h"

namespace tenon {

class PlanBuffers : public Rule {
public:
  using Rule::Rule;

  struct Options {
    /// A quarter of the smallest stack that compiled code must run on.
    int64_t maxStackBytes = 32 << 10;
    void read(OptionReader &reader);
  };
  struct Plan {
    mlir::ModuleOp module;
    std::vector<Frame> frames;
  };

  bool isCandidate(mlir::Operation *op, const Options &);
  Verdict<Plan> analyze(mlir::Operation *target, const Options &options);
  void commit(Plan &plan, mlir::RewriterBase &rewriter, Produced &);

private:
  llvm::DenseMap<mlir::Operation *, BlockPool> poolOfModule;
};

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_CPU_MEMORY_PLANBUFFERS_H
