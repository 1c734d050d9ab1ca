// Chooses a contraction's tiles from its shape and the processor.

#ifndef TENON_TRANSFORM_OPS_CPU_TILING_CPUTILES_H
#define TENON_TRANSFORM_OPS_CPU_TILING_CPUTILES_H

#include "tenon/analysis/index/Contraction.h"
#include "tenon/interfaces/Rule.h"
#include "tenon/transform_ops/cpu/tiling/ContractionBlocks.h"

namespace tenon::cpu {

class CpuTiles : public Rule {
public:
  using Rule::Rule;

  /// A size of 0 is left to the rules.
  struct Options {
    llvm::StringRef triple;
    llvm::StringRef cpu;
    int64_t l1Bytes = 0;
    int64_t l2Bytes = 0;
    RegisterTile tile;
    CacheBlock block;
    bool alwaysPack = false;
    void read(OptionReader &reader);
  };
  struct Plan {
    mlir::MLIRContext *context;
    RegisterTile tile;
    CacheBlock block;
    bool pack;
    /// The `tiles` of `block_contraction` that lay the weight out in panels.
    llvm::SmallVector<int64_t, 3> layout;
    /// All 0, unless the number of rows is dynamic.
    RegisterTile fewRowsTile;
    CacheBlock fewRowsBlock;
    /// Whether a parallel loop is around the op already.
    bool serial;
  };

  bool isCandidate(mlir::Operation *op, const Options &) {
    return isContraction(op) && op->getNumResults();
  }
  Verdict<Plan> analyze(mlir::Operation *target, const Options &options);
  void describe(const Plan &plan, Produced &produced);
};

} // namespace tenon::cpu

#endif // TENON_TRANSFORM_OPS_CPU_TILING_CPUTILES_H
