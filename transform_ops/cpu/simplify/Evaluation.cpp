#include "tenon/transform_ops/cpu/simplify/Evaluation.h"

#include "mlir/IR/DialectResourceBlobManager.h"
#include "tenon/transform_ops/cpu/nest/Views.h"

using namespace mlir;

namespace tenon::cpu {

constexpr size_t resourceAlignment = 64;

static Verdict<Evaluation::Source>
findSource(OpOperand &operand, const Indices &loops, IndexSpace &space) {
  Evaluation::Source source{ConstantReader::find(operand.get()), 0, {}};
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

Verdict<Evaluation> Evaluation::plan(linalg::LinalgOp op, Value wanted) {
  if (op->getNumResults() != 1 || op.hasDynamicShape() ||
      llvm::is_contained(op.getStaticLoopRanges(), 0))
    return refuse("the op needs one result, and static sizes that are not 0");
  Verdict<ScalarProgram> program = ScalarProgram::compile(op, wanted);
  if (program.isRefused())
    return program.takeRefusal();
  Evaluation evaluation(op, std::move(*program));
  IndexSpace space(op.getContext());
  Indices loops;
  for (int64_t size : op.getStaticLoopRanges())
    loops.push_back(space.addVariable(space.constant(size)));
  for (OpOperand &operand : op->getOpOperands()) {
    Verdict<Source> source =
        evaluation.program.reads(operand.getOperandNumber())
            ? findSource(operand, loops, space)
            : Source();
    if (source.isRefused())
      return source.takeRefusal();
    evaluation.sources.push_back(std::move(*source));
  }
  return evaluation;
}

uint64_t Evaluation::countOps() const {
  uint64_t count = program.size() + 1;
  for (int64_t size : op.getStaticLoopRanges())
    count = llvm::SaturatingMultiply<uint64_t>(count, size);
  return count;
}

int64_t Evaluation::getStoredBytes() const {
  int64_t most = 0;
  for (auto [source, type] : llvm::zip(sources, op->getOperandTypes()))
    if (source.constant)
      most = std::max(most, source.constant->size() * getElementBytes(type));
  return most;
}

void Evaluation::run(function_ref<void(Number)> take) {
  SmallVector<int64_t> places, sizes = op.getStaticLoopRanges();
  for (const Source &source : sources)
    places.push_back(source.offset);
  // From the outermost: the result's dimensions, and then the reductions.
  SmallVector<unsigned> order, reductions;
  int64_t results = 1, terms = 1;
  for (AffineExpr index : op.getIndexingMapsArray().back().getResults())
    if (auto loop = dyn_cast<AffineDimExpr>(index))
      results *= sizes[order.emplace_back(loop.getPosition())];
  op.getReductionDims(reductions);
  for (unsigned loop : reductions)
    terms *= sizes[order.emplace_back(loop)];
  auto move = [&](unsigned loop, int64_t steps) {
    program.loop(loop) += steps;
    for (auto [place, source] : llvm::zip(places, sources))
      place += source.constant ? steps * source.strides[loop] : 0;
  };
  unsigned init = places.size() - 1;
  while (results--) {
    for (int64_t term : llvm::seq(terms)) {
      for (unsigned operand : llvm::seq(init + (term == 0)))
        if (auto &constant = sources[operand].constant)
          program.argument(operand) = (*constant)[places[operand]];
      program.argument(init) = program.run();
      for (unsigned loop : llvm::reverse(order)) {
        move(loop, 1);
        if (program.loop(loop) < sizes[loop])
          break;
        move(loop, -sizes[loop]);
      }
    }
    take(program.argument(init));
  }
}

AsmResourceBlob allocateElements(RankedTensorType type) {
  return HeapAsmResourceBlob::allocate(
      type.getNumElements() * getElementBytes(type), resourceAlignment);
}

TypedAttr toConstant(RankedTensorType type, AsmResourceBlob elements) {
  if (type.getElementType().isInteger(1))
    return DenseElementsAttr::get(type, elements.getDataAs<bool>());
  if (static_cast<int64_t>(elements.getData().size()) <= smallConstantBytes ||
      type.getElementType().isIndex())
    return DenseElementsAttr::getFromRawBuffer(type, elements.getData());
  return DenseResourceElementsAttr::get(type, "computed", std::move(elements));
}

} // namespace tenon::cpu
