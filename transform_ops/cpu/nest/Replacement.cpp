#include "tenon/transform_ops/cpu/nest/Replacement.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;

namespace tenon::cpu {

Value createEmpty(OpBuilder &builder, Location location,
                  ArrayRef<AffineExpr> sizes, Type element,
                  const IndexSpace &space) {
  auto built = llvm::map_to_vector(sizes, [&](AffineExpr size) {
    return space.build(builder, location, size);
  });
  return tensor::EmptyOp::create(builder, location, built, element);
}

Value createEmptyLike(OpBuilder &builder, Value tensor, IndexSpace &space) {
  auto type = cast<RankedTensorType>(tensor.getType());
  SmallVector<Value> sizes;
  for (int64_t dimension : llvm::seq(type.getRank()))
    if (type.isDynamicDim(dimension))
      sizes.push_back(space.buildValue(builder, tensor.getLoc(),
                                       space.getSize(tensor, dimension)));
  return tensor::EmptyOp::create(builder, tensor.getLoc(), type, sizes);
}

TypedAttr getHarmlessValue(Type element) {
  Builder builder(element.getContext());
  return isa<Float8E8M0FNUType>(element) ? builder.getOneAttr(element)
                                         : builder.getZeroAttr(element);
}

Value castTo(OpBuilder &builder, Value tensor, Type type) {
  return tensor.getType() == type
             ? tensor
             : tensor::CastOp::create(builder, tensor.getLoc(), type, tensor);
}

/// Null if there is nothing to keep.
static Value findDestination(const Nest &nest, Value tensor) {
  if (!nest.find(tensor.getDefiningOp()))
    return nullptr;
  for (size_t step = 0; step < 2 * Nest::maxMembers; ++step) {
    auto op = tensor.getDefiningOp<linalg::LinalgOp>();
    if (!op || !(nest.find(op) || isView(op)))
      break;
    tensor = op.getDpsInits()[cast<OpResult>(tensor).getResultNumber()];
  }
  // An empty tensor is made anew, so that each has one user to give way to.
  if (tensor.getDefiningOp<tensor::EmptyOp>() ||
      matchPattern(tensor, m_Constant()))
    return nullptr;
  Operation *source = tensor.getDefiningOp();
  while (nest.views.contains(source))
    source = source->getOperand(0).getDefiningOp();
  return nest.find(source) ? nullptr : tensor;
}

SmallVector<Value> createDestinations(OpBuilder &builder, const Nest &nest) {
  SmallVector<Value> destinations;
  for (const Access &result : nest.results) {
    Value kept = findDestination(nest, result.tensor);
    destinations.push_back(
        kept && !llvm::is_contained(destinations, kept)
            ? kept
            : createEmptyLike(builder, result.tensor, nest.space));
  }
  return destinations;
}

AffineExpr findSizeWithoutSource(tensor::DimOp query, IndexSpace &space) {
  AffineExpr size = space.get(query.getResult());
  bool needsSource = false;
  size.walk([&](AffineExpr part) {
    if (auto symbol = dyn_cast<AffineSymbolExpr>(part))
      needsSource |= llvm::is_contained<Value>({query.getSource(), query},
                                               space.getMeaning(symbol).first);
  });
  return needsSource ? nullptr : size;
}

static void answerSizeQueries(RewriterBase &rewriter, Operation *op) {
  OpBuilder::InsertionGuard guard(rewriter);
  for (Operation *user : llvm::to_vector(op->getUsers())) {
    IndexSpace space(op->getContext());
    rewriter.setInsertionPoint(user);
    if (AffineExpr size =
            findSizeWithoutSource(cast<tensor::DimOp>(user), space))
      rewriter.replaceOp(user,
                         space.buildValue(rewriter, user->getLoc(), size));
  }
}

/// The ops in `replaced` have had their assertions copied.
static void prune(RewriterBase &rewriter, Operation *first,
                  ArrayRef<Operation *> replaced) {
  SetVector<Operation *> unused;
  unused.insert(first);
  while (!unused.empty()) {
    Operation *op = unused.pop_back_val();
    if (countReads(op, 1) ||
        !(llvm::is_contained(replaced, op) || wouldOpBeTriviallyDead(op)))
      continue;
    for (Operation *query : op->getUsers())
      unused.remove(query);
    answerSizeQueries(rewriter, op);
    if (!op->use_empty())
      continue;
    op->walk([&](Operation *inner) {
      for (Value operand : inner->getOperands())
        if (Operation *producer = operand.getDefiningOp();
            producer && !op->isAncestor(producer))
          unused.insert(producer);
    });
    rewriter.eraseOp(op);
  }
}

void prune(RewriterBase &rewriter, Operation *op) {
  if (op)
    prune(rewriter, op, {});
}

static void replaceResults(RewriterBase &rewriter, Operation *op,
                           ValueRange replacements) {
  rewriter.setInsertionPoint(op);
  for (auto [result, replacement] : llvm::zip(op->getResults(), replacements))
    if (!result.use_empty())
      rewriter.replaceAllUsesWith(
          result, castTo(rewriter, replacement, result.getType()));
}

void replaceAndPrune(RewriterBase &rewriter, Operation *op,
                     ValueRange replacements) {
  replaceResults(rewriter, op, replacements);
  prune(rewriter, op, op);
}

void replaceNest(RewriterBase &rewriter, const Nest &nest,
                 ValueRange replacements) {
  replaceResults(rewriter, nest.root, replacements);
  prune(rewriter, nest.root,
        llvm::map_to_vector(nest.members, [](const Member &member) {
          return member.op.getOperation();
        }));
}

} // namespace tenon::cpu
