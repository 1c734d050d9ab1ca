#include "tenon/transform_ops/control_flow/Unswitch.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"
#include "tenon/analysis/memory/OverlapTest.h"
#include "tenon/analysis/safety/CollectiveOps.h"
#include "tenon/interfaces/ConditionalOpInterface.h"

using namespace mlir;

namespace tenon {

/// A loop is given up after this many of its invariant conditionals are
/// refused.
constexpr unsigned maxRefusedConditionals = 16;
/// No budget is proposed for copying a loop of more ops.
constexpr int64_t maxRemedyOps = 2048;

/// The arm that a copy of the loop takes in all conditionals like one.
struct Unswitch::Choice {
  Choice(Operation *conditional)
      : name(conditional->getName()), operands(conditional->getOperands()),
        properties(conditional->getPropertiesAsAttribute()),
        attributes(conditional->getRawDictionaryAttrs()),
        armCount(conditional->getNumRegions()) {}

  bool decides(Operation *op) const {
    return op->getName() == name && op->getNumRegions() == armCount &&
           llvm::equal(op->getOperands(), operands) &&
           op->getPropertiesAsAttribute() == properties &&
           op->getRawDictionaryAttrs() == attributes;
  }

  OperationName name;
  SmallVector<Value, 2> operands;
  Attribute properties, attributes;
  unsigned armCount, arm = 0;
};

void Unswitch::Options::read(OptionReader &reader) {
  budget = readBudget(reader).value_or(budget);
  reader.read("freeze", freeze);
}

bool Unswitch::isCandidate(Operation *op, const Options &) {
  return isPlainLoop(op);
}

/// The conditionals with only conditionals between them and `op`, outer first.
static void collectConditionals(Operation *op,
                                SmallVectorImpl<Operation *> &found) {
  for (Region &region : op->getRegions())
    for (Operation &nested : region.getOps())
      if (isConditional(&nested)) {
        found.push_back(&nested);
        collectConditionals(&nested, found);
      }
}

/// The terminator of an arm, or null if all arms are empty regions.
static Operation *findTerminator(Operation *conditional) {
  for (Region &arm : conditional->getRegions())
    if (!arm.empty())
      return &arm.front().back();
  return nullptr;
}

/// Whether `value` is defined directly in the regions of one of `owners`.
static bool isDefinedIn(Value value, const DenseSet<Operation *> &owners) {
  return owners.contains(value.getParentBlock()->getParentOp());
}

/// The ops without regions, in those of `owners`, that `users` derive from.
static DenseSet<Operation *> getSources(ArrayRef<Operation *> users,
                                        const DenseSet<Operation *> &owners) {
  DenseSet<Operation *> sources;
  SmallVector<Operation *> pending(users);
  while (!pending.empty())
    for (Value operand : pending.pop_back_val()->getOperands())
      if (Operation *source = operand.getDefiningOp();
          source && !source->getNumRegions() && isDefinedIn(operand, owners) &&
          sources.insert(source).second)
        pending.push_back(source);
  return sources;
}

Verdict<Unswitch::Shield> Unswitch::findShield(Operation *loop,
                                               Operation *conditional,
                                               const Options &options) {
  std::optional<Hazard> hazard = findOwnHazard(conditional);
  if (!hazard)
    return Shield::None;
  Block *body = conditional->getBlock();
  bool startsWithLoop =
      body->getParentOp() == loop &&
      std::none_of(body->begin(), conditional->getIterator(),
                   [&](Operation &op) {
                     return effects.summarize(&op).mayNotReturn != nullptr;
                   });
  if (startsWithLoop && isSureToEnter(body))
    return Shield::None;
  if (findConditionHazard(conditional) ||
      !llvm::all_of(conditional->getOperandTypes(),
                    [](Type type) { return type.isSignlessIntOrIndex(); }))
    return hazard->toRefusal();
  if (startsWithLoop && hasEntryCondition(loop))
    return Shield::LoopRuns;
  if (options.freeze)
    return Shield::Freeze;
  return refuse("the condition may be poison where the loop would not have "
                "tested it; 'freeze' makes it well defined")
      .note(conditional, "this conditional is not sure to run")
      .retryWith("freeze", UnitAttr::get(loop->getContext()));
}

static Refusal refuseBudget(Operation *loop, Operation *conditional,
                            int64_t budget) {
  Refusal refusal =
      refuse("the copies of the loop would have more than {0} ops; raise "
             "'budget'",
             budget)
          .note(conditional, "the ops around this conditional are copied");
  int64_t copied = countOps(loop, maxRemedyOps, /*skipped=*/conditional);
  if (copied > maxRemedyOps)
    return refusal;
  return std::move(refusal).retryWith(
      "budget", Builder(loop).getI64IntegerAttr(
                    copied * (conditional->getNumRegions() - 1)));
}

Verdict<Unswitch::Plan> Unswitch::choose(Operation *loop,
                                         ArrayRef<Operation *> conditionals,
                                         const Options &options) {
  DenseSet<Operation *> owners{loop};
  for (Operation *conditional : conditionals)
    for (Operation *op = conditional; owners.insert(op).second;)
      op = op->getParentOp();
  DenseSet<Operation *> sources = getSources(conditionals, owners), lifted;
  LiftOptions conditions;
  conditions.leavesLoops = conditions.leavesConditionals = true;
  conditions.only = &sources;
  Lift lift = Lift::plan(loop, conditions, effects);
  for (const Lift::Move &move : lift.moves)
    lifted.insert(move.op);
  auto findVarying = [&](Operation *conditional) -> Value {
    for (Value operand : conditional->getOperands())
      if (isDefinedIn(operand, owners) &&
          !lifted.contains(operand.getDefiningOp()))
        return operand;
    return nullptr;
  };

  auto plan = [&](Operation *conditional) -> Verdict<Plan> {
    if (!findTerminator(conditional) || conditional->getNumRegions() < 2)
      return refuse("the conditional has nothing to choose")
          .note(conditional, "the conditional is here");
    int64_t arms = conditional->getNumRegions();
    int64_t limit = options.budget / (arms - 1);
    int64_t copied = countOps(loop, limit, /*skipped=*/conditional);
    if (copied > limit)
      return refuseBudget(loop, conditional, options.budget);
    if (losesSymbolIfReplaced(conditional) || losesSymbolIfReplaced(loop))
      return refuse("a result would no longer be a valid affine symbol")
          .note(conditional, "the conditional is here");
    if (std::optional<Refusal> collective =
            checkNoCollective(loop, /*skipped=*/conditional);
        collective && !hasUniformOperands(conditional))
      return std::move(*collective)
          .note(conditional, "threads may differ on this condition");
    Verdict<Shield> shield = findShield(loop, conditional, options);
    if (shield.isRefused())
      return shield.takeRefusal();
    sources = getSources(conditional, owners);
    llvm::erase_if(lift.moves, [&](const Lift::Move &move) {
      return !sources.contains(move.op);
    });
    Options rest{(options.budget - copied * (arms - 1)) / arms, options.freeze};
    return Plan{loop, conditional, std::move(lift),    *shield,
                rest, true,        copied * (arms - 1)};
  };

  SmallVector<Refusal, 1> refusals;
  for (Operation *conditional : conditionals) {
    if (findVarying(conditional))
      continue;
    Verdict<Plan> verdict = plan(conditional);
    if (!verdict.isRefused())
      return verdict;
    refusals.push_back(verdict.takeRefusal());
    if (refusals.size() == maxRefusedConditionals)
      break;
  }
  if (!refusals.empty())
    return std::move(refusals.front());
  if (lift.obstacle)
    return lift.obstacle->toRefusal();
  return refuse("no condition is invariant")
      .note(findVarying(conditionals.front()).getLoc(),
            "this may change from one iteration to the next");
}

Verdict<Unswitch::Plan> Unswitch::analyze(Operation *target,
                                          const Options &options) {
  Operation *loop = target;
  while (loop && isConditional(loop))
    loop = loop->getParentOp();
  if (!loop || !isPlainLoop(loop))
    return refuseKind(target, "a loop, or a conditional in one");
  if (!loop->getParentOp() || !mayChange(loop->getParentOp()))
    return refuseTopLevel();
  SmallVector<Operation *> conditionals;
  if (loop == target)
    collectConditionals(loop, conditionals);
  else
    conditionals.push_back(target);
  if (conditionals.empty())
    return refuse("the loop has no conditional of its own").neverApplies();
  Verdict<Plan> plan = choose(loop, conditionals, options);
  if (!plan.isRefused())
    plan->takesAllConditionals = loop == target;
  return plan;
}

/// An op like `model`, with empty regions.
static Operation *buildLike(OpBuilder &builder, Operation *model,
                            TypeRange results, ValueRange operands) {
  Operation *op = Operation::create(model->getLoc(), model->getName(), results,
                                    operands, model->getRawDictionaryAttrs(),
                                    model->getPropertiesStorage(), {},
                                    model->getNumRegions());
  // Its arm may come to hold the memrefs of several copies of one test.
  op->removeDiscardableAttr(disjointAttrName);
  return builder.insert(op);
}

static Value freeze(OpBuilder &builder, Location loc, Value value) {
  if (!value.getType().isIndex())
    return LLVM::FreezeOp::create(builder, loc, value);
  Value bits =
      arith::IndexCastOp::create(builder, loc, builder.getI64Type(), value);
  return arith::IndexCastOp::create(builder, loc, value.getType(),
                                    freeze(builder, loc, bits));
}

/// The conditional that goes around the copies, with empty arms.
static Operation *buildOuter(OpBuilder &builder, const Unswitch::Plan &plan) {
  Location loc = plan.conditional->getLoc();
  TypeRange results = plan.loop->getResultTypes();
  SmallVector<Value> operands(plan.conditional->getOperands());
  if (plan.shield == Unswitch::Shield::None)
    return buildLike(builder, plan.conditional, results, operands);

  // A shielded operand might not be a valid affine symbol.
  bool isAffine = isa<affine::AffineIfOp>(plan.conditional);
  if (isAffine)
    operands = {cast<ConditionalOpInterface>(plan.conditional)
                    .buildArmCondition(builder, 0)};
  Value runs = plan.shield == Unswitch::Shield::LoopRuns
                   ? buildEntryCondition(builder, plan.loop)
                   : nullptr;
  for (Value &operand : operands) {
    if (!runs) {
      operand = freeze(builder, loc, operand);
      continue;
    }
    Value zero = arith::ConstantOp::create(
        builder, loc, builder.getZeroAttr(operand.getType()));
    operand = arith::SelectOp::create(builder, loc, runs, operand, zero);
  }
  if (!isAffine)
    return buildLike(builder, plan.conditional, results, operands);
  return scf::IfOp::create(builder, loc, results, operands.front(),
                           /*addThenBlock=*/false, /*addElseBlock=*/false);
}

/// `arm` is null for an empty one.
static void replaceWithArm(RewriterBase &rewriter, Operation *conditional,
                           Block *arm) {
  if (!arm)
    return rewriter.eraseOp(conditional);
  Operation *terminator = &arm->back();
  SmallVector<Operation *> users(conditional->getUsers());
  rewriter.inlineBlockBefore(arm, conditional);
  rewriter.replaceOp(conditional, terminator->getOperands());
  rewriter.eraseOp(terminator);
  repairAffineSymbols(rewriter, std::move(users));
}

/// Replaces each conditional for which `findArm` has a position.
static void
resolve(RewriterBase &rewriter, Operation *parent,
        function_ref<std::optional<unsigned>(Operation *)> findArm) {
  for (Region &region : parent->getRegions()) {
    Operation *op = region.getOps().empty() ? nullptr : &*region.op_begin();
    while (op) {
      Operation *next = op->getNextNode();
      if (std::optional<unsigned> position = findArm(op)) {
        Region *arm = cast<ConditionalOpInterface>(op).getArms()[*position];
        Block *block = arm->empty() ? nullptr : &arm->front();
        if (block && !llvm::hasSingleElement(*block))
          next = &block->front();
        replaceWithArm(rewriter, op, block);
      } else if (isConditional(op)) {
        resolve(rewriter, op, findArm);
      }
      op = next;
    }
  }
}

/// Returns the copies, in the order of the arms. The last is the loop itself.
static SmallVector<Operation *> distribute(RewriterBase &rewriter,
                                           const Unswitch::Plan &plan,
                                           Operation *outer) {
  SmallVector<Region *> outerArms =
      cast<ConditionalOpInterface>(outer).getArms();
  bool isSameKind = outer->getName() == plan.conditional->getName();
  Operation *model = findTerminator(plan.conditional);
  rewriter.replaceAllUsesWith(plan.loop->getResults(), outer->getResults());

  // The arms wait in the outer conditional, so that they are not copied.
  SmallVector<Block *> arms;
  for (auto [arm, outerArm] :
       llvm::zip(cast<ConditionalOpInterface>(plan.conditional).getArms(),
                 outerArms)) {
    arms.push_back(arm->empty() ? nullptr : &arm->front());
    rewriter.inlineRegionBefore(*arm, *outerArm, outerArm->end());
  }

  SmallVector<Operation *> copies, hollows;
  for (Region *outerArm : outerArms) {
    Block *block = rewriter.createBlock(outerArm, outerArm->end());
    IRMapping mapping;
    Operation *copy = plan.loop;
    if (outerArm == outerArms.back())
      rewriter.moveOpBefore(copy, block, block->end());
    else
      copy = rewriter.clone(*plan.loop, mapping);
    for (auto [original, copied] : mapping.getValueMap())
      rewriter.replaceUsesWithIf(original, copied, [&](OpOperand &use) {
        return outerArm->isAncestor(use.getOwner()->getParentRegion());
      });
    if (isSameKind)
      buildLike(rewriter, model, {}, copy->getResults());
    else
      scf::YieldOp::create(rewriter, outer->getLoc(), copy->getResults());
    copies.push_back(copy);
    hollows.push_back(mapping.lookupOrDefault(plan.conditional));
  }
  for (auto [hollow, arm] : llvm::zip(hollows, arms))
    replaceWithArm(rewriter, hollow, arm);
  return copies;
}

void Unswitch::unswitch(Plan &plan, SmallVectorImpl<Choice> &choices,
                        RewriterBase &rewriter, Produced &produced) {
  plan.condition.apply(rewriter);
  choices.emplace_back(plan.conditional);
  rewriter.setInsertionPoint(plan.loop);
  Operation *outer = buildOuter(rewriter, plan);
  produced.add(0, outer);

  for (auto [arm, copy] : llvm::enumerate(distribute(rewriter, plan, outer))) {
    choices.back().arm = arm;
    resolve(rewriter, copy, [&](Operation *op) -> std::optional<unsigned> {
      for (const Choice &choice : choices)
        if (choice.decides(op))
          return choice.arm;
      return std::nullopt;
    });
    if (plan.takesAllConditionals)
      if (Verdict<Plan> next = analyze(copy, plan.rest); !next.isRefused()) {
        unswitch(*next, choices, rewriter, produced);
        continue;
      }
    produced.add(1, copy);
  }
  choices.pop_back();
}

void Unswitch::commit(Plan &plan, RewriterBase &rewriter, Produced &produced) {
  SmallVector<Choice> choices;
  unswitch(plan, choices, rewriter, produced);
}

} // namespace tenon
