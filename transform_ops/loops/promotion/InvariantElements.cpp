#include "tenon/transform_ops/loops/promotion/InvariantElements.h"

#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "tenon/analysis/memory/AccessedElements.h"
#include "tenon/analysis/memory/EnabledLanes.h"
#include "tenon/transform_ops/loops/common/Reduction.h"

#include <map>

using namespace mlir;

namespace tenon {

/// Accesses below this many loops and branches stay in memory.
constexpr unsigned maxDepth = 16;

OpOperand *getStored(Operation *op) {
  if (auto masked = dyn_cast<vector::MaskedStoreOp>(op))
    return &masked.getValueToStoreMutable();
  return op->getNumResults() ? nullptr : &op->getOpOperand(0);
}

std::optional<Address> Address::of(Operation *op, IndexAlgebra &algebra) {
  std::optional<Subscripts> given = Subscripts::of(op);
  if (!given)
    return std::nullopt;
  Value accessed = given->writes ? getStored(op)->get() : op->getResult(0);
  Address address{given->memref->get(), getForms(*given, algebra),
                  accessed.getType(),   getLaneMask(op),
                  AffineMap(),          op->hasAttr(lanesInBoundsName)};
  // A buffer that is loaded from memory is a name that aliasing goes by.
  if (isa<BaseMemRefType>(address.type))
    return std::nullopt;
  if (auto transfer = dyn_cast<VectorTransferOpInterface>(op)) {
    if (transfer.getMask() || transfer.hasOutOfBoundsDim() ||
        transfer.hasBroadcastDim())
      return std::nullopt;
    if (!transfer.getPermutationMap().isMinorIdentity())
      address.permutation = transfer.getPermutationMap();
  }
  return address;
}

bool Address::operator==(const Address &other) const {
  return isSameMemref(memref, other.memref) && subscripts == other.subscripts &&
         type == other.type && mask == other.mask &&
         permutation == other.permutation && isInBounds == other.isInBounds;
}

namespace {

class Finder {
public:
  Finder(CountedLoop loop, IndexAlgebra &algebra)
      : loop(loop), algebra(algebra) {}

  void visit(Block &block, unsigned depth);
  SmallVector<InvariantElement, 1> takeElements();

private:
  bool isInvariant(Value value) const {
    return invariant.contains(value.getDefiningOp()) ||
           !isDefinedInside(value, loop);
  }
  void addAccess(Operation *op);
  void addAddressing(InvariantElement &element) const;

  CountedLoop loop;
  IndexAlgebra &algebra;
  /// The ops that compute the same in every iteration, with their order.
  DenseMap<Operation *, unsigned> invariant;
  SmallVector<InvariantElement, 1> elements;
  std::map<std::pair<const void *, SmallVector<LinearForm, 2>>,
           SmallVector<unsigned, 1>>
      positions;
};

} // namespace

void Finder::visit(Block &block, unsigned depth) {
  for (Operation &op : block) {
    if (Subscripts::of(&op)) {
      addAccess(&op);
    } else if (CountedLoop::is(&op) || isBranch(&op)) {
      for (Region &region : op.getRegions())
        if (!region.empty() && depth < maxDepth)
          visit(region.front(), depth + 1);
    } else if (!op.getNumRegions() && isMemoryEffectFree(&op) &&
               llvm::all_of(op.getOperands(),
                            [&](Value value) { return isInvariant(value); })) {
      invariant.try_emplace(&op, invariant.size());
    }
  }
}

void Finder::addAccess(Operation *op) {
  OpOperand *stored = getStored(op);
  if (!llvm::all_of(op->getOpOperands(), [&](OpOperand &operand) {
        return &operand == stored || isInvariant(operand.get());
      }))
    return;
  std::optional<Address> address = Address::of(op, algebra);
  if (!address)
    return;
  SmallVector<unsigned, 1> &similar =
      positions[{Buffer::of(address->memref).getKey(), address->subscripts}];
  const unsigned *position = llvm::find_if(similar, [&](unsigned other) {
    return elements[other].address == *address;
  });
  if (position == similar.end()) {
    position = &similar.emplace_back(elements.size());
    elements.emplace_back().address = std::move(*address);
  }
  InvariantElement &element = elements[*position];
  element.accesses.push_back(op);
  Operation *&sample = stored ? element.store : element.load;
  if (!sample || op->getBlock() == loop.getBody())
    sample = op;
}

void Finder::addAddressing(InvariantElement &element) const {
  SetVector<Operation *> needed;
  auto need = [&](Operation *user, OpOperand *except) {
    for (OpOperand &operand : user->getOpOperands())
      if (Operation *op = operand.get().getDefiningOp();
          &operand != except && invariant.contains(op))
        needed.insert(op);
  };
  need(element.load, nullptr);
  need(element.store, getStored(element.store));
  // NOLINTNEXTLINE(modernize-loop-convert): the list grows.
  for (size_t next = 0; next < needed.size(); ++next)
    need(needed[next], nullptr);
  auto ordered = needed.takeVector();
  llvm::sort(ordered, [&](Operation *a, Operation *b) {
    return invariant.lookup(a) < invariant.lookup(b);
  });
  element.addressing.insert_range(ordered);
}

SmallVector<InvariantElement, 1> Finder::takeElements() {
  llvm::erase_if(elements, [](const InvariantElement &element) {
    return !element.load || !element.store;
  });
  for (InvariantElement &element : elements)
    addAddressing(element);
  return std::move(elements);
}

SmallVector<InvariantElement, 1> findInvariantElements(CountedLoop loop,
                                                       IndexAlgebra &algebra) {
  Finder finder(loop, algebra);
  finder.visit(*loop.getBody(), 0);
  return finder.takeElements();
}

} // namespace tenon
