// Gives each iteration of a loop its own part of a temporary.

#ifndef TENON_TRANSFORM_OPS_LOOPS_EXPANSION_EXPANDBUFFERS_H
#define TENON_TRANSFORM_OPS_LOOPS_EXPANSION_EXPANDBUFFERS_H

#include "tenon/transform_ops/loops/parallel/PrivateBuffer.h"

namespace tenon {

class ExpandBuffers : public MemoryRule {
public:
  using MemoryRule::MemoryRule;

  struct Options {
    void read(OptionReader &reader) { reader.read("max_bytes", maxBytes); }
    int64_t maxBytes = 16 << 20;
  };
  struct Plan {
    CountedLoop loop;
    int64_t trips;
    llvm::SmallVector<PrivateBuffer, 1> buffers;
  };

  bool isCandidate(mlir::Operation *op, const Options &) {
    return CountedLoop::is(op);
  }
  Verdict<Plan> analyze(mlir::Operation *target, const Options &options);
  void commit(Plan &plan, mlir::RewriterBase &rewriter, Produced &produced);
};

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_LOOPS_EXPANSION_EXPANDBUFFERS_H
