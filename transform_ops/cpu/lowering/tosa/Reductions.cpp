// TOSA's reductions along an axis, and over the windows of a pooling.

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/IR/TypeUtilities.h"
#include "tenon/transform_ops/cpu/lowering/tosa/TosaDraft.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace tenon {

static int64_t getAxis(Operation *op) {
  return op->getAttrOfType<IntegerAttr>("axis").getInt();
}

/// Keeps the running values in the type of `start`.
static void reduce(TosaDraft &draft, Value start,
                   function_ref<Value(Value, Value)> combine) {
  Value input = draft.input(draft.target->getOperand(0));
  int64_t axis = getAxis(draft.target);
  if (!draft.hasAxis(input, axis))
    return;
  Sizes sizes = draft.sizes(input);
  sizes.erase(sizes.begin() + axis);
  Value reduced = draft.make<linalg::ReduceOp>(
      input, draft.filled(sizes, start), ArrayRef(axis),
      [&](OpBuilder &, Location, ValueRange x) {
        Value element = draft.convert(x[0], start.getType(),
                                      getSign(draft.target->getOperand(0)));
        draft.build<linalg::YieldOp>(combine(element, x[1]));
      });
  sizes.insert(sizes.begin() + axis, draft.getIndexAttr(1));
  draft.give(
      draft.reshape(draft.convertAll(reduced, draft.resultType()), sizes));
}

static void reduceToExtremum(TosaDraft &draft, bool greatest) {
  Extremum kind = getExtremum(draft.target, greatest);
  reduce(draft, draft.neutral(kind, getArithmeticType(draft.resultType())),
         [&](Value x, Value best) { return draft.pick(kind, x, best); });
}

static void lower(TosaDraft &draft, tosa::ReduceMaxOp) {
  reduceToExtremum(draft, true);
}

static void lower(TosaDraft &draft, tosa::ReduceMinOp) {
  reduceToExtremum(draft, false);
}

static void reduceBits(TosaDraft &draft, bool needsAll) {
  Type type = draft.resultType();
  if (isa<FloatType>(type))
    return draft.reject("the elements must be integers");
  reduce(draft, draft.integer(type, needsAll ? -1 : 0), [&](Value x, Value y) {
    return needsAll ? draft.make<arith::AndIOp>(x, y)
                    : draft.make<arith::OrIOp>(x, y);
  });
}

static void lower(TosaDraft &draft, tosa::ReduceAllOp) {
  reduceBits(draft, true);
}

static void lower(TosaDraft &draft, tosa::ReduceAnyOp) {
  reduceBits(draft, false);
}

static void lower(TosaDraft &draft, tosa::ReduceSumOp) {
  reduce(draft, draft.zero(getWideType(draft.resultType())),
         [&](Value x, Value sum) { return draft.add(x, sum); });
}

static void lower(TosaDraft &draft, tosa::ReduceProductOp) {
  reduce(draft,
         draft.constant(draft.getOneAttr(getWideType(draft.resultType()))),
         [&](Value x, Value product) { return draft.multiply(x, product); });
}

static void lower(TosaDraft &draft, tosa::ArgMaxOp op) {
  Value input = draft.input(op.getInput());
  int64_t axis = getAxis(op);
  if (isa<FloatType>(draft.resultType()))
    draft.reject("the result must be integers");
  if (!draft.hasAxis(input, axis))
    return;
  Extremum kind = getExtremum(op, true);
  Type type = getArithmeticType(getElementTypeOrSelf(input));
  Sizes sizes = draft.sizes(input);
  Subscripts all = draft.firstLoops(getRank(input)), kept = all;
  sizes.erase(sizes.begin() + axis);
  kept.erase(kept.begin() + axis);
  Value places = draft.filled(sizes, draft.zero(draft.resultType()));
  Value peaks = draft.filled(sizes, draft.neutral(kind, type));
  draft.give(draft.nest(
      {{input, all}}, {{places, kept}, {peaks, kept}}, [&](ValueRange x) {
        Value element = draft.convert(x[0], type), peak = x[2], wins;
        if (isa<FloatType>(type)) {
          // The first NaN either stays the peak, or gives way to any number.
          Value decisive = kind.ignoresNan ? element : peak;
          wins = draft.make<arith::CmpFOp>(arith::CmpFPredicate::UGT, element,
                                           peak);
          wins = draft.make<arith::AndIOp>(wins,
                                           draft.isEqual(decisive, decisive));
        } else {
          wins = draft.isLess(peak, element, kind.sign);
        }
        Value here = draft.convert(draft.make<linalg::IndexOp>(axis),
                                   draft.resultType());
        return Values{draft.select(wins, here, x[1]),
                      draft.select(wins, element, peak)};
      })[0]);
}

template <typename Op>
static Window getWindow(TosaDraft &draft, Op op) {
  static constexpr int64_t dense[] = {1, 1};
  if (llvm::min_element(op.getKernel())[0] < 1)
    draft.reject("the kernel's sizes must be positive");
  return {getAsIndexOpFoldResult(op.getContext(), op.getKernel()), op.getPad(),
          op.getStride(), dense};
}

/// Pools `padded` into `start`, with a linalg pooling op.
template <typename LinalgOp>
static Value pool(TosaDraft &draft, const Window &window, Value padded,
                  Value start) {
  Value shape = draft.empty(window.kernel, getElementTypeOrSelf(start));
  return draft.make<LinalgOp>(TypeRange(start.getType()),
                              ValueRange{padded, shape}, ValueRange(start),
                              draft.getI64TensorAttr(window.strides),
                              draft.getI64TensorAttr(window.dilations));
}

