#include "tenon/transform_ops/layout/PackLowering.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "tenon/transform_ops/layout/ConstantBytes.h"
#include "tenon/transform_ops/layout/OpReplacement.h"
#include "tenon/transform_ops/layout/PackViews.h"
#include "tenon/transform_ops/layout/TensorShapes.h"

using namespace mlir;

namespace tenon {

linalg::GenericOp PackLowering::makeEditable(Operation *op) {
  if (editable.contains(op))
    return cast<linalg::GenericOp>(op);
  auto structured = cast<linalg::LinalgOp>(op);
  rewriter.setInsertionPoint(op);
  linalg::GenericOp generic = moveIntoGeneric(
      rewriter, structured, op->getOperands(),
      structured.getIndexingMapsArray(), structured.getIteratorTypesArray());
  for (auto [from, to] :
       llvm::zip_equal(op->getResults(), generic->getResults()))
    if (auto known = rule.chainVerdicts.find(from);
        known != rule.chainVerdicts.end())
      rule.chainVerdicts.try_emplace(to, std::optional(known->second));
  rewriter.replaceOp(op, generic);
  editable.insert(generic);
  return generic;
}

void PackLowering::makeUsersEditable(Value value) {
  llvm::SmallSetVector<Operation *, 4> users(llvm::from_range,
                                             value.getUsers());
  for (Operation *user : users)
    if (asRemappable(user))
      makeEditable(user);
}

void PackLowering::remap(OpOperand &operand, ArrayRef<int64_t> order) {
  auto generic = cast<linalg::GenericOp>(operand.getOwner());
  SmallVector<AffineMap> maps = generic.getIndexingMapsArray();
  AffineMap &map = maps[operand.getOperandNumber()];
  map = AffineMap::get(map.getNumDims(), map.getNumSymbols(),
                       applyPermutation(map.getResults(), order),
                       map.getContext());
  rewriter.modifyOpInPlace(generic, [&] {
    generic.setIndexingMapsAttr(rewriter.getAffineMapArrayAttr(maps));
  });
}

/// Only for ops that are never replaced, so that none of `released` dangles.
void PackLowering::release(Value value) {
  Operation *op = value.getDefiningOp();
  if (op && !asRemappable(op) && !isa<linalg::UnPackOp>(op))
    released.insert(op);
}

void PackLowering::replaceOperand(OpOperand &operand, Value value) {
  release(operand.get());
  rewriter.modifyOpInPlace(operand.getOwner(), [&] { operand.set(value); });
}

Value PackLowering::getView(linalg::PackOp pack, ArrayRef<int64_t> order) {
  rewriter.setInsertionPoint(pack);
  if (Value scalar = getPackedFillValue(pack))
    return buildUniform(rewriter, pack.getResult(), order, scalar);
  // A pad is a copy, so the users of a pack share it.
  tensor::PadOp &pad = rule.pads[pack];
  return buildPackView(rewriter, pack, order, pad);
}

void PackLowering::replaceWithView(Operation *op, Value view) {
  for (Value operand : op->getOperands())
    release(operand);
  released.remove(op);
  rewriter.replaceOp(op, view);
}

void PackLowering::lowerUnpack(linalg::UnPackOp unpack,
                               ArrayRef<int64_t> order) {
  if (unpack == pendingUnpack)
    pendingUnpack = nullptr;
  rewriter.setInsertionPoint(unpack);
  replaceWithView(unpack, buildUnpackView(rewriter, unpack, order));
}

void PackLowering::lowerInput(OpOperand &input) {
  auto pack = input.get().getDefiningOp<linalg::PackOp>();
  DimOrder order = Blocking(pack).viewOrder;
  replaceOperand(input, getView(pack, order));
  remap(input, order);
}

Value PackLowering::buildFirstInit(const InitChain &chain) {
  Value init = chain.firstInit->get();
  rewriter.setInsertionPoint(chain.firstInit->getOwner());
  switch (chain.start) {
  case InitChain::Start::Unchanged:
    return init;
  case InitChain::Start::PackView:
    return getView(init.getDefiningOp<linalg::PackOp>(), chain.order);
  case InitChain::Start::Uniform:
    return buildUniform(rewriter, init, chain.order, chain.scalar);
  case InitChain::Start::Constant:
    break;
  }
  ConstantLayout layout = *traceConstant(init);
  layout.permute(chain.order);
  RankedTensorType type = getTensorType(init);
  return castIfNeeded(
      rewriter, init.getLoc(),
      arith::ConstantOp::create(rewriter, init.getLoc(), evaluate(layout)),
      type.clone(applyPermutation(type.getShape(), chain.order)));
}

/// Adapts the users of a result whose type has just been permuted, and adds
/// those uses that are inits to `inits`.
void PackLowering::permuteResult(Value result, ArrayRef<int64_t> order,
                                 SmallVectorImpl<OpOperand *> &inits) {
  // These go last, since one may also use the result as its destination.
  SmallVector<linalg::UnPackOp> unpacks;
  for (OpOperand *use :
       llvm::to_vector(llvm::make_pointer_range(result.getUses()))) {
    Operation *user = use->getOwner();
    if (editable.contains(user)) {
      remap(*use, order);
      if (cast<linalg::GenericOp>(user).isDpsInit(use))
        inits.push_back(use);
    } else if (auto unpack = dyn_cast<linalg::UnPackOp>(user)) {
      if (use->getOperandNumber() == 0 && isOnPlainTensors(unpack))
        unpacks.push_back(unpack);
    } else if (auto query = dyn_cast<tensor::DimOp>(user);
               query && !isIdentityPermutation(order)) {
      int64_t dim = llvm::find(order, query.getConstantIndex()) - order.begin();
      rewriter.setInsertionPoint(query);
      replaceOperand(
          query.getIndexMutable(),
          arith::ConstantIndexOp::create(rewriter, query.getLoc(), dim));
    }
  }
  for (linalg::UnPackOp unpack : unpacks)
    lowerUnpack(unpack, order);
}

void PackLowering::lowerChain(OpResult result) {
  SmallVector<Value> results;
  Verdict<InitChain> chain = planInitChain(result, results);
  if (chain.isRefused())
    return;
  unsigned position = chain->firstInit->getOperandNumber();
  chain->firstInit =
      &makeEditable(chain->firstInit->getOwner())->getOpOperand(position);
  replaceOperand(*chain->firstInit, buildFirstInit(*chain));
  remap(*chain->firstInit, chain->order);

  SmallVector<OpOperand *> inits = {chain->firstInit};
  while (!inits.empty()) {
    OpOperand *init = inits.pop_back_val();
    auto generic = cast<linalg::GenericOp>(init->getOwner());
    Value tied = generic.getTiedOpResult(init);
    makeUsersEditable(tied);
    rewriter.modifyOpInPlace(generic,
                             [&] { tied.setType(init->get().getType()); });
    permuteResult(tied, chain->order, inits);
    rule.chainVerdicts[tied] = Refusal();
  }
}

void PackLowering::lowerOperands(Operation *op,
                                 const LowerPacks::Options &kept) {
  auto generic = cast<linalg::GenericOp>(op);
  for (OpOperand &operand : op->getOpOperands()) {
    if (rule.checkOperand(operand, kept))
      continue;
    if (generic.isDpsInit(&operand))
      lowerChain(generic.getTiedOpResult(&operand));
    else
      lowerInput(operand);
  }
}

static bool isParallel(linalg::LinalgOp op) {
  return op && op.getNumReductionLoops() == 0;
}

/// Takes on the elementwise ops after `op` that have something to lower.
void PackLowering::spreadFrom(Operation *op) {
  SmallVector<Operation *> pending = {op};
  SmallVector<Operation *> found;
  while (!pending.empty())
    for (Operation *user : pending.pop_back_val()->getUsers())
      if (isParallel(asRemappable(user)) && !editable.contains(user) &&
          rule.reached.insert(user).second)
        (rule.checkStructured(user, {}) ? pending : found).push_back(user);
  for (Operation *user : found)
    makeEditable(user);
}

void PackLowering::drain(Operation *target) {
  // Lowering one op adds others.
  size_t next = 0;
  while (next < editable.size()) {
    auto op = cast<linalg::LinalgOp>(editable[next++]);
    bool heedsKeep = op == target || !isParallel(op);
    lowerOperands(op, heedsKeep ? options : LowerPacks::Options());
    if (!heedsKeep ||
        llvm::none_of(op.getDpsInitsMutable(),
                      [&](OpOperand &init) { return options.keeps(init); }))
      spreadFrom(op);
  }
}

SmallVector<Operation *> PackLowering::run(Operation *target) {
  auto pack = dyn_cast<linalg::PackOp>(target);
  auto unpack = dyn_cast<linalg::UnPackOp>(target);
  if (pack) {
    makeUsersEditable(pack.getResult());
  } else if (!unpack) {
    target = makeEditable(target);
  } else {
    pendingUnpack = unpack;
    Value source = unpack.getSource();
    if (asRemappable(source.getDefiningOp()) &&
        !rule.checkChain(cast<OpResult>(source)))
      makeEditable(source.getDefiningOp());
  }
  SmallVector<Operation *> lowered(editable.getArrayRef());
  drain(target);

  // Lowering one user can change the verdict on the next, as when it shows the
  // pack to be of a constant. So what is left may still have to move data.
  if (pendingUnpack && movesNothing(unpack))
    lowerUnpack(unpack, getIdentityOrder(unpack.getSourceType().getRank()));
  if (pack && llvm::all_of(pack->getUsers(), llvm::IsaPred<tensor::DimOp>))
    released.insert(pack);
  else if (pack && movesNothing(pack))
    replaceWithView(
        pack, getView(pack, getIdentityOrder(pack.getDestType().getRank())));

  eraseUnused(rewriter, std::move(released));
  return lowered;
}

} // namespace tenon
