#include "tenon/transform_ops/cpu/nest/Views.h"

#include "mlir/Dialect/Linalg/Utils/Utils.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;

namespace tenon::cpu {

static bool isOnPlainTensors(Operation *op) {
  auto isPlain = [](Type type) {
    auto tensor = dyn_cast<RankedTensorType>(type);
    return !isa<ShapedType>(type) || (tensor && !tensor.getEncoding());
  };
  return op->getNumResults() && llvm::all_of(op->getOperandTypes(), isPlain) &&
         llvm::all_of(op->getResultTypes(), isPlain);
}

static bool writesEachElementOnce(linalg::LinalgOp op, OpOperand &init) {
  SmallVector<utils::IteratorType> kinds = op.getIteratorTypesArray();
  llvm::SmallBitVector seen(kinds.size());
  for (auto [index, size] : llvm::zip(
           op.getMatchingIndexingMap(&init).getResults(), op.getShape(&init))) {
    auto loop = dyn_cast<AffineDimExpr>(index);
    if (loop ? seen[loop.getPosition()] : getStatic(index) != 0 || size != 1)
      return false;
    if (loop)
      seen.set(loop.getPosition());
  }
  return llvm::all_of(llvm::enumerate(kinds), [&](auto kind) {
    return seen[kind.index()] == linalg::isParallelIterator(kind.value());
  });
}

std::optional<Refusal> checkRegular(Operation *op) {
  auto structured = dyn_cast_if_present<linalg::LinalgOp>(op);
  if (!structured || !isOnPlainTensors(op))
    return refuse(
               "the op is not a linalg op on ranked tensors with no encoding")
        .neverApplies();
  for (OpOperand &init : structured.getDpsInitsMutable())
    if (!writesEachElementOnce(structured, init))
      return refuse("a result is not indexed by just the parallel loops, each "
                    "once");
  return std::nullopt;
}

linalg::LinalgOp asRegular(Operation *op) {
  auto structured = dyn_cast_if_present<linalg::LinalgOp>(op);
  return structured && !checkRegular(op) ? structured : nullptr;
}

Indices findLoops(const Access &result, const IndexSpace &space) {
  auto op = cast<linalg::LinalgOp>(result.getProducer());
  Indices loops(op.getNumLoops());
  AffineMap map =
      op.getIndexingMapMatchingResult(cast<OpResult>(result.tensor));
  for (auto [written, index] : llvm::zip(map.getResults(), result.indices))
    if (auto loop = dyn_cast<AffineDimExpr>(written))
      loops[loop.getPosition()] = space.simplify(index);
  return loops;
}

Access accessOperand(OpOperand &operand, ArrayRef<AffineExpr> loops,
                     const IndexSpace &space) {
  Access access{operand.get(), {}};
  auto op = cast<linalg::LinalgOp>(operand.getOwner());
  for (AffineExpr index : op.getMatchingIndexingMap(&operand).getResults())
    access.indices.push_back(space.simplify(index.replaceDims(loops)));
  return access;
}

bool isReadByBody(OpOperand &operand) {
  Block *body = cast<linalg::LinalgOp>(operand.getOwner()).getBlock();
  return operand.getOperandNumber() < body->getNumArguments() &&
         !body->getArgument(operand.getOperandNumber()).use_empty();
}

bool isReshape(Operation *op) {
  return isa_and_present<tensor::ExpandShapeOp, tensor::CollapseShapeOp,
                         tensor::CastOp>(op) &&
         isOnPlainTensors(op);
}

static bool hasWholeTiles(linalg::PackOp pack) {
  return llvm::all_of(
      llvm::zip(pack.getInnerDimsPos(), pack.getStaticInnerTiles()),
      [&](auto tiled) {
        auto [dimension, tile] = tiled;
        int64_t size = pack.getSourceType().getDimSize(dimension);
        return tile > 0 && (!pack.getPaddingValue() ||
                            (ShapedType::isStatic(size) && size % tile == 0));
      });
}

bool isView(Operation *op) {
  if (!op || !isOnPlainTensors(op))
    return false;
  if (auto pack = dyn_cast<linalg::PackOp>(op))
    return hasWholeTiles(pack);
  if (auto unpack = dyn_cast<linalg::UnPackOp>(op))
    return unpack.getInnerTiles().empty();
  if (auto copy = dyn_cast<linalg::LinalgOp>(op)) {
    Block *body = copy.getBlock();
    return copy.isSingleInputOutput() && llvm::hasSingleElement(*body) &&
           body->front().getOperand(0) == body->getArgument(0) &&
           copy.getNumReductionLoops() == 0 && asRegular(op);
  }
  return isReshape(op) || isa<tensor::ExtractSliceOp>(op);
}

static Indices unslice(tensor::ExtractSliceOp slice,
                       ArrayRef<AffineExpr> indices, IndexSpace &space) {
  Indices source;
  llvm::SmallBitVector dropped = slice.getDroppedDims();
  for (auto [dimension, offset, stride] :
       llvm::enumerate(slice.getMixedOffsets(), slice.getMixedStrides())) {
    source.push_back(space.get(offset));
    if (!dropped[dimension])
      source.back() =
          source.back() + indices.consume_front() * space.get(stride);
  }
  return source;
}

static Indices unexpand(tensor::ExpandShapeOp expand,
                        ArrayRef<AffineExpr> indices, IndexSpace &space) {
  Indices source;
  for (ReassociationIndices &group : expand.getReassociationIndices()) {
    source.push_back(space.constant(0));
    for (int64_t part : group)
      source.back() =
          space.simplify(source.back()) * space.getSize(expand, part) +
          indices[part];
  }
  return source;
}

static Indices uncollapse(tensor::CollapseShapeOp collapse,
                          ArrayRef<AffineExpr> indices, IndexSpace &space) {
  RankedTensorType type = collapse.getSrcType();
  Indices source(type.getRank(), space.constant(0));
  for (auto [group, index] :
       llvm::zip(collapse.getReassociationIndices(), indices)) {
    llvm::erase_if(group, [&](int64_t d) { return type.getDimSize(d) == 1; });
    AffineExpr rest = index;
    for (int64_t part : llvm::reverse(group)) {
      AffineExpr size = space.getSize(collapse.getSrc(), part);
      // A tensor with no elements is never read.
      bool isLast = part == group.front() || getStatic(size) == 0;
      source[part] = isLast ? rest : rest % size;
      rest = isLast ? rest : rest.floorDiv(size);
    }
  }
  return source;
}

static Indices toPacked(linalg::UnPackOp unpack, Indices outer) {
  Indices inner;
  for (auto [dimension, tile] :
       llvm::zip(unpack.getInnerDimsPos(), unpack.getStaticInnerTiles())) {
    inner.push_back(outer[dimension] % tile);
    outer[dimension] = outer[dimension].floorDiv(tile);
  }
  if (!unpack.getOuterDimsPerm().empty())
    applyPermutationToVector(outer, unpack.getOuterDimsPerm());
  outer.append(inner);
  return outer;
}

static Indices toUnpacked(linalg::PackOp pack, ArrayRef<AffineExpr> packed) {
  Indices source(packed.take_front(pack.getSourceRank()));
  if (!pack.getOuterDimsPerm().empty())
    applyPermutationToVector(source,
                             invertPermutationVector(pack.getOuterDimsPerm()));
  for (auto [dimension, tile, inner] :
       llvm::zip(pack.getInnerDimsPos(), pack.getStaticInnerTiles(),
                 packed.drop_front(source.size())))
    source[dimension] = source[dimension] * tile + inner;
  return source;
}

Access stepThroughView(const Access &access, IndexSpace &space) {
  Operation *op = access.getProducer();
  if (isa<linalg::LinalgOp>(op))
    return accessOperand(op->getOpOperand(0), findLoops(access, space), space);
  Indices indices = access.indices;
  if (auto slice = dyn_cast<tensor::ExtractSliceOp>(op))
    indices = unslice(slice, access.indices, space);
  else if (auto expand = dyn_cast<tensor::ExpandShapeOp>(op))
    indices = unexpand(expand, access.indices, space);
  else if (auto collapse = dyn_cast<tensor::CollapseShapeOp>(op))
    indices = uncollapse(collapse, access.indices, space);
  else if (auto unpack = dyn_cast<linalg::UnPackOp>(op))
    indices = toPacked(unpack, access.indices);
  else if (auto pack = dyn_cast<linalg::PackOp>(op))
    indices = toUnpacked(pack, access.indices);
  return {op->getOperand(0), space.substitute(indices, Substitution())};
}

bool isPiecewise(Operation *op) {
  auto pad = dyn_cast_if_present<tensor::PadOp>(op);
  return (pad ? pad.getConstantPaddingValue() && !pad.getNofold() &&
                    isMemoryEffectFree(pad)
              : isa_and_present<tensor::ConcatOp>(op)) &&
         isOnPlainTensors(op);
}

Indices findSeams(Operation *op, unsigned dimension, IndexSpace &space) {
  if (auto pad = dyn_cast<tensor::PadOp>(op)) {
    AffineExpr low = space.get(pad.getMixedLowPad()[dimension]);
    if (getStatic(low) == 0 && isZeroInteger(pad.getMixedHighPad()[dimension]))
      return {};
    return {low,
            space.simplify(low + space.getSize(pad.getSource(), dimension))};
  }
  auto concat = cast<tensor::ConcatOp>(op);
  Indices seams;
  AffineExpr end = space.constant(0);
  if (dimension == concat.getDim())
    for (Value input : concat.getInputs().drop_back())
      seams.push_back(
          end = space.simplify(end + space.getSize(input, dimension)));
  return seams;
}

Access stepIntoInput(const Access &access, unsigned input, IndexSpace &space) {
  Operation *op = access.getProducer();
  Access source{op->getOperand(input), access.indices};
  unsigned piece = isa<tensor::PadOp>(op) ? 1 : input;
  for (auto [dimension, index] : llvm::enumerate(source.indices))
    if (Indices seams = findSeams(op, dimension, space);
        piece && !seams.empty())
      index = space.simplify(index - seams[piece - 1]);
  return source;
}

Motion findMotion(const Access &access, AffineExpr variable, int64_t lanes,
                  IndexSpace &space) {
  if (!dependsOn(access.indices, variable))
    return Motion::None;
  AffineExpr lane =
      space.addVariable(space.constant(std::max<int64_t>(lanes, 2)));
  AffineExpr group =
      space.addVariable(space.constant(IndexSpace::Range::unbounded));
  Indices indices = space.substitute(
      access.indices, {{variable, group * space.getCount(lane) + lane}});
  ArrayRef<int64_t> shape =
      cast<ShapedType>(access.tensor.getType()).getShape();
  while (indices.size() > 1 && shape[indices.size() - 1] == 1)
    indices.pop_back();
  if (!dependsOn(indices, lane))
    return Motion::None;
  return space.getSlope(indices.back(), lane) == 1 &&
                 !dependsOn(ArrayRef(indices).drop_back(), lane)
             ? Motion::Contiguous
             : Motion::Strided;
}

} // namespace tenon::cpu
