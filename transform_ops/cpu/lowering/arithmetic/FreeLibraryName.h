// Renames a private symbol that has the name of a library function.

#ifndef TENON_TRANSFORM_OPS_CPU_LOWERING_ARITHMETIC_FREELIBRARYNAME_H
#define TENON_TRANSFORM_OPS_CPU_LOWERING_ARITHMETIC_FREELIBRARYNAME_H

#include "tenon/interfaces/Rule.h"

namespace tenon {

class FreeLibraryName : public Rule {
public:
  using Rule::Rule;

  struct Plan {
    mlir::Operation *symbol;
  };

  bool isCandidate(mlir::Operation *op, const Options &);
  Verdict<Plan> analyze(mlir::Operation *target, const Options &options);
  void commit(Plan &plan, mlir::RewriterBase &rewriter, Produced &);
};

/// Whether `op` defines a symbol that only its own module can name.
bool isLocalDefinition(mlir::Operation *op);

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_CPU_LOWERING_ARITHMETIC_FREELIBRARYNAME_H
