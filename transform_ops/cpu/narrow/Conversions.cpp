#include "tenon/transform_ops/cpu/narrow/Conversions.h"

#include "mlir/Dialect/Utils/StructuredOpsUtils.h"
#include "mlir/IR/IRMapping.h"
#include "tenon/transform_ops/cpu/nest/DotProduct.h"
#include "tenon/transform_ops/cpu/nest/Replacement.h"
#include "tenon/transform_ops/cpu/simplify/ConstantReader.h"
#include "tenon/transform_ops/cpu/simplify/NewOps.h"

using namespace mlir;

namespace tenon::cpu {

bool WidenSum::isCandidate(Operation *op, const Options &options) {
  if (!LinalgRule::isCandidate(op, options) ||
      !cast<linalg::LinalgOp>(op).getNumReductionLoops())
    return false;
  Type element = getElementTypeOrSelf(op->getResult(0));
  return element.isF16() || element.isBF16();
}

Verdict<WidenSum::Plan> WidenSum::analyze(Operation *target,
                                          const Options &options) {
  if (!isCandidate(target, options) || !asRegular(target))
    return refuse("the target is not a reduction of tensors into f16 or bf16")
        .neverApplies();
  auto op = cast<linalg::LinalgOp>(target);
  Verdict<Combiner> sum = findCombiner(op, /*reassociate=*/true);
  if (sum.isRefused() || !isa<arith::AddFOp>(sum->op))
    return refuse("the body is not a sum").neverApplies();
  if (!options.extraPrecision)
    return refuse("a wider sum rounds differently; set 'extra_precision'");
  return Plan{op, *sum};
}

void WidenSum::commit(Plan &plan, RewriterBase &rewriter, Produced &produced) {
  linalg::LinalgOp op = plan.op;
  Location location = op.getLoc();
  Type wide = rewriter.getF32Type(), narrow = plan.sum.term.getType();
  auto extend = [&](OpBuilder &builder, ValueRange values) -> Value {
    return arith::ExtFOp::create(builder, location, wide, values[0]);
  };
  rewriter.setInsertionPoint(op);
  Value init = op.getDpsInits()[0], start = findViewed(init);
  if (start.getType() == narrow)
    start = linalg::FillOp::create(
                rewriter, location,
                rewriter.createOrFold<arith::ExtFOp>(location, wide, start),
                createEmptyAs(rewriter, init, wide))
                .getResult(0);
  else
    start = mapElements(rewriter, init, wide, extend);
  auto product = plan.sum.term.getDefiningOp<arith::MulFOp>();
  if (product && (!product->hasOneUse() || product->getParentOp() != op))
    product = nullptr;
  Value sums = createGeneric(
      rewriter, location, op.getDpsInputs(), start, op.getIndexingMapsArray(),
      [&](OpBuilder &builder, ValueRange arguments) -> Value {
        IRMapping mapping;
        mapping.map(op.getBlock()->getArguments(), arguments);
        for (Operation &inner : op.getBlock()->without_terminator())
          if (&inner != plan.sum.op && &inner != product)
            builder.clone(inner, mapping);
        auto widen = [&](Value value) {
          return extend(builder, mapping.lookupOrDefault(value));
        };
        Value term = widen(product ? product.getLhs() : plan.sum.term);
        if (product)
          term = arith::MulFOp::create(builder, location, term,
                                       widen(product.getRhs()));
        return arith::AddFOp::create(builder, location, arguments.back(), term);
      });
  produced.add(0, sums.getDefiningOp());
  replaceAndPrune(rewriter, op,
                  mapElements(rewriter, sums, narrow,
                              [&](OpBuilder &builder, ValueRange values) {
                                return arith::TruncFOp::create(
                                    builder, location, narrow, values[0]);
                              }));
}

static Operation *findConversion(linalg::LinalgOp op, OpOperand *input) {
  if (!isReadByBody(*input) || !isa<RankedTensorType>(input->get().getType()))
    return nullptr;
  Value argument = op.getMatchingBlockArgument(input);
  Operation *user = *argument.user_begin();
  return argument.hasOneUse() && user->getParentOp() == op &&
                 isa<arith::ExtFOp, arith::SIToFPOp, arith::UIToFPOp>(user)
             ? user
             : nullptr;
}

bool HoistConversions::isCandidate(Operation *op, const Options &) {
  auto structured = dyn_cast<linalg::LinalgOp>(op);
  return isContraction(op) &&
         llvm::any_of(structured.getDpsInputOperands(), [&](OpOperand *input) {
           return findConversion(structured, input);
         });
}

Verdict<HoistConversions::Plan>
HoistConversions::analyze(Operation *target, const Options &options) {
  if (!isCandidate(target, options) || !asRegular(target))
    return refuse("the target is not a contraction on tensors that converts an "
                  "input to a wider float")
        .neverApplies();
  Plan plan{cast<linalg::LinalgOp>(target), {}};
  if (findDotProduct(plan.op))
    return refuse("a dot instruction takes the inputs as they are");
  for (OpOperand *input : plan.op.getDpsInputOperands())
    plan.conversions.push_back(findConversion(plan.op, input));
  return plan;
}

void HoistConversions::commit(Plan &plan, RewriterBase &rewriter,
                              Produced &produced) {
  linalg::LinalgOp op = plan.op;
  rewriter.setInsertionPoint(op);
  SmallVector<Value> inputs = op.getDpsInputs();
  for (auto [input, conversion] : llvm::zip(inputs, plan.conversions))
    if (conversion)
      input = mapElements(
          rewriter, input, conversion->getResult(0).getType(),
          [conversion = conversion](OpBuilder &builder, ValueRange values) {
            return clone(builder, conversion, conversion->getResultTypes(),
                         values[0])
                ->getResult(0);
          });
  Value sums = createGeneric(
      rewriter, op.getLoc(), inputs, op.getDpsInits()[0],
      op.getIndexingMapsArray(), [&](OpBuilder &builder, ValueRange arguments) {
        IRMapping mapping;
        mapping.map(op.getBlock()->getArguments(), arguments);
        for (Operation &inner : op.getBlock()->without_terminator())
          if (llvm::is_contained(plan.conversions, &inner))
            mapping.map(inner.getResult(0),
                        mapping.lookup(inner.getOperand(0)));
          else
            builder.clone(inner, mapping);
        return mapping.lookupOrDefault(op.getBlock()->back().getOperand(0));
      });
  produced.add(0, sums.getDefiningOp());
  replaceAndPrune(rewriter, op, sums);
}

} // namespace tenon::cpu
