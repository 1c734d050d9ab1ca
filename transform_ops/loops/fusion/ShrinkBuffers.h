#ifndef TENON_TRANSFORM_OPS_LOOPS_FUSION_SHRINKBUFFERS_H
#define TENON_TRANSFORM_OPS_LOOPS_FUSION_SHRINKBUFFERS_H

#include "tenon/transform_ops/loops/fusion/TemporaryBuffer.h"

namespace tenon {

/// Turns the local buffers that a loop moves through into rings.
class ShrinkBuffers : public MemoryRule {
public:
  using MemoryRule::MemoryRule;

  struct Options {
    void read(OptionReader &reader) { reader.read("rows", keepsRows); }
    bool keepsRows = false;
  };
  struct Plan {
    llvm::SmallVector<std::pair<TemporaryBuffer, TemporaryBuffer::Windows>, 0>
        buffers;
  };

  bool isCandidate(mlir::Operation *op, const Options &options);
  Verdict<Plan> analyze(mlir::Operation *target, const Options &options);
  void commit(Plan &plan, mlir::RewriterBase &rewriter, Produced &produced);
};

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_LOOPS_FUSION_SHRINKBUFFERS_H
