#include "tenon/transform_ops/cpu/lowering/loops/LowerToBranches.h"

#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Iterators.h"
#include "mlir/Rewrite/PatternApplicator.h"
#include "tenon/transform_ops/cpu/lowering/ReleaseHandles.h"

using namespace mlir;

namespace tenon {

/// The descriptor of a buffer of unknown rank is on the stack too.
static bool takesStack(Operation *op) {
  return isa<memref::AllocaOp>(op) ||
         (!op->getNumRegions() &&
          llvm::any_of(op->getResultTypes(),
                       llvm::IsaPred<UnrankedMemRefType>));
}

/// Whether the buffer that `op` makes, or a view of it, may be used after the
/// iteration that made it.
static bool mayOutliveIteration(Operation *op) {
  llvm::SetVector<Value> views;
  auto addViews = [&](Operation *owner) {
    for (Value result : owner->getResults())
      if (isa<BaseMemRefType>(result.getType()))
        views.insert(result);
  };
  addViews(op);
  for (size_t next = 0; next < views.size(); ++next) {
    Value view = views[next];
    for (Operation *user : view.getUsers()) {
      auto store = dyn_cast<memref::StoreOp>(user);
      if (store && store.getValueToStore() == view)
        return true;
      if (!user->hasTrait<OpTrait::IsTerminator>()) {
        addViews(user);
        for (Region &region : user->getRegions())
          for (Value argument : region.getArguments())
            if (isa<BaseMemRefType>(argument.getType()))
              views.insert(argument);
        continue;
      }
      Operation *parent = user->getParentOp();
      if (user->getNumSuccessors() ||
          (isa<LoopLikeOpInterface>(parent) && parent->isAncestor(op)))
        return true;
      addViews(parent);
    }
  }
  return false;
}

/// LLVM keeps an alloca until the function returns, so a long loop would
/// overflow the stack.
static void freeStackEachIteration(Operation *function) {
  llvm::SetVector<Block *> growing;
  DenseSet<Block *> keeping;
  function->walk([&](Operation *op) {
    if (!takesStack(op))
      return;
    SmallVector<Block *> bodies;
    for (Operation *inner = op; inner != function; inner = inner->getParentOp())
      if (isa<scf::ForOp, scf::WhileOp, scf::ParallelOp, scf::ForallOp>(
              inner->getParentOp()))
        bodies.push_back(inner->getBlock());
    if (bodies.empty())
      return;
    if (mayOutliveIteration(op))
      keeping.insert_range(bodies);
    else
      growing.insert_range(bodies);
  });
  for (Block *body : growing) {
    if (keeping.contains(body))
      continue;
    Location location = body->getParentOp()->getLoc();
    auto builder = OpBuilder::atBlockBegin(body);
    Value top = LLVM::StackSaveOp::create(
        builder, location, LLVM::LLVMPointerType::get(builder.getContext()));
    builder.setInsertionPoint(body->getTerminator());
    LLVM::StackRestoreOp::create(builder, location, top);
  }
}

/// The step past the last iteration could wrap around a narrow counter, and the
/// loop would go on.
static LogicalResult widenCounter(scf::ForOp loop, PatternRewriter &rewriter) {
  Value counter = loop.getInductionVar();
  Type narrow = counter.getType(), wide = rewriter.getI64Type();
  if (narrow.isIndex() || narrow.getIntOrFloatBitWidth() >= 64 ||
      isOneInteger(loop.getStep()))
    return failure();
  Location location = loop.getLoc();
  rewriter.modifyOpInPlace(loop, [&] {
    for (OpOperand &bound :
         loop->getOpOperands().take_front(loop.getNumControlOperands())) {
      if (loop.getUnsignedCmp())
        bound.set(
            arith::ExtUIOp::create(rewriter, location, wide, bound.get()));
      else
        bound.set(
            arith::ExtSIOp::create(rewriter, location, wide, bound.get()));
    }
    counter.setType(wide);
  });
  rewriter.setInsertionPointToStart(loop.getBody());
  auto truncated = arith::TruncIOp::create(rewriter, location, narrow, counter);
  rewriter.replaceAllUsesExcept(counter, truncated, truncated);
  return success();
}

/// MLIR keeps only the low 32 bits of the index and of the cases.
static LogicalResult lowerSwitch(scf::IndexSwitchOp op,
                                 PatternRewriter &rewriter) {
  Location location = op.getLoc();
  Block *before = op->getBlock();
  Block *after = rewriter.splitBlock(before, op->getIterator());
  // The default comes first.
  SmallVector<Block *> entries;
  for (Region &region : op->getRegions()) {
    entries.push_back(&region.front());
    Operation *yield = region.back().getTerminator();
    rewriter.setInsertionPoint(yield);
    rewriter.replaceOpWithNewOp<cf::BranchOp>(yield, after,
                                              yield->getOperands());
    rewriter.inlineRegionBefore(region, after);
  }
  rewriter.setInsertionPointToEnd(before);
  Value flag = arith::IndexCastOp::create(rewriter, location,
                                          rewriter.getI64Type(), op.getArg());
  SmallVector<APInt> cases =
      llvm::map_to_vector(op.getCases(), [](int64_t value) {
        return APInt(64, value, /*isSigned=*/true);
      });
  cf::SwitchOp::create(rewriter, location, flag, entries.front(), ValueRange(),
                       cases, ArrayRef(entries).drop_front(),
                       SmallVector<ValueRange>(cases.size()));
  for (Type type : op.getResultTypes())
    after->addArgument(type, location);
  rewriter.replaceOp(op, after->getArguments());
  return success();
}

namespace {

/// MLIR's patterns need an op's regions whole, so parents go first. Each splits
/// its block, so later ops go first too, and then no op moves twice.
class OrderedDriver : public RewriterBase::Listener {
public:
  OrderedDriver(MLIRContext *context, const FrozenRewritePatternSet &patterns)
      : rewriter(context), applicator(patterns) {
    rewriter.setListener(this);
    applicator.applyDefaultCostModel();
  }

