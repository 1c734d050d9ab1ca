#include "tenon/transform_ops/loops/common/Reduction.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/TypeUtilities.h"
#include "tenon/transform_ops/utils/Numbers.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace tenon {

using Kind = vector::CombiningKind;

bool isBranch(Operation *op) { return isa<scf::IfOp, affine::AffineIfOp>(op); }

SmallVector<Value, 2> getReceivers(OpOperand &use) {
  Operation *op = use.getOwner();
  int64_t position = use.getOperandNumber();
  if (CountedLoop::is(op))
    position -= CountedLoop(op).getControls().size();
  else if (op->hasTrait<OpTrait::IsTerminator>())
    op = op->getParentOp();
  else
    return {};
  if (isBranch(op))
    return {op->getResult(position)};
  if (!CountedLoop::is(op) || position < 0)
    return {};
  return {op->getResult(position), CountedLoop(op).getCarried()[position]};
}

/// The kind of a `select` that picks the less or the greater of two integers.
static std::optional<Kind> getExtremumKind(Operation *op) {
  auto select = dyn_cast<arith::SelectOp>(op);
  auto compare =
      select ? select.getCondition().getDefiningOp<arith::CmpIOp>() : nullptr;
  if (!compare)
    return std::nullopt;
  std::pair arms(select.getTrueValue(), select.getFalseValue());
  Value lhs = compare.getLhs(), rhs = compare.getRhs();
  bool picksLeft = arms.first == lhs && arms.second == rhs;
  if (!picksLeft && (arms.first != rhs || arms.second != lhs))
    return std::nullopt;
  using Predicate = arith::CmpIPredicate;
  switch (picksLeft ? compare.getPredicate()
                    : arith::invertPredicate(compare.getPredicate())) {
  case Predicate::slt:
  case Predicate::sle:
    return Kind::MINSI;
  case Predicate::sgt:
  case Predicate::sge:
    return Kind::MAXSI;
  case Predicate::ult:
  case Predicate::ule:
    return Kind::MINUI;
  case Predicate::ugt:
  case Predicate::uge:
    return Kind::MAXUI;
  default:
    return std::nullopt;
  }
}

/// How the owner of `use` accumulates into it, if it does.
static std::optional<Kind> getKind(OpOperand &use) {
  using Found = std::optional<Kind>;
  auto addIfOperand = [&](unsigned position) {
    return use.getOperandNumber() == position ? Found(Kind::ADD) : Found();
  };
  return TypeSwitch<Operation *, Found>(use.getOwner())
      .Case<arith::AddIOp, arith::AddFOp>([](auto) { return Kind::ADD; })
      .Case<arith::SubIOp, arith::SubFOp>([&](auto) { return addIfOperand(0); })
      .Case([&](math::FmaOp) { return addIfOperand(2); })
      .Case<arith::MulIOp, arith::MulFOp>([](auto) { return Kind::MUL; })
      .Case([](arith::AndIOp) { return Kind::AND; })
      .Case([](arith::OrIOp) { return Kind::OR; })
      .Case([](arith::XOrIOp) { return Kind::XOR; })
      .Case([](arith::MinSIOp) { return Kind::MINSI; })
      .Case([](arith::MaxSIOp) { return Kind::MAXSI; })
      .Case([](arith::MinUIOp) { return Kind::MINUI; })
      .Case([](arith::MaxUIOp) { return Kind::MAXUI; })
      .Case([](arith::MinimumFOp) { return Kind::MINIMUMF; })
      .Case([](arith::MaximumFOp) { return Kind::MAXIMUMF; })
      .Case([](arith::MinNumFOp) { return Kind::MINNUMF; })
      .Case([](arith::MaxNumFOp) { return Kind::MAXNUMF; })
      .Default(getExtremumKind);
}

static bool mayReorder(Operation *combiner) {
  auto flagged = dyn_cast<arith::ArithFastMathInterface>(combiner);
  if (!flagged || isa<arith::MinimumFOp, arith::MaximumFOp>(combiner))
    return true;
  // Only which of two zeros wins depends on the order of `minnumf`.
  auto enough = arith::FastMathFlags::reassoc;
  if (isa<arith::MinNumFOp, arith::MaxNumFOp>(combiner))
    enough = enough | arith::FastMathFlags::nsz;
  arith::FastMathFlagsAttr flags = flagged.getFastMathFlagsAttr();
  return flags && bitEnumContainsAny(flags.getValue(), enough);
}

