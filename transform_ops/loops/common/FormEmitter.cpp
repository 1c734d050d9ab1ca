#include "tenon/transform_ops/loops/common/FormEmitter.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;

namespace tenon {

using Number = LinearForm::Number;

/// The sum whose wraps `atom` counts.
static LinearForm getWrappedSum(const Atom &atom) {
  return atom.lhs + INT64_MIN;
}

bool canEmit(const LinearForm &form, const IndexAlgebra &algebra,
             bool isAffine) {
  // Affine expressions fold their constants without regard to overflow.
  auto isModest = [](const Number &number) {
    return abs(number) < int64_t(1) << 48;
  };
  return isModest(form.constant) &&
         llvm::all_of(form.terms, [&](const LinearForm::Term &term) {
           const Atom &atom = algebra.getAtom(term.first);
           // `arith` wraps by itself, and makes a symbol out of symbols.
           if (atom.countsWraps)
             return term.second % getWrapModulus() == 0 &&
                    (!isAffine ||
                     (isModest(term.second / getWrapModulus()) &&
                      canEmit(getWrappedSum(atom), algebra, isAffine) &&
                      !algebra.dependsOn(atom.lhs, [](Value value) {
                        return value.getType().isIndex() &&
                               !affine::isValidSymbol(value);
                      })));
           if (!isModest(term.second))
             return false;
           if (atom.kind == Atom::Kind::Quotient)
             return isModest(atom.rhs.constant) &&
                    canEmit(atom.lhs, algebra, isAffine);
           if (atom.kind != Atom::Kind::Value)
             return false;
           if (atom.value.getType().isIndex())
             return !isAffine || affine::isValidDim(atom.value);
           return !isAffine || affine::isTopLevelValue(atom.value);
         });
}

/// Casts next to the definition, where the result can be an affine symbol.
static Value toIndex(Value value, OpBuilder &builder, Location location) {
  if (value.getType().isIndex())
    return value;
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointAfterValue(value);
  return arith::IndexCastOp::create(builder, location, builder.getIndexType(),
                                    value);
}

AffineExpr FormEmitter::toExpr(const LinearForm &form,
                               SmallVectorImpl<Value> &dims) {
  AffineExpr sum = builder.getAffineConstantExpr(0);
  LinearForm rest = algebra.dropWraps(form);
  for (const auto &[unknown, factor] : form.terms) {
    const Atom &atom = algebra.getAtom(unknown);
    if (!atom.countsWraps)
      continue;
    Number times = -factor / getWrapModulus();
    rest.add(getWrappedSum(atom), -times);
    sum = sum + builder.getAffineDimExpr(dims.size()) * int64_t(times);
    dims.push_back(toValue(getWrappedSum(atom), /*isAffine=*/false));
  }
  for (const auto &[unknown, factor] : rest.terms) {
    const Atom &atom = algebra.getAtom(unknown);
    AffineExpr part;
    if (atom.kind == Atom::Kind::Quotient) {
      part = toExpr(atom.lhs, dims).floorDiv(int64_t(atom.rhs.constant));
    } else {
      part = builder.getAffineDimExpr(dims.size());
      dims.push_back(toIndex(atom.value, builder, location));
    }
    sum = sum + part * int64_t(factor);
  }
  return sum + int64_t(rest.constant);
}

AffineMap FormEmitter::toMap(ArrayRef<LinearForm> forms,
                             SmallVectorImpl<Value> &operands) {
  operands.clear();
  SmallVector<AffineExpr> results;
  for (const LinearForm &form : forms)
    results.push_back(toExpr(form, operands));
  AffineMap map =
      AffineMap::get(operands.size(), 0, results, builder.getContext());
  affine::canonicalizeMapAndOperands(&map, &operands);
  return map;
}

Value FormEmitter::toValue(const LinearForm &form, bool isAffine) {
  auto number = [&](const Number &value) -> Value {
    return arith::ConstantIndexOp::create(builder, location, int64_t(value));
  };
  if (isAffine && !form.isConstant()) {
    SmallVector<Value> operands;
    AffineMap map = toMap(form, operands);
    if (isa<AffineDimExpr, AffineSymbolExpr>(map.getResult(0)))
      return operands.front();
    return affine::AffineApplyOp::create(builder, location, map, operands);
  }

  Value sum;
  LinearForm plain = algebra.dropWraps(form);
  if (plain.isConstant() || plain.constant != 0)
    sum = number(plain.constant);
  for (const auto &[unknown, factor] : plain.terms) {
    const Atom &atom = algebra.getAtom(unknown);
    Value part;
    if (atom.kind == Atom::Kind::Quotient) {
      Value dividend = toValue(atom.lhs, /*isAffine=*/false);
      part = arith::FloorDivSIOp::create(builder, location, dividend,
                                         number(atom.rhs.constant));
    } else {
      part = toIndex(atom.value, builder, location);
    }
    if (factor != 1)
      part = arith::MulIOp::create(builder, location, part, number(factor));
    sum = sum ? arith::AddIOp::create(builder, location, part, sum) : part;
  }
  return sum;
}

} // namespace tenon
