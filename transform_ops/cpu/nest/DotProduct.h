// A contraction whose innermost loop is the terms of one dot instruction.

#ifndef TENON_TRANSFORM_OPS_CPU_NEST_DOTPRODUCT_H
#define TENON_TRANSFORM_OPS_CPU_NEST_DOTPRODUCT_H

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace tenon::cpu {

/// On the product in such a body, which keeps it through tiling.
inline constexpr llvm::StringLiteral dotProductName = "tenon.dot";

/// The terms that one 32-bit lane takes.
inline int64_t countDotTerms(mlir::Type element) {
  return 32 / element.getIntOrFloatBitWidth();
}

/// The product, if the body is `sum + extend(input) * extend(input)`, is
/// marked, and has a last loop of as many terms as a lane takes. Otherwise
/// null.
inline mlir::Operation *findDotProduct(mlir::linalg::LinalgOp op) {
  using namespace mlir;
  Block *body = op.getBlock();
  if (op->getNumResults() != 1 || !op.getNumReductionLoops() ||
      op.getIteratorTypesArray().back() != utils::IteratorType::reduction ||
      !llvm::hasNItems(*body, 5))
    return nullptr;
  Operation *sum = body->back().getOperand(0).getDefiningOp();
  if (!llvm::isa_and_present<arith::AddIOp, arith::AddFOp>(sum) ||
      sum->getOperand(0) != body->getArguments().back())
    return nullptr;
  Operation *product = sum->getOperand(1).getDefiningOp();
  if (!llvm::isa_and_present<arith::MulIOp, arith::MulFOp>(product) ||
      !product->hasAttr(dotProductName))
    return nullptr;
  for (auto [side, input] :
       llvm::zip(product->getOperands(), body->getArguments())) {
    Operation *extension = side.getDefiningOp();
    if (!llvm::isa_and_present<arith::ExtSIOp, arith::ExtUIOp, arith::ExtFOp>(
            extension) ||
        extension->getOperand(0) != input || op.getNumDpsInputs() < 2 ||
        !input.getType().isIntOrFloat() ||
        op.getStaticLoopRanges().back() != countDotTerms(input.getType()))
      return nullptr;
  }
  return product;
}

} // namespace tenon::cpu

#endif // TENON_TRANSFORM_OPS_CPU_NEST_DOTPRODUCT_H
