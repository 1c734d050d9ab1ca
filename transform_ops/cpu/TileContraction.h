// Splits a chain into blocks that threads can take.

#ifndef TENON_TRANSFORM_OPS_CPU_TILECONTRACTION_H
#define TENON_TRANSFORM_OPS_CPU_TILECONTRACTION_H

#include "tenon/transform_ops/cpu/ChainRule.h"
#include "tenon/transform_ops/cpu/Tiling.h"

namespace tenon {

class TileContraction : public ChainRule {
public:
  using ChainRule::ChainRule;

  struct Options {
    RegisterTile tile;
    CacheBlock block;
    bool pack = false;
    bool packOthers = false;
    /// With no rows, few rows are not set apart.
    RegisterTile fewRowsTile;
    CacheBlock fewRowsBlock;
    void read(OptionReader &reader);
  };
  struct Plan {
    Chain chain;
    Tiling tiling;
    /// For a dynamic number of rows that fit in one of this tiling's blocks.
    std::optional<Tiling> fewRows;
  };

  Verdict<Plan> analyze(mlir::Operation *target, const Options &options);
  void commit(Plan &plan, mlir::RewriterBase &rewriter, Produced &produced);
};

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_CPU_TILECONTRACTION_H
