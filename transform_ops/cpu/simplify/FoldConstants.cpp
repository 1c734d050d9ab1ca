#include "tenon/transform_ops/cpu/simplify/FoldConstants.h"

#include "mlir/IR/DialectResourceBlobManager.h"
#include "tenon/transform_ops/cpu/nest/Replacement.h"

using namespace mlir;

namespace tenon::cpu {

/// A result this small may be larger than what it is computed from.
constexpr int64_t smallBytes = 64 << 10;
constexpr size_t resourceAlignment = 64;

static bool isNeeded(OpOperand &operand) {
  auto op = cast<linalg::LinalgOp>(operand.getOwner());
  return isReadByBody(operand) ||
         (op.isDpsInit(&operand) && op.getNumReductionLoops());
}

bool FoldConstants::isCandidate(Operation *op, const Options &options) {
  return LinalgRule::isCandidate(op, options) && !isView(op) &&
         llvm::all_of(op->getOpOperands(), [](OpOperand &operand) {
           return !isNeeded(operand) ||
                  findViewed(operand.get()).getDefiningOp<arith::ConstantOp>();
         });
}

static Verdict<FoldConstants::Source>
findSource(OpOperand &operand, const Indices &loops, IndexSpace &space) {
  FoldConstants::Source source{ConstantReader::find(operand.get()), 0, {}};
  if (!source.constant)
    return refuse("an operand is not a constant with its data at hand")
        .note(operand.get().getLoc(), "it is defined here");
  Access access = accessOperand(operand, loops, space);
  for (Value constant = findViewed(access.tensor); access.tensor != constant;)
    access = stepThroughView(access, space);
  AffineExpr position = space.constant(0);
  if (source.constant->size() != 1)
    for (auto [index, size] :
         llvm::zip(access.indices,
                   cast<ShapedType>(access.tensor.getType()).getShape()))
      position = space.simplify(position * size + index);
  if (auto [min, max] = space.getRange(position);
      min < 0 || max >= source.constant->size())
    return refuse("a constant may be read out of its bounds");
  Substitution origin;
  for (AffineExpr loop : loops) {
    origin[loop] = space.constant(0);
    source.strides.push_back(
        space.getSlope(position, loop).value_or(ShapedType::kDynamic));
  }
  source.offset = getStatic(space.substitute(position, origin));
  if (ShapedType::isDynamic(source.offset) ||
      ShapedType::isDynamicShape(source.strides))
    return refuse("a constant is not read in regular steps");
  return source;
}

Verdict<FoldConstants::Plan> FoldConstants::analyze(Operation *target,
                                                    const Options &options) {
  if (std::optional<Refusal> refusal = checkRegular(target))
    return std::move(*refusal);
  auto op = cast<linalg::LinalgOp>(target);
  if (op->getNumResults() != 1 || op.hasDynamicShape() ||
      llvm::is_contained(op.getStaticLoopRanges(), 0))
    return refuse("the op needs one result, and static sizes that are not 0");
  for (Type type : op->getOperandTypes())
    if (!isNumberType(getElementTypeOrSelf(type)))
      return refuse("{0} is not computed at compile time",
                    getElementTypeOrSelf(type));
  Verdict<ScalarProgram> program = ScalarProgram::compile(op);
  if (program.isRefused())
    return program.takeRefusal();

  Plan plan{op, std::move(*program), {}, {}};
  IndexSpace space(op.getContext());
  Indices loops;
  uint64_t work = plan.program.size() + 1;
  for (int64_t size : op.getStaticLoopRanges()) {
    loops.push_back(space.addVariable(space.constant(size)));
    work = llvm::SaturatingMultiply<uint64_t>(work, size);
  }
  if (options.maxOps < 0 || work > static_cast<uint64_t>(options.maxOps))
    return refuse("it would take over {0} ops; raise 'max_ops'",
                  options.maxOps);
  int64_t storedBytes = smallBytes;
  for (OpOperand &operand : op->getOpOperands()) {
    Verdict<Source> source =
        isNeeded(operand) ? findSource(operand, loops, space) : Source();
    if (source.isRefused())
      return source.takeRefusal();
    if (source->constant)
      storedBytes =
          std::max(storedBytes, source->constant->size() *
                                    getElementBytes(operand.get().getType()));
    plan.sources.push_back(std::move(*source));
  }
  auto type = cast<ShapedType>(op->getResult(0).getType());
  if (type.getNumElements() * getElementBytes(type) > storedBytes)
    return refuse("the result would be larger than what it is computed from");
  for (AffineExpr index : op.getIndexingMapsArray().back().getResults())
    if (auto loop = dyn_cast<AffineDimExpr>(index))
      plan.loopOrder.push_back(loop.getPosition());
  SmallVector<unsigned> reductions;
  op.getReductionDims(reductions);
  plan.loopOrder.append(reductions);
  return plan;
}

static TypedAttr evaluate(FoldConstants::Plan &plan) {
  auto type = cast<RankedTensorType>(plan.op->getResult(0).getType());
  Type element = type.getElementType();
  int64_t bytes = getElementBytes(type);
  AsmResourceBlob blob = HeapAsmResourceBlob::allocate(
      type.getNumElements() * bytes, resourceAlignment);

  SmallVector<int64_t> places, sizes = plan.op.getStaticLoopRanges();
  for (const FoldConstants::Source &source : plan.sources)
    places.push_back(source.offset);
  auto move = [&](unsigned loop, int64_t steps) {
    plan.program.loop(loop) += steps;
    for (auto [place, source] : llvm::zip(places, plan.sources))
      place += source.constant ? steps * source.strides[loop] : 0;
  };
  int64_t terms = 1;
  for (unsigned loop :
       ArrayRef(plan.loopOrder).drop_front(plan.op.getNumParallelLoops()))
    terms *= sizes[loop];
  unsigned init = places.size() - 1;
  for (int64_t position : llvm::seq(type.getNumElements())) {
    for (int64_t term : llvm::seq(terms)) {
      for (unsigned operand : llvm::seq(init + (term == 0)))
        if (auto &constant = plan.sources[operand].constant)
          plan.program.argument(operand) = (*constant)[places[operand]];
      plan.program.argument(init) = plan.program.run();
      for (unsigned loop : llvm::reverse(plan.loopOrder)) {
        move(loop, 1);
        if (plan.program.loop(loop) < sizes[loop])
          break;
        move(loop, -sizes[loop]);
      }
    }
    uint64_t bits = toBits(plan.program.argument(init), element);
    std::memcpy(&blob.getMutableData()[position * bytes], &bits, bytes);
  }
  if (element.isInteger(1))
    return DenseElementsAttr::get(type, blob.getDataAs<bool>());
  if (static_cast<int64_t>(blob.getData().size()) <= smallBytes ||
      element.isIndex())
    return DenseElementsAttr::getFromRawBuffer(type, blob.getData());
  return DenseResourceElementsAttr::get(type, "computed", std::move(blob));
}

void FoldConstants::commit(Plan &plan, RewriterBase &rewriter,
                           Produced &produced) {
  rewriter.setInsertionPoint(plan.op);
  auto constant =
      arith::ConstantOp::create(rewriter, plan.op.getLoc(), evaluate(plan));
  produced.add(0, constant);
  replaceAndPrune(rewriter, plan.op, constant.getResult());
}

} // namespace tenon::cpu
