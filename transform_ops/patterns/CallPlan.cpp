#include "tenon/transform_ops/patterns/CallPlan.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Transforms/RegionUtils.h"
#include "tenon/interfaces/OutlineHostInterface.h"
#include "tenon/transform_ops/patterns/CallPlace.h"
#include "tenon/transform_ops/patterns/CallTypes.h"

using namespace mlir;

namespace tenon {

/// The most ops between an inner op with side effects and the root.
constexpr int maxOpsCrossed = 1000;

/// The operands of `op`, and one use of each value that its regions capture.
static SmallVector<OpOperand *> getUses(Operation *op) {
  SmallVector<OpOperand *> uses =
      llvm::to_vector(llvm::make_pointer_range(op->getOpOperands()));
  SmallPtrSet<Value, 4> captured;
  visitUsedValuesDefinedAbove(op->getRegions(), [&](OpOperand *use) {
    if (!matchPattern(use->get(), m_Constant()) &&
        captured.insert(use->get()).second)
      uses.push_back(use);
  });
  return uses;
}

Subgraph::Subgraph(Operation *root, function_ref<bool(Value)> isInner)
    : root(root) {
  struct Frame {
    Operation *op;
    SmallVector<OpOperand *> uses;
    size_t next = 0;
  };
  SmallVector<Frame, 4> stack = {{root, getUses(root)}};
  SmallPtrSet<Operation *, 8> seen = {root};
  while (!stack.empty()) {
    Frame &frame = stack.back();
    if (frame.next == frame.uses.size()) {
      if (frame.op != root)
        inner.push_back(frame.op);
      stack.pop_back();
      continue;
    }
    OpOperand *use = frame.uses[frame.next++];
    Operation *producer = use->get().getDefiningOp();
    if (!producer || !isInner(use->get()))
      inputs.push_back(use);
    else if (seen.insert(producer).second)
      stack.push_back({producer, getUses(producer)});
  }
}

/// Whether `use` gives a linalg op only the shape of a result.
static bool isOverwritten(OpOperand &use) {
  auto op = dyn_cast<linalg::LinalgOp>(use.getOwner());
  return op && op.isDpsInit(&use) && isa<TensorType>(use.get().getType()) &&
         !op.payloadUsesValueFromOperand(&use) &&
         op.getMatchingIndexingMap(&use).isPermutation();
}

SmallVector<Value> Subgraph::getReadInputs() const {
  SmallVector<Value> read;
  for (OpOperand *use : inputs)
    if (!isOverwritten(*use))
      read.push_back(use->get());
  return read;
}

/// Whether `op` only makes a starting value. CSE has such ops serve many users,
/// and keeping one for the others repeats no work that the callee takes over.
static bool isInitializer(Operation *op) {
  return op->hasTrait<OpTrait::ConstantLike>() ||
         isa<tensor::EmptyOp, tensor::DimOp, tensor::SplatOp, linalg::FillOp>(
             op);
}

static bool onlyReads(Operation *op) {
  auto effects = getEffectsRecursively(op);
  return effects &&
         llvm::all_of(*effects, [](const MemoryEffects::EffectInstance &each) {
           return isa<MemoryEffects::Read>(each.getEffect());
         });
}

/// The call does at the root what `op` did earlier.
static std::optional<Refusal>
checkCanDelay(Operation *op, Operation *root,
              const SmallPtrSetImpl<Operation *> &replaced) {
  if (isMemoryEffectFree(op))
    return std::nullopt;
  if (op->getBlock() != root->getBlock())
    return refuse("an inner op with side effects is not in the root's block")
        .note(op, "the inner op is here");
  bool isRead = onlyReads(op);
  int crossed = 0;
  for (Operation *next = op; next && next != root; next = next->getNextNode()) {
    if (!replaced.contains(next) && !isMemoryEffectFree(next) &&
        !(isRead && onlyReads(next)))
      return refuse("an inner op's side effects would move past another's")
          .note(op, "the inner op is here")
          .note(next, "it would move past this op");
    if (++crossed > maxOpsCrossed)
      return refuse("an inner op with side effects is more than {0} ops before "
                    "the root",
                    maxOpsCrossed)
          .note(op, "the inner op is here");
  }
  return std::nullopt;
}

/// Returns the inner ops to erase.
static Verdict<SmallVector<Operation *>> checkInner(const Subgraph &subgraph,
                                                    ValueRange arguments) {
  SmallPtrSet<Operation *, 8> replaced(llvm::from_range, subgraph.inner);
  replaced.insert(subgraph.root);
  auto isReplaced = [&](Operation *op) {
    while (op && !replaced.contains(op))
      op = op->getParentOp();
    return op != nullptr;
  };
  for (Value argument : arguments) {
    Operation *producer = argument.getDefiningOp();
    if (producer && isInitializer(producer) && producer != subgraph.root)
      continue;
    if (isReplaced(producer ? producer
                            : argument.getParentBlock()->getParentOp()))
      return refuse("an argument comes from an op that the call replaces")
          .note(argument.getLoc(), "it is defined here");
  }

  for (Operation *op : subgraph.inner) {
    if (isInitializer(op))
      continue;
    for (Operation *user : op->getUsers())
      if (!isReplaced(user))
        return refuse("an inner result is still used elsewhere; leave its op "
                      "out, so that it becomes an argument")
            .note(op, "it is defined here")
            .note(user, "it is used here");
    if (std::optional<Refusal> refusal =
            checkCanDelay(op, subgraph.root, replaced))
      return std::move(*refusal);
  }
  // An initializer that stays needs its operands.
  for (Operation *op : llvm::reverse(subgraph.inner)) {
    if (!isInitializer(op))
      continue;
    auto isArgument = [&](Value result) {
      return llvm::is_contained(arguments, result);
    };
    bool stays = llvm::any_of(op->getResults(), isArgument) ||
                 !llvm::all_of(op->getUsers(), isReplaced);
    if (!stays)
      continue;
    replaced.erase(op);
    for (Value operand : op->getOperands())
      if (Operation *producer = operand.getDefiningOp();
          replaced.contains(producer) && !isInitializer(producer))
        return refuse("an inner result is still used elsewhere")
            .note(producer, "it is defined here")
            .note(op, "it is used here");
  }
  SmallVector<Operation *> ordered = subgraph.inner;
  llvm::erase_if(ordered,
                 [&](Operation *op) { return !replaced.contains(op); });
  return ordered;
}

static std::optional<Refusal> checkTypes(const CallPlan &plan,
                                         bool assumeShapes) {
  ValueRange arguments = plan.arguments;
  TypeRange results = plan.root->getResultTypes();
  if (!llvm::all_of_zip(arguments.getTypes(), plan.type.getInputs(), canCast) ||
      !llvm::all_of_zip(plan.type.getResults(), results, canCast))
    return refuse(
        "'@{0}' has type {1}, but the call needs {2}", plan.name.getValue(),
        plan.type,
        FunctionType::get(plan.type.getContext(), arguments, results));
  for (auto [position, type] : llvm::enumerate(plan.type.getInputs()))
    if (!assumeShapes && !isKnownToFit(arguments[position], type))
      return refuse("argument #{0} is a {1}, which may not be a {2}; "
                    "'assume_shapes' casts it all the same",
                    position, arguments[position].getType(), type);
  return std::nullopt;
}

static FunctionType getType(FunctionOpInterface function) {
  return FunctionType::get(function.getContext(), function.getArgumentTypes(),
                           function.getResultTypes());
}

static std::optional<Refusal>
findCallee(CallPlan &plan, const CallOptions &options, CalleeTable &callees) {
  Operation *table = plan.caller->getParentOp();
  Operation *symbol = callees.lookup(table, plan.name);
  if (!symbol) {
    if (!callees.mayDeclareIn(table))
      return refuse("'@{0}' would be declared outside the op that the script "
                    "runs on; declare it first, or run on the module",
                    options.callee);
    if (!plan.type)
      plan.type = FunctionType::get(
          table->getContext(),
          llvm::map_to_vector(TypeRange(plan.arguments), withDynamicSizes),
          llvm::map_to_vector(plan.root->getResultTypes(), withDynamicSizes));
    return checkTypes(plan, options.assumeShapes);
  }

  auto declaredHere = [&](Refusal refusal) {
    return std::move(refusal).note(symbol, "it is declared here");
  };
  if (symbol->getName() != plan.caller->getName())
    return declaredHere(refuse("'@{0}' is a '{1}', not a '{2}'", options.callee,
                               symbol->getName(), plan.caller->getName()));
  plan.callee = cast<FunctionOpInterface>(symbol);
  if (plan.type && plan.type != getType(plan.callee))
    return declaredHere(refuse("'@{0}' has type {1}, not {2}", options.callee,
                               getType(plan.callee), plan.type));
  plan.type = getType(plan.callee);
  if (std::optional<Refusal> refusal = checkTypes(plan, options.assumeShapes))
    return declaredHere(std::move(*refusal));
  if (options.cInterface && plan.callee.isExternal() &&
      !symbol->hasAttr(LLVM::LLVMDialect::getEmitCWrapperAttrName()))
    return declaredHere(
        refuse("'@{0}' lacks 'llvm.emit_c_interface'", options.callee));
  if (callees.reaches(symbol, plan.caller))
    return declaredHere(refuse("'@{0}' runs the ops that it would replace, and "
                               "so would call itself",
                               options.callee));
  return std::nullopt;
}

Verdict<CallPlan> planCall(const Subgraph &subgraph, ValueRange arguments,
                           const CallOptions &options, CalleeTable &callees) {
  Operation *root = subgraph.root;
  auto caller = root->getParentOfType<FunctionOpInterface>();
  auto host =
      dyn_cast_if_present<OutlineHostOpInterface>(caller.getOperation());
  if (!host || !caller->getParentOp() ||
      !caller->getParentOp()->hasTrait<OpTrait::SymbolTable>())
    return refuse("the target is not in a function that can make calls");
  if (std::optional<Refusal> refusal = checkCallPlace(root))
    return std::move(*refusal);
  Verdict<SmallVector<Operation *>> inner = checkInner(subgraph, arguments);
  if (inner.isRefused())
    return inner.takeRefusal();

  CallPlan plan{root,
                std::move(*inner),
                llvm::to_vector(arguments),
                caller,
                nullptr,
                StringAttr::get(root->getContext(), options.callee),
                options.type,
                options.cInterface,
                options.readOnly};
  if (std::optional<Refusal> refusal = findCallee(plan, options, callees))
    return std::move(*refusal);
  for (Type type :
       llvm::concat<const Type>(plan.type.getInputs(), plan.type.getResults()))
    if (!host.canPass(type))
      return refuse("a '{0}' cannot pass a {1}", caller->getName(), type);
  if (isa<LLVM::LLVMFuncOp>(caller) && root->getNumResults() > 1)
    return refuse("an 'llvm.func' returns one value at most");
  return plan;
}

/// Without this, bufferization copies every tensor that the callee is given.
static void markReadOnly(const CallPlan &plan, FunctionOpInterface callee) {
  SmallPtrSet<Value, 4> written;
  auto addInits = [&](DestinationStyleOpInterface op) {
    written.insert_range(op.getDpsInits());
  };
  plan.root->walk(addInits);
  for (Operation *op : plan.inner)
    op->walk(addInits);
  for (auto [position, argument] : llvm::enumerate(plan.arguments))
    if (isa<TensorType>(argument.getType()) && !written.contains(argument))
      callee.setArgAttr(
          position, bufferization::BufferizationDialect::kBufferAccessAttrName,
          StringAttr::get(callee.getContext(), "read"));
}

static FunctionOpInterface declare(const CallPlan &plan, Location location,
                                   RewriterBase &rewriter) {
  OpBuilder::InsertionGuard guard(rewriter);
  rewriter.setInsertionPointToStart(plan.caller->getBlock());
  FunctionOpInterface callee =
      cast<OutlineHostOpInterface>(*plan.caller)
          .createFunction(rewriter, location, plan.name, plan.type.getInputs(),
                          plan.type.getResults());
  rewriter.modifyOpInPlace(callee, [&] {
    if (auto function = dyn_cast<LLVM::LLVMFuncOp>(*callee))
      function.setLinkage(LLVM::Linkage::External);
    if (plan.cInterface)
      callee->setAttr(LLVM::LLVMDialect::getEmitCWrapperAttrName(),
                      rewriter.getUnitAttr());
    if (plan.readOnly)
      markReadOnly(plan, callee);
  });
  return callee;
}

Operation *commitCall(CallPlan &plan, Location location, CalleeTable &callees,
                      RewriterBase &rewriter) {
  if (!plan.callee) {
    plan.callee = declare(plan, location, rewriter);
    // A caller in C++ may not have its rewriter tell the table.
    callees.notifyInserted(plan.callee);
  }
  rewriter.setInsertionPoint(plan.root);
  SmallVector<Value> arguments, results;
  for (auto [value, type] : llvm::zip(plan.arguments, plan.type.getInputs()))
    arguments.push_back(castTo(rewriter, location, value, type));
  Operation *call = cast<OutlineHostOpInterface>(*plan.callee)
                        .createCall(rewriter, location, arguments,
                                    plan.root->getNumResults(), results);
  for (auto [value, type] : llvm::zip(results, plan.root->getResultTypes()))
    value = castTo(rewriter, location, value, type);

  rewriter.replaceOp(plan.root, results);
  for (Operation *op : llvm::reverse(plan.inner)) {
    // In unreachable code, the inner ops may use one another in a cycle.
    for (OpOperand &use : llvm::make_early_inc_range(op->getUses()))
      rewriter.modifyOpInPlace(use.getOwner(), [&] { use.drop(); });
    rewriter.eraseOp(op);
  }
  return call;
}

} // namespace tenon