  void run(Operation *function) {
    function->walk<WalkOrder::PreOrder, ReverseIterator>(
        [&](Operation *op) { notifyOperationInserted(op, {}); });
    lowerFound();
  }

private:
  /// What a pattern makes is lowered at once, before the ops inside it.
  void lowerFound() {
    for (Operation *op : std::exchange(found, {})) {
      while (pending.contains(op)) {
        rewriter.setInsertionPoint(op);
        if (failed(applicator.matchAndRewrite(op, rewriter)))
          break;
        lowerFound();
      }
    }
  }
  void notifyOperationInserted(Operation *op, OpBuilder::InsertPoint) override {
    if (op->getNumRegions() && pending.insert(op).second)
      found.push_back(op);
  }
  void notifyOperationErased(Operation *op) override { pending.erase(op); }

  PatternRewriter rewriter;
  PatternApplicator applicator;
  SmallVector<Operation *> found;
  DenseSet<Operation *> pending;
};

} // namespace

Verdict<LowerToBranches::Plan>
LowerToBranches::analyze(Operation *target, const Options &options) {
  Verdict<Plan> plan = PatternRule::analyze(target, options);
  if (plan.isRefused())
    return plan;
  auto isStructured = [](Operation *op) {
    return isa_and_present<scf::SCFDialect>(op->getDialect());
  };
  Operation *blocker = nullptr;
  target->walk([&](Operation *op) {
    Operation *parent = op->getParentOp();
    if (op != target && op->getNumRegions() && isStructured(op) &&
        !isStructured(parent) && parent->hasTrait<OpTrait::SingleBlock>())
      blocker = parent;
  });
  if (blocker)
    return refuse("'{0}' must keep one block, and has control flow in it",
                  blocker->getName())
        .note(blocker, "it is here");
  return plan;
}

void LowerToBranches::commit(Plan &plan, RewriterBase &rewriter, Produced &) {
  if (!patterns) {
    RewritePatternSet all(rewriter.getContext());
    constexpr unsigned beforeStock = 10;
    all.add(widenCounter, beforeStock).add(lowerSwitch, beforeStock);
    populateSCFToControlFlowConversionPatterns(all);
    patterns = std::move(all);
  }
  releaseContents(plan.function, rewriter);
  freeStackEachIteration(plan.function);
  OrderedDriver(rewriter.getContext(), *patterns).run(plan.function);
}

} // namespace tenon
