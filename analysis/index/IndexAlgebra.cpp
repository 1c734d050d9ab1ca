#include "tenon/analysis/index/IndexAlgebra.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Index/IR/IndexDialect.h"
#include "mlir/Dialect/Index/IR/IndexOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"
#include "tenon/analysis/index/Bounds.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;

namespace tenon {

// Past any of these limits, a value is an unknown of its own.
constexpr unsigned maxDepth = 64;
constexpr unsigned maxTerms = 16;
constexpr unsigned maxNestedAtoms = 32;
/// Greater coefficients could wrap within a loop of ordinary length.
constexpr int64_t maxCoefficient = int64_t(1) << 32;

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
  bool mayWrap = llvm::any_of(product.terms, [](const LinearForm::Term &term) {
    return abs(term.second) > maxCoefficient;
  });
  return mayWrap ? apply("*", a, b) : product;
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
  return whole + intern({Atom::Kind::Quotient, nullptr, rest, divisor});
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

std::optional<LinearForm> IndexAlgebra::deriveArithmetic(Operation *op) {
  if (isa<arith::ArithIntegerOverflowFlagsInterface>(op) &&
      getWidth(op->getResult(0)) < 64 && !cannotWrap(op))
    return std::nullopt;
  LinearForm lhs = of(op->getOperand(0)), rhs = of(op->getOperand(1));
  if (isa<arith::AddIOp, index::AddOp>(op))
    return lhs + rhs;
  if (isa<arith::SubIOp, index::SubOp>(op))
    return lhs - rhs;
  if (isa<arith::MulIOp, index::MulOp>(op))
    return multiply(lhs, rhs);

  std::optional<int64_t> amount = rhs.getConstant();
  if (!amount || *amount <= 0)
    return std::nullopt;
  if (isa<arith::ShLIOp>(op))
    return *amount < 32 ? std::optional(multiply(lhs, int64_t(1) << *amount))
                        : std::nullopt;
  if (isa<arith::FloorDivSIOp>(op))
    return floorDiv(lhs, rhs);
  if (isa<arith::CeilDivSIOp>(op))
    return floorDiv(lhs + rhs - 1, rhs);
  if (!isNonNegative(lhs))
    return std::nullopt;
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
  LinearForm source = of(op->getOperand(0));
  if (isa<arith::IndexCastUIOp, arith::ExtUIOp>(op) && !isNonNegative(source))
    return std::nullopt;
  return source;
}

std::optional<LinearForm> IndexAlgebra::derive(OpResult result) {
  Operation *op = result.getOwner();
  if (APInt constant; matchPattern(Value(result), m_ConstantInt(&constant)))
    return LinearForm(constant.getSExtValue());
  if (isa<affine::AffineApplyOp, affine::AffineLinearizeIndexOp,
          affine::AffineDelinearizeIndexOp>(op)) {
    auto [map, operands] = *AppliedMap::of(op);
    return evaluate(map.getResult(result.getResultNumber()), map.getNumDims(),
                    operands);
  }
  if (isa<arith::AddIOp, arith::SubIOp, arith::MulIOp, arith::ShLIOp,
          arith::FloorDivSIOp, arith::CeilDivSIOp, arith::DivSIOp,
          arith::DivUIOp, arith::RemSIOp, arith::RemUIOp, index::AddOp,
          index::SubOp, index::MulOp>(op))
    return deriveArithmetic(op);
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
                       unsigned &budget) {
  return llvm::all_of(form.terms, [&](const LinearForm::Term &term) {
    const Atom &atom = algebra.getAtom(term.first);
    return abs(term.second) <= maxCoefficient && budget-- > 0 &&
           fitsBudget(algebra, atom.lhs, budget) &&
           fitsBudget(algebra, atom.rhs, budget);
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
  unsigned budget = maxNestedAtoms;
  if (!derived || derived->terms.size() > maxTerms ||
      !LinearForm(derived->constant).getConstant() ||
      !fitsBudget(*this, *derived, budget))
    return form;
  return known[value] = *derived;
}

LinearForm IndexAlgebra::of(OpFoldResult value) {
  if (auto constant = dyn_cast<Attribute>(value))
    return cast<IntegerAttr>(constant).getValue().getSExtValue();
  return of(cast<Value>(value));
}

std::optional<InductionRange> IndexAlgebra::getRange(Value value) {
  auto argument = dyn_cast<BlockArgument>(value);
  Operation *op = argument ? argument.getOwner()->getParentOp() : nullptr;
  if (!op)
    return std::nullopt;
  unsigned position = argument.getArgNumber();

  if (auto loop = dyn_cast<affine::AffineForOp>(op); loop && position == 0)
    return InductionRange{
        of(loop.getLowerBoundMap(), loop.getLowerBoundOperands()),
        of(loop.getUpperBoundMap(), loop.getUpperBoundOperands()),
        loop.getStepAsInt()};
  if (auto loop = dyn_cast<affine::AffineParallelOp>(op))
    return InductionRange{
        of(loop.getLowerBoundMap(position), loop.getLowerBoundsOperands()),
        of(loop.getUpperBoundMap(position), loop.getUpperBoundsOperands()),
        loop.getSteps()[position]};
  if (!isa<scf::ForOp, scf::ParallelOp, scf::ForallOp>(op))
    return std::nullopt;

  auto loop = cast<LoopLikeOpInterface>(op);
  SmallVector<OpFoldResult> steps = *loop.getLoopSteps();
  if (position >= steps.size() || getWidth(value) > 64)
    return std::nullopt;
  InductionRange range{{of((*loop.getLoopLowerBounds())[position])},
                       {of((*loop.getLoopUpperBounds())[position])},
                       of(steps[position]).getConstant()};
  if (range.step && *range.step <= 0)
    return std::nullopt;
  if (auto forOp = dyn_cast<scf::ForOp>(op); forOp && forOp.getUnsignedCmp()) {
    if (!isNonNegative(range.lower[0]))
      return std::nullopt;
    if (!isNonNegative(range.upper[0])) {
      if (getWidth(value) < 64)
        return std::nullopt;
      range.upper.clear();
    }
  }
  return range;
}

bool IndexAlgebra::isNonNegative(const LinearForm &form) {
  if (form.constant < 0 || depth == maxDepth)
    return false;
  llvm::SaveAndRestore deeper(depth, depth + 1);
  return llvm::all_of(form.terms, [&](const LinearForm::Term &term) {
    const Atom &atom = getAtom(term.first);
    if (term.second < 0 || atom.kind == Atom::Kind::Nonlinear)
      return false;
    if (atom.kind != Atom::Kind::Value)
      return isNonNegative(atom.lhs);
    if (atom.value.getDefiningOp<memref::DimOp>())
      return true;
    std::optional<InductionRange> range = getRange(atom.value);
    return range && range->lower[0].terms.size() <= 1 &&
           isNonNegative(range->lower[0]);
  });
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
