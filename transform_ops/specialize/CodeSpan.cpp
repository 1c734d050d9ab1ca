#include "tenon/transform_ops/specialize/CodeSpan.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/IR/RegionKindInterface.h"
#include "tenon/analysis/safety/CollectiveOps.h"
#include "tenon/analysis/safety/FixedBody.h"
#include "tenon/transform_ops/utils/Placement.h"

#include <numeric>

using namespace mlir;

namespace tenon {

std::optional<Refusal> checkTakesControlFlow(Block *block) {
  Operation *owner = block ? block->getParentOp() : nullptr;
  if (!owner || owner->hasTrait<OpTrait::SymbolTable>())
    return refuse("the target is not in a function");
  if (mayBeGraphRegion(*block->getParent()) || !block->mightHaveTerminator() ||
      hasFixedBody(owner))
    return refuse("a region of '{0}' is not known to take branches and calls",
                  owner->getName())
        .note(owner, "the target is in this op");
  return std::nullopt;
}

Verdict<SmallVector<Operation *>> findRun(Operation *first, Operation *last) {
  if (std::optional<Refusal> refusal = checkTakesControlFlow(first->getBlock()))
    return std::move(*refusal);
  SmallVector<Operation *> run{first};
  while (run.back() != last && run.back()->getNextNode())
    run.push_back(run.back()->getNextNode());
  if (run.back() != last)
    return refuse("'through' is not a later op in the target's block")
        .note(last, "it names this op");
  if (!last->getNextNode())
    return refuse("a terminator must stay in its block")
        .note(last, "the terminator is here");
  return run;
}

bool isTiedToFunction(Operation *op) {
  if (auto call = dyn_cast<LLVM::CallOp>(op))
    return call.getTailCallKind() == LLVM::TailCallKind::MustTail;
  return isa<LLVM::BlockTagOp, LLVM::IndirectBrOp>(op);
}

static bool isTiedToFrame(Operation *op) {
  return isTiedToFunction(op) ||
         isa<LLVM::LandingpadOp, LLVM::InvokeOp, LLVM::VaStartOp>(op) ||
         hasPrefix(op, {"llvm.intr.coro.", "async.coro."});
}

CodeSpan::CodeSpan(ArrayRef<Operation *> run, Operation *end)
    : block(end->getBlock()), end(end) {
  ops.insert_range(run);
  SmallPtrSet<Operation *, 8> staying;
  for (Operation *op : run) {
    bool isSharedConstant =
        run.size() > 1 && op->hasTrait<OpTrait::ConstantLike>() &&
        !llvm::all_of(op->getUsers(),
                      [&](Operation *user) { return contains(user); });
    if (isSharedConstant || (!op->getNumOperands() && !op->getNumRegions() &&
                             isMemoryEffectFree(op) && !mayBeNested(op)))
      staying.insert(op);
  }
  if (!staying.empty())
    ops.remove_if([&](Operation *op) { return staying.contains(op); });
  findResults();
}

bool CodeSpan::contains(Operation *op) const {
  return ops.contains(block->getParent()->findAncestorOpInRegion(*op));
}

bool CodeSpan::contains(Value value) const {
  if (Operation *definition = value.getDefiningOp())
    return contains(definition);
  Block *owner = value.getParentBlock();
  return blocks.contains(owner) || contains(owner->getParentOp());
}

void CodeSpan::findResults() {
  for (Operation *op : ops)
    for (Value result : op->getResults())
      for (OpOperand &use : result.getUses())
        if (!contains(use.getOwner())) {
          results.insert(result);
          laterUses.emplace_back(&use, results.size() - 1);
        }
}

void CodeSpan::passThrough(Value value) {
  if (hasSeveralBlocks())
    return;
  for (OpOperand &use : end->getOpOperands())
    if (use.get() == value) {
      results.insert(value);
      laterUses.emplace_back(&use, results.size() - 1);
    }
}

static bool areAlike(Operation *a, Operation *b) {
  return a->getName() == b->getName() &&
         a->getAttrDictionary() == b->getAttrDictionary() &&
         llvm::equal(a->getOperandTypes(), b->getOperandTypes());
}

/// Returns false if the exits can't be routed through one `scf.yield`.
bool CodeSpan::findExits() {
  auto addExit = [&](Operation *terminator, Block *destination) {
    Exit *exit = llvm::find_if(exits, [&](const Exit &known) {
      return known.destination == destination &&
             (destination || areAlike(known.terminators[0], terminator));
    });
    if (exit == exits.end()) {
      TypeRange types = destination ? TypeRange(destination->getArguments())
                                    : TypeRange(terminator->getOperands());
      exit = &exits.emplace_back(Exit{destination, llvm::to_vector(types), {}});
    }
    exit->terminators.insert(terminator);
  };
  for (Operation *op : ops) {
    if (op->getNextNode())
      continue;
    if (op->getNumSuccessors() == 0)
      addExit(op, nullptr);
    for (Block *successor : op->getSuccessors())
      if (!blocks.contains(successor))
        addExit(op, successor);
  }
  // An exit that is not taken yields poison, which can't be bufferized.
  return exits.size() == 1 ||
         (exits.size() > 1 &&
          llvm::none_of(getResultTypes(), llvm::IsaPred<TensorType>));
}

void CodeSpan::tryToExtend(ArrayRef<Block *> dominated) {
  if (dominated.empty())
    return;
  CodeSpan whole = *this;
  whole.results.clear();
  whole.laterUses.clear();
  whole.blocks.insert_range(dominated);
  whole.ops.insert(end);
  for (Block *later : dominated)
    whole.ops.insert_range(llvm::make_pointer_range(*later));

  // Unreachable blocks may refer to anything.
  auto isUsedInside = [&](auto &&used) {
    return llvm::all_of(used.getUsers(),
                        [&](Operation *user) { return whole.contains(user); });
  };
  for (Block *later : dominated)
    if (!isUsedInside(*later) ||
        !llvm::all_of(later->getArguments(), isUsedInside))
      return;
  whole.findResults();
  if (whole.results.empty() && llvm::none_of(whole.ops, isTiedToFrame) &&
      whole.findExits())
    *this = std::move(whole);
}

SmallVector<Type> CodeSpan::getResultTypes() const {
  SmallVector<Type> types(ValueRange(getResults()).getTypes());
  if (exits.size() > 1)
    types.push_back(IntegerType::get(end->getContext(), 32));
  for (const Exit &exit : exits)
    llvm::append_range(types, exit.types);
  return types;
}

bool CodeSpan::endsRegion() const {
  if (!hasSeveralBlocks())
    return !end->getNextNode() && end->getNumSuccessors() == 0;
  return llvm::none_of(exits,
                       [](const Exit &exit) { return exit.destination; });
}

Operation *CodeSpan::findOp(function_ref<bool(Operation *)> predicate) const {
  Operation *found = nullptr;
  auto visit = [&](Operation *op) {
    if (!predicate(op))
      return WalkResult::advance();
    found = op;
    return WalkResult::interrupt();
  };
  for (Operation *op : ops)
    if (op->walk<WalkOrder::PreOrder>(visit).wasInterrupted())
      break;
  return found;
}

/// Only an unreachable block may use a value before defining it, and the code
/// would be reachable in a region or a function of its own.
static bool isOutOfOrder(Operation *op) {
  auto precedes = [](Operation *definition, Operation *user) {
    return !definition || definition->getBlock() != user->getBlock() ||
           definition->isBeforeInBlock(user);
  };
  return !llvm::all_of(op->getOperands(), [&](Value operand) {
    return precedes(operand.getDefiningOp(), op);
  }) || !llvm::all_of(op->getUsers(), [&](Operation *user) {
    return precedes(op, user);
  });
}

std::optional<Refusal> CodeSpan::checkMovable() const {
  if (!block->isEntryBlock())
    for (Operation *op : ops)
      if (isOutOfOrder(op))
        return refuse("unreachable code uses a value before its definition")
            .note(op, "this op uses or defines it");
  if (Operation *tied = findOp(isTiedToFrame))
    return refuse("'{0}' can't be moved or copied", tied->getName())
        .note(tied, "it is tied to its place in the function");
  for (Operation *op : ops)
    if (op->hasAttr(SymbolTable::getSymbolAttrName()))
      return refuse("the code defines a symbol").note(op, "it is defined here");
  if (std::optional<Refusal> refusal = checkNoCollective(getOps()))
    return refusal;
  for (Operation *op : ops)
    if (!mayBeNested(op))
      return refuse("'{0}' can't be moved or copied", op->getName())
          .note(op, "it takes its meaning from the op around it");
  return std::nullopt;
}

static Block *appendBlock(RewriterBase &rewriter, Region &region,
                          TypeRange types, Location location) {
  return rewriter.createBlock(&region, region.end(), types,
                              SmallVector<Location>(types.size(), location));
}

/// With several exits, the wrapper yields the number of the one taken, then the
/// values of each in turn.
void CodeSpan::connectExits(RewriterBase &rewriter,
                            scf::ExecuteRegionOp wrapper) {
  Location location = wrapper.getLoc();
  Region &region = wrapper.getRegion();
  bool isNumbered = exits.size() > 1;
  Block *last =
      appendBlock(rewriter, region, wrapper.getResultTypes(), location);
  scf::YieldOp::create(rewriter, location, last->getArguments());

  SmallVector<Block *> continuations;
  unsigned offset = isNumbered;
  for (auto [number, exit] : llvm::enumerate(exits)) {
    Block *inner = last, *outer = block;
    if (isNumbered) {
      inner = appendBlock(rewriter, region, exit.types, location);
      SmallVector<Value> yielded{
          arith::ConstantIntOp::create(rewriter, location, number, 32)};
      for (const Exit &other : exits)
        for (auto [position, type] : llvm::enumerate(other.types))
          yielded.push_back(
              &other == &exit
                  ? Value(inner->getArgument(position))
                  : Value(ub::PoisonOp::create(rewriter, location, type)));
      cf::BranchOp::create(rewriter, location, last, yielded);
      outer = appendBlock(rewriter, *block->getParent(), {}, location);
      continuations.push_back(outer);
    }

    ValueRange values = wrapper.getResults().slice(offset, exit.types.size());
    offset += exit.types.size();
    rewriter.setInsertionPointToEnd(outer);
    if (exit.destination) {
      cf::BranchOp::create(rewriter, location, exit.destination, values);
      for (Operation *terminator : exit.terminators)
        rewriter.modifyOpInPlace(terminator, [&, &exit = exit] {
          for (BlockOperand &successor : terminator->getBlockOperands())
            if (successor.get() == exit.destination)
              successor.set(inner);
        });
      continue;
    }
    Operation *leaving = rewriter.clone(*exit.terminators[0]);
    rewriter.modifyOpInPlace(leaving, [&] { leaving->setOperands(values); });
    for (Operation *terminator : exit.terminators) {
      rewriter.setInsertionPoint(terminator);
      cf::BranchOp::create(rewriter, terminator->getLoc(), inner,
                           terminator->getOperands());
      rewriter.eraseOp(terminator);
    }
  }
  if (!isNumbered)
    return;
  rewriter.moveBlockBefore(last, &region, region.end());
  Block *otherwise = continuations.pop_back_val();
  SmallVector<int32_t> numbers(continuations.size());
  std::iota(numbers.begin(), numbers.end(), 0);
  rewriter.setInsertionPointToEnd(block);
  cf::SwitchOp::create(rewriter, location, wrapper.getResult(0), otherwise,
                       ValueRange(), ArrayRef(numbers), continuations,
                       SmallVector<ValueRange>(numbers.size()));
}

scf::ExecuteRegionOp CodeSpan::wrap(RewriterBase &rewriter, Location location) {
  rewriter.setInsertionPoint(end);
  auto wrapper =
      scf::ExecuteRegionOp::create(rewriter, location, getResultTypes());
  Region &region = wrapper.getRegion();
  Block *entry = rewriter.createBlock(&region);
  for (Operation *op : ops)
    if (op->getBlock() == block)
      rewriter.moveOpBefore(op, entry, entry->end());
  if (hasSeveralBlocks()) {
    for (Block *later : blocks)
      rewriter.moveBlockBefore(later, &region, region.end());
    connectExits(rewriter, wrapper);
    return wrapper;
  }
  rewriter.setInsertionPointToEnd(entry);
  scf::YieldOp::create(rewriter, location, getResults());
  for (const auto &use : laterUses)
    rewriter.modifyOpInPlace(use.first->getOwner(), [&] {
      use.first->set(wrapper.getResult(use.second));
    });
  return wrapper;
}

} // namespace tenon
