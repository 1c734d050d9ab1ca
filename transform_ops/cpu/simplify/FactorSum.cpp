#include "tenon/transform_ops/cpu/simplify/FactorSum.h"

#include "mlir/IR/Matchers.h"
#include "tenon/transform_ops/cpu/nest/Combiner.h"
#include "tenon/transform_ops/cpu/nest/Replacement.h"
#include "tenon/transform_ops/cpu/simplify/ConstantReader.h"

#include "mlir/IR/IRMapping.h"
#include "tenon/transform_ops/cpu/simplify/NewOps.h"

#include <cmath>

using namespace mlir;

namespace tenon::cpu {

constexpr int maxViews = 16;
constexpr int64_t minGroupSize = 16;
constexpr uint64_t maxGroupedRows = 4;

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

/// Completes the plan if the factor is the same for each group of terms, and so
/// few rows share the input that it would not be computed once for all.
static bool findGroups(const Nest &nest, OpOperand &input, const Access &factor,
                       FactorSum::Plan &plan) {
  const Member &member = nest.members[0];
  IndexSpace &space = nest.space;
  Indices terms = member.getReductionLoops();
  Indices own = accessOperand(input, member.loops, space).indices;
  uint64_t rows = 1;
  for (AffineExpr axis : nest.axes)
    if (!dependsOn(own, axis))
      rows = llvm::SaturatingMultiply<uint64_t>(rows, nest.getStaticSize(axis));
  if (terms.size() != 1 || member.loops.back() != terms[0] ||
      rows > maxGroupedRows || member.op.hasIndexSemantics() ||
      !llvm::all_of(member.op.getIndexingMapsArray(), [](AffineMap map) {
        return map.isProjectedPermutation(true);
      }))
    return false;
  Indices indices;
  int64_t total = nest.getStaticSize(terms[0]);
  for (auto [dimension, index] : llvm::enumerate(factor.indices)) {
    AffineExpr loop = index;
    if (dependsOn(index, terms[0])) {
      int64_t groups =
          cast<ShapedType>(factor.tensor.getType()).getDimSize(dimension);
      if (plan.groupSize || groups <= 0 || total % groups ||
          total / groups < minGroupSize)
        return false;
      plan.groupSize = total / groups;
      AffineExpr step = space.addVariable(space.constant(plan.groupSize));
      loop = space.substitute(index,
                              {{terms[0], terms[0] * plan.groupSize + step}});
    }
    size_t position = llvm::find(member.loops, loop) - member.loops.begin();
    if (position == member.loops.size() ||
        (dependsOn(index, terms[0]) && loop != terms[0]))
      return false;
    indices.push_back(isa<AffineConstantExpr>(loop)
                          ? loop
                          : getAffineDimExpr(position, loop.getContext()));
  }
  plan.map = AffineMap::get(member.loops.size() + 1, 0, indices,
                            member.op.getContext());
  return plan.groupSize;
}

static Verdict<FactorSum::Plan> findFactor(const Nest &nest, OpOperand &input) {
  const Member &member = nest.members[0];
  Access access = accessOperand(input, member.loops, nest.space);
  for (int view = 0;
       view < maxViews && isView(access.getProducer()) &&
       !isa<tensor::ExtractSliceOp, linalg::UnPackOp>(access.getProducer()) &&
       countReads(access.getProducer(), 2) == 1;
       ++view)
    access = stepThroughView(access, nest.space);
  linalg::LinalgOp op = asRegular(access.getProducer());
  if (!op || op->getNumResults() != 1 || op.getNumReductionLoops() ||
      countReads(op, 2) != 1)
    return refuse("no input is a product that only this op reads")
        .neverApplies();
  auto product = op.getBlock()
                     ->getTerminator()
                     ->getOperand(0)
                     .getDefiningOp<arith::MulFOp>();
  if (!product || product->getParentOp() != op || !product->hasOneUse())
    return refuse("no input is a product that only this op reads")
        .neverApplies();

  Indices loops = findLoops(access, nest.space);
  for (unsigned side : {1, 0}) {
    auto argument = dyn_cast<BlockArgument>(product->getOperand(side));
    if (!argument || argument.getOwner() != op.getBlock())
      continue;
    Access factor = accessOperand(op->getOpOperand(argument.getArgNumber()),
                                  loops, nest.space);
    bool isShared = llvm::all_of(factor.indices, [&](AffineExpr index) {
      return llvm::is_contained(nest.axes, index) || getStatic(index) == 0;
    });
    // The axes are a nest's first variables.
    FactorSum::Plan plan{member.op, product, product->getOperand(1 - side),
                         factor.tensor, AffineMap()};
    if (isShared)
      plan.map =
          AffineMap::get(nest.axes.size(), 0, factor.indices, op.getContext());
    else if (!findGroups(nest, input, factor, plan))
      continue;
    if (!isModest(factor.tensor))
      return refuse("the factor may be huge or infinite")
          .note(factor.tensor.getLoc(), "it is defined here");
    return plan;
  }
  return refuse("no factor is the same for all the terms of a sum")
      .neverApplies();
}

Verdict<FactorSum::Plan> FactorSum::analyze(Operation *target,
                                            const Options &options) {
  if (!isCandidate(target, options) || !asRegular(target))
    return refuse("the target is not a contraction on tensors").neverApplies();
  auto op = cast<linalg::LinalgOp>(target);
  Verdict<Combiner> sum = findCombiner(op, options.reassociate);
  if (sum.isRefused())
    return sum.takeRefusal();
  auto term = sum->term.getDefiningOp<arith::MulFOp>();
  if (!term || !isa<arith::AddFOp>(sum->op) ||
      term.getType().getIntOrFloatBitWidth() < 32)
    return refuse("the body is not a sum of products of f32 or wider")
        .neverApplies();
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

/// The factor becomes an input, and the last thing that each term is multiplied
/// by. A kernel then sums each group first.
static Operation *scaleEachGroup(RewriterBase &rewriter,
                                 const FactorSum::Plan &plan) {
  linalg::LinalgOp op = plan.contraction;
  Location location = op.getLoc();
  rewriter.setInsertionPoint(op);
  SmallVector<Value> inputs = op.getDpsInputs();
  inputs.append({plan.factors, tensor::EmptyOp::create(rewriter, location,
                                                       ArrayRef(plan.groupSize),
                                                       rewriter.getI8Type())});
  unsigned loops = op.getNumLoops();
  auto maps =
      llvm::map_to_vector(op.getIndexingMapsArray(), [&](AffineMap map) {
        return splitLoop(map, loops - 1, plan.groupSize);
      });
  maps.insert(maps.end() - 1,
              {plan.map,
               AffineMap::get(loops + 1, 0, rewriter.getAffineDimExpr(loops))});
  Combiner sum = *findCombiner(op, /*reassociate=*/true);
  Value sums = createGeneric(
      rewriter, location, inputs, op.getDpsInits()[0], maps,
      [&](OpBuilder &builder, ValueRange arguments) -> Value {
        IRMapping mapping;
        mapping.map(op.getBlock()->getArguments(), arguments);
        for (Operation &inner : op.getBlock()->without_terminator())
          if (&inner != sum.op)
            builder.clone(inner, mapping);
        auto term =
            arith::MulFOp::create(builder, location, mapping.lookup(sum.term),
                                  arguments[op.getNumDpsInputs()]);
        term->setDiscardableAttr(groupFactorName, builder.getUnitAttr());
        return arith::AddFOp::create(builder, location, arguments.back(), term);
      });
  replaceAndPrune(rewriter, op, sums);
  return sums.getDefiningOp();
}

void FactorSum::commit(Plan &plan, RewriterBase &rewriter, Produced &produced) {
  makeGeneric(rewriter, plan.product->getParentOp());
  rewriter.replaceOp(plan.product, plan.kept);
  if (plan.groupSize)
    return produced.add(0, scaleEachGroup(rewriter, plan));
  Value sums = plan.contraction->getResult(0);
  rewriter.setInsertionPointAfter(plan.contraction);
  // A softmax of no elements has an infinite scale, and the sum no terms.
  Nest nest(plan.contraction);
  AffineExpr terms = nest.space.constant(1);
  for (AffineExpr loop : nest.members[0].getReductionLoops())
    terms = terms * nest.space.getCount(loop);
  Location location = sums.getLoc();
  Value isEmpty;
  if (getStatic(terms) <= 0)
    isEmpty = arith::CmpIOp::create(
        rewriter, location, arith::CmpIPredicate::eq,
        nest.space.buildValue(rewriter, location, terms),
        arith::ConstantIndexOp::create(rewriter, location, 0));
  AffineMap same = rewriter.getMultiDimIdentityMap(plan.map.getNumDims());
  Operation *scaled =
      createGeneric(
          rewriter, sums.getLoc(), {sums, plan.factors},
          createEmptyAs(rewriter, sums, getElementTypeOrSelf(sums)),
          {same, plan.map, same},
          [&](OpBuilder &builder, ValueRange values) {
            Value factor = values[1];
            if (isEmpty)
              factor = arith::SelectOp::create(
                  builder, location, isEmpty,
                  arith::ConstantOp::create(
                      builder, location, builder.getOneAttr(factor.getType())),
                  factor);
            return arith::MulFOp::create(builder, location, values[0], factor);
          })
          .getDefiningOp();
  rewriter.replaceUsesWithIf(sums, scaled->getResult(0), [&](OpOperand &use) {
    return use.getOwner() != scaled && !isa<tensor::DimOp>(use.getOwner());
  });
  produced.add(0, scaled);
}

} // namespace tenon::cpu
