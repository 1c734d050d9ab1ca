#include "tenon/transform_ops/cpu/convolution/ChannelConstants.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"
#include "tenon/transform_ops/cpu/nest/Replacement.h"
#include "tenon/transform_ops/cpu/nest/Views.h"
#include "tenon/transform_ops/cpu/simplify/ConstantReader.h"

using namespace mlir;

namespace tenon::cpu {

/// Two steps are a scale and a shift already.
constexpr int minFoldedSteps = 3;

static Verdict<linalg::GenericOp> findElementwise(Operation *target) {
  auto op = dyn_cast<linalg::GenericOp>(target);
  if (!op || !asRegular(op) || op.getNumReductionLoops())
    return refuse("the op is not an elementwise linalg.generic on tensors")
        .neverApplies();
  return op;
}

/// Gives the op one more input, and returns its argument.
static Value addInput(linalg::GenericOp op, Value tensor, AffineMap map) {
  unsigned position = op.getNumDpsInputs();
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  maps.insert(maps.begin() + position, map);
  op.getInputsMutable().append(tensor);
  op.setIndexingMapsAttr(Builder(op).getAffineMapArrayAttr(maps));
  return op.getBody()->insertArgument(position, getElementTypeOrSelf(tensor),
                                      op.getLoc());
}

/// Erases the unused ops of the body, and the constant inputs that only they
/// read.
static void dropUnused(RewriterBase &rewriter, linalg::GenericOp op) {
  Block *body = op.getBody();
  for (Operation &inner : llvm::make_early_inc_range(llvm::reverse(*body)))
    if (isOpTriviallyDead(&inner))
      rewriter.eraseOp(&inner);
  for (int64_t position : llvm::reverse(llvm::seq(op.getNumDpsInputs()))) {
    Value input = op.getInputs()[position];
    if (!body->getArgument(position).use_empty() ||
        !ConstantReader::find(input))
      continue;
    rewriter.modifyOpInPlace(op, [&] {
      SmallVector<AffineMap> maps = op.getIndexingMapsArray();
      maps.erase(maps.begin() + position);
      op.getInputsMutable().erase(position);
      op.setIndexingMapsAttr(rewriter.getAffineMapArrayAttr(maps));
      body->eraseArgument(position);
    });
    prune(rewriter, input.getDefiningOp());
  }
}

Verdict<HoistConstantWork::Plan> HoistConstantWork::analyze(Operation *target,
                                                            const Options &) {
  Verdict<linalg::GenericOp> found = findElementwise(target);
  if (found.isRefused())
    return found.takeRefusal();
  linalg::GenericOp op = *found;
  SmallVector<int64_t> sizes = op.getStaticLoopRanges();

  // The values that come from constants alone, with the loops that they follow.
  DenseMap<Value, llvm::SmallBitVector> constant;
  for (OpOperand *input : op.getDpsInputOperands()) {
    AffineMap map = op.getMatchingIndexingMap(input);
    if (!map.isProjectedPermutation(true) ||
        !ConstantReader::find(input->get()))
      continue;
    constant[op.getMatchingBlockArgument(input)] =
        getUnusedDimsBitVector(map).flip();
  }
  auto repeats = [&](const llvm::SmallBitVector &loops) {
    return llvm::any_of(llvm::enumerate(sizes), [&](auto size) {
      return size.value() != 1 && !loops[size.index()];
    });
  };
  for (Operation &inner : op.getBody()->without_terminator()) {
    llvm::SmallBitVector loops(sizes.size());
    bool isConstant =
        isa<arith::ArithDialect, math::MathDialect>(inner.getDialect()) &&
        inner.getNumResults() == 1 &&
        isa<FloatType>(inner.getResult(0).getType());
    for (Value operand : inner.getOperands())
      if (auto known = constant.find(operand); known != constant.end())
        loops |= known->second;
      else
        isConstant &= matchPattern(operand, m_Constant());
    if (isConstant && repeats(loops))
      constant[inner.getResult(0)] = loops;
  }

  Plan plan{op, {}};
  for (Operation &inner : op.getBody()->without_terminator()) {
    Value value = inner.getNumResults() ? inner.getResult(0) : nullptr;
    // A conversion alone would only make the stored constant wider.
    if (!constant.contains(value) || constant[value].none() ||
        isa<CastOpInterface>(inner) ||
        llvm::any_of(constant[value].set_bits(),
                     [&](unsigned loop) { return sizes[loop] <= 0; }))
      continue;
    if (llvm::any_of(value.getUsers(), [&](Operation *user) {
          return user->getNumResults() != 1 ||
                 !constant.contains(user->getResult(0));
        }))
      plan.hoisted.push_back({value, constant[value]});
  }
  if (plan.hoisted.empty())
    return refuse("the body repeats no float arithmetic on constant tensors");
  return plan;
}

static Value buildHoisted(RewriterBase &rewriter, linalg::GenericOp op,
                          const HoistConstantWork::Hoisted &hoisted) {
  SmallVector<int64_t> shape;
  for (unsigned loop : hoisted.loops.set_bits())
    shape.push_back(op.getStaticLoopRanges()[loop]);
  Value empty = tensor::EmptyOp::create(rewriter, op.getLoc(), shape,
                                        hoisted.value.getType());
  DenseSet<Value> needed{hoisted.value};
  SmallVector<Operation *> steps;
  for (Operation &inner : llvm::reverse(*op.getBody()))
    if (inner.getNumResults() && needed.contains(inner.getResult(0))) {
      needed.insert_range(inner.getOperands());
      steps.push_back(&inner);
    }

  SmallVector<Value> inputs, oldArguments;
  SmallVector<AffineMap> maps;
  for (OpOperand *input : op.getDpsInputOperands())
    if (Value argument = op.getMatchingBlockArgument(input);
        needed.contains(argument)) {
      inputs.push_back(input->get());
      oldArguments.push_back(argument);
      maps.push_back(
          compressDims(op.getMatchingIndexingMap(input), ~hoisted.loops));
    }
  maps.push_back(rewriter.getMultiDimIdentityMap(shape.size()));
  auto buildBody = [&](OpBuilder &builder, Location at, ValueRange arguments) {
    IRMapping mapping;
    mapping.map(oldArguments, arguments);
    for (Operation *step : llvm::reverse(steps))
      builder.clone(*step, mapping);
    linalg::YieldOp::create(builder, at, mapping.lookup(hoisted.value));
  };
  return linalg::GenericOp::create(
             rewriter, op.getLoc(), empty.getType(), inputs, empty, maps,
             SmallVector<utils::IteratorType>(shape.size(),
                                              utils::IteratorType::parallel),
             buildBody)
      .getResult(0);
}

void HoistConstantWork::commit(Plan &plan, RewriterBase &rewriter,
                               Produced &produced) {
  linalg::GenericOp op = plan.op;
  rewriter.setInsertionPoint(op);
  auto tensors = llvm::map_to_vector(plan.hoisted, [&](const Hoisted &hoisted) {
    return buildHoisted(rewriter, op, hoisted);
  });
  for (auto [hoisted, tensor] : llvm::zip(plan.hoisted, tensors)) {
    produced.add(0, tensor.getDefiningOp());
    AffineMap map = rewriter.getMultiDimIdentityMap(op.getNumLoops())
                        .dropResults(~hoisted.loops);
    rewriter.startOpModification(op);
    Value argument = addInput(op, tensor, map);
    rewriter.finalizeOpModification(op);
    rewriter.replaceAllUsesWith(hoisted.value, argument);
  }
  dropUnused(rewriter, op);
}

namespace {

/// Follows a value through sums and products with constants of one channel.
struct AffineChain {
  /// Returns whether `step` is one more, and then takes it in.
  bool extend(Operation *step);