static void lower(TosaDraft &draft, tosa::MaxPool2dOp op) {
  Window window = getWindow(draft, op);
  if (!draft.hasRanks({4}))
    return;
  Type type = getArithmeticType(draft.resultType());
  Extremum kind = getExtremum(op, true);
  Value input = draft.convertAll(draft.input(op.getInput()), type, kind.sign);
  Value neutral = draft.neutral(kind, type);
  Value padded = window.pad(draft, input, neutral);
  Value peaks = draft.filled(window.getOutputSizes(draft, input), neutral);
  if (kind.sign == Sign::Signed && !kind.ignoresNan) {
    peaks = pool<linalg::PoolingNhwcMaxOp>(draft, window, padded, peaks);
  } else {
    Subscripts all = draft.firstLoops(4), taps = draft.loops({4, 5}),
               read = all;
    for (size_t dim : {0, 1})
      read[dim + 1] = all[dim + 1] * window.strides[dim] + taps[dim];
    peaks =
        draft.nest({{padded, read}, {draft.empty(window.kernel, type), taps}},
                   {{peaks, all}}, [&](ValueRange x) {
                     return Values{draft.pick(kind, x[2], x[0])};
                   })[0];
  }
  draft.give(draft.convertAll(peaks, draft.resultType()));
}

/// In the body of a nest over the output, how many pixels of the window are
/// not padding.
static Value countPixels(TosaDraft &draft, const Window &window,
                         ArrayRef<OpFoldResult> inputSizes) {
  OpFoldResult count = draft.getIndexAttr(1);
  for (size_t dim : {0, 1}) {
    OpFoldResult length = window.kernel[dim];
    if (window.padding[2 * dim] != 0 || window.padding[2 * dim + 1] != 0) {
      OpFoldResult first = draft.compute<arith::SubIOp>(
          draft.compute<arith::MulIOp>(draft.make<linalg::IndexOp>(dim + 1),
                                       window.strides[dim]),
          window.padding[2 * dim]);
      OpFoldResult end = draft.compute<arith::MinSIOp>(
          draft.compute<arith::AddIOp>(first, length), inputSizes[dim + 1]);
      length = draft.compute<arith::SubIOp>(
          end, draft.compute<arith::MaxSIOp>(first, 0));
    }
    count = draft.compute<arith::MulIOp>(length, count);
  }
  return draft.index(count);
}

/// TOSA divides an integer sum by multiplying it with a 31-bit reciprocal.
static Value divideRounding(TosaDraft &draft, Value sum, Value count) {
  Type wide = draft.getI64Type();
  count = draft.convert(count, wide);
  Value bits =
      draft.subtract(draft.integer(wide, 64),
                     draft.make<math::CountLeadingZerosOp>(
                         draft.subtract(count, draft.integer(wide, 1))));
  Value reciprocal = draft.make<arith::DivUIOp>(
      draft.make<arith::ShLIOp>(draft.integer(wide, (1 << 30) + 1), bits),
      count);
  Value product = draft.multiply(draft.convert(sum, wide), reciprocal);
  return draft.shiftRounding(product, draft.add(bits, draft.integer(wide, 30)));
}

static void lower(TosaDraft &draft, tosa::AvgPool2dOp op) {
  Window window = getWindow(draft, op);
  Type type = draft.resultType(), sumType = getWideType(op.getAccType());
  if (isa<FloatType>(type) != isa<FloatType>(sumType))
    draft.reject("integers and floats are mixed");
  for (auto [side, amount] : llvm::enumerate(op.getPad()))
    if (amount >= op.getKernel()[side / 2])
      draft.reject("a window would hold only padding");
  if (!draft.hasRanks({4}))
    return;
  if (type.getIntOrFloatBitWidth() > sumType.getIntOrFloatBitWidth())
    sumType = type;
  Value input = draft.centered(op.getInput(), op.getInputZp());
  Sizes in = draft.sizes(input), sizes = window.getOutputSizes(draft, input);
  Value padded =
      window.pad(draft, input, draft.zero(getElementTypeOrSelf(input)));
  Value sums = pool<linalg::PoolingNhwcSumOp>(
      draft, window, padded, draft.filled(sizes, draft.zero(sumType)));
  Value outputZero = draft.scalar(op.getOutputZp());
  draft.give(draft.map(sums, sizes, type, [&](ValueRange x) {
    Value count = countPixels(draft, window, in);
    if (isa<FloatType>(type))
      return draft.convert(
          draft.make<arith::DivFOp>(x[0], draft.convert(count, sumType)), type);
    Sign sign = getSign(op.getOutput());
    Value mean = divideRounding(draft, x[0], count);
    mean = draft.add(mean, draft.convert(outputZero, mean.getType(), sign));
    return draft.saturate(mean, type, sign);
  }));
}

bool draftReduction(TosaDraft &draft) {
  return TypeSwitch<Operation *, bool>(draft.target)
      .Case<tosa::ReduceMaxOp, tosa::ReduceMinOp, tosa::ReduceAllOp,
            tosa::ReduceAnyOp, tosa::ReduceSumOp, tosa::ReduceProductOp,
            tosa::ArgMaxOp, tosa::MaxPool2dOp, tosa::AvgPool2dOp>([&](auto op) {
        lower(draft, op);
        return true;
      })
      .Default(false);
}

} // namespace tenon
