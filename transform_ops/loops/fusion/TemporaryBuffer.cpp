#include "tenon/transform_ops/loops/fusion/TemporaryBuffer.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "tenon/analysis/index/IndexInterval.h"
#include "tenon/analysis/index/Scenario.h"
#include "tenon/transform_ops/loops/common/CountedLoop.h"

using namespace mlir;

namespace tenon {

/// A buffer with more accesses is not taken for a temporary.
constexpr size_t maxAccesses = 256;

std::optional<TemporaryBuffer> TemporaryBuffer::of(const Buffer &buffer,
                                                   ArrayRef<Operation *> users,
                                                   Effects &effects) {
  TemporaryBuffer found;
  found.alloc = buffer.root ? buffer.root.getDefiningOp() : nullptr;
  if (!isa_and_present<memref::AllocOp, memref::AllocaOp>(found.alloc) ||
      effects.getAliasing().escapes(buffer))
    return std::nullopt;
  auto type = cast<MemRefType>(buffer.root.getType());

  SmallVector<Value> names{buffer.root};
  while (!names.empty()) {
    Value name = names.pop_back_val();
    for (Operation *user : name.getUsers()) {
      bool isInside = llvm::any_of(
          users, [&](Operation *op) { return op->isAncestor(user); });
      if (isa<memref::DeallocOp>(user) && !isInside)
        continue;
      if (auto dim = dyn_cast<memref::DimOp>(user)) {
        std::optional<uint64_t> index = dim.getConstantIndex();
        found.isResizable &= index && *index < type.getShape().size();
        found.measurements.push_back(dim);
        continue;
      }
      found.isResizable &= Subscripts::of(user).has_value();
      llvm::copy_if(user->getResults(), std::back_inserter(names),
                    [&](Value view) { return getViewSource(view) == name; });
      SmallVector<Access, 2> own;
      collectOwnAccesses(user, effects, own);
      for (const Access &access : own) {
        if (access.buffer.root != buffer.root)
          continue;
        if (!isInside || !access.memref || found.accesses.size() == maxAccesses)
          return std::nullopt;
        found.accesses.push_back(access);
      }
    }
  }
  found.isResizable &= type.getLayout().isIdentity();
  return found;
}

bool TemporaryBuffer::isFreshIn(Block *block) const {
  while (block != alloc->getBlock() &&
         isa<scf::IfOp, affine::AffineIfOp>(block->getParentOp()))
    block = block->getParentOp()->getBlock();
  return block == alloc->getBlock();
}

namespace {

/// The elements that a store fills in one run of some loops around it.
struct Fill {
  bool constrain(const LinearForm &stored, const LinearForm &loaded,
                 ArrayRef<LinearForm> limits);

  IndexAlgebra &algebra;
  /// The outermost of the loops, or the store if there is none.
  Operation *top;
  /// The induction variables that no subscript has taken yet.
  SmallVector<Value> unused;
  /// If none of these is negative, the element loaded is filled.
  SmallVector<LinearForm> margins = {};
};

} // namespace

/// Fails unless the store leaves no gaps in this dimension.
bool Fill::constrain(const LinearForm &stored, const LinearForm &loaded,
                     ArrayRef<LinearForm> limits) {
  auto varies = [&](Value value) { return isDefinedInside(value, top); };
  auto *index = llvm::find_if(unused, [&](Value inductionVar) {
    return getFactor(stored, inductionVar, algebra) != 0;
  });
  LinearForm::Number factor(0);
  LinearForm start = stored;
  if (index != unused.end()) {
    factor = getFactor(stored, *index, algebra);
    start.add(algebra.of(*index), -factor);
  }
  int64_t width = 1;
  const auto *lane = llvm::find_if(start.terms, [&](const auto &term) {
    return term.second == 1 &&
           algebra.getAtom(term.first).kind == Atom::Kind::Lane;
  });
  if (lane != start.terms.end()) {
    LinearForm lanes = LinearForm::ofUnknown(lane->first);
    width += *getInterval(lanes, limits, algebra, varies)->high.getConstant();
    start = start - lanes;
  }
  if (algebra.dependsOn(start, varies))
    return false;
  LinearForm offset = loaded - start;
  if (index == unused.end()) {
    margins.append({offset, LinearForm(width - 1) - offset});
    return true;
  }

  std::optional<InductionRange> range = algebra.getRange(*index);
  unused.erase(index);
  if (!range || range->upper.empty() || !range->step ||
      abs(factor) * *range->step != width || (factor < 0 && range->step != 1) ||
      llvm::any_of(llvm::concat<LinearForm>(range->lower, range->upper),
                   [&](const LinearForm &bound) {
                     return algebra.dependsOn(bound, varies);
                   }))
    return false;
  // Mirrored, a falling subscript rises from the store's last lane.
  if (factor < 0)
    offset = LinearForm(width - 1) - offset;
  for (const LinearForm &lower : range->lower)
    margins.push_back(offset - lower * abs(factor));
  for (const LinearForm &upper : range->upper)
    margins.push_back(upper * abs(factor) - 1 - offset);
  return true;
}

/// Whether `op` is a store that writes each of a known number of lanes.
static bool writesAllLanes(Operation *op) {
  std::optional<Subscripts> given = Subscripts::of(op);
  auto transfer = dyn_cast<vector::TransferWriteOp>(op);
  if (!given || !given->vector)
    return given && !transfer;
  if (given->vector.isScalable() || isa<vector::MaskedStoreOp>(op))
    return false;
  return transfer ? !transfer.getMask() : given->vector.getRank() <= 1;
}

/// Whether, in each run of `block`, `store` fills all that `load` then reads.
static bool fills(const Access &store, const Access &load, Block *block,
                  IndexAlgebra &algebra) {
  Fill fill{algebra, store.op, {}};
  Operation *reader;
  while (!(reader = fill.top->getBlock()->findAncestorOpInBlock(*load.op))) {
    Operation *parent = fill.top->getParentOp();
    if (fill.top->getBlock() == block || !CountedLoop::is(parent))
      return false;
    fill.unused.push_back(CountedLoop(parent).getIndex());
    fill.top = parent;
  }
  if (!block->findAncestorOpInBlock(*fill.top) || fill.top == reader ||
      !fill.top->isBeforeInBlock(reader) || !writesAllLanes(store.op))
    return false;

  AccessedElements stored = AccessedElements::of(store, algebra);
  AccessedElements loaded = AccessedElements::of(load, algebra);
  if (stored.base != store.buffer.root || loaded.base != stored.base)
    return false;
  for (auto [written, read] : llvm::zip(stored.subscripts, loaded.subscripts))
    if (!fill.constrain(written, read, stored.limits))
      return false;
  if (!fill.unused.empty())
    return false;
  if (llvm::all_of(fill.margins, [](const LinearForm &margin) {
        return margin.isConstant() && margin.constant >= 0;
      }))
    return true;

  Scenario scenario(algebra);
  Scenario::Execution now = scenario.addExecution(load.op);
  for (const LinearForm &limit : loaded.limits)
    scenario.requireNonNegative(scenario.at(now, limit));
  scenario.requireReached(now, load.op);
  return llvm::none_of(fill.margins, [&](const LinearForm &margin) {
    return scenario.allowsNegative(scenario.at(now, margin));
  });
}

bool TemporaryBuffer::isWrittenBeforeRead(Block *block,
                                          IndexAlgebra &algebra) const {
  return llvm::all_of(accesses, [&](const Access &load) {
    return load.writes || llvm::any_of(accesses, [&](const Access &store) {
             return store.writes && fills(store, load, block, algebra);
           });
  });
}

} // namespace tenon
