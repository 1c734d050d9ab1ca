#ifndef TENON_TRANSFORM_OPS_CPU_LOWERING_ABI_MATCHTARGET_H
#define TENON_TRANSFORM_OPS_CPU_LOWERING_ABI_MATCHTARGET_H

#include "tenon/interfaces/Rule.h"
#include "tenon/target/Processor.h"

namespace tenon {

/// Matches ops whose processor is known, and has the wanted features.
class MatchTarget : public Rule {
public:
  using Rule::Rule;

  struct Options {
    llvm::SmallVector<mlir::Attribute> features;
    void read(OptionReader &reader);
  };
  struct Plan {
    mlir::MLIRContext *context;
    Processor processor;
  };

  Verdict<Plan> analyze(mlir::Operation *target, const Options &options);
  void describe(const Plan &plan, Produced &produced);
};

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_CPU_LOWERING_ABI_MATCHTARGET_H
