// How `SplitOnConstant` builds the dispatch and its branches.

#include "tenon/transform_ops/specialize/SplitOnConstant.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Interfaces/DestinationStyleOpInterface.h"
#include "tenon/analysis/index/AffineSymbols.h"
#include "tenon/interfaces/PinnableTypeInterface.h"
#include "tenon/transform_ops/specialize/AffineOperands.h"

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

/// An `scf.index_switch` on the position of the constant that matches, or a
/// chain of `scf.if`. `arms` gets the empty regions, the default last.
static Operation *createDispatch(OpBuilder &builder,
                                 const SplitOnConstant::Plan &plan,
                                 scf::ExecuteRegionOp code,
                                 SmallVectorImpl<Region *> &arms) {
  TypeRange types = code.getResultTypes();
  Location location = plan.value.getLoc();
  auto createTest = [&](Attribute constant) -> Value {
    Value test =
        cast<PinnableTypeInterface>(plan.value.getType())
            .createIdentityTest(builder, location, plan.value, constant);
    // A branch on poison is undefined, where the code itself may not have been.
    if (plan.freezes)
      return LLVM::FreezeOp::create(builder, location, test);
    return test;
  };
  int64_t count = plan.constants.size();
  if (count == 1 || !canSwitchYieldResults(code)) {
    SmallVector<scf::IfOp> chain;
    for (Value test : llvm::map_to_vector(plan.constants, createTest)) {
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
  for (auto [position, constant] : llvm::enumerate(plan.constants)) {
    Value test = createTest(constant);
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

namespace {

/// The dynamic dimension that a value is the size of.
struct Dimension {
  static constexpr int maxCasts = 16;

  static std::optional<Dimension> of(Value size) {
    Operation *op = size.getDefiningOp();
    if (!isa_and_present<tensor::DimOp, memref::DimOp>(op))
      return std::nullopt;
    auto source = cast<TypedValue<ShapedType>>(op->getOperand(0));
    std::optional<int64_t> position = getConstantIntValue(op->getOperand(1));
    ShapedType type = source.getType();
    if (!position || !type.hasRank() || *position < 0 ||
        *position >= type.getRank() || !type.isDynamicDim(*position))
      return std::nullopt;
    return Dimension{source, *position};
  }

  /// MLIR folds a chain of casts into one, which must then be valid too.
  bool wasCastFromOtherThan(Attribute size) const {
    Value earlier = source;
    for (int casts = 0; casts < maxCasts; ++casts) {
      Operation *op = earlier.getDefiningOp();
      if (!isa_and_present<tensor::CastOp, memref::CastOp>(op))
        break;
      earlier = op->getOperand(0);
      if (failed(
              verifyCompatibleShape(earlier.getType(), getTypeWithSize(size))))
        return true;
    }
    return false;
  }

  Type getTypeWithSize(Attribute size) const {
    SmallVector<int64_t> shape(source.getType().getShape());
    shape[position] = cast<IntegerAttr>(size).getInt();
    return source.getType().clone(shape);
  }

  TypedValue<ShapedType> source;
  int64_t position;
};

} // namespace

/// The size of a cast in a branch is no affine symbol, so sizes are taken of
/// the source instead.
static void measureSource(RewriterBase &rewriter, Value cast,
                          const Dimension &pinned, Value size) {
  for (Operation *user : llvm::to_vector(cast.getUsers())) {
    if (!isa<tensor::DimOp, memref::DimOp>(user))
      continue;
    if (getConstantIntValue(user->getOperand(1)) == pinned.position)
      rewriter.replaceOp(user, size);
    else
      rewriter.modifyOpInPlace(user,
                               [&] { user->setOperand(0, pinned.source); });
  }
}

/// Fills the empty block at the insertion point. Returns the op that holds the
/// copied code.
Operation *SplitOnConstant::buildBranch(RewriterBase &rewriter,
                                        const Plan &plan,
                                        scf::ExecuteRegionOp fallback,
                                        Attribute constant, BuiltIn builtIn) {
  Location location = plan.value.getLoc();
  Block *arm = rewriter.getInsertionBlock();
  IRMapping mapping;
  Value pinned;
  if (builtIn != BuiltIn::Nothing) {
    pinned = cast<PinnableTypeInterface>(plan.value.getType())
                 .createConstant(rewriter, location, constant);
    mapping.map(plan.value, pinned);
  }

  // A size of 0 stays dynamic, as no slice of a static one verifies.
  std::optional<Dimension> dimension;
  if (builtIn == BuiltIn::StaticShapes && !matchPattern(constant, m_Zero()))
    dimension = Dimension::of(plan.value);
  if (dimension && dimension->wasCastFromOtherThan(constant))
    dimension.reset();
  // The static cast stays outside, to give an outlined branch a static type.
  Value sharp, blunt;
  if (dimension) {
    Value source = dimension->source;
    sharp = createShapeCast(rewriter, location,
                            dimension->getTypeWithSize(constant), source);
    blunt = createShapeCast(rewriter, location, source.getType(), sharp);
    mapping.map(source, blunt);
  }

  auto branch = cast<scf::ExecuteRegionOp>(rewriter.clone(*fallback, mapping));
  scf::YieldOp::create(rewriter, location, branch.getResults());
  Operation *first = &branch.getRegion().front().front();
  for (Operation &op : llvm::make_early_inc_range(
           llvm::make_range(arm->begin(), branch->getIterator())))
    if (!sharp || &op != sharp.getDefiningOp())
      rewriter.moveOpBefore(&op, first);

  if (dimension && !plan.host &&
      branch
          .walk([](Operation *op) {
            return WalkResult(failure(needsAffineOperands(op)));
          })
          .wasInterrupted())
    measureSource(rewriter, blunt, *dimension, pinned);
  if (dimension && blunt.use_empty()) {
    rewriter.eraseOp(blunt.getDefiningOp());
    rewriter.eraseOp(sharp.getDefiningOp());
  }

  Operation *holder = branch;
  Region *code = &branch.getRegion();
  if (plan.host) {
    holder = outline(rewriter, branch, plan.host,
                     SymbolTable::getSymbolName(plan.host).getValue() +
                         "_pinned_" + spellInName(constant))
                 .function;
    code = &cast<FunctionOpInterface>(holder).getFunctionBody();
  } else {
    mendAffineApplies(rewriter, branch);
  }
  if (dimension ? succeeded(shapes.propagate(rewriter, *code))
                : !pinned || shapes.admits(holder, pinned))
    return holder;

  while (!arm->empty())
    rewriter.eraseOp(&arm->back());
  if (plan.host)
    removeLastFunction(rewriter, plan.host);
  rewriter.setInsertionPointToEnd(arm);
  return buildBranch(rewriter, plan, fallback, constant,
                     dimension ? BuiltIn::Constant : BuiltIn::Nothing);
}

void SplitOnConstant::commit(Plan &plan, RewriterBase &rewriter,
                             Produced &produced) {
  Location location = plan.value.getLoc();
  if (Operation *op = plan.value.getDefiningOp())
    rewriter.modifyOpInPlace(op,
                             [&] { op->removeDiscardableAttr(annotation); });
  if (plan.span.hasSeveralBlocks())
    dominance.invalidate();
  uint64_t earlierCopies = countEarlierCopies(plan.span.getBlock());

  scf::ExecuteRegionOp fallback = plan.span.wrap(rewriter, location);
  sinkConstantTensors(rewriter, fallback);
  SmallVector<Region *> arms;
  rewriter.setInsertionPoint(fallback);
  Operation *dispatch = createDispatch(rewriter, plan, fallback, arms);
  rewriter.replaceAllUsesWith(fallback.getResults(), dispatch->getResults());
  dispatches[dispatch] = {plan.versions, earlierCopies + plan.constants.size()};

  rewriter.createBlock(arms.back());
  rewriter.moveOpBefore(fallback, scf::YieldOp::create(rewriter, location,
                                                       fallback.getResults()));
  for (auto [constant, arm] : llvm::zip(plan.constants, arms)) {
    rewriter.createBlock(arm);
    Operation *branch =
        buildBranch(rewriter, plan, fallback, constant, BuiltIn::StaticShapes);
    produced.add(0, branch);
    // A malformed annotation is reported once, for the original.
    branch->walk<WalkOrder::PreOrder>([&](Operation *op) {
      if (isCandidate(op, {}) && op->getNumResults() == 1 &&
          !readConstants(op->getResult(0), {}).isRefused())
        produced.revisit.push_back(op);
    });
  }

  if (plan.outlinesFallback) {
    StringRef name = SymbolTable::getSymbolName(plan.host);
    produced.add(
        1, outline(rewriter, fallback, plan.host, name + "_fallback").function);
  } else {
    mendAffineApplies(rewriter, fallback);
    produced.add(1, fallback.getOperation());
  }
  produced.add(2, dispatch);
}

} // namespace tenon
