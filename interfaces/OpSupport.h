// Everything that the ops generated from Rewrite.td call.

#ifndef TENON_INTERFACES_OPSUPPORT_H
#define TENON_INTERFACES_OPSUPPORT_H

#include "mlir/Bytecode/BytecodeImplementation.h"
#include "mlir/Dialect/Transform/IR/TransformDialect.h"
#include "mlir/Dialect/Transform/Interfaces/MatchInterfaces.h"
#include "mlir/Dialect/Transform/Interfaces/TransformInterfaces.h"
#include "mlir/IR/OpImplementation.h"
#include "tenon/interfaces/Interpreter.h"
#include "tenon/interfaces/OpInterfaces.h"

namespace tenon {

using EffectList = llvm::SmallVectorImpl<mlir::MemoryEffects::EffectInstance>;

/// Runs the op's rule through the driver, which keeps docs/contract.md.
mlir::DiagnosedSilenceableFailure
runTenonOp(mlir::Operation *op, mlir::RewriterBase &rewriter,
           mlir::transform::TransformResults &results,
           mlir::transform::TransformState &state);

void getTenonOpEffects(mlir::Operation *op, EffectList &effects);
mlir::LogicalResult verifyTenonOp(mlir::Operation *op);

/// Bytecode holds options by name, not by position as MLIR's default would, so
/// that a stored script still opens once its ops have more options.
void writeOptions(mlir::DialectBytecodeWriter &writer, mlir::Operation *op);
mlir::LogicalResult readOptions(mlir::DialectBytecodeReader &reader,
                                mlir::OperationState &state);

/// An optional `with (name = %value, ...)`.
mlir::ParseResult parseBindings(
    mlir::OpAsmParser &parser,
    llvm::SmallVectorImpl<mlir::OpAsmParser::UnresolvedOperand> &values,
    mlir::ArrayAttr &names);
void printBindings(mlir::OpAsmPrinter &printer, mlir::Operation *op,
                   mlir::ValueRange values, mlir::ArrayAttr names);

/// A function type, or the target's type where there is no other.
mlir::ParseResult parseHandleTypes(mlir::OpAsmParser &parser,
                                   mlir::Type &target,
                                   llvm::SmallVectorImpl<mlir::Type> &bound,
                                   llvm::SmallVectorImpl<mlir::Type> &results);
void printHandleTypes(mlir::OpAsmPrinter &printer, mlir::Operation *op,
                      mlir::Type target, mlir::TypeRange bound,
                      mlir::TypeRange results);

} // namespace tenon

#endif // TENON_INTERFACES_OPSUPPORT_H
