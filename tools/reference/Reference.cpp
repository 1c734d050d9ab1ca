#include "tenon/tools/reference/Reference.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Verifier.h"
#include "tenon/tools/arrays/Error.h"
#include "tenon/tools/reference/Libm.h"
#include "tenon/tools/reference/OutOfPlace.h"
#include "tenon/tools/reference/PlainConversion.h"

using namespace mlir;
using llvm::Error;

namespace tenon::tools {

static void dropFlags(ModuleOp model) {
  MLIRContext *context = model.getContext();
  model.walk([&](Operation *op) {
    if (auto flagged = dyn_cast<arith::ArithFastMathInterface>(op))
      op->setAttr(
          flagged.getFastMathAttrName(),
          arith::FastMathFlagsAttr::get(context, arith::FastMathFlags::none));
    if (auto flagged = dyn_cast<arith::ArithIntegerOverflowFlagsInterface>(op))
      op->setAttr(flagged.getIntegerOverflowAttrName(),
                  arith::IntegerOverflowFlagsAttr::get(
                      context, arith::IntegerOverflowFlags::none));
  });
}

/// These ops are defined by the matrices that MLIR's decompositions hold. One
/// that can't be decomposed is reported later.
static void decomposeWinograd(ModuleOp model) {
  IRRewriter rewriter(model.getContext());
  model.walk([&](Operation *op) {
    rewriter.setInsertionPoint(op);
    if (auto filter = dyn_cast<linalg::WinogradFilterTransformOp>(op))
      (void)linalg::decomposeWinogradFilterTransformOp(rewriter, filter);
    else if (auto input = dyn_cast<linalg::WinogradInputTransformOp>(op))
      (void)linalg::decomposeWinogradInputTransformOp(rewriter, input);
    else if (auto output = dyn_cast<linalg::WinogradOutputTransformOp>(op))
      (void)linalg::decomposeWinogradOutputTransformOp(rewriter, output);
  });
}

Error lowerReference(ModuleOp model,
                     function_ref<Error(StringRef)> applyStrategy) {
  model.getContext()
      ->loadDialect<arith::ArithDialect, cf::ControlFlowDialect,
                    complex::ComplexDialect, LLVM::LLVMDialect,
                    memref::MemRefDialect, scf::SCFDialect,
                    vector::VectorDialect>();
  dropFlags(model);
  if (Error error = applyStrategy("tenon_lower_tosa"))
    return error;
  decomposeWinograd(model);
  if (failed(computeOutOfPlace(model)) || failed(verify(model)))
    return makeError("its tensors cannot be given buffers");
  callLibm(model);
  if (!isPlain(model))
    return applyStrategy("tenon_lower_buffers");
  if (failed(convertPlain(model)))
    return makeError("it cannot be converted to LLVM");
  return Error::success();
}

} // namespace tenon::tools
