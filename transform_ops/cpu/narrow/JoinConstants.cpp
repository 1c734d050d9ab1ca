#include "tenon/transform_ops/cpu/narrow/JoinConstants.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "tenon/transform_ops/cpu/nest/Replacement.h"
#include "tenon/transform_ops/cpu/simplify/Evaluation.h"

#include <cstring>

using namespace mlir;

namespace tenon::cpu {

Verdict<JoinConstants::Plan> JoinConstants::analyze(Operation *target,
                                                    const Options &) {
  auto op = dyn_cast<tensor::ConcatOp>(target);
  if (!op || !op.getType().hasStaticShape() || op.getType().getEncoding() ||
      !op.getType().getElementType().isSignlessInteger())
    return refuse("the target is not a concatenation of integers with a static "
                  "shape")
        .neverApplies();
  Plan plan{op, {}};
  for (Value piece : op.getInputs()) {
    Value stored = piece;
    while (stored.hasOneUse() &&
           isa_and_present<tensor::ExpandShapeOp, tensor::CollapseShapeOp>(
               stored.getDefiningOp()))
      stored = stored.getDefiningOp()->getOperand(0);
    auto type = cast<ShapedType>(piece.getType());
    std::optional<ConstantReader> reader = ConstantReader::find(stored);
    // A copy of a shared constant, or a splat written out, would take more
    // room.
    if (!reader || !stored.hasOneUse() ||
        !stored.getDefiningOp<arith::ConstantOp>() || !type.hasStaticShape() ||
        reader->size() != type.getNumElements())
      return refuse("a piece is not a constant, is a splat, or has another use")
          .note(piece.getLoc(), "it is defined here");
    plan.pieces.push_back(*reader);
  }
  return plan;
}

void JoinConstants::commit(Plan &plan, RewriterBase &rewriter,
                           Produced &produced) {
  RankedTensorType type = plan.op.getType();
  AsmResourceBlob elements = allocateElements(type);
  char *next = elements.getMutableData().data();
  int64_t bytes = getElementBytes(type);
  int64_t rows = llvm::product_of(type.getShape().take_front(plan.op.getDim()));
  for (int64_t row : llvm::seq(rows))
    for (const ConstantReader &piece : plan.pieces) {
      int64_t length = piece.size() / rows;
      for (int64_t position : llvm::seq(row * length, (row + 1) * length)) {
        uint64_t bits = toBits(piece[position], type.getElementType());
        std::memcpy(std::exchange(next, next + bytes), &bits, bytes);
      }
    }
  rewriter.setInsertionPoint(plan.op);
  auto constant = arith::ConstantOp::create(
      rewriter, plan.op.getLoc(), toConstant(type, std::move(elements)));
  produced.add(0, constant);
  replaceAndPrune(rewriter, plan.op, constant.getResult());
}

} // namespace tenon::cpu
