// Splits a contraction's nest into blocks that threads can take.

#ifndef TENON_TRANSFORM_OPS_CPU_TILING_TILECONTRACTION_H
#define TENON_TRANSFORM_OPS_CPU_TILING_TILECONTRACTION_H

#include "tenon/analysis/index/Contraction.h"
#include "tenon/interfaces/Rule.h"
#include "tenon/transform_ops/cpu/tiling/ContractionBlocks.h"

namespace tenon::cpu {

class TileContraction : public Rule {
public:
  using Rule::Rule;

  struct Options {
    RegisterTile tile;
    CacheBlock block;
    bool pack = false;
    bool packOthers = false;
    bool serial = false;
    /// With no rows, few rows are not set apart.
    RegisterTile fewRowsTile;
    CacheBlock fewRowsBlock;
    void read(OptionReader &reader);
  };
  struct Plan {
    Contraction contraction;
    ContractionBlocks blocks;
    /// For a dynamic number of rows that fit in one of these blocks.
    std::optional<ContractionBlocks> fewRows;
    bool serial;
  };

  bool isCandidate(mlir::Operation *op, const Options &) {
    return isContraction(op) && op->getNumResults();
  }
  Verdict<Plan> analyze(mlir::Operation *target, const Options &options);
  void getFootprint(mlir::Operation *, const Plan &plan,
                    llvm::SmallVectorImpl<mlir::Operation *> &footprint) {
    plan.contraction.nest.getFootprint(footprint);
  }
  void commit(Plan &plan, mlir::RewriterBase &rewriter, Produced &produced);
};

} // namespace tenon::cpu

#endif // TENON_TRANSFORM_OPS_CPU_TILING_TILECONTRACTION_H