  linalg::GenericOp op;
  Value first, last;
  AffineExpr channel = nullptr;
  SmallVector<double, 0> scale = {}, shift = {};
  int steps = 0;
};

} // namespace

bool AffineChain::extend(Operation *step) {
  if (!isa<arith::AddFOp, arith::SubFOp, arith::MulFOp, arith::DivFOp>(step))
    return false;
  bool isOnLeft = step->getOperand(0) == last;
  auto other = dyn_cast<BlockArgument>(step->getOperand(isOnLeft));
  if (!other || other == last || other.getOwner() != op.getBody() ||
      (!isOnLeft && isa<arith::SubFOp, arith::DivFOp>(step)))
    return false;
  OpOperand *input = op.getMatchingOpOperand(other);
  AffineMap map = op.getMatchingIndexingMap(input);
  if (!op.isDpsInput(input) || map.getNumResults() != 1 ||
      !isa<AffineDimExpr>(map.getResult(0)) ||
      (channel && map.getResult(0) != channel))
    return false;
  // Of all views, only reshapes are sure to keep the order of the elements.
  Value stored = input->get();
  while (isReshape(stored.getDefiningOp()))
    stored = stored.getDefiningOp()->getOperand(0);
  std::optional<ConstantReader> constant = ConstantReader::find(stored);
  int64_t size = op.getShape(input)[0];
  if (!constant || !stored.getDefiningOp<arith::ConstantOp>() || size <= 0 ||
      (constant->size() != size && constant->size() != 1) ||
      (channel && size != static_cast<int64_t>(scale.size())))
    return false;

  channel = map.getResult(0);
  scale.resize(size, 1);
  shift.resize(size, 0);
  for (int64_t position : llvm::seq(size)) {
    double number = (*constant)[constant->size() == 1 ? 0 : position].real;
    if (isa<arith::AddFOp, arith::SubFOp>(step)) {
      shift[position] += isa<arith::AddFOp>(step) ? number : -number;
      continue;
    }
    number = isa<arith::MulFOp>(step) ? number : 1 / number;
    scale[position] *= number;
    shift[position] *= number;
  }
  last = step->getResult(0);
  ++steps;
  return true;
}

/// Fails unless each keeps its precision in f32.
static LogicalResult narrow(ArrayRef<double> numbers,
                            SmallVectorImpl<APFloat> &narrowed) {
  for (double number : numbers) {
    narrowed.emplace_back(static_cast<float>(number));
    if (number != 0 && !narrowed.back().isNormal())
      return failure();
  }
  return success();
}

Verdict<FoldScaleAndShift::Plan>
FoldScaleAndShift::analyze(Operation *target, const Options &options) {
  Verdict<linalg::GenericOp> found = findElementwise(target);
  if (found.isRefused())
    return found.takeRefusal();
  for (Operation &inner : found->getBody()->without_terminator())
    for (Value first : inner.getOperands()) {
      AffineChain chain{*found, first, first};
      if (!first.getType().isF32() || !chain.extend(&inner))
        continue;
      while (chain.last.hasOneUse() &&
             chain.last.user_begin()->getBlock() == inner.getBlock() &&
             chain.extend(*chain.last.user_begin()))
        continue;
      if (chain.steps < minFoldedSteps)
        continue;
      if (!options.reassociate)
        return refuse("the results would round differently; set 'reassociate'");
      Plan plan{*found, first, chain.last, chain.channel, {}, {}};
      if (failed(narrow(chain.scale, plan.scale)) ||
          failed(narrow(chain.shift, plan.shift)))
        return refuse("a scale or a shift would be subnormal or not finite");
      return plan;
    }
  return refuse("no f32 value goes through {0} sums and products with "
                "constants of one dimension",
                minFoldedSteps)
      .neverApplies();
}

void FoldScaleAndShift::commit(Plan &plan, RewriterBase &rewriter, Produced &) {
  linalg::GenericOp op = plan.op;
  Location location = plan.last.getLoc();
  rewriter.setInsertionPoint(op);
  auto addConstant = [&](ArrayRef<APFloat> numbers) {
    auto type = RankedTensorType::get({static_cast<int64_t>(numbers.size())},
                                      plan.last.getType());
    Value constant = arith::ConstantOp::create(
        rewriter, location, DenseElementsAttr::get(type, numbers));
    return addInput(op, constant,
                    AffineMap::get(op.getNumLoops(), 0, plan.channel));
  };
  rewriter.startOpModification(op);
  Value scale = addConstant(plan.scale), shift = addConstant(plan.shift);
  rewriter.finalizeOpModification(op);

  rewriter.setInsertionPointAfterValue(plan.last);
  auto fused = arith::FastMathFlags::contract;
  Value product =
      arith::MulFOp::create(rewriter, location, plan.first, scale, fused);
  Value sum = arith::AddFOp::create(rewriter, location, product, shift, fused);
  rewriter.replaceAllUsesWith(plan.last, sum);
  dropUnused(rewriter, op);
}

} // namespace tenon::cpu
