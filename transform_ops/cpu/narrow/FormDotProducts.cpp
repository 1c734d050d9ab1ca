// Finds the stored factors of a contraction; DotProductBuilder.cpp rebuilds it.

#include "tenon/transform_ops/cpu/narrow/FormDotProducts.h"

#include "mlir/IR/Matchers.h"
#include "tenon/analysis/index/Contraction.h"
#include "tenon/transform_ops/cpu/nest/Combiner.h"
#include "tenon/transform_ops/cpu/nest/Contraction.h"
#include "tenon/transform_ops/cpu/nest/DotProduct.h"

using namespace mlir;

namespace tenon::cpu {

using Factor = FormDotProducts::Factor;

void FormDotProducts::Options::read(OptionReader &reader) {
  reader.read("triple", triple);
  reader.read("cpu", cpu);
  reader.read("bf16", bf16);
}

bool FormDotProducts::isCandidate(Operation *op, const Options &) {
  if (!isContraction(op) || !op->getNumResults())
    return false;
  Type sum = getElementTypeOrSelf(op->getResult(0));
  return sum.isInteger(32) ||
         (sum.isF32() && getElementTypeOrSelf(op->getOperand(0)).isBF16());
}

/// Whether the scalar is a constant, a value from outside, or an input's
/// element, perhaps extended.
static bool readZeroPoint(linalg::LinalgOp op, Value scalar, Factor &factor) {
  if (Operation *extension = scalar.getDefiningOp();
      isa_and_present<arith::ExtSIOp, arith::ExtUIOp>(extension) &&
      op->isAncestor(extension)) {
    factor.isPointUnsigned = isa<arith::ExtUIOp>(extension);
    scalar = extension->getOperand(0);
  }
  if (auto argument = dyn_cast<BlockArgument>(scalar);
      argument && argument.getOwner() == op.getBlock()) {
    if (argument.getArgNumber() >= op.getNumDpsInputs())
      return false;
    OpOperand &input = op->getOpOperand(argument.getArgNumber());
    scalar = input.get();
    if (isa<RankedTensorType>(scalar.getType()))
      factor.pointMap = op.getMatchingIndexingMap(&input);
  }
  if (APInt known; scalar.getType().isSignlessInteger() &&
                   matchPattern(scalar, m_ConstantInt(&known)) &&
                   known.getBitWidth() <= 64) {
    factor.knownZeroPoint =
        factor.isPointUnsigned ? known.getZExtValue() : known.getSExtValue();
    return true;
  }
  factor.zeroPoint = scalar;
  return (factor.pointMap || scalar.getType().isSignlessInteger()) &&
         !op->getRegion(0).isAncestor(scalar.getParentRegion());
}

/// Whether all the terms of a sum have the same zero point.
static bool isSharedByTerms(linalg::LinalgOp op, AffineMap pointMap) {
  SmallVector<unsigned> loops;
  op.getReductionDims(loops);
  return !pointMap ||
         (pointMap.isProjectedPermutation(true) &&
          op.getIndexingMapsArray().back().isProjectedPermutation() &&
          llvm::none_of(loops, [&](unsigned loop) {
            return pointMap.isFunctionOfDim(loop);
          }));
}

/// Reads `extend(input) - zero point` in a body.
static std::optional<Factor> readFactor(linalg::LinalgOp op, Value scalar) {
  Factor factor;
  if (auto difference = scalar.getDefiningOp<arith::SubIOp>()) {
    if (!readZeroPoint(op, difference.getRhs(), factor))
      return std::nullopt;
    scalar = difference.getLhs();
  }
  if (Operation *extension = scalar.getDefiningOp();
      isa_and_present<arith::ExtSIOp, arith::ExtUIOp, arith::ExtFOp>(
          extension)) {
    factor.isUnsigned = isa<arith::ExtUIOp>(extension);
    scalar = extension->getOperand(0);
  }
  auto argument = dyn_cast<BlockArgument>(scalar);
  if (!argument || argument.getOwner() != op.getBlock() ||
      argument.getArgNumber() >= op.getNumDpsInputs())
    return std::nullopt;
  OpOperand *input = &op->getOpOperand(argument.getArgNumber());
  factor.tensor = input->get();
  factor.map = op.getMatchingIndexingMap(input);
  return isa<RankedTensorType>(factor.tensor.getType()) ? std::optional(factor)
                                                        : std::nullopt;
}

/// Goes back through a pad, and an op that widens bytes and takes a zero
/// point off them. That difference must not wrap, unless it does so in i32.
static void findStoredBytes(linalg::LinalgOp contraction, Factor &factor) {
  Value tensor = factor.tensor;
  auto pad = tensor.getDefiningOp<tensor::PadOp>();
  std::optional<int64_t> padding;
  if (pad && isPiecewise(pad) &&
      (padding = getConstantIntValue(pad.getConstantPaddingValue())))
    tensor = pad.getSource();
  Factor stored = factor;
  stored.tensor = tensor;
  int64_t shift = 0;
  if (linalg::LinalgOp op = asRegular(tensor.getDefiningOp());
      op && !factor.isUnsigned &&
      getElementTypeOrSelf(tensor).getIntOrFloatBitWidth() >= 16 &&
      op->getNumResults() == 1 && isMemoryEffectFree(op) &&
      op.getIndexingMapsArray().back().isIdentity())
    if (std::optional<Factor> inner =
            readFactor(op, op.getBlock()->back().getOperand(0));
        inner && inner->map.isIdentity() &&
        inner->tensor.getType() ==
            cast<ShapedType>(tensor.getType())
                .clone(IntegerType::get(op.getContext(), 8)) &&
        llvm::isInt<9>(inner->knownZeroPoint)) {
      if (inner->zeroPoint) {
        stored.zeroPoint = inner->zeroPoint;
        stored.isPointUnsigned = inner->isPointUnsigned;
        stored.pointMap =
            inner->pointMap ? inner->pointMap.compose(factor.map) : AffineMap();
        if (padding || factor.zeroPoint ||
            !getElementTypeOrSelf(tensor).isInteger(32) ||
            !isSharedByTerms(contraction, stored.pointMap))
          return;
      }
      shift = inner->knownZeroPoint;
      stored.tensor = inner->tensor;
      stored.isUnsigned = inner->isUnsigned;
      stored.knownZeroPoint += shift;
    }
  if (!getElementTypeOrSelf(stored.tensor).isInteger(8))
    return;
  if (padding) {
    stored.pad = pad;
    stored.padding = factor.isUnsigned ? *padding & 255 : *padding + shift;
    if (stored.isUnsigned ? !llvm::isUInt<8>(stored.padding)
                          : !llvm::isInt<8>(stored.padding))
      return;
  }
  factor = stored;
}

/// The reduction loop that both factors step through; one that is contiguous in
/// the rows, or else the longest.
static std::optional<unsigned> chooseLoop(linalg::LinalgOp op,
                                          const std::array<Factor, 2> &factors,
                                          int64_t terms) {
  SmallVector<unsigned> loops;
  op.getReductionDims(loops);
  SmallVector<int64_t> sizes = op.getStaticLoopRanges();
  std::optional<unsigned> best;
  auto rank = [&](unsigned loop) {
    return std::pair(factors[0].map.getResults().back().isFunctionOfDim(loop),
                     static_cast<uint64_t>(sizes[loop]));
  };
  for (unsigned loop : loops)
    if (static_cast<uint64_t>(sizes[loop]) >= static_cast<uint64_t>(terms) &&
        llvm::all_of(factors,
                     [&](const Factor &factor) {
                       ArrayRef<AffineExpr> indices = factor.map.getResults();
                       AffineExpr own = getAffineDimExpr(loop, op.getContext());
                       return llvm::is_contained(indices, own) &&
                              llvm::count_if(indices, [&](AffineExpr i) {
                                return dependsOn(i, own);
                              }) == 1;
                     }) &&
        (!best || rank(loop) > rank(*best)))
      best = loop;
  return best;
}

static Verdict<DotKind> chooseKind(const std::array<Factor, 2> &factors,
                                   const Processor &processor,
                                   bool allowsBf16) {
  auto both = [&](auto holds) {
    return llvm::all_of(factors, [&](const Factor &factor) {
      return holds(getElementTypeOrSelf(factor.tensor), factor);
    });
  };
  SmallVector<DotKind> kinds;
  if (both([](Type type, auto &) { return type.isBF16(); }))
    kinds = {DotKind::BrainFloats};
  auto fitsByte = [](Type type, const Factor &) {
    return type.isSignlessInteger() && type.getIntOrFloatBitWidth() <= 8;
  };
  if (both(fitsByte))
    kinds = {DotKind::MixedBytes, DotKind::SignedBytes};
  if (both([&](Type type, const Factor &factor) {
        return fitsByte(type, factor) ||
               (type.isSignlessInteger(16) && !factor.isUnsigned);
      }))
    kinds.push_back(DotKind::Words);
  if (kinds.empty())
    return refuse("the factors are not integers of up to 8 bits, signed 16-bit "
                  "ones, or bf16");
  for (DotKind kind : kinds) {
    if (!countDotLanes(processor, kind))
      continue;
    if (kind == DotKind::BrainFloats && !allowsBf16)
      return refuse("the instruction reorders the sum and takes denormals for "
                    "zeros; set 'bf16'");
    return kind;
  }
  return refuse("'{0}' has no dot instruction for these types", processor.cpu);
}

Verdict<FormDotProducts::Plan>
FormDotProducts::analyze(Operation *target, const Options &options) {
  if (!isCandidate(target, options) || !asRegular(target) ||
      !isMemoryEffectFree(target))
    return refuse("the target is not a contraction on tensors into i32, or of "
                  "bf16 into f32")
        .neverApplies();
  auto op = cast<linalg::LinalgOp>(target);
  if (findDotProduct(op))
    return refuse("the op has that form already");
  if (llvm::is_contained(op.getStaticLoopRanges(), 0) || !reusesOperand(op))
    return refuse(
        "a loop has no steps, or no input is read for several results");
  Verdict<Combiner> sum = findCombiner(op, /*reassociate=*/true);
  Operation *product = sum.isRefused() ? nullptr : sum->term.getDefiningOp();
  if (!isa_and_present<arith::MulIOp, arith::MulFOp>(product) ||
      !isa<arith::AddIOp, arith::AddFOp>(sum->op))
    return refuse("the body is not a sum of products").neverApplies();
  std::array<Factor, 2> factors;
  for (auto [factor, scalar] : llvm::zip(factors, product->getOperands())) {
    std::optional<Factor> found = readFactor(op, scalar);
    if (!found || !found->map.getNumResults() ||
        !isSharedByTerms(op, found->pointMap))
      return refuse("a factor is not an input's element, less a zero point")
          .note(scalar.getLoc(), "it is computed here");
    factor = *found;
    if (isa<arith::MulIOp>(product))
      findStoredBytes(op, factor);
  }
  ArrayRef<AffineExpr> written = op.getIndexingMapsArray().back().getResults();
  if (!dependsOn(factors[1].map.getResults(), written.back()))
    std::swap(factors[0], factors[1]);

  Verdict<Processor> processor =
      findProcessor(target, options.triple, options.cpu);
  if (processor.isRefused())
    return processor.takeRefusal();
  Verdict<DotKind> kind = chooseKind(factors, *processor, options.bf16);
  if (kind.isRefused())
    return kind.takeRefusal();
  int64_t terms =
      *kind == DotKind::Words || *kind == DotKind::BrainFloats ? 2 : 4;
  std::optional<unsigned> loop = chooseLoop(op, factors, terms);
  if (!loop)
    return refuse(
               "no reduction loop of {0} steps is a dimension of both factors",
               terms)
        .neverApplies();
  return Plan{op, factors, *kind, *loop};
}

} // namespace tenon::cpu
