// Turns a chain of rank 1 or 2 into loops over register tiles.

#ifndef TENON_TRANSFORM_OPS_CPU_VECTORIZECONTRACTION_H
#define TENON_TRANSFORM_OPS_CPU_VECTORIZECONTRACTION_H

#include "tenon/transform_ops/cpu/ChainRule.h"
#include "tenon/transform_ops/cpu/Tiles.h"

namespace tenon {

class VectorizeContraction : public ChainRule {
public:
  using ChainRule::ChainRule;

  struct Options {
    RegisterTile tile;
    bool fma = false;
    void read(OptionReader &reader) {
      tile.read(reader);
      reader.read("fma", fma);
    }
  };
  struct Plan {
    Chain chain;
    Options options;
  };

  Verdict<Plan> analyze(mlir::Operation *target, const Options &options);
  void commit(Plan &plan, mlir::RewriterBase &rewriter, Produced &produced);
};

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_CPU_VECTORIZECONTRACTION_H
