#include "tenon/transform_ops/cpu/nest/Reads.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "tenon/analysis/index/Contraction.h"

using namespace mlir;

namespace tenon::cpu {

/// The ops between a member and a load, and those of a whole nest.
constexpr int maxDepth = 24;
constexpr int maxVisits = 1024;
/// Each level of concats may double a kernel's code.
constexpr int maxPiecewiseDepth = 2;
constexpr unsigned maxPieces = 16;
constexpr int maxCheapOps = 2;

static int64_t getBits(Value value) {
  Type element = getElementTypeOrSelf(value);
  return element.isIntOrFloat() ? element.getIntOrFloatBitWidth() : 64;
}

static bool isBroadcast(OpOperand &operand) {
  auto op = cast<linalg::LinalgOp>(operand.getOwner());
  AffineMap map = op.getMatchingIndexingMap(&operand);
  for (auto [loop, size] : llvm::enumerate(op.getStaticLoopRanges()))
    if (size != 1 &&
        !map.getResultPosition(getAffineDimExpr(loop, op.getContext())))
      return true;
  auto view = operand.get().getDefiningOp<linalg::LinalgOp>();
  return view && isView(view) &&
         !view.getMatchingIndexingMap(&view->getOpOperand(0)).isPermutation();
}

static bool isElementwise(Operation *op) {
  linalg::LinalgOp regular = asRegular(op);
  return regular && !regular.getNumReductionLoops() && isMemoryEffectFree(op) &&
         !checkVectorBody(regular);
}

static bool hasOnlySimpleArithmetic(linalg::LinalgOp op) {
  return llvm::all_of(
      op.getBlock()->without_terminator(), [](Operation &inner) {
        return isa<linalg::IndexOp>(inner) ||
               (isa<arith::ArithDialect>(inner.getDialect()) &&
                isPure(&inner) && !isa<arith::DivFOp, arith::RemFOp>(inner));
      });
}

/// The bits that are read for each element, if all that computes it is simple
/// enough to repeat. It looks at no more than `opsLeft` ops.
static int64_t countStoredBits(Value tensor, int &opsLeft) {
  Operation *op = tensor.getDefiningOp();
  if (opsLeft-- > 0 && isView(op))
    return countStoredBits(op->getOperand(0), opsLeft);
  auto structured = dyn_cast_if_present<linalg::LinalgOp>(op);
  if (opsLeft < 0 || !isElementwise(op) || !hasOnlySimpleArithmetic(structured))
    return getBits(tensor);
  int64_t bits = 0;
  for (OpOperand &operand : op->getOpOperands())
    if (isReadByBody(operand) && !isBroadcast(operand))
      bits += countStoredBits(operand.get(), opsLeft);
  return std::min(bits, getBits(tensor));
}

/// Whether its result is larger than what it is computed from, as a dequantized
/// weight is.
static bool widens(linalg::LinalgOp op) {
  int opsLeft = maxDepth;
  return countStoredBits(op->getResult(0), opsLeft) < getBits(op->getResult(0));
}

/// Whether it only picks elements of another tensor, by their position.
static bool onlyGathers(linalg::LinalgOp op) {
  return op.getNumDpsInputs() == 0 &&
         llvm::all_of(op.getBlock()->without_terminator(),
                      llvm::IsaPred<linalg::IndexOp, affine::AffineApplyOp,
                                    arith::ConstantOp, tensor::ExtractOp>);
}

/// Whether it does little to one tensor that is stored in any case.
static bool isCheap(linalg::LinalgOp op) {
  int wholeInputs = 0;
  for (OpOperand &operand : op->getOpOperands()) {
    if (!isReadByBody(operand) || isBroadcast(operand))
      continue;
    Operation *producer = operand.get().getDefiningOp();
    while (isReshape(producer) && countReads(producer, 2) == 1)
      producer = producer->getOperand(0).getDefiningOp();
    if (++wholeInputs > 1 ||
        (isa_and_present<linalg::LinalgOp>(producer) && !isView(producer) &&
         countReads(producer, 2) == 1))
      return false;
  }
  return hasOnlySimpleArithmetic(op) &&
         llvm::hasNItemsOrLess(op.getBlock()->without_terminator(),
                               maxCheapOps);
}

namespace {

/// Decides what is read through.
struct Inliner {
  struct Path {
    /// Whether the member reads each element many times.
    bool repeats = false;
    /// Whether anything else reads a view on the way.
    bool isShared = false;
    /// Whether a contraction reads it one element at a time.
    bool isInRows = false;
    int depth = 0, piecewiseDepth = 0;
  };

