#include "tenon/transform_ops/cpu/grouping/ShareKernel.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Transforms/RegionUtils.h"
#include "tenon/target/Processor.h"
#include "tenon/transform_ops/cpu/grouping/FlopCount.h"
#include "tenon/transform_ops/cpu/grouping/KernelKind.h"
#include "tenon/transform_ops/cpu/nest/Replacement.h"
#include "tenon/transform_ops/utils/Choices.h"

using namespace mlir;

namespace tenon::cpu {

bool ShareKernel::isCandidate(Operation *op, const Options &) {
  return isa<scf::ExecuteRegionOp>(op) &&
         op->hasAttrOfType<StringAttr>(kernelAttrName);
}

Verdict<ShareKernel::Plan> ShareKernel::analyze(Operation *target,
                                                const Options &options) {
  if (!isCandidate(target, options))
    return refuse("the target is not a region that 'group' made")
        .neverApplies();
  auto region = cast<scf::ExecuteRegionOp>(target);
  if (!region.getRegion().hasOneBlock())
    return refuse("the region has several blocks");
  for (Operation &op : region.getRegion().front().without_terminator())
    if (checkRoot(&op) && !isMemoryEffectFree(&op))
      return refuse("the region has side effects")
          .note(&op, "this op has them");
  Operation *table = SymbolTable::getNearestSymbolTable(target);
  if (!isa_and_present<ModuleOp>(table) || table == target->getParentOp())
    return refuse("the region is not in a function of a module");
  if (!mayChange(table))
    return refuse(
               "the function would go outside the op that the script runs on")
        .note(table, "run the script on this op");
  return Plan{region, table};
}

/// Weights are arguments, so that layers share their code. Other constants are
/// part of it.
static bool isWeight(Operation *op) {
  ElementsAttr value;
  return matchPattern(op, m_Constant(&value)) &&
         isa<TensorType>(value.getType()) && !isa<SplatElementsAttr>(value);
}

/// The operand whose empty tensor the result is written into, if there is one.
static OpOperand *findDestination(Value result, Region &body) {
  OpOperand *init = nullptr;
  while (result.getParentRegion() == &body) {
    auto op = result.getDefiningOp<DestinationStyleOpInterface>();
    if (!op)
      return nullptr;
    init = op.getTiedOpOperand(cast<OpResult>(result));
    result = init->get();
  }
  return result.getDefiningOp<tensor::EmptyOp>() ? init : nullptr;
}

namespace {

struct Outliner {
  /// A value from outside the region, as the function sees it.
  Value capture(Value value);
  Value addArgument(Value value) {
    operands.push_back(value);
    return builder.getBlock()->addArgument(value.getType(), value.getLoc());
  }

  OpBuilder builder;
  IRMapping mapping = {};
  SmallVector<Value> operands = {};
};

} // namespace

Value Outliner::capture(Value value) {
  if (mapping.contains(value))
    return mapping.lookup(value);
  Operation *op = value.getDefiningOp();
  bool isCheapToCopy =
      op && (isa<tensor::EmptyOp>(op) ||
             (op->hasTrait<OpTrait::ConstantLike>() && !isWeight(op)));
  if (!isCheapToCopy) {
    mapping.map(value, addArgument(value));
    return mapping.lookup(value);
  }
  for (Value size : op->getOperands())
    capture(size);
  return builder.clone(*op, mapping)->getResult(0);
}

static size_t hashBody(func::FuncOp function) {
  llvm::hash_code hash = hash_value(function.getFunctionType());
  function.getBody().walk([&](Operation *op) {
    hash =
        llvm::hash_combine(hash, OperationEquivalence::computeHash(
                                     op, OperationEquivalence::ignoreHashValue,
                                     OperationEquivalence::ignoreHashValue,
                                     OperationEquivalence::IgnoreLocations));
  });
  return hash;
}

func::FuncOp ShareKernel::share(func::FuncOp function, const Plan &plan,
                                RewriterBase &rewriter) {
  auto &candidates = byHash[{plan.symbolTable, hashBody(function)}];
  for (func::FuncOp other : candidates) {
    function.setSymName(other.getSymName());
    if (OperationEquivalence::isEquivalentTo(
            function, other, OperationEquivalence::IgnoreLocations)) {
      function.erase();
      return other;
    }
  }
  SymbolTable &table = symbolTables.getSymbolTable(plan.symbolTable);
  StringRef kind = function->getAttrOfType<StringAttr>(kernelAttrName);
  do
    function.setSymName((kind + "_" + Twine(made++)).str());
  while (table.lookup(function.getSymName()));
  rewriter.setInsertionPointToEnd(&plan.symbolTable->getRegion(0).front());
  table.insert(rewriter.insert(function));
  candidates.push_back(function);
  return function;
}

void ShareKernel::commit(Plan &plan, RewriterBase &rewriter,
                         Produced &produced) {
  scf::ExecuteRegionOp region = plan.region;
  Block &body = region.getRegion().front();
  for (Operation &op : llvm::make_early_inc_range(body))
    if (isWeight(&op))
      rewriter.moveOpBefore(&op, region);
  SetVector<OpOperand *> destinations;
  for (Value result : body.getTerminator()->getOperands())
    if (OpOperand *init = findDestination(result, region.getRegion()))
      destinations.insert(init);

  Location location = region.getLoc();
  auto function = func::FuncOp::create(location, "kernel",
                                       rewriter.getFunctionType({}, {}));
  Outliner outliner{OpBuilder::atBlockBegin(function.addEntryBlock())};
  visitUsedValuesDefinedAbove(region.getRegion(), region.getRegion(),
                              [&](OpOperand *use) {
                                if (!destinations.contains(use))
                                  outliner.capture(use->get());
                              });
  for (Operation &op : body.without_terminator())
    outliner.builder.clone(op, outliner.mapping);
  for (OpOperand *init : destinations)
    outliner.mapping.lookup(init->getOwner())
        ->setOperand(init->getOperandNumber(),
                     outliner.addArgument(init->get()));
  func::ReturnOp::create(
      outliner.builder, location,
      llvm::map_to_vector(body.getTerminator()->getOperands(),
                          [&](Value v) { return outliner.mapping.lookup(v); }));
  function.setType(rewriter.getFunctionType(
      ValueRange(outliner.operands).getTypes(), region.getResultTypes()));
  function.setPrivate();
  function->setAttr(kernelAttrName, region->getAttr(kernelAttrName));
  function->setAttr("tenon.flops", countFlops(function));
  for (Operation *op = region; op != plan.symbolTable; op = op->getParentOp())
    for (StringRef name : {targetTripleName, targetCpuName, choicesAttrName})
      if (op->hasAttr(name) && !function->hasAttr(name))
        function->setAttr(name, op->getAttr(name));

  function = share(function, plan, rewriter);
  rewriter.setInsertionPoint(region);
  auto call =
      func::CallOp::create(rewriter, location, function, outliner.operands);
  produced.add(0, function);
  produced.add(1, call);
  replaceAndPrune(rewriter, region, call.getResults());
}

} // namespace tenon::cpu
