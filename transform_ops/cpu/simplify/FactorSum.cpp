#include "tenon/transform_ops/cpu/simplify/FactorSum.h"

#include "mlir/IR/Matchers.h"
#include "tenon/transform_ops/cpu/nest/Combiner.h"
#include "tenon/transform_ops/cpu/nest/Replacement.h"
#include "tenon/transform_ops/cpu/simplify/ConstantReader.h"

#include <cmath>

using namespace mlir;

namespace tenon::cpu {

constexpr int maxViews = 16;

/// An infinite factor would turn a NaN into an infinity, and a huge one would
/// magnify what the sum loses to underflow.
static bool isModest(Value factors) {
  constexpr double largest = 1 << 16;
  Operation *op = findViewed(factors).getDefiningOp();
  if (op && op->hasAttr(softmaxScaleName))
    return true;
  std::optional<ConstantReader> reader = ConstantReader::find(factors);
  return reader &&
         llvm::all_of(llvm::seq(reader->size()), [&](int64_t position) {
           return std::abs((*reader)[position].real) <= largest;
         });
}

static Verdict<FactorSum::Plan> findFactor(const Nest &nest, OpOperand &input) {
  const Member &member = nest.members[0];
  Access access = accessOperand(input, member.loops, nest.space);
  for (int view = 0; view < maxViews && isView(access.getProducer()) &&
                     countReads(access.getProducer(), 2) == 1;
       ++view)
    access = stepThroughView(access, nest.space);
  linalg::LinalgOp op = asRegular(access.getProducer());
  if (!op || op->getNumResults() != 1 || op.getNumReductionLoops() ||
      countReads(op, 2) != 1)
    return refuse("no input is a product that only this op reads");
  auto product = op.getBlock()
                     ->getTerminator()
                     ->getOperand(0)
                     .getDefiningOp<arith::MulFOp>();
  if (!product || product->getParentOp() != op || !product->hasOneUse())
    return refuse("no input is a product that only this op reads");

  Indices loops = findLoops(access, nest.space);
  for (unsigned side : {1, 0}) {
    auto argument = dyn_cast<BlockArgument>(product->getOperand(side));
    if (!argument || argument.getOwner() != op.getBlock())
      continue;
    Access factor = accessOperand(op->getOpOperand(argument.getArgNumber()),
                                  loops, nest.space);
    if (!llvm::all_of(factor.indices, [&](AffineExpr index) {
          return llvm::is_contained(nest.axes, index) || getStatic(index) == 0;
        }))
      continue;
    if (!isModest(factor.tensor))
      return refuse("the factor may be huge or infinite")
          .note(factor.tensor.getLoc(), "it is defined here");
    // The axes are a nest's first variables.
    return FactorSum::Plan{
        member.op, product, product->getOperand(1 - side), factor.tensor,
        AffineMap::get(nest.axes.size(), 0, factor.indices, op.getContext())};
  }
  return refuse("no factor is the same for all the terms of a sum");
}

Verdict<FactorSum::Plan> FactorSum::analyze(Operation *target,
                                            const Options &options) {
  if (!isCandidate(target, options) || !asRegular(target))
    return refuse("the target is not a contraction on tensors");
  auto op = cast<linalg::LinalgOp>(target);
  Verdict<Combiner> sum = findCombiner(op, options.reassociate);
  if (sum.isRefused())
    return sum.takeRefusal();
  auto term = sum->term.getDefiningOp<arith::MulFOp>();
  if (!term || !isa<arith::AddFOp>(sum->op) ||
      term.getType().getIntOrFloatBitWidth() < 32)
    return refuse("the body is not a sum of products of f32 or wider");
  if (!matchPattern(findViewed(op.getDpsInits()[0]), m_AnyZeroFloat()))
    return refuse("the sum does not start from zero");
  Nest nest(target);
  Verdict<Plan> plan = refuse("no input is a product that only this op reads");
  for (Value side : term->getOperands())
    if (auto argument = dyn_cast<BlockArgument>(side);
        plan.isRefused() && argument && argument.getOwner() == op.getBlock() &&
        argument.hasOneUse())
      if (OpOperand &input = op->getOpOperand(argument.getArgNumber());
          asRegular(findViewed(input.get()).getDefiningOp()))
        plan = findFactor(nest, input);
  return plan;
}

void FactorSum::commit(Plan &plan, RewriterBase &rewriter, Produced &produced) {
  rewriter.replaceOp(plan.product, plan.kept);
  Value sums = plan.contraction->getResult(0);
  rewriter.setInsertionPointAfter(plan.contraction);
  IndexSpace space(rewriter.getContext());
  AffineMap same = rewriter.getMultiDimIdentityMap(plan.map.getNumDims());
  auto scaled = linalg::GenericOp::create(
      rewriter, sums.getLoc(), sums.getType(), ValueRange{sums, plan.factors},
      createEmptyLike(rewriter, sums, space), ArrayRef{same, plan.map, same},
      SmallVector<utils::IteratorType>(same.getNumDims(),
                                       utils::IteratorType::parallel),
      [](OpBuilder &builder, Location location, ValueRange arguments) {
        Value product = arith::MulFOp::create(builder, location, arguments[0],
                                              arguments[1]);
        linalg::YieldOp::create(builder, location, product);
      });
  rewriter.replaceUsesWithIf(sums, scaled.getResult(0), [&](OpOperand &use) {
    return use.getOwner() != scaled && !isa<tensor::DimOp>(use.getOwner());
  });
  produced.add(0, scaled);
}

} // namespace tenon::cpu
