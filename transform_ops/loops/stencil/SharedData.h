// Matchers that find the loops whose fusion pays.

#ifndef TENON_TRANSFORM_OPS_LOOPS_STENCIL_SHAREDDATA_H
#define TENON_TRANSFORM_OPS_LOOPS_STENCIL_SHAREDDATA_H

#include "tenon/transform_ops/loops/fusion/Fuse.h"

namespace tenon {

/// Finds an earlier nest that goes through the target's rows.
class SharedRows : public Fuse {
public:
  using Fuse::Fuse;

  struct Options {
    void read(OptionReader &reader) { reader.read("min_bytes", minBytes); }
    std::optional<int64_t> minBytes;
  };

  bool isCandidate(mlir::Operation *op, const Options &options);
  Verdict<Plan> analyze(mlir::Operation *target, const Options &options);
  void describe(const Plan &plan, Produced &produced) {
    produced.add(0, plan.producer);
  }
};

/// Finds an earlier innermost loop that has the target's elements in registers.
class SharedElements : public Fuse {
public:
  using Fuse::Fuse;
  using Options = Rule::Options;

  bool isCandidate(mlir::Operation *op, const Options &options);
  Verdict<Plan> analyze(mlir::Operation *target, const Options &options);
  void describe(const Plan &plan, Produced &produced) {
    produced.add(0, plan.producer);
  }
};

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_LOOPS_STENCIL_SHAREDDATA_H
