#include "tenon/transform_ops/specialize/SpecializeCall.h"

#include "mlir/IR/Matchers.h"
#include "mlir/IR/OwningOpRef.h"
#include "tenon/interfaces/PinnableTypeInterface.h"

using namespace mlir;

namespace tenon {

void SpecializeCall::Options::read(OptionReader &reader) {
  reader.read("arguments", arguments);
  reader.read("max_copies", maxCopies);
  reader.read("max_ops", maxOps);
}

static Attribute getConstantScalar(Value value) {
  Attribute constant;
  if (!isa<PinnableTypeInterface>(value.getType()) ||
      !matchPattern(value, m_Constant(&constant)))
    return nullptr;
  // Poison is constant-like, but no number.
  if (value.getType().isIntOrIndexOrFloat() &&
      !isa<IntegerAttr, FloatAttr>(constant))
    return nullptr;
  return constant;
}

bool SpecializeCall::isCandidate(Operation *op, const Options &) {
  auto call = dyn_cast<CallOpInterface>(op);
  return call && llvm::any_of(call.getArgOperands(), [](Value argument) {
           return getConstantScalar(argument) != nullptr;
         });
}

static Verdict<ArrayAttr> findConstants(CallOpInterface call,
                                        ArrayRef<int64_t> positions) {
  OperandRange arguments = call.getArgOperands();
  for (int64_t position : positions) {
    if (position < 0 || position >= int64_t(arguments.size()))
      return refuse("there is no argument {0}: the call has {1}", position,
                    arguments.size());
    if (!getConstantScalar(arguments[position]))
      return refuse("argument {0} is not a constant scalar", position);
  }
  Builder builder(call);
  SmallVector<Attribute> constants(arguments.size(), builder.getUnitAttr());
  for (auto [position, argument] : llvm::enumerate(arguments))
    if (positions.empty() || llvm::is_contained(positions, int64_t(position)))
      if (Attribute constant = getConstantScalar(argument))
        constants[position] = constant;
  if (llvm::all_of(constants, llvm::IsaPred<UnitAttr>))
    return refuse("no argument is a constant scalar").neverApplies();
  return builder.getArrayAttr(constants);
}

static Verdict<int64_t> countCopyableOps(Operation *function) {
  int64_t count = 0;
  Operation *tied = nullptr;
  function->walk([&](Operation *op) {
    ++count;
    if (isTiedToFunction(op))
      tied = op;
  });
  if (tied)
    return refuse("'{0}' can't be copied", tied->getName())
        .note(tied, "it is tied to the callee");
  return count;
}

/// Makes the body of `copy`, a clone of the callee that is not in the payload,
/// use the call's constants. Returns their new definitions.
static SmallVector<Value> buildInConstants(FunctionOpInterface copy,
                                           SpecializeCall::Plan &plan) {
  auto builder = OpBuilder::atBlockBegin(&copy.front());
  SmallVector<Value> constants;
  for (auto [constant, operand, argument] : llvm::zip(
           plan.constants, plan.call.getArgOperands(), copy.getArguments())) {
    if (isa<UnitAttr>(constant))
      continue;
    constants.push_back(builder.clone(*operand.getDefiningOp())->getResult(0));
    argument.replaceAllUsesWith(constants.back());
  }
  return constants;
}

bool SpecializeCall::admitsConstants(Plan &plan) {
  if (unfit.contains({plan.callee, plan.constants}))
    return false;
  OwningOpRef<Operation *> trial = plan.callee->clone();
  if (shapes.admits(*trial,
                    buildInConstants(cast<FunctionOpInterface>(*trial), plan)))
    return true;
  unfit.insert({plan.callee, plan.constants});
  return false;
}

std::optional<Refusal> SpecializeCall::checkCopy(Plan &plan,
                                                 const Options &options) {
  Operation *callee = plan.callee;
  if (copies.contains({callee, plan.constants}))
    return std::nullopt;
  auto known = sizes.find(callee);
  if (known == sizes.end())
    known = sizes.try_emplace(callee, countCopyableOps(callee)).first;
  const Verdict<int64_t> &size = known->second;
  if (size.isRefused())
    return size.getRefusal();
  std::weak_ptr<Reservation> &shared = reservations[{callee, plan.constants}];
  plan.reservation = shared.lock();
  if (!plan.reservation)
    shared = plan.reservation = std::make_shared<Reservation>(copiedOps, *size);
  if (*copiedOps > options.maxOps)
    return refuse("the copies would hold more than {0} ops; raise 'max_ops'",
                  options.maxOps);

  // Copies that call for copies can multiply.
  if (isInCopy(plan.call) &&
      indirectCopyCounts.lookup(getOriginal(callee)) >= options.maxCopies)
    return refuse("calls in copies would copy the callee more than {0} "
                  "times; raise 'max_copies'",
                  options.maxCopies);
  if (!admitsConstants(plan))
    return refuse("a size or a step in the callee can't be one of these "
                  "constants; leave that one out of 'arguments'")
        .note(callee, "it is defined here");
  return std::nullopt;
}

Verdict<SpecializeCall::Plan> SpecializeCall::analyze(Operation *target,
                                                      const Options &options) {
  auto call = dyn_cast<CallOpInterface>(target);
  if (!call)
    return refuse("'{0}' is not a call", target->getName()).neverApplies();
  auto name = dyn_cast<SymbolRefAttr>(call.getCallableForCallee());
  if (!name)
    return refuse("the call is indirect");
  if (!isa<FlatSymbolRefAttr>(name))
    return refuse("the callee is in another symbol table");
  if (isTiedToFunction(call))
    return refuse("a 'musttail' call must keep its arguments");
  Verdict<ArrayAttr> constants = findConstants(call, options.arguments);
  if (constants.isRefused())
    return constants.takeRefusal();

  Operation *caller = target;
  while (caller->getParentOp() &&
         !caller->getParentOp()->hasTrait<OpTrait::SymbolTable>())
    caller = caller->getParentOp();
  if (!caller->getParentOp() || !mayChange(caller->getParentOp()))
    return refuse("the callee lies outside the op that the script runs on; "
                  "run it on the module");
  auto callee =
      getTable(caller).lookup<FunctionOpInterface>(name.getRootReference());
  if (!callee)
    return refuse("{0} is not a function", name);
  if (callee.isExternal())
    return refuse("the callee has no body").note(callee, "it is declared here");
  if (std::optional<Refusal> refusal = checkHost(callee))
    return std::move(*refusal);
  if (std::optional<Refusal> refusal =
          cast<OutlineHostOpInterface>(*callee).checkCopyable())
    return std::move(*refusal);
  if (!llvm::equal(call.getArgOperands().getTypes(),
                   ValueRange(callee.getArguments()).getTypes()))
    return refuse("the call's arguments differ from those of the callee's body")
        .note(callee, "it is defined here");

  Plan plan{call, callee, *constants};
  if (std::optional<Refusal> refusal = checkCopy(plan, options))
    return std::move(*refusal);
  return plan;
}

static bool areSameFunction(Operation *a, Operation *b) {
  return a->getName() == b->getName() &&
         a->getAttrDictionary() == b->getAttrDictionary() &&
         OperationEquivalence::isRegionEquivalentTo(
             &cast<FunctionOpInterface>(a).getFunctionBody(),
             &cast<FunctionOpInterface>(b).getFunctionBody(),
             OperationEquivalence::IgnoreLocations);
}

Operation *SpecializeCall::createCopy(RewriterBase &rewriter, Plan &plan,
                                      const BitVector &builtIn,
                                      Produced &produced) {
  std::string name = plan.callee.getName().str();
  for (Attribute constant : plan.constants)
    name += "_" + (isa<UnitAttr>(constant) ? "x" : spellInName(constant));

  // The copy is not yet in the payload, so nobody need hear of these changes.
  auto copy = cast<FunctionOpInterface>(plan.callee->clone());
  buildInConstants(copy, plan);
  (void)copy.eraseArguments(builtIn);
  copy.setName(rewriter.getStringAttr(name));
  copy.setPrivate();
  cast<OutlineHostOpInterface>(*copy).internalize();

  // An earlier op of the script may have made the same copy.
  Operation *earlier = getTable(plan.callee).lookup(name);
  if (earlier && areSameFunction(earlier, copy)) {
    copy->erase();
    return earlier;
  }
  addFunction(rewriter, plan.callee, name, [&](StringAttr free) {
    copy.setName(free);
    return rewriter.insert(copy);
  });
  originals.try_emplace(copy, getOriginal(plan.callee));
  copy->walk([&](Operation *op) {
    if (isCandidate(op, {}))
      produced.revisit.push_back(op);
  });
  return copy;
}

void SpecializeCall::commit(Plan &plan, RewriterBase &rewriter,
                            Produced &produced) {
  BitVector builtIn(plan.constants.size());
  for (auto [position, constant] : llvm::enumerate(plan.constants))
    builtIn[position] = !isa<UnitAttr>(constant);
  Operation *&copy = copies[{plan.callee, plan.constants}];
  if (!copy) {
    indirectCopyCounts[getOriginal(plan.callee)] += isInCopy(plan.call);
    plan.reservation->ops = 0; // They are spent.
    copy = createCopy(rewriter, plan, builtIn, produced);
  }

  CallOpInterface call = plan.call;
  rewriter.modifyOpInPlace(call, [&] {
    call.setCalleeFromCallable(SymbolRefAttr::get(copy));
    cast<OutlineHostOpInterface>(copy).eraseCallArguments(call, builtIn);
    if (ArrayAttr attributes = call.getArgAttrsAttr()) {
      SmallVector<Attribute> kept;
      for (auto [dictionary, constant] : llvm::zip(attributes, plan.constants))
        if (isa<UnitAttr>(constant))
          kept.push_back(dictionary);
      call.setArgAttrsAttr(rewriter.getArrayAttr(kept));
    }
  });
  produced.add(0, copy);
}

} // namespace tenon
