// Tells a kernel's kind, and chooses the tiles that threads take.

#ifndef TENON_TRANSFORM_OPS_CPU_GROUPING_KERNELTILES_H
#define TENON_TRANSFORM_OPS_CPU_GROUPING_KERNELTILES_H

#include "tenon/interfaces/Rule.h"

namespace tenon::cpu {

class KernelTiles : public Rule {
public:
  using Rule::Rule;

  struct Options {
    llvm::StringRef kind;
    void read(OptionReader &reader);
  };
  struct Plan {
    mlir::MLIRContext *context;
    /// The options of `tile_and_fuse`.
    llvm::SmallVector<int64_t> sizes;
    int64_t innermost;
  };

  bool isCandidate(mlir::Operation *op, const Options &);
  Verdict<Plan> analyze(mlir::Operation *target, const Options &options);
  void describe(const Plan &plan, Produced &produced);
};

} // namespace tenon::cpu

#endif // TENON_TRANSFORM_OPS_CPU_GROUPING_KERNELTILES_H