  /// Returns whether the tensor needs no buffer.
  bool visit(Value tensor, Path path);
  void visitOperands(linalg::LinalgOp op, Path path);
  bool paysToInline(linalg::LinalgOp op, const Path &path) const;

  const Nest &nest;
  bool repeatsCheapOps;
  Reads &reads;
  int visits = 0;
};

/// Finds the loads behind what is read through.
struct Tracer {
  void trace(const Access &access, OpOperand *use, bool isConverted);

  const Nest &nest;
  Reads &reads;
  OpOperand *reader = nullptr;
  int visits = 0;
};

} // namespace

bool Inliner::paysToInline(linalg::LinalgOp op, const Path &path) const {
  if ((widens(op) && !path.isInRows) || onlyGathers(op))
    return true;
  if (path.repeats)
    return false;
  return (!path.isShared && op->getBlock() == nest.root->getBlock()) ||
         (repeatsCheapOps && isCheap(op));
}

void Inliner::visitOperands(linalg::LinalgOp op, Path path) {
  for (OpOperand &operand : op->getOpOperands()) {
    bool isStart = op.isDpsInit(&operand) && op.getNumReductionLoops();
    if (!isReadByBody(operand) && !isStart)
      continue;
    Path next = path;
    next.repeats |= !isStart && isBroadcast(operand);
    if (ArrayRef<AffineExpr> written =
            op.getIndexingMapsArray().back().getResults();
        isContraction(op) && !isStart && !written.empty())
      next.isInRows =
          isBroadcast(operand) &&
          !dependsOn(op.getMatchingIndexingMap(&operand).getResults(),
                     written.back());
    visit(operand.get(), next);
  }
  // A crossing can only be split if all its indices are known.
  path.repeats = true;
  path.piecewiseDepth = maxPiecewiseDepth;
  for (auto extract : op.getBlock()->getOps<tensor::ExtractOp>())
    visit(extract.getTensor(), path);
}

bool Inliner::visit(Value tensor, Path path) {
  Operation *op = tensor.getDefiningOp();
  if (!op || !isa<RankedTensorType>(tensor.getType()))
    return false;
  if (op != nest.root && nest.find(op))
    return true;
  if (!nest.views.contains(op) &&
      (++path.depth > maxDepth || ++visits > maxVisits))
    return false;
  path.isShared |= op != nest.root && countReads(op, 2) > 1;
  if (isReshape(op)) {
    // The reshape of a stored tensor is stored too.
    if (!visit(op->getOperand(0), path) && op != nest.root) {
      // Undoing a split costs nothing, and lets one load span its dimensions.
      if (auto expand = dyn_cast<tensor::ExpandShapeOp>(op);
          expand &&
          expand.getType().getNumDynamicDims() ==
              expand.getSrcType().getNumDynamicDims() &&
          !expand.getType().isDynamicDim(expand.getType().getRank() - 1))
        reads.inlined.insert(op);
      return false;
    }
  } else if (isView(op)) {
    path.repeats |=
        isa<linalg::LinalgOp>(op) && isBroadcast(op->getOpOperand(0));
    visit(op->getOperand(0), path);
  } else if (isPiecewise(op) && ++path.piecewiseDepth <= maxPiecewiseDepth &&
             (op->getNumOperands() <= maxPieces || op == nest.root)) {
    for (Value input : op->getOperands())
      visit(input, path);
  } else if (isElementwise(op) &&
             paysToInline(cast<linalg::LinalgOp>(op), path)) {
    visitOperands(cast<linalg::LinalgOp>(op), path);
  } else {
    return false;
  }
  reads.inlined.insert(op);
  return true;
}

void Tracer::trace(const Access &access, OpOperand *use, bool isConverted) {
  Operation *op = access.getProducer();
  if (!isa<RankedTensorType>(access.tensor.getType()) || nest.find(op) ||
      ++visits > 4 * maxVisits)
    return;
  if (!reads.inlined.contains(op))
    return reads.loads.push_back({access, use, reader, isConverted});
  if (isView(op))
    return trace(stepThroughView(access, nest.space), &op->getOpOperand(0),
                 isConverted);
  if (!isPiecewise(op)) {
    Indices loops = findLoops(access, nest.space);
    for (OpOperand &operand : op->getOpOperands())
      if (isReadByBody(operand))
        trace(accessOperand(operand, loops, nest.space), &operand, true);
    return;
  }
  for (auto [dimension, index] : llvm::enumerate(access.indices))
    if (!findSeams(op, dimension, nest.space).empty())
      reads.crossings.push_back({op, static_cast<unsigned>(dimension), index});
  for (OpOperand &input : op->getOpOperands())
    if (isa<RankedTensorType>(input.get().getType()))
      trace(stepIntoInput(access, input.getOperandNumber(), nest.space), &input,
            isConverted);
}

static bool extractsElements(Operation *op) {
  auto structured = dyn_cast<linalg::LinalgOp>(op);
  return structured &&
         !structured.getBlock()->getOps<tensor::ExtractOp>().empty();
}

Reads::Reads(const Nest &nest, bool repeatsCheapOps) {
  Inliner inliner{nest, repeatsCheapOps, *this};
  Tracer tracer{nest, *this};
  bool hasRootMember = nest.find(nest.root);
  if (!hasRootMember)
    inliner.visit(nest.results[0].tensor, {});
  for (const Member &member : nest.members)
    inliner.visitOperands(member.op, {});

  if (!hasRootMember)
    tracer.trace(nest.results[0], nullptr, false);
  for (const Member &member : nest.members)
    for (OpOperand &operand : member.op->getOpOperands())
      if (isReadByBody(operand) ||
          (member.reduces() && member.op.isDpsInit(&operand))) {
        tracer.reader = &operand;
        tracer.trace(accessOperand(operand, member.loops, nest.space), &operand,
                     false);
      }
  if (tracer.visits > 4 * maxVisits ||
      llvm::any_of(inlined, extractsElements) ||
      llvm::any_of(nest.members,
                   [](auto &m) { return extractsElements(m.op); }))
    crossings.clear();
}

SmallVector<const Reads::Load *> Reads::getLoads(OpOperand *reader) const {
  return llvm::filter_to_vector(
      llvm::make_pointer_range(loads),
      [&](const Load *load) { return load->reader == reader; });
}

SmallVector<const Reads::Load *> Reads::getLoads(Operation *member) const {
  return llvm::filter_to_vector(
      llvm::make_pointer_range(loads), [&](const Load *load) {
        return load->reader && load->reader->getOwner() == member;
      });
}

const Reads::Crossing *Reads::findCrossing(AffineExpr variable,
                                           const IndexSpace &space) const {
  for (const Crossing &crossing : crossings)
    if (getVariables(crossing.index) == Indices{variable} &&
        space.getSlope(crossing.index, variable) == 1 &&
        llvm::all_of(crossings, [&](const Crossing &other) {
          return other.op != crossing.op ||
                 other.dimension != crossing.dimension ||
                 other.index == crossing.index;
        }))
      return &crossing;
  return nullptr;
}

} // namespace tenon::cpu
