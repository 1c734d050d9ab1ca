// Turns a math op into calls of libm.

#ifndef TENON_TRANSFORM_OPS_CPU_LOWERING_ARITHMETIC_LIBM_H
#define TENON_TRANSFORM_OPS_CPU_LOWERING_ARITHMETIC_LIBM_H

#include "mlir/IR/Builders.h"
#include "mlir/IR/SymbolTable.h"
#include "tenon/target/Processor.h"

namespace tenon {

/// The payload may export a function named `tanh`. A call of libm's then goes
/// to the function of the next wider type, `tanhl`.
class Libm {
public:
  struct Function {
    std::string name;
    mlir::FloatType type;
  };

  /// Whether LLVM would lower `op` wrongly, or not at all.
  bool needsCall(mlir::Operation *op, const Processor &processor);

  /// A narrow type gets the function of f32.
  Verdict<Function> choose(mlir::Operation *op, const Processor &processor);

  /// Calls the function for each lane, and declares it if need be.
  mlir::Value call(mlir::OpBuilder &builder, mlir::Operation *op,
                   const Function &function);

private:
  mlir::SymbolTable *findTable(mlir::Operation *op);
  mlir::Operation *findRival(mlir::Operation *op, const Function &function);

  mlir::SymbolTableCollection tables;
};

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_CPU_LOWERING_ARITHMETIC_LIBM_H
