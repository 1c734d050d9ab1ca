#include "tenon/transform_ops/specialize/StaticShapes.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/OwningOpRef.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
#include "tenon/transform_ops/utils/Placement.h"

#include <functional>

using namespace mlir;

namespace tenon {

Value createShapeCast(OpBuilder &builder, Location location, Type type,
                      Value source) {
  if (isa<TensorType>(type))
    return tensor::CastOp::create(builder, location, type, source);
  return memref::CastOp::create(builder, location, type, source);
}

/// The source of the cast that defines `value`, if it has the sharper type.
static Value getSharperSource(Value value) {
  if (auto cast = value.getDefiningOp<tensor::CastOp>())
    if (tensor::canFoldIntoConsumerOp(cast))
      return cast.getSource();
  if (auto cast = value.getDefiningOp<memref::CastOp>())
    if (memref::CastOp::canFoldIntoConsumerOp(cast))
      return cast.getSource();
  return nullptr;
}

/// A memref op's own folder would skip the cast to the static type too.
static LogicalResult skipCasts(Operation *op, PatternRewriter &rewriter) {
  bool takesAnyTensor = isa<tensor::DimOp, tensor::ExtractOp>(op);
  if (!takesAnyTensor &&
      !isa<linalg::LinalgOp, affine::AffineReadOpInterface,
           affine::AffineWriteOpInterface, VectorTransferOpInterface,
           vector::LoadOp, vector::StoreOp, memref::DimOp, memref::LoadOp,
           memref::StoreOp, memref::CopyOp, memref::DeallocOp>(op))
    return failure();
  for (OpOperand &use : op->getOpOperands()) {
    Value source = getSharperSource(use.get());
    if (source && (takesAnyTensor || isa<MemRefType>(source.getType()))) {
      Operation *cast = use.get().getDefiningOp();
      rewriter.modifyOpInPlace(op, [&] { use.set(source); });
      if (cast->use_empty())
        rewriter.eraseOp(cast);
      return success();
    }
  }
  return failure();
}

static LogicalResult sharpenElementwise(Operation *op,
                                        PatternRewriter &rewriter) {
  if (!OpTrait::hasElementwiseMappableTraits(op) || op->getNumResults() != 1)
    return failure();
  auto type = dyn_cast<RankedTensorType>(op->getResult(0).getType());
  if (!type)
    return failure();
  for (Value operand : op->getOperands()) {
    Value source = getSharperSource(operand);
    if (!source || source.getType() == operand.getType())
      continue;
    ArrayRef<int64_t> shape = cast<ShapedType>(source.getType()).getShape();
    IRMapping sharper;
    for (Value other : op->getOperands())
      if (auto otherType = dyn_cast<RankedTensorType>(other.getType()))
        sharper.map(other, createShapeCast(rewriter, op->getLoc(),
                                           otherType.clone(shape), other));
    Value result = rewriter.clone(*op, sharper)->getResult(0);
    result.setType(type.clone(shape));
    rewriter.replaceOpWithNewOp<tensor::CastOp>(op, type, result);
    return success();
  }
  return failure();
}

static bool isStaticDim(Operation *op) {
  auto dim = dyn_cast<ShapedDimOpInterface>(op);
  if (!dim)
    return false;
  auto type = dyn_cast<ShapedType>(dim.getShapedValue().getType());
  std::optional<int64_t> position = getConstantIntValue(dim.getDimension());
  return type && type.hasRank() && position && *position >= 0 &&
         *position < type.getRank() && !type.isDynamicDim(*position);
}

static bool isConstantArithmetic(Operation *op) {
  return op->getNumOperands() != 0 && op->getNumRegions() == 0 &&
         op->getNumResults() == 1 &&
         op->getResult(0).getType().isIntOrIndex() &&
         llvm::all_of(op->getOperands(), [](Value operand) {
           // Folders go by the attribute's width, and that of an
           // `llvm.mlir.constant` need not be its result's.
           TypedAttr constant;
           return matchPattern(operand, m_Constant(&constant)) &&
                  constant.getType() == operand.getType();
         });
}

/// Only sizes are folded: not every folder in MLIR is sound.
static LogicalResult foldSize(Operation *op, PatternRewriter &rewriter) {
  SmallVector<Value> folded;
  if (!(isa<tensor::CastOp>(op) || isStaticDim(op) ||
        isConstantArithmetic(op)) ||
      failed(rewriter.tryFold(op, folded)) || folded.empty())
    return failure();
  rewriter.replaceOp(op, folded);
  return success();
}

/// With types that differ, bufferization would copy the result onto itself.
static LogicalResult
sharpenDestination(bufferization::MaterializeInDestinationOp store,
                   PatternRewriter &rewriter) {
  auto source = dyn_cast<RankedTensorType>(store.getSource().getType());
  auto buffer = dyn_cast<MemRefType>(store.getDest().getType());
  if (!source || !buffer || !source.hasStaticShape() || buffer.hasStaticShape())
    return failure();
  Value sharp =
      createShapeCast(rewriter, store.getLoc(), buffer.clone(source.getShape()),
                      store.getDest());
  rewriter.modifyOpInPlace(store, [&] { store.getDestMutable().set(sharp); });
  return success();
}

/// MLIR can't lower a pack whose source alone has the size of an untiled
/// dimension.
static LogicalResult sharpenPack(linalg::PackOp pack,
                                 PatternRewriter &rewriter) {
  RankedTensorType type = pack.getDestType();
  SmallVector<int64_t> shape(type.getShape());
  ArrayRef<int64_t> order = pack.getOuterDimsPerm();
  for (int64_t outer : llvm::seq<int64_t>(pack.getSourceRank())) {
    int64_t dim = order.empty() ? outer : order[outer];
    if (type.isDynamicDim(outer) &&
        !llvm::is_contained(pack.getInnerDimsPos(), dim))
      shape[outer] = pack.getSourceType().getDimSize(dim);
  }
  if (type.getShape() == ArrayRef(shape))
    return failure();
  Value destination = createShapeCast(rewriter, pack.getLoc(),
                                      type.clone(shape), pack.getDest());
  auto sharp = cast<linalg::PackOp>(rewriter.clone(*pack));
  sharp.getDestMutable().set(destination);
  sharp.getResult().setType(type.clone(shape));
  rewriter.replaceOpWithNewOp<tensor::CastOp>(pack, type, sharp.getResult());
  return success();
}

/// Code for other sizes usually sits behind a test of the size.
static LogicalResult dropDeadArm(scf::IfOp choice, PatternRewriter &rewriter) {
  std::optional<int64_t> condition = getConstantIntValue(choice.getCondition());
  if (!condition)
    return failure();
  Block *taken = *condition ? choice.thenBlock() : choice.elseBlock();
  if (!taken) {
    rewriter.eraseOp(choice);
    return success();
  }
  Operation *yield = taken->getTerminator();
  rewriter.inlineBlockBefore(taken, choice);
  rewriter.replaceOp(choice, llvm::to_vector(yield->getOperands()));
  rewriter.eraseOp(yield);
  return success();
}

namespace {

struct SharpenAnyOp : RewritePattern {
  explicit SharpenAnyOp(MLIRContext *context)
      : RewritePattern(MatchAnyOpTypeTag(), /*benefit=*/2, context) {}

