#include "tenon/transform_ops/loops/reorder/Scan.h"

using namespace mlir;

namespace tenon {

using Number = LinearForm::Number;

constexpr size_t maxConstraints = 256;

Dimension getDimension(const IterationSpace &space, size_t level) {
  const IterationSpace::Level &old = space.getLevels()[level];
  // An origin that moves may not be known yet where the new loop starts.
  if (space.varies(old.origin))
    return {old.variable, 0, 1, level};
  return {old.variable, old.origin, old.step, level};
}

bool eliminate(Forms &constraints, unsigned variable) {
  Forms lower, upper;
  for (LinearForm &constraint : std::exchange(constraints, {})) {
    Number factor = constraint.getCoefficient(variable);
    (factor == 0  ? constraints
     : factor > 0 ? lower
                  : upper)
        .push_back(std::move(constraint));
  }
  bool isExact = true;
  for (const LinearForm &low : lower)
    for (const LinearForm &high : upper) {
      Number a = low.getCoefficient(variable),
             b = -high.getCoefficient(variable);
      isExact &= a == 1 || b == 1;
      Number common = gcd(a, b);
      LinearForm sum = low * (b / common) + high * (a / common);
      if ((!sum.isConstant() || sum.constant < 0) &&
          !llvm::is_contained(constraints, sum))
        constraints.push_back(std::move(sum));
    }
  return isExact;
}

/// Drops the bounds of `variable` that the others, and `outer`, imply.
static void dropImplied(Forms &bounds, unsigned variable, const Forms &outer,
                        const IterationSpace &space) {
  // Those of fewer terms come last, so they stay where two say the same.
  llvm::sort(bounds, [](const LinearForm &a, const LinearForm &b) {
    return a.terms.size() != b.terms.size() ? a.terms.size() > b.terms.size()
                                            : a < b;
  });
  for (size_t position = 0; position < bounds.size();) {
    Forms others = bounds;
    others.erase(others.begin() + position);
    bool isLower = bounds[position].getCoefficient(variable) > 0;
    bool hasRival = llvm::any_of(others, [&](const LinearForm &other) {
      return (other.getCoefficient(variable) > 0) == isLower;
    });
    others.append(outer);
    if (hasRival && space.implies(others, bounds[position]))
      bounds.erase(bounds.begin() + position);
    else
      ++position;
  }
}

Verdict<Scan> Scan::plan(IterationSpace &space, ArrayRef<Dimension> dimensions,
                         Forms constraints, ArrayRef<LinearForm> wanted) {
  Operation *nest = space.getLevels().front().loop;
  SmallVector<Forms> bounds(dimensions.size());
  for (auto [dimension, own] : llvm::reverse(llvm::zip(dimensions, bounds))) {
    for (const LinearForm &constraint : constraints)
      if (constraint.getCoefficient(dimension.variable) != 0)
        own.push_back(constraint);
    if (constraints.size() > maxConstraints || own.size() > maxConstraints / 4)
      return refuse("the bounds of the new loops would be too many sums");
    eliminate(constraints, dimension.variable);
  }

  Refusal tooLarge = refuse("a new bound could be beyond 2^60");
  Scan scan;
  scan.isAffine = space.isAffine();
  FormWriter writer{space, dimensions, nest->getContext()};
  Forms outer;
  for (auto [dimension, own] : llvm::zip(dimensions, bounds)) {
    dropImplied(own, dimension.variable, outer, space);
    outer.append(own);
    SmallVector<AffineExpr> lower, upper;
    Number magnitude(0), start = space.getMagnitude(dimension.origin);
    for (const LinearForm &bound : own) {
      Number factor = bound.getCoefficient(dimension.variable);
      LinearForm rest =
          bound - LinearForm::ofUnknown(dimension.variable) * factor;
      Number size = space.getMagnitude(rest) + abs(factor);
      magnitude = std::max(magnitude, size / abs(factor));
      Number common = gcd(abs(factor), Number(dimension.step));
      Number scale = dimension.step / common, divisor = abs(factor) / common;
      if (!IterationSpace::isModest(size * scale + start))
        return tooLarge;
      AffineExpr origin = writer.write(dimension.origin);
      if (factor < 0)
        upper.push_back(writer.write(rest * scale).floorDiv(int64_t(divisor)) +
                        origin + 1);
      else if (factor == 1)
        lower.push_back(writer.write(rest * -dimension.step) + origin);
      else
        lower.push_back(
            writer.write(space.floorDiv(factor - 1 - rest, int64_t(factor)) *
                         dimension.step) +
            origin);
    }
    space.setMagnitude(dimension.variable, magnitude);
    scan.loops.push_back({writer.toMap(lower), writer.toMap(upper), dimension,
                          space.getLevels()[dimension.level].loop});
  }

  SmallVector<AffineExpr> results;
  for (const LinearForm &form : wanted) {
    if (!IterationSpace::isModest(space.getMagnitude(form)))
      return tooLarge;
    results.push_back(writer.write(form));
  }
  scan.wanted = writer.toMap(results);
  for (const IterationSpace::Unknown &unknown : space.getUnknowns())
    scan.parameterValues.push_back(unknown.parameter.value);
  return scan;
}

SmallVector<Operation *> Scan::build(OpBuilder &builder,
                                     const IRMapping &parameters,
                                     ValueRange inits,
                                     BodyBuilder buildBody) const {
  Values unknowns = llvm::map_to_vector(parameterValues, [&](Value value) {
    return parameters.lookupOrNull(value);
  });
  SmallVector<Operation *> made;
  for (const Loop &loop : loops) {
    CountedLoop next = createLoop(
        builder, loop.original, isAffine, applyToUsed(loop.lower, unknowns),
        applyToUsed(loop.upper, unknowns), loop.dimension.step, inits);
    if (loop.dimension.isHeir)
      next->setDiscardableAttrs(loop.original->getDiscardableAttrDictionary());
    unknowns[loop.dimension.variable] = next.getIndex();
    inits = next.getCarried();
    builder.setInsertionPointToStart(next.getBody());
    made.push_back(next);
  }
  Values values;
  for (unsigned position : llvm::seq(wanted.getNumResults()))
    values.push_back(
        createLeast(builder, made.back()->getLoc(),
                    applyToUsed(wanted.getSubMap(position), unknowns)));
  closeLoops(builder, made, buildBody(values, inits));
  return made;
}

} // namespace tenon
