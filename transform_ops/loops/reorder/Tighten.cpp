#include "tenon/transform_ops/loops/reorder/Tighten.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IntegerSet.h"
#include "tenon/transform_ops/loops/reorder/FormWriter.h"
#include "tenon/transform_ops/utils/ValidSymbols.h"

using namespace mlir;

namespace tenon {

constexpr size_t maxConditionParts = 16;

std::optional<SmallVector<LinearForm>> readInequalities(Operation *op,
                                                        IndexAlgebra &algebra) {
  SmallVector<LinearForm> forms;
  if (auto branch = dyn_cast<affine::AffineIfOp>(op)) {
    for (auto [form, isEquality] :
         llvm::zip(algebra.of(*AppliedMap::of(op)),
                   branch.getIntegerSet().getEqFlags())) {
      forms.push_back(form);
      if (isEquality)
        forms.push_back(form * -1);
    }
    return forms;
  }
  if (!isa<scf::IfOp>(op))
    return std::nullopt;
  SmallVector<Value> parts{op->getOperand(0)};
  for (size_t next = 0; next < parts.size(); ++next) {
    auto both = parts[next].getDefiningOp<arith::AndIOp>();
    if (both && parts.size() < maxConditionParts) {
      llvm::append_range(parts, both->getOperands());
      continue;
    }
    auto compare = parts[next].getDefiningOp<arith::CmpIOp>();
    if (!compare || (!compare.getLhs().getType().isIndex() &&
                     compare.getLhs().getType().getIntOrFloatBitWidth() > 64))
      return std::nullopt;
    LinearForm excess = algebra.ofOperand(compare.getLhs()) -
                        algebra.ofOperand(compare.getRhs());
    switch (compare.getPredicate()) {
    case arith::CmpIPredicate::eq:
      forms.append({excess, excess * -1});
      break;
    case arith::CmpIPredicate::sge:
      forms.push_back(excess);
      break;
    case arith::CmpIPredicate::sgt:
      forms.push_back(excess - 1);
      break;
    case arith::CmpIPredicate::sle:
      forms.push_back(excess * -1);
      break;
    case arith::CmpIPredicate::slt:
      forms.push_back(excess * -1 - 1);
      break;
    default:
      return std::nullopt;
    }
  }
  return forms;
}

namespace {

/// What is known where one op stands.
class Place {
public:
  Place(Operation *op, IndexAlgebra &algebra)
      : scenario(algebra), now(scenario.addExecution(nullptr)) {
    scenario.requireReached(now, op);
  }

  bool implies(const LinearForm &form) {
    LinearForm known = scenario.at(now, form);
    return !scenario.allowsNegative(known);
  }
  bool allows(ArrayRef<LinearForm> forms) {
    for (const LinearForm &form : forms)
      scenario.requireNonNegative(scenario.at(now, form));
    return scenario.isPossible();
  }

