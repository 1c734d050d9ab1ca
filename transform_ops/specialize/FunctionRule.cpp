#include "tenon/transform_ops/specialize/FunctionRule.h"

#include "mlir/IR/IRMapping.h"
#include "mlir/Interfaces/DestinationStyleOpInterface.h"
#include "tenon/analysis/memory/StridedViews.h"
#include "tenon/transform_ops/specialize/AffineOperands.h"
#include "tenon/transform_ops/specialize/LoopTiles.h"
#include "tenon/transform_ops/specialize/StackEscape.h"
#include "tenon/transform_ops/utils/ContiguousCopy.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;

namespace tenon {

std::string spellInName(Attribute constant) {
  if (auto number = dyn_cast<FloatAttr>(constant))
    return llvm::toString(number.getValue().bitcastToAPInt(), 16,
                          /*Signed=*/false, /*formatAsCLiteral=*/true);
  auto integer = dyn_cast<IntegerAttr>(constant);
  if (!integer)
    return "c";
  APInt bits = integer.getValue();
  bool isNegative = bits.getBitWidth() > 1 && bits.isNegative();
  return (isNegative ? "m" : "") +
         llvm::toString(isNegative ? -bits : bits, 10, /*Signed=*/false);
}

static bool isConstant(Value value) {
  Operation *op = value.getDefiningOp();
  return op && op->hasTrait<OpTrait::ConstantLike>();
}

/// The tensor constants whose storage `code` may yield. Bufferization lets a
/// caller write into a call's result, so the caller must know of these.
static llvm::SetVector<Value> findYieldedConstants(Region &code) {
  llvm::SetVector<Value> sources, constants;
  auto follow = [&](Operation *op) {
    for (Value operand : op->getOperands())
      if (isa<TensorType>(operand.getType()))
        sources.insert(operand);
  };
  follow(code.back().getTerminator());
  size_t next = 0;
  while (next < sources.size()) {
    Value value = sources[next++];
    Operation *op = value.getDefiningOp();
    if (isConstant(value))
      constants.insert(value);
    // An op with a destination writes, and so makes its own copy of a constant.
    if (!op || !code.isAncestor(op->getParentRegion()) ||
        isa<DestinationStyleOpInterface>(op))
      continue;
    follow(op);
    for (Region &region : op->getRegions())
      for (Block &block : region)
        if (!block.empty())
          follow(&block.back());
  }
  return constants;
}

std::optional<Refusal> FunctionRule::checkHost(Operation *function) const {
  if (!isa<OutlineHostOpInterface>(function))
    return refuse("'{0}' does not implement OutlineHostOpInterface",
                  function->getName())
        .note(function, "the function is here");
  Operation *table = function->getParentOp();
  if (!table || !table->hasTrait<OpTrait::SymbolTable>())
    return refuse("the function is not in a symbol table")
        .note(function, "the function is here");
  if (!mayChange(table))
    return refuse("a new function would lie outside the op that the script "
                  "runs on; run it on the module")
        .note(function, "it would go beside this one");
  return std::nullopt;
}

Verdict<OutlineHostOpInterface> FunctionRule::findHost(const CodeSpan &span) {
  Operation *parent = span.getBlock()->getParentOp();
  Operation *function = parent;
  while (function && !isa<FunctionOpInterface>(function) &&
         !function->hasTrait<OpTrait::SymbolTable>())
    function = function->getParentOp();
  if (!isa_and_present<FunctionOpInterface>(function))
    return refuse("the target is not in a function");
  if (std::optional<Refusal> refusal = checkHost(function))
    return std::move(*refusal);
  auto host = cast<OutlineHostOpInterface>(function);

  auto refuseType = [&](Type type) {
    return refuse("'{0}' can't take or return a value of type '{1}'",
                  function->getName(), type);
  };
  for (Type type : span.getResultTypes())
    if (!host.canPass(type))
      return refuseType(type);
  Type unfit;
  if (Operation *user = span.findOp([&](Operation *op) {
        for (Value operand : op->getOperands())
          if (!host.canPass(operand.getType()) && !isConstant(operand) &&
              !span.contains(operand))
            unfit = operand.getType();
        return bool(unfit);
      }))
    return refuseType(unfit).note(user, "this op uses one");

  // The host's stack goes anyway when it returns.
  if (parent != function || !span.endsRegion())
    if (std::optional<Refusal> escape =
            findStackEscape(span, getTable(function)))
      return std::move(*escape);
  return host;
}

Operation *
FunctionRule::addFunction(RewriterBase &rewriter, Operation *host,
                          const Twine &name,
                          function_ref<Operation *(StringAttr)> create) {
  SymbolTable &table = getTable(host);
  StringAttr wanted = rewriter.getStringAttr(name), free = wanted;
  while (table.lookup(free))
    free = rewriter.getStringAttr(wanted.getValue() + "_" +
                                  Twine(++lastSuffix[{table.getOp(), wanted}]));
  Operation *&last = lastAdded.try_emplace(host, host).first->second;
  rewriter.setInsertionPointAfter(last);
  last = create(free);
  table.insert(last);
  return last;
}

void FunctionRule::removeLastFunction(RewriterBase &rewriter, Operation *host) {
  Operation *&last = lastAdded[host];
  Operation *function = std::exchange(last, last->getPrevNode());
  getTable(host).remove(function);
  rewriter.eraseOp(function);
}

static Value prepareToCross(OpBuilder &builder, Value value) {
  return needsCopyToCross(value) ? createContiguousCopy(builder, value) : value;
}

FunctionRule::Outlined FunctionRule::outline(RewriterBase &rewriter,
                                             scf::ExecuteRegionOp wrapper,
                                             OutlineHostOpInterface host,
                                             const Twine &name,
                                             bool passesTilesInPlace) {
  Region &code = wrapper.getRegion();
  llvm::SetVector<Value> yielded = findYieldedConstants(code);
  for (Value constant : yielded)
    if (code.isAncestor(constant.getParentRegion()))
      rewriter.moveOpBefore(constant.getDefiningOp(), wrapper);

  // Going by operands, not by uses, keeps this linear in the moved code.
  SmallVector<OpOperand *> capturing;
  llvm::SetVector<Value> arguments, constants;
  code.walk<WalkOrder::PreOrder>([&](Operation *op) {
    for (OpOperand &use : op->getOpOperands()) {
      if (code.isAncestor(use.get().getParentRegion()))
        continue;
      capturing.push_back(&use);
      bool isCopied = isConstant(use.get()) && !yielded.contains(use.get());
      (isCopied ? constants : arguments).insert(use.get());
    }
  });

  Location location = wrapper.getLoc();
  ValueRange passed = arguments.getArrayRef();
  Operation *function = addFunction(rewriter, host, name, [&](StringAttr free) {
    return host.createFunction(rewriter, location, free, passed.getTypes(),
                               wrapper.getResultTypes());
  });
  auto callee = cast<OutlineHostOpInterface>(function);
  Region &body = cast<FunctionOpInterface>(function).getFunctionBody();
  rewriter.inlineRegionBefore(code, body, body.end());

  IRMapping inside;
  for (Value value : passed)
    inside.map(value, body.addArgument(value.getType(), value.getLoc()));
  rewriter.setInsertionPointToStart(&body.front());
  for (Value constant : constants)
    rewriter.clone(*constant.getDefiningOp(), inside);
  for (OpOperand *use : capturing)
    rewriter.modifyOpInPlace(use->getOwner(),
                             [&] { use->set(inside.lookup(use->get())); });

  Operation *yield = body.back().getTerminator();
  rewriter.setInsertionPoint(yield);
  callee.createReturn(
      rewriter, yield->getLoc(),
      llvm::map_to_vector(yield->getOperands(), [&](Value value) {
        return prepareToCross(rewriter, value);
      }));
  rewriter.eraseOp(yield);
  mendAffineApplies(rewriter, function);

  SmallVector<Value> operands, results;
  rewriter.setInsertionPoint(wrapper);
  for (auto [position, value] : llvm::enumerate(passed)) {
    bool isInPlace = passesTilesInPlace && isTile(value);
    if (isInPlace)
      markAsTile(cast<FunctionOpInterface>(function), position);
    operands.push_back(isInPlace ? value : prepareToCross(rewriter, value));
  }
  Operation *call = callee.createCall(rewriter, location, operands,
                                      wrapper.getNumResults(), results);
  rewriter.replaceOp(wrapper, results);
  return {function, call};
}

} // namespace tenon
