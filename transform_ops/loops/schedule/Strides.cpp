#include "tenon/transform_ops/loops/schedule/Strides.h"

#include "tenon/analysis/memory/AccessedElements.h"

#include <map>

using namespace mlir;

namespace tenon {

/// A line of the cache for each lane, against a part of one for all.
constexpr unsigned scatteredCost = 8;

Strides::Strides(Operation *op) {
  op->walk([&](Operation *nested) {
    std::optional<Subscripts> access = Subscripts::of(nested);
    if (!access)
      return;
    auto memref = cast<TypedValue<MemRefType>>(access->memref->get());
    references.push_back({nested, access->writes,
                          Buffer::of(memref).kind == Buffer::Kind::Fresh,
                          memref, getForms(*access, algebra)});
    Type element = memref.getType().getElementType();
    accessesVectors |= access->vector || isa<VectorType>(element);
    elementBytes = std::max<int64_t>(
        elementBytes, element.isIntOrFloat()
                          ? llvm::divideCeil(element.getIntOrFloatBitWidth(), 8)
                          : 8);
  });
}

Stride Strides::get(const Reference &reference, CountedLoop loop) {
  Value index = loop.getIndex();
  unsigned atom = algebra.of(index).terms.front().first;
  auto moves = [&](Value value) {
    Operation *definition = value.getDefiningOp();
    return value == index || (definition && variesIn(value, loop));
  };
  Stride stride = Stride::None;
  for (auto [dim, subscript] : llvm::enumerate(reference.subscripts)) {
    LinearForm form = algebra.dropWraps(subscript);
    LinearForm::Number factor = form.getCoefficient(atom);
    if (algebra.dependsOn(form - LinearForm::ofUnknown(atom) * factor, moves))
      return Stride::Other;
    if (factor == 0)
      continue;
    std::optional<APInt> step = loop.getConstantStep();
    if (dim + 1 != reference.subscripts.size() || abs(factor) != 1 || !step ||
        !step->isOne() || !reference.memref.getType().isLastDimUnitStride())
      return Stride::Other;
    stride = Stride::Unit;
  }
  return stride;
}

int64_t Strides::countStores() const {
  return llvm::count_if(
      references, [](const Reference &reference) { return reference.writes; });
}

bool Strides::hasWindow() const {
  using Row = std::pair<const void *, SmallVector<LinearForm, 2>>;
  std::map<Row, LinearForm::Number> offsets;
  return llvm::any_of(references, [&](const Reference &reference) {
    if (reference.subscripts.empty())
      return false;
    Row row{reference.memref.getAsOpaquePointer(), reference.subscripts};
    LinearForm::Number offset =
        std::exchange(row.second.back().constant, LinearForm::Number(0));
    return offsets.try_emplace(std::move(row), offset).first->second != offset;
  });
}

bool Strides::any(CountedLoop loop, Stride stride) {
  return llvm::any_of(references, [&](const Reference &reference) {
    return get(reference, loop) == stride;
  });
}

bool Strides::anyStore(CountedLoop loop, Stride stride) {
  return llvm::any_of(references, [&](const Reference &reference) {
    return reference.writes && get(reference, loop) == stride;
  });
}

unsigned Strides::getCost(CountedLoop loop) {
  unsigned cost = 0;
  for (const Reference &reference : references)
    if (Stride stride = get(reference, loop); stride != Stride::None)
      cost += stride == Stride::Unit ? 1 : scatteredCost;
  return cost;
}

bool isInnermost(Operation *op) {
  return CountedLoop::is(op) && CountedLoop::getHeight(op, 2) == 1;
}

SmallVector<CountedLoop> findInnermost(Operation *op) {
  SmallVector<CountedLoop> loops;
  op->walk([&](Operation *nested) {
    if (isInnermost(nested))
      loops.emplace_back(nested);
  });
  return loops;
}

SmallVector<CountedLoop> getLoopsOutwards(CountedLoop loop, size_t count) {
  SmallVector<CountedLoop> loops;
  for (Operation *op = loop; op && CountedLoop::is(op) && loops.size() < count;
       op = op->getParentOp())
    loops.emplace_back(op);
  return loops;
}

bool boundsFollow(CountedLoop loop, CountedLoop outer) {
  return llvm::any_of(loop.getControls(),
                      [&](Value control) { return variesIn(control, outer); });
}

bool isShorterThan(CountedLoop loop, uint64_t count) {
  return loop.getTripCount().max.value_or(count) < count;
}

} // namespace tenon
