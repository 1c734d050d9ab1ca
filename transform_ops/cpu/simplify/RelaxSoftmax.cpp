#include "tenon/transform_ops/cpu/simplify/RelaxSoftmax.h"

#include "mlir/IR/Matchers.h"
#include "tenon/transform_ops/cpu/nest/Combiner.h"
#include "tenon/transform_ops/cpu/nest/Replacement.h"
#include "tenon/transform_ops/cpu/simplify/ConstantReader.h"
#include "tenon/transform_ops/cpu/simplify/FactorSum.h"
#include "tenon/transform_ops/cpu/simplify/NewOps.h"

using namespace mlir;

namespace tenon::cpu {

/// What `approximate_math` takes as a promise.
constexpr llvm::StringLiteral atMostZeroName = "tenon.at_most_zero";
constexpr int maxSteps = 16;

namespace {

/// A value in a linalg op's body, at one point of its loops.
struct Scalar {
  Value value;
  Indices loops;
};

/// Follows scalars from one body to another, and notes who else could see them.
class Tracer {
public:
  explicit Tracer(MLIRContext *context) : space(context) {}

  /// Gives each loop that has no expression a variable.
  Indices complete(linalg::LinalgOp op, Indices loops);
  /// The stored element that a body's argument is; null for another scalar.
  Access findElement(const Scalar &scalar);
  /// Goes back through arguments to an op in an elementwise body.
  Scalar findDefinition(Scalar scalar);
  /// The terms of the reduction that gives `element`, if `Ops` combine them.
  template <typename... Ops>
  Access findTerms(const Access &element, Operation *&combining);
  /// Whether `terms`, as the loops in `own` run, are
  /// the whole row through `element`.
  bool isRowOf(const Access &terms, const Access &element, const Indices &own);

