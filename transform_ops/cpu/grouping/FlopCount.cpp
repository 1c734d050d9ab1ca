#include "tenon/transform_ops/cpu/grouping/FlopCount.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "tenon/transform_ops/cpu/nest/IndexSpace.h"

using namespace mlir;

namespace tenon::cpu {

using Term = SmallVector<int64_t>;
using Polynomial = SmallVector<Term>;

constexpr size_t maxTerms = 64;

static Polynomial multiply(const Polynomial &left, const Polynomial &right) {
  Polynomial product;
  for (const Term &first : left)
    for (const Term &second : right) {
      Term &term = product.emplace_back(first);
      term[0] = static_cast<uint64_t>(term[0]) * second[0];
      llvm::append_range(term, llvm::drop_begin(second));
    }
  return product.size() <= maxTerms ? product : Polynomial();
}

/// A size that the arguments do not give counts as 0.
static Polynomial expand(AffineExpr size, const IndexSpace &space) {
  if (isa<AffineConstantExpr>(size))
    return {{getStatic(size)}};
  if (auto symbol = dyn_cast<AffineSymbolExpr>(size)) {
    auto [value, dimension] = space.getMeaning(symbol);
    auto argument = dyn_cast<BlockArgument>(value);
    return argument ? Polynomial{{1, argument.getArgNumber(), dimension}}
                    : Polynomial();
  }
  auto binary = cast<AffineBinaryOpExpr>(size);
  Polynomial left = expand(binary.getLHS(), space);
  Polynomial right = expand(binary.getRHS(), space);
  if (size.getKind() == AffineExprKind::Mul)
    return multiply(left, right);
  left.append(right);
  return size.getKind() == AffineExprKind::Add ? left : Polynomial();
}

static bool isArithmetic(Operation &op) {
  return isa<math::MathDialect>(op.getDialect()) ||
         (isa<arith::ArithDialect>(op.getDialect()) &&
          op.getNumOperands() == 2 && !op.getOperand(0).getType().isIndex() &&
          !isa<arith::CmpFOp, arith::CmpIOp>(op));
}

ArrayAttr countFlops(func::FuncOp kernel) {
  IndexSpace space(kernel.getContext());
  Builder builder(kernel);
  SmallVector<Attribute> terms;
  for (auto op : kernel.getBody().getOps<linalg::LinalgOp>()) {
    Polynomial count{{llvm::count_if(*op.getBlock(), isArithmetic)}};
    for (unsigned loop : llvm::seq(op.getNumLoops()))
      count = multiply(count, expand(space.getLoopSize(op, loop), space));
    for (const Term &term : count)
      if (term[0])
        terms.push_back(builder.getDenseI64ArrayAttr(term));
  }
  return builder.getArrayAttr(terms);
}

} // namespace tenon::cpu
