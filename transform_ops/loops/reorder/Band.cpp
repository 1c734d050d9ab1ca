#include "tenon/transform_ops/loops/reorder/Band.h"

#include "tenon/transform_ops/loops/reorder/FormWriter.h"

using namespace mlir;

namespace tenon {

constexpr size_t maxParts = 64;

/// Whether `inner` takes what `outer` carries, and gives it back.
static bool passesThrough(CountedLoop outer, CountedLoop inner) {
  auto isUsedOnce = [](Value value) { return value.hasOneUse(); };
  return llvm::equal(inner.getInits(), outer.getCarried()) &&
         llvm::equal(inner->getResults(), outer.getYielded()) &&
         llvm::all_of(outer.getCarried(), isUsedOnce) &&
         llvm::all_of(inner->getResults(), isUsedOnce);
}

/// Adds the parts in the last of `loops`, each without the ops it repeats.
static void findParts(SmallVector<CountedLoop> &loops, size_t depth,
                      Statements &statements, Band &band) {
  CountedLoop loop = loops.back();
  auto body = llvm::make_pointer_range(loop.getBody()->without_terminator());
  if (loops.size() == depth)
    return band.parts.push_back({loops, llvm::to_vector(body)});
  bool continuesPart = false;
  for (Operation *op : body) {
    if (statements.isRepeatable(op))
      continue;
    if (CountedLoop::is(op) && passesThrough(loop, CountedLoop(op))) {
      loops.emplace_back(op);
      findParts(loops, depth, statements, band);
      loops.pop_back();
      continuesPart = false;
      continue;
    }
    if (!std::exchange(continuesPart, true))
      band.parts.push_back({loops, {}});
    band.parts.back().ops.push_back(op);
  }
}

Verdict<Band> Band::find(Operation *target, size_t depth,
                         Statements &statements) {
  Band band{CountedLoop(target), {}, {}};
  SmallVector<CountedLoop> loops{band.root};
  findParts(loops, depth, statements, band);
  if (llvm::none_of(band.parts, [&](const Part &part) {
        return part.loops.size() == depth;
      })) {
    Refusal refusal = refuse("the target is not a nest of {0} loops", depth);
    for (const Part &part : band.parts)
      for (Operation *op : part.ops)
        if (CountedLoop::is(op))
          return std::move(refusal).note(
              op, "this one does not count, as it and the loop around it carry "
                  "different values");
    return std::move(refusal).neverApplies();
  }
  if (band.parts.size() > maxParts)
    return refuse("the nest falls into more than {0} parts", maxParts);
  if (band.parts.size() > 1 && target->getNumResults())
    return refuse("a nest that carries values must be perfect; 'distribute' it "
                  "first");

  for (Part &part : band.parts) {
    ValueRange yielded =
        target->getNumResults() ? part.loops.back().getYielded() : ValueRange();
    Statements::Slice slice = statements.findSlice(part.ops, yielded);
    for (Value input : slice.inputs)
      if (Operation *definition = input.getDefiningOp())
        return refuse("the nest is not perfect, and a value passes from one of "
                      "its parts to another")
            .note(definition, "it is made here");
    part.ops = std::move(slice.ops);
  }
  return band;
}

SmallVector<Value> Band::buildPart(OpBuilder &builder, const Part &part,
                                   ValueRange indices,
                                   ValueRange carried) const {
  IRMapping copies;
  for (auto [loop, index] : llvm::zip(part.loops, indices))
    copies.map(loop.getIndex(), toIndexOf(builder, loop, index));
  copies.map(part.loops.back().getCarried(), carried);
  for (Operation *op : part.ops)
    builder.clone(*op, copies);
  for (const Reduction &reduction : reductions)
    for (Operation *combiner : reduction.combiners)
      dropOverflowFlags(copies.lookup(combiner));
  return llvm::map_to_vector(part.loops.back().getYielded(), [&](Value value) {
    return copies.lookupOrDefault(value);
  });
}

} // namespace tenon
