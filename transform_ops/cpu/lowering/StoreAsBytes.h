// Retypes a large global as an array of bytes.

#ifndef TENON_TRANSFORM_OPS_CPU_LOWERING_STOREASBYTES_H
#define TENON_TRANSFORM_OPS_CPU_LOWERING_STOREASBYTES_H

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "tenon/interfaces/Rule.h"

namespace tenon {

class StoreAsBytes : public Rule {
public:
  using Rule::Rule;

  struct Options {
    int64_t minBytes = 4096;
    void read(OptionReader &reader) { reader.read("min_bytes", minBytes); }
  };
  struct Plan {
    mlir::LLVM::GlobalOp global;
    int64_t byteCount;
  };

  bool isCandidate(mlir::Operation *op, const Options &);
  Verdict<Plan> analyze(mlir::Operation *target, const Options &options);
  void commit(Plan &plan, mlir::RewriterBase &rewriter, Produced &produced);
};

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_CPU_LOWERING_STOREASBYTES_H
