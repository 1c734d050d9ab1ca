// Names a kernel by its structure and its shape.

#ifndef TENON_TRANSFORM_OPS_INSPECT_KERNELSIGNATURE_H
#define TENON_TRANSFORM_OPS_INSPECT_KERNELSIGNATURE_H

#include "tenon/interfaces/Rule.h"

#include <string>

namespace tenon {

/// Tuned scripts hold signatures, so a kernel's must never change.
class KernelSignature : public Rule {
public:
  using Rule::Rule;

  struct Options {
    llvm::StringRef equals;
    void read(OptionReader &reader) { reader.read("equals", equals); }
  };
  struct Plan {
    mlir::Operation *kernel;
    std::string signature;
  };

  bool isCandidate(mlir::Operation *op, const Options &options) {
    return !analyze(op, options).isRefused();
  }
  Verdict<Plan> analyze(mlir::Operation *target, const Options &options);
  void describe(const Plan &plan, Produced &produced);
};

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_INSPECT_KERNELSIGNATURE_H
