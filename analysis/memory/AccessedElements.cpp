#include "tenon/analysis/memory/AccessedElements.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "tenon/analysis/index/InBoundsIndex.h"
#include "tenon/analysis/memory/EnabledLanes.h"

using namespace mlir;

namespace tenon {

/// Longer chains of views are not followed.
constexpr unsigned maxViews = 64;

static bool keepsSubscripts(Operation *view) {
  return isa<memref::CastOp, memref::AssumeAlignmentOp,
             memref::DistinctObjectsOp>(view);
}

Value getPointerSource(Value memref) {
  for (unsigned count = 0; count < maxViews; ++count) {
    Operation *op = memref.getDefiningOp();
    if (!op || !(keepsSubscripts(op) ||
                 isa<memref::ReinterpretCastOp, memref::SubViewOp,
                     memref::ExtractStridedMetadataOp, memref::ExpandShapeOp,
                     memref::CollapseShapeOp, memref::TransposeOp>(op)))
      break;
    memref = op->getOperand(cast<OpResult>(memref).getResultNumber());
  }
  return memref;
}

bool isSameMemref(Value a, Value b) {
  auto first = a.getDefiningOp<memref::GetGlobalOp>();
  auto second = b.getDefiningOp<memref::GetGlobalOp>();
  return a == b ||
         (first && second && first.getNameAttr() == second.getNameAttr());
}

bool overlapsItself(MemRefType type) {
  SmallVector<int64_t> strides;
  int64_t offset;
  if (type.getLayout().isIdentity())
    return false;
  if (failed(type.getStridesAndOffset(strides, offset)))
    return !type.getLayout().getAffineMap().isPermutation();

  SmallVector<std::pair<int64_t, int64_t>> dims;
  for (auto [stride, size] : llvm::zip(strides, type.getShape()))
    if (!ShapedType::isDynamic(stride) && size != 1)
      dims.emplace_back(std::abs(stride),
                        ShapedType::isDynamic(size) ? 2 : size);
  llvm::sort(dims);
  LinearForm::Number reach(0);
  for (auto [stride, size] : dims) {
    if (reach >= stride)
      return true;
    reach += LinearForm::Number(stride) * (size - 1);
  }
  return false;
}

SmallVector<LinearForm, 2> getForms(const Subscripts &given,
                                    IndexAlgebra &algebra) {
  if (given.map)
    return algebra.of(given.map, given.operands);
  return llvm::map_to_vector<2>(given.operands,
                                [&](Value index) { return algebra.of(index); });
}

llvm::SmallBitVector getDroppedDims(Operation *subview) {
  auto view = cast<memref::SubViewOp>(subview);
  ArrayRef<int64_t> kept = view.getType().getShape();
  llvm::SmallBitVector dropped(view.getStaticSizes().size());
  for (auto [dim, size] : llvm::enumerate(view.getStaticSizes())) {
    if (size == 1 && (kept.empty() || kept.front() != 1))
      dropped.set(dim);
    else
      kept = kept.drop_front();
  }
  return dropped;
}

static void addBounds(AccessedElements &elements) {
  auto type = cast<MemRefType>(elements.base.getType());
  for (auto [subscript, size] :
       llvm::zip(elements.subscripts, type.getShape())) {
    elements.limits.push_back(subscript);
    // A piece of a vector that leaves its row may start past the row's end.
    bool mayOverrun = elements.mayLeaveRow && type.getRank() > 1 &&
                      &subscript == &elements.subscripts.back();
    if (!ShapedType::isDynamic(size) && !mayOverrun)
      elements.limits.push_back(LinearForm(size - 1) - subscript);
  }
}

static void addLanes(AccessedElements &elements, Operation *op,
                     VectorType vector, IndexAlgebra &algebra) {
  SmallVector<LinearForm, 2> lanes(vector.getRank());
  auto addLane = [&](unsigned vectorDim, unsigned memrefDim) {
    LinearForm lane = lanes[vectorDim] = algebra.makeLane();
    if (!vector.getScalableDims()[vectorDim])
      elements.limits.push_back(LinearForm(vector.getDimSize(vectorDim) - 1) -
                                lane);
    elements.subscripts[memrefDim] = elements.subscripts[memrefDim] + lane;
  };
  if (auto transfer = dyn_cast<VectorTransferOpInterface>(op)) {
    AffineMap map = transfer.getPermutationMap();
    for (auto [vectorDim, expr] : llvm::enumerate(map.getResults()))
      if (auto dim = dyn_cast<AffineDimExpr>(expr))
        addLane(vectorDim, dim.getPosition());
    return addBounds(elements);
  }
  Value mask = getLaneMask(op);
  elements.mayLeaveRow = !op->hasAttr(lanesInBoundsName);
  // A masked access may start out of bounds.
  if (elements.mayLeaveRow && !mask)
    addBounds(elements);
  unsigned rank = elements.subscripts.size();
  for (unsigned dim = 0; dim < vector.getRank(); ++dim)
    addLane(dim, rank - vector.getRank() + dim);
  if (!elements.mayLeaveRow)
    addBounds(elements);
  if (mask)
    addMaskLimits(mask, lanes, algebra, elements.limits);
}

using Forms = SmallVector<LinearForm, 2>;

static std::optional<Forms> throughSubview(memref::SubViewOp view,
                                           AccessedElements &elements,
                                           IndexAlgebra &algebra) {
  llvm::SmallBitVector dropped = getDroppedDims(view);
  // Only lanes that leave a dimension of size 1 can tell which one was kept.
  if (elements.mayLeaveRow && dropped.any() &&
      llvm::is_contained(view.getType().getShape(), 1))
    return std::nullopt;
  SmallVector<OpFoldResult> sizes = view.getMixedSizes();
  SmallVector<OpFoldResult> strides = view.getMixedStrides();
  const LinearForm *subscript = elements.subscripts.begin();
  Forms source;
  for (auto [dim, offset] : llvm::enumerate(view.getMixedOffsets())) {
    source.push_back(assumeInBounds(algebra.of(offset), view, algebra));
    if (dropped[dim])
      continue;
    if (!elements.mayLeaveRow)
      elements.limits.push_back(algebra.of(sizes[dim]) - 1 - *subscript);
    source.back() = source.back() +
                    algebra.multiply(*subscript++, algebra.of(strides[dim]));
  }
  return source;
}

static Forms throughExpand(memref::ExpandShapeOp view, const Forms &subscripts,
                           IndexAlgebra &algebra) {
  SmallVector<OpFoldResult> sizes = view.getMixedOutputShape();
  Forms source;
  for (const ReassociationIndices &group : view.getReassociationIndices()) {
    LinearForm joined;
    for (int64_t dim : group)
      joined =
          algebra.multiply(joined, algebra.of(sizes[dim])) + subscripts[dim];
    source.push_back(joined);
  }
  return source;
}

static std::optional<Forms> throughCollapse(memref::CollapseShapeOp view,
                                            const Forms &subscripts,
                                            IndexAlgebra &algebra) {
  ArrayRef<int64_t> shape = view.getSrcType().getShape();
  Forms source(shape.size());
  for (auto [group, subscript] :
       llvm::zip(view.getReassociationIndices(), subscripts)) {
    LinearForm rest = subscript;
    for (int64_t dim : llvm::reverse(ArrayRef(group).drop_front())) {
      if (shape[dim] <= 0)
        return std::nullopt;
      source[dim] = algebra.mod(rest, shape[dim]);
      rest = algebra.floorDiv(rest, shape[dim]);
    }
    source[group.front()] = rest;
  }
  return source;
}

/// The subscripts into the source of `view`, if they can be told.
static std::optional<Forms> throughView(Operation *view,
                                        AccessedElements &elements,
                                        IndexAlgebra &algebra) {
  if (keepsSubscripts(view))
    return elements.subscripts;
  if (auto subview = dyn_cast<memref::SubViewOp>(view))
    return throughSubview(subview, elements, algebra);
  if (auto expand = dyn_cast<memref::ExpandShapeOp>(view))
    return throughExpand(expand, elements.subscripts, algebra);
  if (auto collapse = dyn_cast<memref::CollapseShapeOp>(view))
    return throughCollapse(collapse, elements.subscripts, algebra);
  auto transpose = dyn_cast<memref::TransposeOp>(view);
  if (!transpose)
    return std::nullopt;
  Forms source(elements.subscripts.size());
  for (auto [dim, subscript] : llvm::enumerate(elements.subscripts))
    source[transpose.getPermutation().getDimPosition(dim)] = subscript;
  return source;
}

AccessedElements AccessedElements::of(const Access &access,
                                      IndexAlgebra &algebra) {
  AccessedElements elements;
  elements.base = access.memref;
  int64_t rank = cast<MemRefType>(access.memref.getType()).getRank();
  std::optional<Subscripts> given = Subscripts::of(access.op);
  if (given && given->vector && given->vector.getRank() > rank &&
      !isa<VectorTransferOpInterface>(access.op))
    given.reset();

  if (!given)
    for (int64_t dim = 0; dim < rank; ++dim)
      elements.subscripts.push_back(algebra.makeLane());
  else
    elements.subscripts = getForms(*given, algebra);
  if (auto gather = dyn_cast<vector::GatherOp>(access.op);
      gather && gather->hasAttr(lanesInBoundsName))
    for (int64_t dim = 0; dim + 1 < rank; ++dim)
      elements.subscripts[dim] = algebra.of(gather.getOffsets()[dim]);
  bool mayStartOutside = isa<VectorTransferOpInterface, vector::MaskedLoadOp,
                             vector::MaskedStoreOp>(access.op);
  for (LinearForm &subscript : elements.subscripts)
    subscript = assumeInBounds(subscript, mayStartOutside ? nullptr : access.op,
                               algebra);
  if (given && given->vector)
    addLanes(elements, access.op, given->vector, algebra);
  else
    addBounds(elements);
  addGuardLimits(access.op, algebra, elements.limits);
  addSpanLimits(access.op, elements.subscripts, algebra, elements.limits);

  for (unsigned count = 0; count < maxViews; ++count) {
    auto view = dyn_cast<OpResult>(elements.base);
    if (!view || view.getResultNumber() >= view.getOwner()->getNumOperands())
      break;
    Value source = view.getOwner()->getOperand(view.getResultNumber());
    if (!isa<MemRefType>(source.getType()))
      break;
    std::optional<Forms> subscripts =
        throughView(view.getOwner(), elements, algebra);
    if (!subscripts)
      break;
    elements.base = source;
    elements.subscripts = std::move(*subscripts);
  }
  return elements;
}

std::optional<LinearForm>
AccessedElements::getAddress(IndexAlgebra &algebra) const {
  SmallVector<int64_t> strides;
  int64_t offset;
  auto type = cast<MemRefType>(base.getType());
  if (failed(type.getStridesAndOffset(strides, offset)) ||
      llvm::any_of(strides, ShapedType::isDynamic))
    return std::nullopt;
  LinearForm address = offset;
  if (auto view = base.getDefiningOp<memref::ReinterpretCastOp>())
    address = algebra.of(view.getMixedOffsets().front());
  else if (ShapedType::isDynamic(offset))
    return std::nullopt;
  for (auto [subscript, stride] : llvm::zip(subscripts, strides))
    address = address + subscript * stride;
  return address;
}

} // namespace tenon
