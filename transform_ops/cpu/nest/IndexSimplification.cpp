// The algebra of an IndexSpace. Its main job is to see that the lanes of a
// vector stay in one row of a reshaped or blocked tensor.

#include "tenon/transform_ops/cpu/nest/IndexSpace.h"

#include "llvm/ADT/MapVector.h"

#include <numeric>

using namespace mlir;

namespace tenon::cpu {

using Range = IndexSpace::Range;

/// An order that does not depend on addresses.
static bool precedes(AffineExpr first, AffineExpr second) {
  if (first.getKind() != second.getKind())
    return first.getKind() > second.getKind();
  if (auto variable = dyn_cast<AffineDimExpr>(first))
    return variable.getPosition() < cast<AffineDimExpr>(second).getPosition();
  if (auto symbol = dyn_cast<AffineSymbolExpr>(first))
    return symbol.getPosition() < cast<AffineSymbolExpr>(second).getPosition();
  if (isa<AffineConstantExpr>(first))
    return getStatic(first) < getStatic(second);
  auto left = cast<AffineBinaryOpExpr>(first);
  auto right = cast<AffineBinaryOpExpr>(second);
  return left.getLHS() != right.getLHS()
             ? precedes(left.getLHS(), right.getLHS())
             : precedes(left.getRHS(), right.getRHS());
}

namespace {

/// A constant plus multiples of terms that are not sums themselves.
struct Sum {
  explicit Sum(const IndexSpace &space) : space(space) {}

  void add(AffineExpr expression, int64_t factor);
  void add(const Sum &other, int64_t factor);
  void addQuotient(AffineExpr term, int64_t factor, int64_t divisor);
  /// The terms that `divisor` divides, divided by it, and the rest.
  std::pair<Sum, Sum> split(int64_t divisor) const;
  /// The quotient and the remainder.
  std::pair<Sum, Sum> divide(int64_t divisor) const;
  void joinQuotientsAndRemainders();
  AffineExpr toExpression() const;

