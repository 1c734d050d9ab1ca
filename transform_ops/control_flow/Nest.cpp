#include "tenon/transform_ops/control_flow/Nest.h"

#include "mlir/Dialect/Affine/Utils.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "tenon/analysis/index/AffineSymbols.h"
#include "tenon/analysis/index/TripCount.h"
#include "tenon/interfaces/ConditionalOpInterface.h"
#include "tenon/interfaces/CountedLoopOpInterface.h"
#include "tenon/transform_ops/utils/ValidSymbols.h"

using namespace mlir;

namespace tenon {

/// With more uses than this to look at, a value counts as needed as a symbol.
constexpr unsigned maxSymbolUses = 256;

bool isConditional(Operation *op) {
  return op->getNumRegions() && isa<ConditionalOpInterface>(op);
}

bool isPlainLoop(Operation *op) {
  return op->getNumRegions() && isa<LoopLikeOpInterface>(op) &&
         !op->hasTrait<OpTrait::IsIsolatedFromAbove>() &&
         llvm::all_of(op->getRegions(),
                      [](Region &region) { return region.hasOneBlock(); });
}

Refusal refuseKind(Operation *target, StringRef kind) {
  return refuse("'{0}' is not {1}", target->getName().getStringRef(), kind)
      .neverApplies();
}

Refusal refuseTopLevel() {
  return refuse("the script cannot change the block around its root; run it on "
                "an op further out");
}

std::optional<int64_t> readBudget(OptionReader &reader) {
  std::optional<int64_t> budget;
  reader.read("budget", budget);
  if (budget && *budget < 0)
    reader.reject("budget", "must not be negative");
  return budget;
}

int64_t countOps(Operation *op, int64_t limit, Operation *skipped) {
  int64_t count = 0;
  op->walk<WalkOrder::PreOrder>([&](Operation *nested) {
    if (nested == skipped)
      return WalkResult::skip();
    return ++count > limit ? WalkResult::interrupt() : WalkResult::advance();
  });
  return count;
}

bool isSureToEnter(Block *block) {
  Operation *loop = block->getParentOp();
  if (auto whileOp = dyn_cast<scf::WhileOp>(loop))
    return block == whileOp.getBeforeBody();
  return loop->getNumRegions() == 1 && isSureToIterate(loop);
}

bool hasEntryCondition(Operation *loop) {
  return !getCountedRanges(loop).empty();
}

Value buildEntryCondition(OpBuilder &builder, Operation *loop) {
  Location loc = loop->getLoc();
  auto expand = [&](const AppliedMap &bound) {
    return *affine::expandAffineMap(builder, loc, bound.map, bound.operands);
  };
  Value all;
  for (const CountedRange &counted : getCountedRanges(loop)) {
    auto below = counted.isUnsigned ? arith::CmpIPredicate::ult
                                    : arith::CmpIPredicate::slt;
    auto lowers = expand(counted.lower), uppers = expand(counted.upper);
    for (Value lower : lowers)
      for (Value upper : uppers) {
        Value holds = arith::CmpIOp::create(builder, loc, below, lower, upper);
        all = all ? arith::AndIOp::create(builder, loc, all, holds) : holds;
      }
  }
  return all;
}

bool OutermostFilter::accepts(Operation *op, bool isOfKind) {
  if (!op->getNumRegions())
    return false;
  bool isInside = covered.contains(op->getParentOp());
  if (isInside || isOfKind)
    covered.insert(op);
  return isOfKind && !isInside;
}

static void merge(const EffectSummary &from, EffectSummary &into) {
  for (auto set :
       {&EffectSummary::reads, &EffectSummary::writes, &EffectSummary::frees})
    for (const BufferSet::Entry &entry : from.*set)
      (into.*set).insert(entry.buffer, entry.op);
  for (auto first :
       {&EffectSummary::allocates, &EffectSummary::observable,
        &EffectSummary::mayNotReturn, &EffectSummary::synchronizes})
    if (!(into.*first))
      into.*first = from.*first;
}

const EffectSummary &NestEffects::get(Operation *op) {
  if (!op->getNumRegions()) {
    leaf = {};
    effects.addOwn(op, leaf);
    return leaf;
  }
  if (auto known = summaries.find(op); known != summaries.end())
    return *known->second;
  auto summary = std::make_unique<EffectSummary>();
  effects.addOwn(op, *summary);
  for (Region &region : op->getRegions())
    for (Operation &nested : region.getOps()) {
      if (nested.getNumRegions())
        merge(get(&nested), *summary);
      else
        effects.addOwn(&nested, *summary);
    }
  return *(summaries[op] = std::move(summary));
}

Operation *NestEffects::findAnchor(Operation *op) {
  // It declares no effect, but may give a new buffer each time.
  if (isa<bufferization::ToBufferOp>(op))
    return op;
  const EffectSummary &summary = get(op);
  Operation *nonRead = summary.findNonRead();
  return nonRead ? nonRead : summary.mayNotReturn;
}

Operation *NestEffects::findClobber(Operation *writer, const BufferSet &reads) {
  if (reads.empty())
    return nullptr;
  const EffectSummary &summary = get(writer);
  for (const BufferSet::Entry &read : reads)
    if (Operation *clobber = effects.findClobber(summary, read.buffer, writer))
      return clobber;
  return nullptr;
}

/// The sizes of a shaped value can be symbols too.
static bool mayYieldSymbols(Value value) {
  return isa<IndexType, BaseMemRefType, TensorType>(value.getType());
}

static bool mayFeedAffineOp(Operation *op) {
  llvm::SmallSetVector<Operation *, 8> derived;
  derived.insert(op);
  unsigned uses = 0;
  for (size_t next = 0; next < derived.size(); ++next)
    for (Value result :
         llvm::make_filter_range(derived[next]->getResults(), mayYieldSymbols))
      for (Operation *user : result.getUsers()) {
        if (++uses > maxSymbolUses ||
            llvm::is_contained(getAffineOperands(user), result))
          return true;
        derived.insert(user);
      }
  return false;
}

/// Such an op is a symbol wherever its operands are.
static bool isIndexArithmetic(Operation *op) {
  return llvm::all_of(op->getOperandTypes(), llvm::IsaPred<IndexType>) &&
         llvm::any_of(op->getResultTypes(), llvm::IsaPred<IndexType>) &&
         isPure(op);
}

bool losesSymbolIfNested(Operation *op) {
  return isAffineTopLevel(op->getBlock()) && !isIndexArithmetic(op) &&
         mayFeedAffineOp(op);
}

bool losesSymbolIfReplaced(Operation *op) {
  return !isAffineTopLevel(op->getBlock()) && mayFeedAffineOp(op) &&
         isIndexArithmetic(op);
}

void repairAffineSymbols(RewriterBase &rewriter,
                         SmallVector<Operation *> users) {
  llvm::SetVector<Operation *> changed(users.begin(), users.end());
  for (size_t next = 0; next < changed.size(); ++next) {
    Operation *op = changed[next];
    if (isAffineTopLevel(op->getBlock()))
      continue;
    if (auto apply = dyn_cast<affine::AffineApplyOp>(op))
      mendAffineApply(rewriter, apply);
    for (Value result : op->getResults())
      if (!op->getNumRegions() && mayYieldSymbols(result))
        changed.insert_range(result.getUsers());
  }
}

} // namespace tenon
