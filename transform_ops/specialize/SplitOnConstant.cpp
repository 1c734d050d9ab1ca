// How `SplitOnConstant` builds the dispatch and its branches.

#include "tenon/transform_ops/specialize/SplitOnConstant.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/Interfaces/DestinationStyleOpInterface.h"
#include "tenon/analysis/index/AffineSymbols.h"
#include "tenon/interfaces/PinnableTypeInterface.h"
#include "tenon/transform_ops/specialize/AffineOperands.h"
#include "tenon/transform_ops/specialize/BranchShapes.h"
#include "tenon/transform_ops/specialize/LoopTiles.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;

namespace tenon {

constexpr unsigned maxConstantChain = 8;

static bool derivesFromConstants(Operation *op, unsigned depth,
                                 DenseMap<Operation *, bool> &known) {
  if (!op || depth > maxConstantChain)
    return false;
  if (auto answer = known.find(op); answer != known.end())
    return answer->second;
  bool derives =
      isPure(op) && llvm::all_of(op->getOperands(), [&](Value operand) {
        return derivesFromConstants(operand.getDefiningOp(), depth + 1, known);
      });
  return known[op] = derives;
}

/// An export often transposes a weight before it reads the batch size. Were the
/// transpose left outside, an outlined branch would not see a constant.
static void sinkConstantTensors(RewriterBase &rewriter,
                                scf::ExecuteRegionOp code) {
  SmallVector<Operation *> users;
  code.getRegion().walk([&](Operation *op) { users.push_back(op); });
  DenseMap<Operation *, bool> known;
  while (!users.empty()) {
    for (Value operand : users.pop_back_val()->getOperands()) {
      Operation *op = operand.getDefiningOp();
      if (!isa<TensorType>(operand.getType()) || !op ||
          op->getBlock() != code->getBlock() ||
          op->hasTrait<OpTrait::ConstantLike>() ||
          !derivesFromConstants(op, 0, known) ||
          !llvm::all_of(op->getUsers(), [&](Operation *user) {
            return code->isProperAncestor(user);
          }))
        continue;
      Block &entry = code.getRegion().front();
      rewriter.moveOpBefore(op, &entry, entry.begin());
      users.push_back(op);
    }
  }
}

/// Bufferization takes no result of an `scf.index_switch` for an alias of what
/// is yielded, and so lets later ops overwrite live or constant data. That does
/// no harm to a tensor that was just written and is only returned.
static bool canSwitchYieldResults(scf::ExecuteRegionOp code) {
  Operation *yield = code.getRegion().back().getTerminator();
  return llvm::all_of(code.getResults(), [&](OpResult result) {
    Value yielded = yield->getOperand(result.getResultNumber());
    return !isa<TensorType>(result.getType()) ||
           (yielded.getDefiningOp<DestinationStyleOpInterface>() &&
            llvm::all_of(result.getUsers(), [](Operation *user) {
              return user->hasTrait<OpTrait::ReturnLike>() &&
                     isa<FunctionOpInterface>(user->getParentOp());
            }));
  });
}

/// An `scf.index_switch` on the position of the case that matches, or a
/// chain of `scf.if`. `arms` gets the empty regions, the default last.
static Operation *createDispatch(OpBuilder &builder,
                                 const SplitOnConstant::Plan &plan,
                                 scf::ExecuteRegionOp code,
                                 SmallVectorImpl<Region *> &arms) {
  TypeRange types = code.getResultTypes();
  Location location = plan.location;
  auto values = llvm::map_to_vector(plan.choice.quantities,
                                    [&](const Quantity &quantity) {
                                      return quantity.read(builder, location);
                                    });
  auto createTest = [&](ArrayRef<Attribute> constants) -> Value {
    Value all;
    for (auto [value, constant] : llvm::zip(values, constants)) {
      Value test = cast<PinnableTypeInterface>(value.getType())
                       .createIdentityTest(builder, location, value, constant);
      // A branch on poison is undefined, where the code itself may not have
      // been.
      if (plan.freezes)
        test = LLVM::FreezeOp::create(builder, location, test);
      all = all ? arith::AndIOp::create(builder, location, all, test) : test;
    }
    return all;
  };
  int64_t count = plan.choice.cases.size();
  if (count == 1 || !canSwitchYieldResults(code)) {
    SmallVector<scf::IfOp> chain;
    for (Value test : llvm::map_to_vector(plan.choice.cases, createTest)) {
      if (!chain.empty())
        builder.createBlock(&chain.back().getElseRegion());
      chain.push_back(scf::IfOp::create(builder, location, types, test));
      if (chain.size() > 1)
        scf::YieldOp::create(builder, location, chain.back().getResults());
      arms.push_back(&chain.back().getThenRegion());
    }
    arms.push_back(&chain.back().getElseRegion());
    return chain.front();
  }

  Value chosen = arith::ConstantIndexOp::create(builder, location, count);
  for (auto [position, constants] : llvm::enumerate(plan.choice.cases)) {
    Value test = createTest(constants);
    Value number = arith::ConstantIndexOp::create(builder, location, position);
    chosen = arith::SelectOp::create(builder, location, test, number, chosen);
  }
  auto choice = scf::IndexSwitchOp::create(
      builder, location, types, chosen,
      ArrayRef<int64_t>(llvm::to_vector(llvm::seq(count))), count);
  llvm::append_range(arms, llvm::make_pointer_range(choice.getCaseRegions()));
  arms.push_back(&choice.getDefaultRegion());
  return choice;
}

/// The sizes of tensors and memrefs that `quantity` is known to be.
static SmallVector<Quantity> findSizes(const Quantity &quantity,
                                       ArrayRef<tensor::ExtractSliceOp> tiles) {
  if (quantity.dimension)
    return {quantity};
  SmallVector<Quantity> sizes;
  if (std::optional<Quantity> size = Quantity::findSize(quantity.value))
    sizes.push_back(*size);
  for (tensor::ExtractSliceOp tile : tiles) {
    ValueRange dynamicSizes = tile.getSizes();
    for (int64_t dimension : llvm::seq(tile.getType().getRank()))
      if (tile.getType().isDynamicDim(dimension) &&
          dynamicSizes[tile.getType().getDynamicDimIndex(dimension)] ==
              quantity.value)
        sizes.push_back({tile, dimension});
  }
  return sizes;
}

/// Fills the empty block at the insertion point. Returns the op that holds the
/// copied code.
Operation *SplitOnConstant::buildBranch(RewriterBase &rewriter,
                                        const Plan &plan,
                                        const Original &original,
                                        ArrayRef<Attribute> constants,
                                        BuiltIn builtIn) {
  Location location = plan.location;
  Block *arm = rewriter.getInsertionBlock();
  auto pins = llvm::zip(plan.choice.quantities, constants);
  BranchShapes views;
  if (builtIn == BuiltIn::StaticShapes)
    for (auto [quantity, constant] : pins)
      for (const Quantity &size : findSizes(quantity, original.tiles))
        views.add(size, constant);
  // These stay outside, to give an outlined branch static types.
  views.createStaticCasts(rewriter, location);
  size_t outside = arm->getOperations().size();

  IRMapping mapping;
  SmallVector<Value> pinned;
  for (auto [quantity, constant] : pins)
    if (builtIn != BuiltIn::Nothing && !quantity.dimension) {
      pinned.push_back(cast<PinnableTypeInterface>(quantity.getType())
                           .createConstant(rewriter, location, constant));
      mapping.map(quantity.value, pinned.back());
    }
  views.createDynamicCasts(rewriter, location, mapping);

  scf::ExecuteRegionOp fallback = original.code;
  auto branch = cast<scf::ExecuteRegionOp>(rewriter.clone(*fallback, mapping));
  scf::YieldOp::create(rewriter, location, branch.getResults());
  Operation *first = &branch.getRegion().front().front();
  for (Operation &op : llvm::make_early_inc_range(llvm::drop_begin(
           llvm::make_range(arm->begin(), branch->getIterator()), outside)))
    rewriter.moveOpBefore(&op, first);

  if (!views.empty() && !plan.host &&
      branch
          .walk([](Operation *op) {
            return WalkResult(failure(needsAffineOperands(op)));
          })
          .wasInterrupted())
    views.measureSources(rewriter);
  views.eraseUnusedCasts(rewriter);

  Operation *holder = branch;
  Region *code = &branch.getRegion();
  if (plan.host) {
    holder =
        outline(
            rewriter, branch, plan.host,
            SymbolTable::getSymbolName(plan.host).getValue() + "_pinned_" +
                llvm::join(llvm::map_to_vector(constants, spellInName), "_"),
            /*passesTilesInPlace=*/true)
            .function;
    code = &cast<FunctionOpInterface>(holder).getFunctionBody();
  } else {
    mendAffineApplies(rewriter, branch);
  }
  bool sharpens = builtIn == BuiltIn::StaticShapes &&
                  (!views.empty() || mayDecideSize(pinned));
  if (sharpens ? succeeded(shapes.propagate(rewriter, *code))
               : shapes.admits(holder, pinned))
    return holder;

  while (!arm->empty())
    rewriter.eraseOp(&arm->back());
  if (plan.host)
    removeLastFunction(rewriter, plan.host);
  rewriter.setInsertionPointToEnd(arm);
  return buildBranch(rewriter, plan, original, constants,
                     sharpens ? BuiltIn::Constant : BuiltIn::Nothing);
}

void SplitOnConstant::commit(Plan &plan, RewriterBase &rewriter,
                             Produced &produced) {
  Location location = plan.location;
  if (!plan.choice.shortfall.empty() && !isRehearsal)
    emitWarning(location, plan.choice.shortfall);
  if (!plan.span)
    return;
  if (Operation *op = plan.choice.quantities.front().value.getDefiningOp())
    rewriter.modifyOpInPlace(op,
                             [&] { op->removeDiscardableAttr(annotation); });
  if (plan.span->hasSeveralBlocks())
    dominance.invalidate();
  uint64_t earlierCopies = countEarlierCopies(plan.span->getBlock());

  scf::ExecuteRegionOp fallback = plan.span->wrap(rewriter, location);
  sinkConstantTensors(rewriter, fallback);
  Original original{fallback, hoistSharedTiles(rewriter, fallback)};
  if (plan.host)
    copyEmptyTensorsInto(rewriter, fallback);
  SmallVector<Region *> arms;
  rewriter.setInsertionPoint(fallback);
  Operation *dispatch = createDispatch(rewriter, plan, fallback, arms);
  rewriter.replaceAllUsesWith(fallback.getResults(), dispatch->getResults());
  dispatches[dispatch] = {plan.versions,
                          earlierCopies + plan.choice.cases.size()};

  rewriter.createBlock(arms.back());
  rewriter.moveOpBefore(fallback, scf::YieldOp::create(rewriter, location,
                                                       fallback.getResults()));
  for (auto [constants, arm] : llvm::zip(plan.choice.cases, arms)) {
    rewriter.createBlock(arm);
    Operation *branch =
        buildBranch(rewriter, plan, original, constants, BuiltIn::StaticShapes);
    produced.add(0, branch);
    // A malformed annotation is reported once, for the original.
    if (plan.honoursAnnotations)
      branch->walk<WalkOrder::PreOrder>([&](Operation *op) {
        if (op->getDiscardableAttr(annotation) && op->getNumResults() == 1 &&
            !readConstants(op->getResult(0), {}).isRefused())
          produced.revisit.push_back(op);
      });
  }

  if (plan.outlinesFallback) {
    StringRef name = SymbolTable::getSymbolName(plan.host);
    produced.add(1, outline(rewriter, fallback, plan.host, name + "_fallback",
                            /*passesTilesInPlace=*/true)
                        .function);
  } else {
    mendAffineApplies(rewriter, fallback);
    produced.add(1, fallback.getOperation());
  }
  produced.add(2, dispatch);
}

} // namespace tenon