static bool onlyPicksExtremum(Operation *op) {
  return isa<arith::CmpIOp>(op) &&
         llvm::all_of(op->getUses(), [](OpOperand &use) {
           return use.getOperandNumber() == 0 &&
                  getExtremumKind(use.getOwner());
         });
}

static Refusal refuseAt(Operation *op, const Twine &problem) {
  return refuse("a value carried between iterations is not a reduction")
      .note(op, problem);
}

Verdict<Reduction> Reduction::find(CountedLoop loop, unsigned position,
                                   bool reassociate) {
  Value carried = loop.getCarried()[position];
  if (!getElementTypeOrSelf(carried).isSignlessIntOrIndexOrFloat() ||
      isa<TensorType, BaseMemRefType>(carried.getType()))
    return refuseAt(loop, "this loop carries more than numbers");

  // The values that hold the running result, each with how many more of its
  // sources must hold it too: one for a combiner, both where two ways meet.
  llvm::SmallMapVector<Value, int, 8> awaited;
  awaited[carried] = 0;
  auto arrive = [&](Value value, int sources) {
    --awaited.insert({value, sources}).first->second;
  };
  OpOperand &exit = loop.getBody()->getTerminator()->getOpOperand(position);
  std::optional<Kind> kind;
  SmallVector<Operation *, 1> combiners;
  for (size_t next = 0; next < awaited.size(); ++next) {
    for (OpOperand &use : awaited.begin()[next].first.getUses()) {
      Operation *user = use.getOwner();
      if (&use == &exit || onlyPicksExtremum(user))
        continue;
      if (std::optional<Kind> found = getKind(use)) {
        if (kind && kind != found)
          return refuseAt(user, "this accumulates in a second way");
        kind = found;
        combiners.push_back(user);
        arrive(user->getResult(0), 1);
        continue;
      }
      SmallVector<Value, 2> receivers = getReceivers(use);
      if (isa<arith::SelectOp>(user) && use.getOperandNumber() > 0)
        receivers.push_back(user->getResult(0));
      if (receivers.empty() || user == exit.getOwner())
        return refuseAt(user, "this uses it before the loop has ended");
      for (Value receiver : receivers)
        arrive(receiver, 2);
    }
  }
  if (!kind || !awaited.contains(exit.get()))
    return refuseAt(loop, "this loop does not accumulate into it");
  for (auto [value, count] : awaited)
    if (Operation *op = value.getDefiningOp(); op && count != 0)
      return refuseAt(op, count > 0 ? "this may drop what was accumulated"
                                    : "this uses it twice");
  for (Operation *combiner : combiners)
    if (!reassociate && !mayReorder(combiner))
      return refuse("a float reduction would be reordered; 'fastmath<reassoc>' "
                    "or the option 'reassociate' allows that")
          .note(combiner, "this is the reduction");
  return Reduction{*kind, std::move(combiners)};
}

Value Reduction::createStart(ImplicitLocOpBuilder &b, Value init) const {
  Type type = init.getType();
  if (kind == Kind::MUL)
    return createNumber(b, type, 1);
  if (kind != Kind::ADD && kind != Kind::XOR)
    return init;
  Value zero = createNumber(b, type, 0);
  // Adding a positive zero would lose the sign of a negative one.
  if (isa<FloatType>(getElementTypeOrSelf(type)))
    return b.createOrFold<arith::NegFOp>(zero);
  return zero;
}

Value Reduction::combine(ImplicitLocOpBuilder &b, Value first,
                         Value second) const {
  return vector::makeArithReduction(b, b.getLoc(), kind, first, second);
}

void dropOverflowFlags(Operation *combiner) {
  if (auto op = dyn_cast<arith::ArithIntegerOverflowFlagsInterface>(combiner))
    combiner->setAttr(op.getIntegerOverflowAttrName(),
                      arith::IntegerOverflowFlagsAttr::get(
                          op->getContext(), arith::IntegerOverflowFlags::none));
}

} // namespace tenon