  LogicalResult matchAndRewrite(Operation *op,
                                PatternRewriter &rewriter) const override {
    return success(succeeded(foldSize(op, rewriter)) ||
                   succeeded(skipCasts(op, rewriter)) ||
                   succeeded(sharpenElementwise(op, rewriter)));
  }
};

} // namespace

template <typename... Ops>
static void addCanonicalizations(RewritePatternSet &patterns) {
  (Ops::getCanonicalizationPatterns(patterns, patterns.getContext()), ...);
}

static RewritePatternSet collectPatterns(MLIRContext *context) {
  RewritePatternSet patterns(context);
  patterns.add<SharpenAnyOp>(context)
      .add(dropDeadArm)
      .add(sharpenDestination)
      .add(sharpenPack);
  context->getOrLoadDialect<linalg::LinalgDialect>()
      ->getCanonicalizationPatterns(patterns);
  context->getOrLoadDialect<tensor::TensorDialect>()
      ->getCanonicalizationPatterns(patterns);
  addCanonicalizations<
      tensor::CastOp, tensor::CollapseShapeOp, tensor::ConcatOp,
      tensor::EmptyOp, tensor::ExpandShapeOp, tensor::ExtractSliceOp,
      tensor::GenerateOp, tensor::InsertSliceOp, tensor::PadOp, memref::AllocOp,
      memref::AllocaOp, memref::CollapseShapeOp, memref::SubViewOp>(patterns);
  return patterns;
}

/// Whether `op` is valid only until a later pass lowers it, or folds the cast
/// before it.
static bool hidesContradiction(Operation *op) {
  auto isNegative = [](OpFoldResult size) {
    return getConstantIntValue(size).value_or(0) < 0;
  };
  if (auto pad = dyn_cast<tensor::PadOp>(op))
    return llvm::any_of(pad.getMixedLowPad(), isNegative) ||
           llvm::any_of(pad.getMixedHighPad(), isNegative);
  auto slice = dyn_cast<OffsetSizeAndStrideOpInterface>(op);
  bool isSlice =
      isa<tensor::ExtractSliceOp, tensor::InsertSliceOp, memref::SubViewOp>(op);
  if (!isSlice && !isa<tensor::CastOp, memref::CastOp>(op))
    return false;
  Value source =
      getSharperSource(op->getOperand(isa<tensor::InsertSliceOp>(op) ? 1 : 0));
  if (!source)
    return false;
  if (!isSlice)
    return failed(
        verifyCompatibleShape(source.getType(), op->getResult(0).getType()));
  return !verifyInBoundsSlice(cast<ShapedType>(source.getType()).getShape(),
                              slice.getStaticOffsets(), slice.getStaticSizes(),
                              slice.getStaticStrides())
              .isValid;
}

static bool isValid(Operation *op) {
  return verifiesAlone(op) && !hidesContradiction(op);
}

static bool hasResultWithSize(Operation *op, int64_t size) {
  return llvm::any_of(op->getResultTypes(), [&](Type type) {
    auto shaped = dyn_cast<ShapedType>(type);
    return shaped && shaped.hasRank() &&
           llvm::is_contained(shaped.getShape(), size);
  });
}

static size_t countOps(Region &region, function_ref<bool(Operation *)> counts) {
  size_t count = 0;
  region.walk([&](Operation *op) { count += counts(op); });
  return count;
}

/// Applies `patterns`, and tells whether the outcome can be lowered.
static bool sharpen(RewriterBase &rewriter, Region &region,
                    const FrozenRewritePatternSet &patterns) {
  // MLIR's lowerings take slices, and no slice of a static size of 0 verifies.
  auto isEmpty = [](Operation *op) { return hasResultWithSize(op, 0); };
  size_t emptyBefore = countOps(region, isEmpty);

  // The driver takes the last op first.
  SmallVector<Operation *> ops;
  region.walk<WalkOrder::PreOrder>([&](Operation *op) { ops.push_back(op); });
  std::reverse(ops.begin(), ops.end());
  (void)applyOpPatternsGreedily(
      ops, patterns,
      GreedyRewriteConfig()
          .setScope(&region)
          .setStrictness(GreedyRewriteStrictness::ExistingAndNewOps)
          .setListener(dyn_cast_if_present<RewriterBase::Listener>(
              rewriter.getListener()))
          .enableFolding(false)
          .enableConstantCSE(false));
  return countOps(region, std::not_fn(isValid)) == 0 &&
         countOps(region, isEmpty) <= emptyBefore;
}

/// A copy of `holder` beside it. It is gone again before anyone looks, so no
/// listener hears of it.
static OwningOpRef<Operation *> copyForTrial(Operation *holder) {
  OpBuilder unheard(holder->getContext());
  if (holder->getBlock())
    unheard.setInsertionPointAfter(holder);
  return unheard.clone(*holder);
}

static bool carriesCastTensor(Operation *op) {
  return isa<scf::ForOp, scf::ForallOp>(op) &&
         llvm::any_of(op->getOperands(), [](Value init) {
           return isa<TensorType>(init.getType()) && getSharperSource(init);
         });
}

static bool isKnownToFit(Value value, Type type) {
  if (Value source = getSharperSource(value))
    value = source;
  if (tensor::preservesStaticInformation(type, value.getType()))
    return true;
  auto choice = value.getDefiningOp<scf::IfOp>();
  if (!choice)
    return false;
  unsigned position = cast<OpResult>(value).getResultNumber();
  return isKnownToFit(choice.thenYield().getOperand(position), type) &&
         isKnownToFit(choice.elseYield().getOperand(position), type);
}

/// For a trial only: takes a carried tensor to have the static type of its
/// init, in the body and after the loop. An unrealized cast remembers that
/// type.
static LogicalResult assumeCarriedType(scf::ForOp loop,
                                       PatternRewriter &rewriter) {
  for (OpOperand &init : loop.getInitArgsMutable()) {
    Value source = getSharperSource(init.get());
    Type type = init.get().getType();
    if (!source || !isa<TensorType>(type))
      continue;
    for (Value carried : {Value(loop.getTiedLoopRegionIterArg(&init)),
                          Value(loop.getTiedLoopResult(&init))}) {
      rewriter.setInsertionPointAfterValue(carried);
      Value sharp =
          createShapeCast(rewriter, loop.getLoc(), source.getType(), carried);
      rewriter.replaceAllUsesExcept(
          carried, createShapeCast(rewriter, loop.getLoc(), type, sharp),
          sharp.getDefiningOp());
    }
    // The assumption may leave the loop unused, and it still has to be checked.
    rewriter.setInsertionPointToStart(loop.getBody());
    LLVM::Trap::create(rewriter, loop.getLoc());
    rewriter.setInsertionPoint(loop);
    auto assumed = UnrealizedConversionCastOp::create(rewriter, loop.getLoc(),
                                                      type, source);
    rewriter.modifyOpInPlace(loop, [&] { init.set(assumed.getResult(0)); });
    return success();
  }
  return failure();
}

static bool mayBreakAssumedType(Operation *op) {
  auto loop = dyn_cast<scf::ForOp>(op);
  if (!loop)
    return false;
  for (auto [init, next] :
       llvm::zip(loop.getInitArgs(), loop.getYieldedValues()))
    if (auto assumed = init.getDefiningOp<UnrealizedConversionCastOp>();
        assumed && assumed->getNumOperands() == 1 &&
        isa<TensorType>(assumed.getOperand(0).getType()) &&
        !isKnownToFit(next, assumed.getOperand(0).getType()))
      return true;
  return false;
}

/// MLIR's canonicalization gives a carried tensor the static size of its init,
/// whatever the loop does with it.
bool StaticShapes::survivesInLoops(Region &region) {
  if (countOps(region, carriesCastTensor) == 0)
    return true;
  IRRewriter unheard(region.getContext());
  if (!loopPatterns) {
    RewritePatternSet all = collectPatterns(region.getContext());
    all.add(assumeCarriedType);
    addCanonicalizations<scf::ForallOp>(all);
    loopPatterns.emplace(std::move(all));
  }
  OwningOpRef<Operation *> trial = copyForTrial(region.getParentOp());
  Region &copy = trial.get()->getRegion(region.getRegionNumber());
  return sharpen(unheard, copy, *loopPatterns) &&
         countOps(copy, mayBreakAssumedType) == 0;
}

LogicalResult StaticShapes::propagate(RewriterBase &rewriter, Region &region) {
  if (!patterns)
    patterns.emplace(collectPatterns(rewriter.getContext()));
  return success(sharpen(rewriter, region, *patterns) &&
                 survivesInLoops(region));
}

bool mayDecideSize(ValueRange constants) {
  llvm::SmallSetVector<Value, 8> derived;
  derived.insert_range(constants);
  for (size_t next = 0; next < derived.size(); ++next) {
    Value value = derived[next];
    if (!value.getType().isIntOrIndex())
      continue;
    for (Operation *user : value.getUsers()) {
      if (value.getType().isIndex() &&
          hasResultWithSize(user, ShapedType::kDynamic))
        return true;
      derived.insert_range(user->getResults());
    }
  }
  return false;
}

bool StaticShapes::admits(Operation *holder, ValueRange constants) {
  // Some verifiers read constant operands, such as the step of `scf.parallel`.
  llvm::SmallSetVector<Operation *, 8> users;
  for (Value constant : constants)
    for (Operation *user : constant.getUsers())
      if (!user->hasTrait<OpTrait::Elementwise>())
        users.insert(user);
  if (!llvm::all_of(users, isValid))
    return false;
  if (!mayDecideSize(constants))
    return true;
  IRRewriter unheard(holder->getContext());
  OwningOpRef<Operation *> trial = copyForTrial(holder);
  return succeeded(propagate(unheard, trial.get()->getRegion(0)));
}

} // namespace tenon
