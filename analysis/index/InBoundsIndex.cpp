#include "tenon/analysis/index/InBoundsIndex.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "tenon/analysis/index/ConstantRanges.h"
#include "tenon/analysis/index/TripCount.h"
#include "tenon/interfaces/ConditionalOpInterface.h"
#include "tenon/interfaces/CountedLoopOpInterface.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace tenon {

using Number = LinearForm::Number;

/// An index in bounds can move this far without wrapping.
constexpr int64_t maxMove = int64_t(1) << 61;
constexpr int64_t maxLanes = int64_t(1) << 32;
constexpr unsigned maxNesting = 16;

/// Whether the regions of `op` that run in one iteration of `loop` run in all.
static bool entersAlike(Operation *op, Operation *loop) {
  bool isCounted = isa<CountedLoopOpInterface>(op);
  ValueRange deciding = op->getOperands();
  if (isa<ForLoopOpInterface>(op))
    deciding = deciding.drop_back(op->getNumResults());
  return llvm::none_of(deciding,
                       [&](Value value) { return variesIn(value, loop); }) ||
         (isCounted && isSureToIterate(op));
}

/// Takes `start` back to the first iteration of the loops around `user` that
/// run it each time. Returns how far it has moved since, which is exact.
static LinearForm rewind(LinearForm &start, Operation *user,
                         IndexAlgebra &algebra) {
  LinearForm moved;
  SmallVector<Operation *> between;
  for (Operation *op = user->getParentOp();
       op && isa<CountedLoopOpInterface, ConditionalOpInterface>(op) &&
       between.size() < maxNesting;
       op = op->getParentOp()) {
    LinearForm part;
    for (unsigned dim : llvm::seq(getCountedRanges(op).size())) {
      Value variable = op->getRegion(0).getArgument(dim);
      LinearForm counter = algebra.of(variable);
      Number factor = start.getCoefficient(counter.terms.front().first);
      if (factor == 0)
        continue;
      std::optional<InductionRange> range = algebra.getRange(variable);
      if (!range || !range->step || range->lower.size() != 1 ||
          abs(factor) * *range->step > maxMove)
        return moved;
      part.add(counter - range->lower.front(), factor);
    }
    LinearForm rest = algebra.dropWraps(start - part);
    if (!part.isConstant()) {
      if (algebra.dependsOn(rest,
                            [&](Value value) { return variesIn(value, op); }) ||
          !llvm::all_of(between, [&](Operation *inner) {
            return entersAlike(inner, op);
          }))
        return moved;
      moved = moved + part;
      start = rest;
    }
    between.push_back(op);
  }
  return moved;
}

LinearForm assumeInBounds(const LinearForm &index, Operation *user,
                          IndexAlgebra &algebra) {
  if (llvm::none_of(index.terms, [&](const LinearForm::Term &term) {
        return algebra.getAtom(term.first).countsWraps;
      }))
    return index;
  // No other value in this interval is congruent to one in bounds.
  Interval unique{maxDimensionSize - getWrapModulus(),
                  getWrapModulus() - (user ? 1 : maxLanes)};
  LinearForm start = algebra.dropWraps(index);
  if (unique.contains(algebra.getInterval(start)))
    return start;
  LinearForm moved = user ? rewind(start, user, algebra) : 0;
  if (unique.contains(algebra.getInterval(start)))
    return moved + start;

  // Without their small terms, neighboring subscripts share one count of wraps.
  Number room(maxMove);
  LinearForm large;
  auto sort = [&](const LinearForm &term) {
    auto [low, high] = algebra.getInterval(term);
    Number size = std::max(abs(low), abs(high));
    if (size <= room)
      room -= size;
    else
      large = large + term;
  };
  sort(start.constant);
  for (const auto &[unknown, factor] : start.terms)
    sort(LinearForm::ofUnknown(unknown) * factor);
  return moved + start - large + algebra.wrap(large);
}

/// Starts, steps and strides up to this leave room beside `maxDimensionSize`.
constexpr int64_t modest = int64_t(1) << 59;
constexpr unsigned maxBodyOps = 256;

static bool isSureToReturn(Operation *op) {
  if (isa<CountedLoopOpInterface, ConditionalOpInterface, vector::PrintOp>(op))
    return true;
  auto declared = dyn_cast<MemoryEffectOpInterface>(op);
  if (!declared || op->getNumRegions())
    return false;
  SmallVector<MemoryEffects::EffectInstance, 2> effects;
  declared.getEffects(effects);
  return llvm::all_of(effects, [](MemoryEffects::EffectInstance &effect) {
    return bool(effect.getValue());
  });
}

std::optional<int64_t> findLimitFromAccesses(Value variable) {
  std::optional<CountedRange> range = getCountedRange(variable);
  if (!range || !variable.getType().isIndex())
    return std::nullopt;
  std::optional<APInt> step = inferRange(range->step).getConstantValue();
  if (!step || step->uge(modest) ||
      inferRange(range->lower, Extreme::Greatest).smax().sgt(modest))
    return std::nullopt;
  Block *body = variable.getParentBlock();
  unsigned count = 0;
  if (body->walk<WalkOrder::PreOrder>([&](Operation *op) {
            return ++count <= maxBodyOps && isSureToReturn(op)
                       ? WalkResult::advance()
                       : WalkResult::interrupt();
          })
          .wasInterrupted())
    return std::nullopt;

  IndexAlgebra algebra(IndexAlgebra::Follow::PlainSums);
  LinearForm counter = algebra.of(variable);
  auto moves = [&](const LinearForm &subscript) {
    LinearForm rest = subscript;
    Number factor = rest.getCoefficient(counter.terms.front().first);
    rest.add(counter, -factor);
    return factor != 0 && abs(factor) * step->getSExtValue() < modest &&
           !algebra.dependsOn(
               rest,
               [&](Value value) {
                 return variesIn(value, body->getParentOp());
               });
  };
  auto anyMoves = [&](ValueRange subscripts) {
    return llvm::any_of(subscripts,
                        [&](Value value) { return moves(algebra.of(value)); });
  };
  bool isLimited = llvm::any_of(*body, [&](Operation &op) {
    return llvm::TypeSwitch<Operation *, bool>(&op)
        .Case<memref::LoadOp, memref::StoreOp>(
            [&](auto access) { return anyMoves(access.getIndices()); })
        .Case<affine::AffineLoadOp, affine::AffineStoreOp>([&](auto access) {
          return llvm::any_of(algebra.of(access.getMap(), access.getIndices()),
                              moves);
        })
        .Default([](Operation *) { return false; });
  });
  return isLimited ? std::optional(maxDimensionSize + modest) : std::nullopt;
}

} // namespace tenon
