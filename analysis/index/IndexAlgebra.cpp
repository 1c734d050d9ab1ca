#include "tenon/analysis/index/IndexAlgebra.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Index/IR/IndexDialect.h"
#include "mlir/Dialect/Index/IR/IndexOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/Matchers.h"
#include "tenon/analysis/index/ConstantRanges.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;

namespace tenon {

// Past any of these limits, a value is an unknown of its own.
constexpr unsigned maxDepth = 64;
constexpr unsigned maxTerms = 16;
constexpr unsigned maxNestedAtoms = 32;
constexpr int64_t maxCoefficient = int64_t(1) << 32;
constexpr size_t maxDefinitions = 64;

bool isDefinedInside(Value value, Operation *scope) {
  Operation *parent = value.getParentBlock()->getParentOp();
  return parent && scope->isAncestor(parent);
}

bool isArithmetic(Operation *op) {
  return isa_and_present<arith::ArithDialect, index::IndexDialect>(
             op->getDialect()) ||
         isa<memref::DimOp, affine::AffineApplyOp, affine::AffineMinOp,
             affine::AffineMaxOp, affine::AffineLinearizeIndexOp,
             affine::AffineDelinearizeIndexOp>(op);
}

bool variesIn(Value value, Operation *scope) {
  llvm::SmallSetVector<Value, 8> sources;
  sources.insert(value);
  for (size_t next = 0; next < sources.size(); ++next) {
    if (!isDefinedInside(sources[next], scope))
      continue;
    Operation *op = sources[next].getDefiningOp();
    if (!op || next >= maxDefinitions || !isArithmetic(op))
      return true;
    sources.insert_range(op->getOperands());
  }
  return false;
}

static unsigned getWidth(Value value) {
  return ConstantIntRanges::getStorageBitwidth(value.getType());
}

LinearForm IndexAlgebra::add(Atom atom) {
  atoms.push_back(std::move(atom));
  return LinearForm::ofUnknown(atoms.size() - 1);
}

LinearForm IndexAlgebra::intern(Atom atom) {
  auto [entry, isNew] =
      interned.try_emplace({atom.function, atom.lhs, atom.rhs}, atoms.size());
  return isNew ? add(std::move(atom)) : LinearForm::ofUnknown(entry->second);
}

LinearForm IndexAlgebra::apply(StringRef function, const LinearForm &lhs,
                               const LinearForm &rhs) {
  return intern({Atom::Kind::Nonlinear, nullptr, lhs, rhs, function});
}

LinearForm IndexAlgebra::makeLane() { return add({Atom::Kind::Lane}); }

LinearForm IndexAlgebra::multiply(const LinearForm &a, const LinearForm &b) {
  if (a.isConstant() && !b.isConstant())
    return multiply(b, a);
  if (!b.isConstant())
    return apply("*", std::min(a, b), std::max(a, b));
  LinearForm product = a * b.constant;
  bool isHuge = llvm::any_of(product.terms, [&](const LinearForm::Term &term) {
    return !getAtom(term.first).countsWraps &&
           abs(term.second) > maxCoefficient;
  });
  return isHuge ? apply("*", a, b) : product;
}

LinearForm IndexAlgebra::floorDiv(const LinearForm &dividend,
                                  const LinearForm &divisor) {
  if (!divisor.isConstant() || divisor.constant <= 0)
    return apply("floordiv", dividend, divisor);
  // Multiples of the divisor come out of the quotient.
  const LinearForm::Number &by = divisor.constant;
  LinearForm whole = llvm::floorDiv(dividend.constant, by);
  LinearForm rest = llvm::mod(dividend.constant, by);
  for (const auto &[unknown, coefficient] : dividend.terms) {
    if (coefficient % by == 0)
      whole.terms.emplace_back(unknown, coefficient / by);
    else
      rest.terms.emplace_back(unknown, coefficient);
  }
  if (rest.isConstant())
    return whole;
  bool countsWraps = by > INT64_MAX && by == getWrapModulus();
  return whole +
         intern(
             {Atom::Kind::Quotient, nullptr, rest, divisor, {}, countsWraps});
}

LinearForm IndexAlgebra::mod(const LinearForm &dividend,
                             const LinearForm &divisor) {
  return dividend - multiply(floorDiv(dividend, divisor), divisor);
}

LinearForm IndexAlgebra::evaluate(AffineExpr expr, unsigned dimCount,
                                  ValueRange operands) {
  if (auto constant = dyn_cast<AffineConstantExpr>(expr))
    return constant.getValue();
  if (auto dim = dyn_cast<AffineDimExpr>(expr))
    return of(operands[dim.getPosition()]);
  if (auto symbol = dyn_cast<AffineSymbolExpr>(expr))
    return of(operands[dimCount + symbol.getPosition()]);
  auto binary = cast<AffineBinaryOpExpr>(expr);
  LinearForm lhs = evaluate(binary.getLHS(), dimCount, operands);
  LinearForm rhs = evaluate(binary.getRHS(), dimCount, operands);
  switch (expr.getKind()) {
  case AffineExprKind::Add:
    return lhs + rhs;
  case AffineExprKind::Mul:
    return multiply(lhs, rhs);
  case AffineExprKind::Mod:
    return mod(lhs, rhs);
  case AffineExprKind::FloorDiv:
    return floorDiv(lhs, rhs);
  default:
    return floorDiv(lhs + rhs - 1, rhs);
  }
}

SmallVector<LinearForm, 2> IndexAlgebra::of(AffineMap map,
                                            ValueRange operands) {
  SmallVector<LinearForm, 2> forms;
  for (AffineExpr expr : map.getResults())
    forms.push_back(evaluate(expr, map.getNumDims(), operands));
  return forms;
}

SmallVector<LinearForm, 2> IndexAlgebra::of(const AppliedMap &applied) {
  return of(applied.map, applied.operands);
}

LinearForm IndexAlgebra::ofOperand(Value value) {
  LinearForm form = of(value);
  if (!value.getDefiningOp<affine::AffineApplyOp>())
    return form;
  // A sum that may wrap has no range.
  ConstantIntRanges range = inferRange(value);
  return range.smin().isMinSignedValue() && range.smax().isMaxSignedValue()
             ? wrap(form)
             : form;
}

std::optional<LinearForm> IndexAlgebra::deriveArithmetic(Operation *op) {
  LinearForm lhs = of(op->getOperand(0)), rhs = of(op->getOperand(1));
  if (isa<arith::ShLIOp>(op)) {
    int64_t amount = rhs.getConstant().value_or(0);
    if (amount <= 0 || amount >= 32)
      return std::nullopt;
    rhs = int64_t(1) << amount;
  }
  auto combine = [&](const LinearForm &a, const LinearForm &b) {
    if (isa<arith::AddIOp, index::AddOp>(op))
      return a + b;
    return isa<arith::SubIOp, index::SubOp>(op) ? a - b : multiply(a, b);
  };
  if (follow == Follow::PlainSums ||
      (isa<arith::ArithIntegerOverflowFlagsInterface>(op) && cannotWrap(op)))
    return combine(lhs, rhs);
  if (getWidth(op->getResult(0)) < 64)
    return std::nullopt;
  return wrap(combine(dropWraps(lhs), dropWraps(rhs)));
}

bool IndexAlgebra::isNonNegative(Value value) {
  return inferRange(value).smin().isNonNegative() || isNonNegative(of(value));
}

std::optional<LinearForm> IndexAlgebra::deriveDivision(Operation *op) {
  Value dividend = op->getOperand(0);
  LinearForm lhs = of(dividend), rhs = of(op->getOperand(1));
  if (rhs.getConstant().value_or(0) <= 0)
    return std::nullopt;
  if (isa<arith::FloorDivSIOp>(op))
    return floorDiv(lhs, rhs);
  if (isa<arith::CeilDivSIOp>(op))
    return floorDiv(lhs + rhs - 1, rhs);
  if (!isNonNegative(dividend)) {
    if (isa<arith::DivSIOp, arith::RemSIOp>(op) || getWidth(dividend) < 64 ||
        rhs == 1)
      return std::nullopt;
    lhs = dropWraps(lhs);
    // A remainder by a power of two is the same however often the sum wraps.
    if (isa<arith::DivUIOp>(op) || getWrapModulus() % rhs.constant != 0)
      lhs = mod(lhs, getWrapModulus());
  }
  return isa<arith::DivSIOp, arith::DivUIOp>(op) ? floorDiv(lhs, rhs)
                                                 : mod(lhs, rhs);
}

std::optional<LinearForm> IndexAlgebra::deriveCast(Operation *op) {
  unsigned from = getWidth(op->getOperand(0)), to = getWidth(op->getResult(0));
  if (from > to) {
    ConstantIntRanges range = inferRange(op->getOperand(0));
    if (from > 64 || !range.smin().isSignedIntN(to) ||
        !range.smax().isSignedIntN(to))
      return std::nullopt;
  }
  if (isa<arith::IndexCastUIOp, arith::ExtUIOp>(op) &&
      !isNonNegative(op->getOperand(0)))
    return std::nullopt;
  return of(op->getOperand(0));
}

std::optional<LinearForm> IndexAlgebra::derive(OpResult result) {
  Operation *op = result.getOwner();
  if (APInt constant; matchPattern(Value(result), m_ConstantInt(&constant)))
    return LinearForm(constant.getSExtValue());
  if (follow == Follow::PlainSums &&
      !isa<affine::AffineApplyOp, arith::AddIOp, arith::MulIOp>(op))
    return std::nullopt;
  if (isa<affine::AffineApplyOp, affine::AffineLinearizeIndexOp,
          affine::AffineDelinearizeIndexOp>(op)) {
    auto [map, operands] = *AppliedMap::of(op);
    return evaluate(map.getResult(result.getResultNumber()), map.getNumDims(),
                    operands);
  }
  if (isa<arith::AddIOp, arith::SubIOp, arith::MulIOp, arith::ShLIOp,
          index::AddOp, index::SubOp, index::MulOp>(op))
    return deriveArithmetic(op);
  if (isa<arith::FloorDivSIOp, arith::CeilDivSIOp, arith::DivSIOp,
          arith::DivUIOp, arith::RemSIOp, arith::RemUIOp>(op))
    return deriveDivision(op);
  if (isa<arith::IndexCastOp, arith::IndexCastUIOp, arith::ExtSIOp,
          arith::ExtUIOp, arith::TruncIOp>(op))
    return deriveCast(op);

  auto dim = dyn_cast<memref::DimOp>(op);
  auto type = dim ? dyn_cast<MemRefType>(dim.getSource().getType()) : nullptr;
  std::optional<int64_t> index = type ? dim.getConstantIndex() : std::nullopt;
  if (!index || *index < 0 || *index >= type.getRank())
    return std::nullopt;
  if (!type.isDynamicDim(*index))
    return LinearForm(type.getDimSize(*index));
  if (auto alloc = dim.getSource().getDefiningOp<memref::AllocOp>())
    return of(alloc.getDynamicSizes()[type.getDynamicDimIndex(*index)]);
  return std::nullopt;
}

/// Counts down `budget` for each atom of `form`, at any depth.
static bool fitsBudget(const IndexAlgebra &algebra, const LinearForm &form,
                       bool entersWraps, unsigned &budget) {
  return llvm::all_of(form.terms, [&](const LinearForm::Term &term) {
    const Atom &atom = algebra.getAtom(term.first);
    if (atom.countsWraps)
      return !entersWraps ||
             (budget-- > 0 && fitsBudget(algebra, atom.lhs, true, budget));
    return abs(term.second) <= maxCoefficient && budget-- > 0 &&
           fitsBudget(algebra, atom.lhs, entersWraps, budget) &&
           fitsBudget(algebra, atom.rhs, entersWraps, budget);
  });
}

static bool isWithinLimits(const IndexAlgebra &algebra,
                           const LinearForm &form) {
  auto isTerm = [&](const LinearForm::Term &term) {
    return !algebra.getAtom(term.first).countsWraps;
  };
  // A count of wraps repeats the sum that it is about.
  unsigned budget = maxNestedAtoms, withRepeats = 3 * maxNestedAtoms;
  return llvm::count_if(form.terms, isTerm) <= maxTerms &&
         LinearForm(form.constant).getConstant() &&
         fitsBudget(algebra, form, /*entersWraps=*/false, budget) &&
         fitsBudget(algebra, form, /*entersWraps=*/true, withRepeats);
}

bool IndexAlgebra::isPlainSum(const LinearForm &form) const {
  return llvm::all_of(form.terms, [&](const LinearForm::Term &term) {
    return getAtom(term.first).kind == Atom::Kind::Value;
  });
}

LinearForm IndexAlgebra::of(Value value) {
  if (auto entry = known.find(value); entry != known.end())
    return entry->second;
  // Entered first, because a graph region may define a value by itself.
  LinearForm form = known[value] = add({Atom::Kind::Value, value});
  auto result = dyn_cast<OpResult>(value);
  if (!result || depth == maxDepth || !value.getType().isIntOrIndex() ||
      getWidth(value) > 64)
    return form;

  llvm::SaveAndRestore deeper(depth, depth + 1);
  std::optional<LinearForm> derived = derive(result);
  if (!derived || (follow == Follow::PlainSums && !isPlainSum(*derived)) ||
      !isWithinLimits(*this, *derived))
    return form;
  return known[value] = *derived;
}

LinearForm IndexAlgebra::of(OpFoldResult value) {
  if (auto constant = dyn_cast<Attribute>(value))
    return cast<IntegerAttr>(constant).getValue().getSExtValue();
  return of(cast<Value>(value));
}

bool IndexAlgebra::dependsOn(const LinearForm &form,
                             function_ref<bool(Value)> test) const {
  return llvm::any_of(form.terms, [&](const LinearForm::Term &term) {
    const Atom &atom = getAtom(term.first);
    if (atom.kind == Atom::Kind::Value)
      return test(atom.value);
    return atom.kind == Atom::Kind::Lane || dependsOn(atom.lhs, test) ||
           dependsOn(atom.rhs, test);
  });
}

} // namespace tenon