  IndexSpace space;
  /// The reduction loops of the last `findTerms`.
  Indices reduced;
  /// The element that `findMaximum` found the maximum to be subtracted from.
  Access minuend;
  /// Whether all that was passed has no other reader.
  bool isPrivate = true;
};

} // namespace

Indices Tracer::complete(linalg::LinalgOp op, Indices loops) {
  loops.resize(op.getNumLoops());
  reduced.clear();
  for (auto [position, loop] : llvm::enumerate(loops))
    if (!loop)
      reduced.push_back(loop =
                            space.addVariable(space.getLoopSize(op, position)));
  return loops;
}

Access Tracer::findElement(const Scalar &scalar) {
  auto argument = dyn_cast<BlockArgument>(scalar.value);
  Operation *op = argument ? argument.getOwner()->getParentOp() : nullptr;
  if (!asRegular(op) || op->getNumOperands() <= argument.getArgNumber() ||
      scalar.loops.size() != cast<linalg::LinalgOp>(op).getNumLoops())
    return {};
  isPrivate &= argument.hasOneUse();
  Access access = accessOperand(op->getOpOperand(argument.getArgNumber()),
                                scalar.loops, space);
  for (int step = 0; step < maxSteps && isView(access.getProducer()); ++step) {
    isPrivate &= countReads(access.getProducer(), 2) == 1;
    access = stepThroughView(access, space);
  }
  return access;
}

Scalar Tracer::findDefinition(Scalar scalar) {
  for (int step = 0; step < maxSteps && !scalar.value.getDefiningOp(); ++step) {
    Access element = findElement(scalar);
    linalg::LinalgOp op =
        element.tensor ? asRegular(element.getProducer()) : nullptr;
    if (!op || op.getNumReductionLoops() || op->getNumResults() != 1)
      return element.tensor && element.indices.empty()
                 ? Scalar{element.tensor, {}}
                 : scalar;
    isPrivate &= countReads(op, 2) == 1;
    scalar = {op.getBlock()->getTerminator()->getOperand(0),
              findLoops(element, space)};
  }
  isPrivate &= scalar.value.hasOneUse();
  return scalar;
}

template <typename... Ops>
Access Tracer::findTerms(const Access &element, Operation *&combining) {
  linalg::LinalgOp op =
      element.tensor ? asRegular(element.getProducer()) : nullptr;
  if (!op || !op.getNumReductionLoops())
    return {};
  Verdict<Combiner> combiner = findCombiner(op, /*reassociate=*/true);
  if (combiner.isRefused() || !isa<Ops...>(combiner->op))
    return {};
  combining = combiner->op;
  isPrivate &= countReads(op, 2) == 1;
  // Others read the terms too, which is fine: they do not change.
  bool wasPrivate = isPrivate;
  Access terms =
      findElement({combiner->term, complete(op, findLoops(element, space))});
  isPrivate = wasPrivate;
  return terms;
}

bool Tracer::isRowOf(const Access &terms, const Access &element,
                     const Indices &own) {
  if (!terms.tensor || terms.tensor != element.tensor)
    return false;
  size_t whole = 0;
  for (auto [dimension, index] : llvm::enumerate(terms.indices)) {
    if (llvm::is_contained(own, index) &&
        llvm::count(terms.indices, index) == 1 &&
        space.getCount(index) == space.getSize(terms.tensor, dimension))
      ++whole;
    else if (index != element.indices[dimension])
      return false;
  }
  return whole == own.size();
}

static std::optional<APFloat> findStart(Operation *combining) {
  Value start = findViewed(combining->getParentOp()->getOperands().back());
  APFloat number(0.0);
  return matchPattern(start, m_ConstantFloat(&number)) ? std::optional(number)
                                                       : std::nullopt;
}

/// The maximum that `power` subtracts from an element of the row, as an element
/// of the reduction's result.
static Access findMaximum(Tracer &tracer, const Scalar &power,
                          Operation *&combining) {
  Scalar difference = tracer.findDefinition(
      {power.value.getDefiningOp()->getOperand(0), power.loops});
  auto subtraction = difference.value.getDefiningOp<arith::SubFOp>();
  if (!subtraction || !asRegular(subtraction->getParentOp()))
    return {};
  Access maximum = tracer.findElement({subtraction.getRhs(), difference.loops});
  Access terms =
      tracer.findTerms<arith::MaximumFOp, arith::MaxNumFOp>(maximum, combining);
  bool wasPrivate = tracer.isPrivate;
  tracer.minuend = tracer.findElement({subtraction.getLhs(), difference.loops});
  tracer.isPrivate = wasPrivate;
  return tracer.isRowOf(terms, tracer.minuend, tracer.reduced) ? maximum
                                                               : Access();
}

/// The linalg operands that read the tensor, through reshapes; nothing if any
/// other op does.
static bool findReaders(Value tensor, SmallVectorImpl<OpOperand *> &readers,
                        int depth = 0) {
  for (OpOperand &use : tensor.getUses()) {
    Operation *user = use.getOwner();
    if (asRegular(user) && readers.size() < 2)
      readers.push_back(&use);
    else if (!isa<tensor::DimOp>(user) &&
             (!isReshape(user) || depth >= maxSteps ||
              !findReaders(user->getResult(0), readers, depth + 1)))
      return false;
  }
  return true;
}

/// Fills in the rest of the plan if the powers are only divided by their sum.
static void findNormalization(RelaxSoftmax::Plan &plan, bool reciprocal) {
  Operation *powers = plan.power->getParentOp();
  SmallVector<OpOperand *> readers;
  if (powers->getNumResults() != 1 || !plan.power->hasOneUse() ||
      !isa<linalg::YieldOp>(*plan.power->user_begin()) ||
      !findReaders(powers->getResult(0), readers) || readers.size() != 2)
    return;
  OpOperand *reader = readers[cast<linalg::LinalgOp>(readers[0]->getOwner())
                                  .getNumReductionLoops() > 0];
  auto last = cast<linalg::LinalgOp>(reader->getOwner());
  if (!isReadByBody(*reader) || last.getNumReductionLoops())
    return;
  Value numerator = last.getMatchingBlockArgument(reader);
  Operation *scaling = *numerator.user_begin();
  bool divides =
      isa<arith::DivFOp>(scaling) && scaling->getOperand(0) == numerator;
  if (!numerator.hasOneUse() || scaling->getParentOp() != last ||
      !(divides || isa<arith::MulFOp>(scaling)))
    return;

  Tracer tracer(last.getContext());
  Indices loops = tracer.complete(last, {});
  Access element = tracer.findElement({numerator, loops});
  tracer.isPrivate = true;
  Scalar divisor{scaling->getOperand(scaling->getOperand(0) == numerator),
                 loops};
  Operation *reciprocals = nullptr;
  if (!divides) {
    divisor = tracer.findDefinition(divisor);
    auto inverse = divisor.value.getDefiningOp<arith::DivFOp>();
    if (!inverse || !asRegular(inverse->getParentOp()))
      return;
    divisor.value = inverse.getRhs();
    if (inverse->getParentOp() != last &&
        isa<linalg::YieldOp>(*inverse->user_begin()) &&
        matchPattern(inverse.getLhs(), m_OneFloat()))
      reciprocals = inverse->getParentOp();
  }
  Operation *adding = nullptr, *maximum = nullptr;
  Access terms =
      tracer.findTerms<arith::AddFOp>(tracer.findElement(divisor), adding);
  Indices summed = tracer.reduced;
  if (element.getProducer() != powers ||
      !tracer.isRowOf(terms, element, summed))
    return;
  // The sum and the maximum must run over the same row.
  Access largest = findMaximum(
      tracer, {plan.power, findLoops(terms, tracer.space)}, maximum);
  if (!largest.tensor || !tracer.isPrivate ||
      tracer.reduced.size() != summed.size() ||
      !tracer.isRowOf(tracer.minuend, tracer.minuend, summed) ||
      llvm::any_of(summed,
                   [&](auto loop) { return dependsOn(largest.indices, loop); }))
    return;
  std::optional<APFloat> least = findStart(maximum), zero = findStart(adding);
  if (!least || !least->isNegative() ||
      !(least->isInfinity() || least->isLargest()))
    return;
  plan.maximum = isa<arith::MaximumFOp>(maximum) ? maximum : nullptr;
  // The sum is then at least 1, and its reciprocal a normal number.
  if (!zero || !zero->isZero())
    return;
  plan.reciprocals = reciprocals;
  if (reciprocal && divides &&
      numerator.getType().getIntOrFloatBitWidth() >= 32) {
    plan.division = scaling;
    plan.sum = cast<linalg::LinalgOp>(adding->getParentOp());
  }
}

Verdict<RelaxSoftmax::Plan> RelaxSoftmax::analyze(Operation *target,
                                                  const Options &options) {
  linalg::LinalgOp op = asRegular(target);
  if (!op || !isCandidate(op, options))
    return refuse("the target is not a linalg op on tensors with a math.exp")
        .neverApplies();
  Plan plan{*op.getBlock()->getOps<math::ExpOp>().begin()};
  Tracer tracer(op.getContext());
  Operation *maximum = nullptr;
  if (!findMaximum(tracer, {plan.power, tracer.complete(op, {})}, maximum)
           .tensor)
    return refuse("the exponent is not an element less the maximum of its row")
        .note(plan.power, "the power is here");
  if (!op.getNumReductionLoops())
    findNormalization(plan, options.reciprocal);
  return plan;
}

void RelaxSoftmax::commit(Plan &plan, RewriterBase &rewriter, Produced &) {
  rewriter.modifyOpInPlace(plan.power, [&] {
    plan.power->setDiscardableAttr(atMostZeroName, rewriter.getUnitAttr());
  });
  if (plan.maximum) {
    makeGeneric(rewriter, plan.maximum->getParentOp());
    rewriter.setInsertionPoint(plan.maximum);
    rewriter.replaceOpWithNewOp<arith::MaxNumFOp>(plan.maximum,
                                                  plan.maximum->getOperands());
  }
  auto markScale = [&](Operation *op) {
    rewriter.modifyOpInPlace(op, [&] {
      op->setDiscardableAttr(softmaxScaleName, rewriter.getUnitAttr());
    });
  };
  if (plan.reciprocals)
    markScale(plan.reciprocals);
  if (!plan.division)
    return;
  makeGeneric(rewriter, plan.division->getParentOp());
  rewriter.setInsertionPoint(plan.division);
  rewriter.replaceOpWithNewOp<arith::MulFOp>(plan.division,
                                             plan.division->getOperands());
  rewriter.setInsertionPointAfter(plan.sum);
  Value sum = plan.sum->getResult(0);
  IndexSpace space(rewriter.getContext());
  auto inverse = linalg::ReciprocalOp::create(
      rewriter, sum.getLoc(), sum, createEmptyLike(rewriter, sum, space));
  markScale(inverse);
  rewriter.replaceUsesWithIf(sum, inverse.getResult(0), [&](OpOperand &use) {
    return use.getOwner() != inverse && !isa<tensor::DimOp>(use.getOwner());
  });
}

} // namespace tenon::cpu