  /// The positions of the forms that the least, or the greatest, needs.
  SmallVector<unsigned> findNeeded(ArrayRef<LinearForm> forms, bool isLeast) {
    SmallVector<unsigned> needed =
        llvm::to_vector(llvm::seq<unsigned>(forms.size()));
    for (unsigned position : llvm::reverse(llvm::seq<unsigned>(forms.size())))
      if (llvm::any_of(needed, [&](unsigned other) {
            return other != position &&
                   implies((forms[position] - forms[other]) *
                           (isLeast ? 1 : -1));
          }))
        llvm::erase(needed, position);
    return needed;
  }

private:
  Scenario scenario;
  Scenario::Execution now;
};

/// A change to one op. All are found first, as the algebra remembers values.
struct Change {
  Operation *op;
  /// The results or operands to keep; for a loop, of its lower bound.
  SmallVector<unsigned> kept = {};
  SmallVector<unsigned> keptOfUpper = {};
  /// For a branch, the arm that always runs.
  Region *arm = nullptr;
};

} // namespace

static std::optional<Change> findChange(Operation *op, IndexAlgebra &algebra) {
  if (std::optional<SmallVector<LinearForm>> forms =
          readInequalities(op, algebra)) {
    Place place(op, algebra);
    if (llvm::all_of(*forms, [&](const LinearForm &form) {
          return place.implies(form);
        }))
      return Change{op, {}, {}, &op->getRegion(0)};
    if (!place.allows(*forms))
      return Change{op, {}, {}, &op->getRegion(1)};
    return std::nullopt;
  }
  if (isa<affine::AffineForOp>(op)) {
    CountedRange range = CountedLoop(op).getRange();
    size_t count =
        range.lower.map.getNumResults() + range.upper.map.getNumResults();
    if (count == 2)
      return std::nullopt;
    Place place(op, algebra);
    return Change{op,
                  place.findNeeded(algebra.of(range.lower), /*isLeast=*/false),
                  place.findNeeded(algebra.of(range.upper), /*isLeast=*/true)};
  }
  SmallVector<LinearForm, 2> forms;
  if (isa<affine::AffineMinOp, affine::AffineMaxOp>(op))
    forms = algebra.of(*AppliedMap::of(op));
  else if (isa<arith::MinSIOp, arith::MaxSIOp>(op) &&
           op->getResult(0).getType().isIntOrIndex())
    forms = {algebra.ofOperand(op->getOperand(0)),
             algebra.ofOperand(op->getOperand(1))};
  if (forms.size() < 2)
    return std::nullopt;
  SmallVector<unsigned> kept =
      Place(op, algebra)
          .findNeeded(forms, isa<affine::AffineMinOp, arith::MinSIOp>(op));
  if (kept.size() == forms.size())
    return std::nullopt;
  return Change{op, kept};
}

static AppliedMap keep(const AppliedMap &applied, ArrayRef<unsigned> kept) {
  return applyToUsed(applied.map.getSubMap(kept), applied.operands);
}

static void apply(RewriterBase &rewriter, const Change &change) {
  Operation *op = change.op;
  rewriter.setInsertionPoint(op);
  if (change.arm && change.arm->empty())
    return rewriter.eraseOp(op);
  SmallVector<Value> results;
  if (change.arm) {
    Operation *yield = change.arm->front().getTerminator();
    results = ValueRange(yield->getOperands());
    rewriter.inlineBlockBefore(&change.arm->front(), op);
    rewriter.eraseOp(yield);
  } else if (CountedLoop::is(op)) {
    CountedRange range = CountedLoop(op).getRange();
    return rewriter.modifyOpInPlace(op, [&] {
      CountedLoop(op).setBounds(keep(range.lower, change.kept),
                                keep(range.upper, change.keptOfUpper));
    });
  } else if (std::optional<AppliedMap> applied = AppliedMap::of(op)) {
    // These take dimensions as symbols, which `affine.apply` does not.
    AffineMap map = applied->map;
    SmallVector<AffineExpr> dims;
    for (unsigned position : llvm::seq(map.getNumInputs()))
      dims.push_back(rewriter.getAffineDimExpr(position));
    applied->map = map.replaceDimsAndSymbols(
        ArrayRef(dims).take_front(map.getNumDims()),
        ArrayRef(dims).drop_front(map.getNumDims()), dims.size(), 0);
    auto create = isa<affine::AffineMinOp>(op) ? createLeast : createGreatest;
    results = {create(rewriter, op->getLoc(), keep(*applied, change.kept))};
  } else {
    results = {op->getOperand(change.kept.front())};
  }
  replaceLoop(rewriter, op, results);
}

void tighten(RewriterBase &rewriter, Operation *loop) {
  SmallVector<Change> changes;
  IndexAlgebra algebra;
  // Inner ops come first, so none is changed after it has been erased.
  loop->getRegion(0).walk([&](Operation *op) {
    if (std::optional<Change> change = findChange(op, algebra))
      changes.push_back(std::move(*change));
  });
  OpBuilder::InsertionGuard guard(rewriter);
  for (const Change &change : changes)
    apply(rewriter, change);
  if (!changes.empty())
    loop->walk(
        [&](affine::AffineApplyOp op) { mendAffineApply(rewriter, op); });
}

} // namespace tenon
