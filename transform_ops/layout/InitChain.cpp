#include "tenon/transform_ops/layout/InitChain.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "tenon/transform_ops/layout/ConstantBytes.h"
#include "tenon/transform_ops/layout/ContractionPadding.h"
#include "tenon/transform_ops/layout/TensorShapes.h"

using namespace mlir;

namespace tenon {
namespace {

/// Those uses of a chain's results that have a say in its order.
struct ChainUses {
  SmallVector<linalg::UnPackOp> unpacks;
  /// An op that needs the order as it is.
  Operation *fixedUser = nullptr;
  /// Whether a linalg op reads a result, padding and all.
  bool isReadBlocked = false;
};

} // namespace

linalg::LinalgOp asRemappable(Operation *op) {
  auto structured = dyn_cast_if_present<linalg::LinalgOp>(op);
  if (!structured || isa<linalg::FillOp>(op) || !isOnPlainTensors(op) ||
      structured.getBlock()->getNumArguments() != op->getNumOperands())
    return nullptr;
  return structured;
}

Value getPackedFillValue(linalg::PackOp pack) {
  Value scalar = getFillValue(pack.getSource());
  if (!scalar)
    return nullptr;
  Blocking blocking(pack);
  bool pads = llvm::any_of(pack.getInnerDimsPos(), [&](int64_t dim) {
    return mayPad(pack, blocking, dim);
  });
  return !pads || getAsOpFoldResult(scalar) ==
                      getAsOpFoldResult(pack.getPaddingValue())
             ? scalar
             : nullptr;
}

static OpOperand *getInit(Value result) {
  return cast<linalg::LinalgOp>(result.getDefiningOp())
      .getDpsInitOperand(cast<OpResult>(result).getResultNumber());
}

/// Null if the inits form a cycle, as they can in unreachable code.
static Value findFirstResult(Value result) {
  llvm::SmallDenseSet<Value> seen;
  while (seen.insert(result).second) {
    Value init = getInit(result)->get();
    if (!asRemappable(init.getDefiningOp()))
      return result;
    result = init;
  }
  return nullptr;
}

static bool isConstantDimQuery(Operation *op, int64_t rank) {
  auto query = dyn_cast<tensor::DimOp>(op);
  int64_t dim = query ? query.getConstantIndex().value_or(-1) : -1;
  return dim >= 0 && dim < rank;
}

/// Extends `results` from the first one to the whole chain.
static ChainUses collectUses(SmallVectorImpl<Value> &results) {
  ChainUses uses;
  int64_t rank = getTensorType(results.front()).getRank();
  for (size_t next = 0; next < results.size(); ++next) {
    for (OpOperand &use : results[next].getUses()) {
      Operation *user = use.getOwner();
      if (linalg::LinalgOp structured = asRemappable(user)) {
        uses.isReadBlocked = true;
        if (structured.isDpsInit(&use))
          results.push_back(structured.getTiedOpResult(&use));
      } else if (isa<linalg::UnPackOp>(user) && use.getOperandNumber() == 0 &&
                 isOnPlainTensors(user)) {
        uses.unpacks.push_back(cast<linalg::UnPackOp>(user));
      } else if (!isConstantDimQuery(user, rank)) {
        uses.fixedUser = user;
      }
    }
  }
  return uses;
}

/// Whether what `pack` pads an init with is cropped before anything sees it.
static bool isPaddingCropped(linalg::PackOp pack, OpOperand &init,
                             const ChainUses &uses) {
  // Any other body might trap on the new value, or pass it to another result.
  auto op = cast<linalg::LinalgOp>(init.getOwner());
  if (uses.fixedUser || uses.isReadBlocked || op.getNumDpsInputs() != 2 ||
      op.getNumDpsInits() != 1 || !pack.getSourceType().hasStaticShape() ||
      findPaddingValues(op, /*padsReduction=*/false).isRefused())
    return false;
  return llvm::all_of(uses.unpacks, [&](linalg::UnPackOp unpack) {
    return unpack.getDestType() == pack.getSourceType() &&
           unpack.getInnerDimsPos() == pack.getInnerDimsPos() &&
           Blocking(unpack).viewOrder == Blocking(pack).viewOrder;
  });
}

static bool isOverwritten(OpOperand &init) {
  auto op = cast<linalg::LinalgOp>(init.getOwner());
  return !op.payloadUsesValueFromOperand(&init) &&
         op.getMatchingIndexingMap(&init).isPermutation();
}

/// Finds how to have `init` in `order` without moving data.
static std::optional<InitChain>
findStart(OpOperand &init, const DimOrder &order, const ChainUses &uses) {
  auto startWith = [&](InitChain::Start start, Value scalar = nullptr) {
    return InitChain{&init, start, scalar, order};
  };
  Value value = init.get();
  auto pack = value.getDefiningOp<linalg::PackOp>();
  if (pack && isOnPlainTensors(pack)) {
    Value scalar = getPackedFillValue(pack);
    if (!scalar && isPaddingCropped(pack, init, uses))
      scalar = getFillValue(pack.getSource());
    if (scalar)
      return startWith(InitChain::Start::Uniform, scalar);
    if (haveSameLayout(pack.getDestType().getShape(), Blocking(pack).viewOrder,
                       order))
      return startWith(InitChain::Start::PackView);
  } else if (isIdentityPermutation(order)) {
    return startWith(InitChain::Start::Unchanged);
  }
  if (Value scalar = getFillValue(value))
    return startWith(InitChain::Start::Uniform, scalar);
  if (value.getDefiningOp<tensor::EmptyOp>() || isOverwritten(init))
    return startWith(InitChain::Start::Uniform);
  Verdict<ConstantLayout> constant = traceConstant(value);
  if (!constant.isRefused() && !checkEvaluable(*constant))
    return startWith(InitChain::Start::Constant);
  return std::nullopt;
}

static Verdict<InitChain> tryOrder(OpOperand &init, const DimOrder &order,
                                   const ChainUses &uses) {
  if (uses.fixedUser && !isIdentityPermutation(order))
    return refuse("a result is needed in its blocked layout")
        .note(uses.fixedUser, "this op uses it");
  for (linalg::UnPackOp unpack : uses.unpacks)
    if (!haveSameLayout(unpack.getSourceType().getShape(), order,
                        Blocking(unpack).viewOrder))
      return refuse("the packs and unpacks of a result disagree on its layout")
          .note(unpack, "this unpack would still have to move data");
  if (std::optional<InitChain> chain = findStart(init, order, uses))
    return std::move(*chain);
  return refuse("an init is only available in its blocked layout")
      .note(init.get().getLoc(), "it is defined here");
}

Verdict<InitChain> planInitChain(OpResult result,
                                 SmallVectorImpl<Value> &results) {
  Value first = findFirstResult(result);
  results.assign(1, first ? first : result);
  if (!first)
    return refuse("a result is its own init");
  OpOperand &init = *getInit(first);
  ChainUses uses = collectUses(results);

  SmallVector<DimOrder, 3> orders;
  if (auto pack = init.get().getDefiningOp<linalg::PackOp>())
    orders.push_back(Blocking(pack).viewOrder);
  if (!uses.unpacks.empty())
    orders.push_back(Blocking(uses.unpacks.front()).viewOrder);
  if (orders.empty())
    return Refusal();
  orders.push_back(getIdentityOrder(getTensorType(first).getRank()));

  Verdict<InitChain> preferred = tryOrder(init, orders.front(), uses);
  if (preferred.isRefused())
    for (const DimOrder &order : llvm::drop_begin(orders))
      if (Verdict<InitChain> other = tryOrder(init, order, uses);
          !other.isRefused())
        return other;
  return preferred;
}

} // namespace tenon
