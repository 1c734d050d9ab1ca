// Replaces the accesses to promoted elements with values that the loop, and the
// loops and branches in it, pass along.

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "tenon/transform_ops/loops/promotion/PromoteReduction.h"
#include "tenon/transform_ops/utils/ValidSymbols.h"

using namespace mlir;

namespace tenon {

using When = PromoteReduction::When;
using Promotion = PromoteReduction::Promotion;

namespace {

/// Element `n` has two slots: `2n` holds its value, and `2n + 1` whether it has
/// been stored to, if that is asked.
using Slots = SmallVector<Value>;

class Carrier {
public:
  Carrier(const PromoteReduction::Plan &plan, RewriterBase &rewriter);

  /// Rewrites a loop or a branch, and returns what takes its place.
  Operation *carryThrough(Operation *op, Slots &slots);

private:
  void carryThrough(Block &block, Slots &slots);
  void replaceAccess(Operation *op, unsigned element, Slots &slots);
  Operation *addResults(Operation *op, ValueRange inits);

  const PromoteReduction::Plan &plan;
  RewriterBase &rewriter;
  DenseMap<Operation *, unsigned> elementOf;
  /// The slots that change, for each op around an access.
  DenseMap<Operation *, llvm::SmallSetVector<unsigned, 2>> changed;
};

} // namespace

Carrier::Carrier(const PromoteReduction::Plan &plan, RewriterBase &rewriter)
    : plan(plan), rewriter(rewriter) {
  for (auto [element, promotion] : llvm::enumerate(plan.promotions))
    for (Operation *access : promotion.element.accesses) {
      elementOf[access] = element;
      for (Operation *op = access; op != plan.loop;) {
        op = op->getParentOp();
        llvm::SmallSetVector<unsigned, 2> &slots = changed[op];
        if (!getStored(access))
          continue;
        slots.insert(2 * element);
        if (promotion.stores == When::IfStored)
          slots.insert(2 * element + 1);
      }
    }
}

/// The caller adds what the regions yield for the new results.
Operation *Carrier::addResults(Operation *op, ValueRange inits) {
  rewriter.setInsertionPoint(op);
  Operation *wider;
  if (CountedLoop::is(op)) {
    CountedLoop loop(op);
    SmallVector<Value> all = loop.getInits();
    llvm::append_range(all, inits);
    CountedLoop twin = loop.createEmptyTwin(rewriter, IRMapping(), all);
    rewriter.mergeBlocks(
        loop.getBody(), twin.getBody(),
        twin.getBody()->getArguments().drop_back(inits.size()));
    wider = twin;
  } else {
    OperationState state(op->getLoc(), op->getName(), op->getOperands(),
                         op->getResultTypes(),
                         op->getAttrDictionary().getValue());
    state.addTypes(inits.getTypes());
    state.addRegion();
    state.addRegion();
    wider = rewriter.create(state);
    for (auto [from, to] : llvm::zip(op->getRegions(), wider->getRegions()))
      rewriter.inlineRegionBefore(from, to, to.end());
    if (wider->getRegion(1).empty()) {
      rewriter.createBlock(&wider->getRegion(1));
      rewriter.clone(*wider->getRegion(0).front().getTerminator());
    }
  }
  rewriter.replaceOp(op, wider->getResults().drop_back(inits.size()));
  return wider;
}

Operation *Carrier::carryThrough(Operation *op, Slots &slots) {
  SmallVector<unsigned> passed = llvm::to_vector(changed.lookup(op));
  changed.erase(op);
  auto gather = [&] {
    return llvm::map_to_vector(passed,
                               [&](unsigned slot) { return slots[slot]; });
  };
  auto scatter = [&](ValueRange values) {
    for (auto [slot, value] :
         llvm::zip(passed, values.take_back(passed.size())))
      slots[slot] = value;
  };
  SmallVector<Value> before = gather();
  if (!passed.empty())
    op = addResults(op, before);
  for (Region &region : op->getRegions())
    for (Block &block : region) {
      scatter(CountedLoop::is(op) ? ValueRange(block.getArguments())
                                  : ValueRange(before));
      carryThrough(block, slots);
      Operation *yield = block.getTerminator();
      rewriter.modifyOpInPlace(yield, [&] {
        yield->insertOperands(yield->getNumOperands(), gather());
      });
    }
  scatter(op->getResults());
  return op;
}

void Carrier::carryThrough(Block &block, Slots &slots) {
  for (Operation &op : llvm::make_early_inc_range(block)) {
    if (auto found = elementOf.find(&op); found != elementOf.end()) {
      unsigned element = found->second;
      elementOf.erase(found);
      replaceAccess(&op, element, slots);
    } else if (changed.contains(&op)) {
      carryThrough(&op, slots);
    }
  }
}

void Carrier::replaceAccess(Operation *op, unsigned element, Slots &slots) {
  rewriter.setInsertionPoint(op);
  Value &value = slots[2 * element];
  if (OpOperand *stored = getStored(op)) {
    value = stored->get();
    if (plan.promotions[element].stores == When::IfStored)
      slots[2 * element + 1] =
          arith::ConstantIntOp::create(rewriter, op->getLoc(), 1, 1);
    rewriter.eraseOp(op);
  } else if (auto masked = dyn_cast<vector::MaskedLoadOp>(op)) {
    rewriter.replaceOpWithNewOp<arith::SelectOp>(op, masked.getMask(), value,
                                                 masked.getPassThru());
  } else {
    rewriter.replaceOp(op,
                       keepValidAsSymbol(rewriter, op->getResult(0), value));
  }
}

/// A copy of `access` that needs nothing from the loop but the stored value.
static Operation *copyOut(OpBuilder &builder, Operation *access,
                          const InvariantElement &element) {
  IRMapping mapping;
  SmallPtrSet<Operation *, 8> needed;
  auto need = [&](Operation *user, OpOperand *except) {
    for (OpOperand &operand : user->getOpOperands())
      if (&operand != except)
        needed.insert(operand.get().getDefiningOp());
  };
  need(access, getStored(access));
  for (Operation *op : llvm::reverse(element.addressing))
    if (needed.contains(op))
      need(op, nullptr);
  for (Operation *op : element.addressing)
    if (needed.contains(op))
      builder.clone(*op, mapping);
  Operation *copy = builder.clone(*access, mapping);
  // The promise was made only for where the access was.
  if (copy->getInherentAttr("alignment"))
    copy->setInherentAttr(builder.getStringAttr("alignment"), nullptr);
  return copy;
}

static Value createLoad(OpBuilder &builder, const InvariantElement &element,
                        Value condition) {
  if (!condition)
    return copyOut(builder, element.load, element)->getResult(0);
  auto load = [&](OpBuilder &b, Location loc) {
    scf::YieldOp::create(b, loc, createLoad(b, element, nullptr));
  };
  auto skip = [&](OpBuilder &b, Location loc) {
    Value unused = ub::PoisonOp::create(b, loc, element.address.type);
    scf::YieldOp::create(b, loc, unused);
  };
  return scf::IfOp::create(builder, element.load->getLoc(), condition, load,
                           skip)
      .getResult(0);
}

static Value createIsEntered(OpBuilder &builder, CountedLoop loop) {
  Value lower = loop.createLower(builder);
  Value upper = loop.createUpper(builder);
  return arith::CmpIOp::create(builder, loop->getLoc(),
                               loop.isUnsigned() ? arith::CmpIPredicate::ult
                                                 : arith::CmpIPredicate::slt,
                               lower, upper);
}

void PromoteReduction::commit(Plan &plan, RewriterBase &rewriter,
                              Produced &produced) {
  Location loc = plan.loop->getLoc();
  rewriter.setInsertionPoint(plan.loop);
  Value isEntered, no;
  for (const Promotion &promotion : plan.promotions) {
    if (!isEntered && (promotion.loads == When::IfEntered ||
                       promotion.stores == When::IfEntered))
      isEntered = createIsEntered(rewriter, plan.loop);
    if (!no && promotion.stores == When::IfStored)
      no = arith::ConstantIntOp::create(rewriter, loc, 0, 1);
  }
  Slots slots;
  for (const Promotion &promotion : plan.promotions)
    slots.append(
        {createLoad(rewriter, promotion.element,
                    promotion.loads == When::Always ? nullptr : isEntered),
         no});

  // The stores are copied while their originals exist, and wired up later.
  SmallVector<Operation *> stores;
  rewriter.setInsertionPointAfter(plan.loop);
  for (auto [element, promotion] : llvm::enumerate(plan.promotions)) {
    OpBuilder::InsertionGuard guard(rewriter);
    if (promotion.stores != When::Always)
      rewriter.setInsertionPointToStart(
          scf::IfOp::create(rewriter, loc,
                            promotion.stores == When::IfStored ? no : isEntered)
              .thenBlock());
    stores.push_back(
        copyOut(rewriter, promotion.element.store, promotion.element));
    getStored(stores.back())->set(slots[2 * element]);
  }

  produced.add(0, Carrier(plan, rewriter).carryThrough(plan.loop, slots));
  for (size_t element : llvm::seq(stores.size())) {
    Operation *store = stores[element];
    rewriter.modifyOpInPlace(
        store, [&] { getStored(store)->set(slots[2 * element]); });
    Operation *guard = store->getParentOp();
    if (plan.promotions[element].stores == When::IfStored)
      rewriter.modifyOpInPlace(
          guard, [&] { guard->setOperand(0, slots[2 * element + 1]); });
  }
}

} // namespace tenon