  const IndexSpace &space;
  llvm::SmallMapVector<AffineExpr, int64_t, 4> terms;
  int64_t constant = 0;
};

} // namespace

void Sum::add(const Sum &other, int64_t factor) {
  constant += other.constant * factor;
  for (auto [term, coefficient] : other.terms)
    terms[term] += coefficient * factor;
}

void Sum::add(AffineExpr expression, int64_t factor) {
  if (auto value = dyn_cast<AffineConstantExpr>(expression)) {
    constant += factor * value.getValue();
    return;
  }
  auto binary = dyn_cast<AffineBinaryOpExpr>(expression);
  if (!binary) {
    if (!isa<AffineDimExpr>(expression) ||
        getStatic(space.getCount(expression)) != 1)
      terms[expression] += factor;
    return;
  }
  AffineExprKind kind = binary.getKind();
  if (kind == AffineExprKind::Add) {
    add(binary.getLHS(), factor);
    return add(binary.getRHS(), factor);
  }
  AffineExpr right = space.simplify(binary.getRHS());
  int64_t number = getStatic(right);
  if (kind == AffineExprKind::Mul && isa<AffineConstantExpr>(right))
    return add(binary.getLHS(), factor * number);
  if (kind != AffineExprKind::Mul && number > 0) {
    Sum dividend(space);
    dividend.add(binary.getLHS(), 1);
    dividend.constant += kind == AffineExprKind::CeilDiv ? number - 1 : 0;
    dividend.joinQuotientsAndRemainders();
    auto [quotient, remainder] = dividend.divide(number);
    return add(kind == AffineExprKind::Mod ? remainder : quotient, factor);
  }
  AffineExpr left = space.simplify(binary.getLHS());
  if (kind == AffineExprKind::Mul && isa<AffineConstantExpr>(left))
    return add(right, factor * getStatic(left));
  terms[getAffineBinaryOpExpr(kind, left, right)] += factor;
}

void Sum::addQuotient(AffineExpr term, int64_t factor, int64_t divisor) {
  int64_t common = std::gcd(factor, divisor);
  terms[term.floorDiv(divisor / common)] += factor / common;
}

std::pair<Sum, Sum> Sum::split(int64_t divisor) const {
  Sum whole(space), rest(space);
  whole.constant = llvm::divideFloorSigned(constant, divisor);
  rest.constant = llvm::mod(constant, divisor);
  for (auto [term, factor] : terms) {
    if (!factor)
      continue;
    if (space.getDivisor(term) % (divisor / std::gcd(factor, divisor)) == 0)
      whole.addQuotient(term, factor, divisor);
    else
      rest.terms[term] = factor;
  }
  return {whole, rest};
}

std::pair<Sum, Sum> Sum::divide(int64_t divisor) const {
  auto [quotient, rest] = split(divisor);
  auto [min, max] = space.getRange(rest.toExpression());
  if (int64_t lowest = llvm::divideFloorSigned(min, divisor);
      lowest == llvm::divideFloorSigned(max, divisor)) {
    quotient.constant += lowest;
    rest.constant -= lowest * divisor;
    return {quotient, rest};
  }
  // In (8 * a + b) / 64 with b < 8, b reaches only the remainder.
  for (auto [term, factor] : rest.terms) {
    int64_t unit = std::gcd(divisor, space.getDivisor(term * factor));
    auto [units, small] = rest.split(unit);
    Range range = space.getRange(small.toExpression());
    if (unit == 1 || range.min < 0 || range.max >= unit)
      continue;
    auto [more, remainder] = units.divide(divisor / unit);
    quotient.add(more, 1);
    small.add(remainder, unit);
    return {quotient, small};
  }
  Sum remainder(space);
  quotient.terms[rest.toExpression().floorDiv(divisor)] += 1;
  remainder.terms[rest.toExpression() % divisor] = 1;
  return {quotient, remainder};
}

/// Turns 16 * (a / 16) + a % 16 into a.
void Sum::joinQuotientsAndRemainders() {
  for (size_t next = 0; next < terms.size(); ++next) {
    auto [term, factor] = terms.begin()[next];
    if (!factor || term.getKind() != AffineExprKind::Mod)
      continue;
    auto remainder = cast<AffineBinaryOpExpr>(term);
    int64_t divisor = getStatic(remainder.getRHS());
    if (divisor <= 0)
      continue;
    AffineExpr quotient = remainder.getLHS().floorDiv(divisor);
    if (terms.lookup(quotient) != factor * divisor)
      continue;
    terms[quotient] = terms[term] = 0;
    add(remainder.getLHS(), factor);
    return joinQuotientsAndRemainders();
  }
}

AffineExpr Sum::toExpression() const {
  auto sorted = llvm::to_vector(terms);
  llvm::sort(sorted,
             [](auto &a, auto &b) { return precedes(a.first, b.first); });
  AffineExpr sum = space.constant(0);
  for (auto [term, factor] : sorted)
    sum = sum + term * factor;
  return sum + constant;
}

AffineExpr IndexSpace::simplify(AffineExpr expression) const {
  Sum sum(*this);
  sum.add(expression, 1);
  sum.joinQuotientsAndRemainders();
  return sum.toExpression();
}

Indices IndexSpace::substitute(ArrayRef<AffineExpr> expressions,
                               const Substitution &substitution) const {
  Indices results;
  for (AffineExpr expression : expressions)
    results.push_back(substitute(expression, substitution));
  return results;
}

static bool isBounded(int64_t bound) {
  return bound > -Range::unbounded && bound < Range::unbounded;
}

static int64_t saturate(__int128 bound) {
  return std::clamp<__int128>(bound, -Range::unbounded, Range::unbounded);
}

Range IndexSpace::getRange(AffineExpr expression) const {
  if (auto value = dyn_cast<AffineConstantExpr>(expression))
    return {saturate(value.getValue()), saturate(value.getValue())};
  if (auto symbol = dyn_cast<AffineSymbolExpr>(expression))
    return symbols[symbol.getPosition()].range;
  if (isa<AffineDimExpr>(expression)) {
    int64_t end = getRange(getCount(expression)).max;
    return {0, std::max<int64_t>(end - isBounded(end), 0)};
  }
  auto binary = cast<AffineBinaryOpExpr>(expression);
  Range left = getRange(binary.getLHS()), right = getRange(binary.getRHS());
  if (binary.getKind() == AffineExprKind::Add)
    return {std::min(left.min, right.min) == -Range::unbounded
                ? -Range::unbounded
                : saturate(left.min + right.min),
            std::max(left.max, right.max) == Range::unbounded
                ? Range::unbounded
                : saturate(left.max + right.max)};
  if (binary.getKind() == AffineExprKind::Mul) {
    auto times = [](__int128 a, __int128 b) { return saturate(a * b); };
    auto [min, max] =
        std::minmax({times(left.min, right.min), times(left.min, right.max),
                     times(left.max, right.min), times(left.max, right.max)});
    return {min, max};
  }
  if (right.min != right.max || right.min <= 0)
    return {};
  if (binary.getKind() == AffineExprKind::Mod)
    return {0, right.min - 1};
  return {isBounded(left.min) ? llvm::divideFloorSigned(left.min, right.min)
                              : -Range::unbounded,
          !isBounded(left.max) ? Range::unbounded
          : binary.getKind() == AffineExprKind::CeilDiv
              ? llvm::divideCeilSigned(left.max, right.min)
              : llvm::divideFloorSigned(left.max, right.min)};
}

int64_t IndexSpace::getDivisor(AffineExpr expression) const {
  if (auto value = dyn_cast<AffineConstantExpr>(expression))
    return isBounded(value.getValue()) ? std::abs(value.getValue()) : 1;
  if (auto symbol = dyn_cast<AffineSymbolExpr>(expression))
    return symbols[symbol.getPosition()].divisor;
  auto binary = dyn_cast<AffineBinaryOpExpr>(expression);
  if (!binary)
    return 1;
  int64_t left = getDivisor(binary.getLHS());
  int64_t right = getDivisor(binary.getRHS()), product;
  if (binary.getKind() == AffineExprKind::Mul)
    return llvm::MulOverflow(left, right, product) ? left : product;
  if (binary.getKind() == AffineExprKind::Add ||
      binary.getKind() == AffineExprKind::Mod)
    return std::gcd(left, right);
  int64_t divisor = getStatic(binary.getRHS());
  return divisor > 0 && left % divisor == 0 ? left / divisor : 1;
}

std::optional<int64_t> IndexSpace::getSlope(AffineExpr expression,
                                            AffineExpr variable) const {
  Sum sum(*this);
  sum.add(expression, 1);
  for (auto [term, factor] : sum.terms)
    if (factor && term != variable && dependsOn(term, variable))
      return std::nullopt;
  return sum.terms.lookup(variable);
}

} // namespace tenon::cpu
