#include "tenon/transform_ops/cpu/simplify/GenericForm.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/IRMapping.h"
#include "tenon/transform_ops/cpu/nest/Replacement.h"

using namespace mlir;

namespace tenon::cpu {

constexpr int maxReshapes = 4;

GenericForm::GenericForm(linalg::LinalgOp op)
    : op(op), operands(op->getOperands()), maps(op.getIndexingMapsArray()),
      kinds(op.getIteratorTypesArray()) {
  for (unsigned loop : llvm::seq(op.getNumLoops()))
    loops.push_back(getAffineDimExpr(loop, op.getContext()));
}

void GenericForm::replaceLoops(ArrayRef<AffineExpr> newLoops, unsigned count) {
  SmallVector<utils::IteratorType> newKinds(count);
  for (auto [loop, kind] : llvm::zip(newLoops, kinds))
    if (auto kept = dyn_cast<AffineDimExpr>(loop))
      newKinds[kept.getPosition()] = kind;
  kinds = newKinds;
  loops.assign(newLoops.begin(), newLoops.end());
  for (AffineMap &map : maps)
    map = map.replaceDimsAndSymbols(newLoops, {}, count, 0);
}

static bool onlyAddsOnes(ArrayRef<ReassociationIndices> groups,
                         ArrayRef<int64_t> shape) {
  return llvm::all_of(groups, [&](const ReassociationIndices &group) {
    return llvm::count_if(group, [&](int64_t d) { return shape[d] != 1; }) <= 1;
  });
}

/// Undoes an expansion where it can.
static Value collapse(OpBuilder &builder, Value tensor,
                      ArrayRef<ReassociationIndices> groups) {
  auto type = cast<RankedTensorType>(tensor.getType());
  Type wanted = tensor::CollapseShapeOp::inferCollapsedType(type, groups);
  // Reshapes keep the order of the elements, so one size is decided by the
  // rest.
  Value source = tensor;
  for (int step = 0; step < maxReshapes && isReshape(source.getDefiningOp());
       ++step) {
    source = source.getDefiningOp()->getOperand(0);
    if (source.getType() == wanted &&
        cast<ShapedType>(wanted).getNumDynamicDims() <= 1 &&
        !llvm::is_contained(type.getShape(), 0))
      return source;
  }
  if (auto expand = tensor.getDefiningOp<tensor::ExpandShapeOp>()) {
    SmallVector<ReassociationIndices, 4> own = expand.getReassociationIndices();
    if (expand.getSrcType() == wanted &&
        (ArrayRef(own) == groups || (onlyAddsOnes(own, type.getShape()) &&
                                     onlyAddsOnes(groups, type.getShape()))))
      return expand.getSrc();
  }
  return tensor::CollapseShapeOp::create(builder, tensor.getLoc(), wanted,
                                         tensor, groups);
}

void GenericForm::collapseOperand(RewriterBase &rewriter, unsigned operand,
                                  ArrayRef<ReassociationIndices> groups,
                                  ArrayRef<AffineExpr> indices) {
  operands[operand] = collapse(rewriter, operands[operand], groups);
  if (auto reshape = operands[operand].getDefiningOp<tensor::CollapseShapeOp>();
      reshape && reshape.getSrc().getDefiningOp<tensor::EmptyOp>() &&
      reshape->use_empty()) {
    IndexSpace space(op.getContext());
    operands[operand] = createEmptyLike(rewriter, reshape, space);
    rewriter.eraseOp(reshape);
  }
  maps[operand] = AffineMap::get(kinds.size(), 0, indices, op.getContext());
  collapsed[operand].assign(groups.begin(), groups.end());
}

static Value expandLike(RewriterBase &rewriter, Value tensor, Value old,
                        ArrayRef<ReassociationIndices> groups) {
  IndexSpace space(rewriter.getContext());
  SmallVector<OpFoldResult> sizes;
  auto type = cast<RankedTensorType>(old.getType());
  for (int64_t d : llvm::seq(type.getRank())) {
    AffineExpr size = space.getSize(old, d);
    sizes.push_back(type.isDynamicDim(d)
                        ? space.buildValue(rewriter, old.getLoc(), size)
                        : space.build(rewriter, old.getLoc(), size));
  }
  return tensor::ExpandShapeOp::create(rewriter, old.getLoc(), type, tensor,
                                       groups, sizes);
}

/// A collapse that only undoes `expanded` gives way to its source.
static void cancelCollapses(RewriterBase &rewriter,
                            tensor::ExpandShapeOp expanded) {
  for (Operation *user : llvm::to_vector(expanded->getUsers())) {
    auto undo = dyn_cast<tensor::CollapseShapeOp>(user);
    if (undo && undo.getType() == expanded.getSrcType() &&
        (undo.getReassociation() == expanded.getReassociation() ||
         (undo.getType().getNumDynamicDims() <= 1 &&
          !llvm::is_contained(undo.getType().getShape(), 0))))
      rewriter.replaceOp(undo, expanded.getSrc());
  }
  if (expanded->use_empty())
    rewriter.eraseOp(expanded);
}

linalg::GenericOp GenericForm::replace(RewriterBase &rewriter) {
  size_t inputCount = op.getNumDpsInputs();
  SmallVector<Value> inputs, inits;
  SmallVector<AffineMap> keptMaps;
  for (auto [position, operand] : llvm::enumerate(operands))
    if (operand) {
      (position < inputCount ? inputs : inits).push_back(operand);
      keptMaps.push_back(maps[position]);
    }
  Location location = op.getLoc();
  auto generic = linalg::GenericOp::create(rewriter, location,
                                           ValueRange(inits).getTypes(), inputs,
                                           inits, keptMaps, kinds, nullptr);
  // A script may have marked the op.
  for (NamedAttribute attribute : op->getDiscardableAttrs())
    if (attribute.getName() !=
        linalg::LinalgDialect::kMemoizedIndexingMapsAttrName)
      generic->setDiscardableAttr(attribute.getName(), attribute.getValue());

  Block *old = op.getBlock(),
        *body = rewriter.createBlock(&generic.getRegion());
  IRMapping mapping;
  SmallVector<Value> yielded;
  for (auto [position, operand] : llvm::enumerate(operands)) {
    if (!operand)
      continue;
    Value argument = body->addArgument(getElementTypeOrSelf(operand), location);
    if (position < old->getNumArguments())
      mapping.map(old->getArgument(position), argument);
    if (position >= inputCount)
      yielded.push_back(
          old->getTerminator()->getOperand(position - inputCount));
  }
  for (Operation &inner : old->without_terminator()) {
    auto index = dyn_cast<linalg::IndexOp>(inner);
    if (dead.contains(&inner))
      continue;
    if (!index)
      rewriter.clone(inner, mapping);
    else if (auto loop = dyn_cast<AffineDimExpr>(loops[index.getDim()]))
      mapping.map(
          index.getResult(),
          linalg::IndexOp::create(rewriter, index.getLoc(), loop.getPosition())
              .getResult());
    else
      mapping.map(index.getResult(),
                  arith::ConstantIndexOp::create(rewriter, index.getLoc(), 0)
                      .getResult());
  }
  for (Value &value : yielded)
    value = mapping.lookupOrDefault(value);
  linalg::YieldOp::create(rewriter, location, yielded);

  rewriter.setInsertionPoint(op);
  SmallVector<Value> results;
  SmallVector<tensor::ExpandShapeOp> expansions;
  ValueRange made = generic.getResults();
  for (OpResult result : op->getResults()) {
    unsigned position = inputCount + result.getResultNumber();
    results.push_back(operands[position] ? made.front() : nullptr);
    made = made.drop_front(operands[position] ? 1 : 0);
    if (collapsed.contains(position) && !result.use_empty()) {
      results.back() =
          expandLike(rewriter, results.back(), result, collapsed[position]);
      expansions.push_back(
          results.back().getDefiningOp<tensor::ExpandShapeOp>());
    }
  }
  replaceAndPrune(rewriter, op, results);
  for (tensor::ExpandShapeOp expanded : expansions)
    cancelCollapses(rewriter, expanded);
  return generic;
}

} // namespace tenon::cpu
