// TOSA's sums of products: matmul, convolutions and Fourier transforms.

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"
#include "mlir/IR/TypeUtilities.h"
#include "tenon/transform_ops/cpu/lowering/tosa/TosaDraft.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace tenon {

Value Window::pad(Draft &draft, Value input, Value scalar) const {
  Sizes low(getRank(input), draft.getIndexAttr(0)), high = low;
  for (size_t dim = 0; dim < kernel.size(); ++dim) {
    low[dim + 1] = draft.getIndexAttr(padding[2 * dim]);
    high[dim + 1] = draft.getIndexAttr(padding[2 * dim + 1]);
  }
  return draft.pad(input, low, high, scalar);
}

Sizes Window::getOutputSizes(Draft &draft, Value input) const {
  Sizes sizes = draft.sizes(input);
  for (size_t dim = 0; dim < kernel.size(); ++dim) {
    if (strides[dim] < 1 || dilations[dim] < 1) {
      draft.reject("strides and dilations must be positive");
      break;
    }
    OpFoldResult reach = draft.compute<arith::MulIOp>(
        draft.compute<arith::SubIOp>(kernel[dim], 1), dilations[dim]);
    OpFoldResult room = draft.compute<arith::SubIOp>(
        draft.compute<arith::AddIOp>(sizes[dim + 1], padding[2 * dim] +
                                                         padding[2 * dim + 1] +
                                                         strides[dim] - 1),
        reach);
    // A window that is larger than the input has no position.
    sizes[dim + 1] = draft.compute<arith::DivUIOp>(
        draft.compute<arith::MaxSIOp>(room, 0), strides[dim]);
  }
  return sizes;
}

/// The wider of the result's type and `declared`, and at least f32 for floats.
static Type getSumType(TosaDraft &draft, Type declared) {
  Type type = draft.resultType();
  for (Type other : {declared, getStorageType(draft.target->getOperand(0)),
                     getStorageType(draft.target->getOperand(1))})
    if (isa<FloatType>(other) != isa<FloatType>(type))
      draft.reject("integers and floats are mixed");
  return getWideType(
      declared.getIntOrFloatBitWidth() > type.getIntOrFloatBitWidth() ? declared
                                                                      : type);
}

static void lower(TosaDraft &draft, tosa::MatMulOp op) {
  Type type = getSumType(draft, draft.resultType());
  if (!draft.hasRanks({3, 3}))
    return;
  Value a = draft.centered(op.getA(), op.getAZp());
  Value b = draft.centered(op.getB(), op.getBZp());
  Sizes sizes = draft.sizes(a);
  sizes[2] = draft.size(b, 2);
  Value sums = draft.filled(sizes, draft.zero(type));
  sums = draft.make<linalg::BatchMatmulOp>(sums.getType(), ValueRange{a, b},
                                           ValueRange(sums));
  draft.give(draft.convertAll(sums, draft.resultType()));
}

static void giveWithBias(TosaDraft &draft, Value sums, Value operand) {
  Sizes sizes = draft.sizes(sums);
  Subscripts all = draft.firstLoops(getRank(sums));
  Draft::Access bias{draft.splat(operand), {all.back()}};
  if (!bias.value) {
    Value row = draft.input(operand);
    bias.value = draft.size(row, 0) == OpFoldResult(draft.getIndexAttr(1))
                     ? draft.scalar(operand)
                     : draft.stretch(row, sizes.back());
  }
  Type type = draft.resultType(), arithmetic = getArithmeticType(type);
  draft.give(draft.nest({{sums, all}, bias}, {{draft.empty(sizes, type), all}},
                        [&](ValueRange x) {
                          Value sum = draft.convert(x[0], arithmetic);
                          sum = draft.add(sum, draft.convert(x[1], arithmetic,
                                                             getSign(operand)));
                          return Values{draft.convert(sum, type)};
                        })[0]);
}

namespace {
/// What the three forward convolutions share.
struct Convolution {
  /// The window's sizes start at `kernelStart` of the weight's.
  template <typename Op>
  Convolution(TosaDraft &draft, Op op, size_t kernelStart)
      : draft(draft), type(getSumType(draft, op.getAccType())),
        input(draft.centered(op.getInput(), op.getInputZp())),
        weight(draft.centered(op.getWeight(), op.getWeightZp())),
        weightSizes(draft.sizes(weight)),
        window{Sizes(ArrayRef(weightSizes)
                         .slice(kernelStart, op.getStride().size())),
               op.getPad(), op.getStride(), op.getDilation()},
        sizes(window.getOutputSizes(draft, input)) {}

  template <typename LinalgOp>
  Value sum(Value filter) {
    if (draft.isRejected())
      return input;
    Value padded =
        window.pad(draft, input, draft.zero(getElementTypeOrSelf(input)));
    Value sums = draft.filled(sizes, draft.zero(type));
    return draft.make<LinalgOp>(TypeRange(sums.getType()),
                                ValueRange{padded, filter}, ValueRange(sums),
                                draft.getI64TensorAttr(window.strides),
                                draft.getI64TensorAttr(window.dilations));
  }

  TosaDraft &draft;
  Type type;
  Value input, weight;
  Sizes weightSizes;
  Window window;
  Sizes sizes;
};
} // namespace

static void lower(TosaDraft &draft, tosa::Conv2DOp op) {
  if (!draft.hasRanks({4, 4, 1}))
    return;
  Convolution conv(draft, op, 1);
  conv.sizes.back() = conv.weightSizes[0];
  giveWithBias(draft, conv.sum<linalg::Conv2DNhwcFhwcOp>(conv.weight),
               op.getBias());
}

static void lower(TosaDraft &draft, tosa::Conv3DOp op) {
  if (!draft.hasRanks({5, 5, 1}))
    return;
  Convolution conv(draft, op, 1);
  conv.sizes.back() = conv.weightSizes[0];
  Value filter = draft.transpose(conv.weight, {1, 2, 3, 4, 0});
  giveWithBias(draft, conv.sum<linalg::Conv3DNdhwcDhwcfOp>(filter),
               op.getBias());
}

static void lower(TosaDraft &draft, tosa::DepthwiseConv2DOp op) {
  if (!draft.hasRanks({4, 4, 1}))
    return;
  Convolution conv(draft, op, 0);
  OpFoldResult multiplier = conv.weightSizes.back();
  if (multiplier == OpFoldResult(draft.getIndexAttr(1))) {
    Value filter =
        draft.reshape(conv.weight, ArrayRef(conv.weightSizes).drop_back());
    return giveWithBias(draft,
                        conv.sum<linalg::DepthwiseConv2DNhwcHwcOp>(filter),
                        op.getBias());
  }
  Sizes merged = conv.sizes;
  merged.back() = draft.compute<arith::MulIOp>(merged.back(), multiplier);
  conv.sizes.push_back(multiplier);
  Value sums = conv.sum<linalg::DepthwiseConv2DNhwcHwcmOp>(conv.weight);
  giveWithBias(draft, draft.reshape(sums, merged), op.getBias());
}

/// One product of each input pixel with the whole weight gives a patch for each
/// pixel. Each output pixel then adds up the patches that cover it. Unlike a
/// convolution of the input spread out with zeros, this wastes no multiply.
static void lower(TosaDraft &draft, tosa::TransposeConv2DOp op) {
  Type type = getSumType(draft, op.getAccType());
  ArrayRef<int64_t> strides = op.getStride(), padding = op.getOutPad();
  if (strides[0] < 1 || strides[1] < 1)
    draft.reject("strides must be positive");
  if (!draft.hasRanks({4, 4, 1}))
    return;
  Value input = draft.centered(op.getInput(), op.getInputZp());
  Value weight = draft.transpose(
      draft.centered(op.getWeight(), op.getWeightZp()), {3, 1, 2, 0});
  Sizes in = draft.sizes(input), filter = draft.sizes(weight);
  Value patches = draft.nest(
      {{input, draft.loops({0, 1, 2, 6})}, {weight, draft.loops({6, 3, 4, 5})}},
      {{draft.filled({in[0], in[1], in[2], filter[1], filter[2], filter[3]},
                     draft.zero(type)),
        draft.firstLoops(6)}},
      [&](ValueRange x) {
        Value left = draft.convert(x[0], type);
        return Values{
            draft.add(x[2], draft.multiply(left, draft.convert(x[1], type)))};
      })[0];

  Sizes sizes{in[0], {}, {}, filter[3]}, overlaps;
  for (size_t dim : {0, 1}) {
    OpFoldResult lastStart = draft.compute<arith::MulIOp>(
        draft.compute<arith::SubIOp>(in[dim + 1], 1), strides[dim]);
    sizes[dim + 1] = draft.compute<arith::AddIOp>(
        draft.compute<arith::AddIOp>(lastStart, filter[dim + 1]),
        padding[2 * dim] + padding[2 * dim + 1]);
    overlaps.push_back(
        draft.compute<arith::CeilDivUIOp>(filter[dim + 1], strides[dim]));
  }
  Value sums = draft.nest(
      {{draft.empty(overlaps, type), draft.loops({4, 5})}},
      {{draft.filled(sizes, draft.zero(type)), draft.firstLoops(4)}},
      [&](ValueRange x) {
        Values loop = draft.iterations(6);
        Values at{loop[0], {}, {}, {}, {}, loop[3]};
        Value covers = draft.integer(draft.getI1Type(), 1);
        auto inside = [&](Value position, OpFoldResult size) {
          Value fits =
              draft.isLess(position, draft.index(size), Sign::Unsigned);
          covers =
              draft.createOrFold<arith::AndIOp>(draft.location, fits, covers);
          return draft.select(fits, position, draft.index(0));
        };
        for (size_t dim : {0, 1}) {
          Value stride = draft.index(strides[dim]);
          Value position =
              draft.subtract(loop[dim + 1], draft.index(padding[2 * dim]));
          Value pixel = draft.subtract(
              draft.make<arith::DivSIOp>(position, stride), loop[dim + 4]);
          Value tap = draft.subtract(position, draft.multiply(pixel, stride));
          at[dim + 1] = inside(pixel, in[dim + 1]);
          at[dim + 3] = inside(tap, filter[dim + 1]);
        }
        return Values{
            draft.add(x[1], draft.select(covers, draft.extract(patches, at),
                                         draft.zero(type)))};
      })[0];
  giveWithBias(draft, sums, op.getBias());
}

/// The real and the imaginary parts of `exp(direction 2 pi i j k / length)`,
/// for each frequency `k` and position `j`.
static Values buildRoots(TosaDraft &draft, OpFoldResult frequencies,
                         OpFoldResult length, double direction, Type type) {
  Type f64 = draft.getF64Type();
  Subscripts all = draft.firstLoops(2);
  Value cosines = draft.empty({frequencies, length}, type);
  Value sines = draft.empty({frequencies, length}, type);
  return draft.nest({}, {{cosines, all}, {sines, all}}, [&](ValueRange) {
    Values loop = draft.iterations(2);
    Value count = draft.index(length);
    Value step =
        draft.make<arith::RemUIOp>(draft.multiply(loop[0], loop[1]), count);
    Value part = draft.convert(step, f64);
    Value angle = draft.multiply(
        draft.make<arith::DivFOp>(part, draft.convert(count, f64)),
        draft.real(f64, direction * 2 * llvm::numbers::pi));
    // The rounding of pi would leave noise where the parts are 0.
    Value beyondQuarter =
        draft.make<arith::RemUIOp>(draft.multiply(step, draft.index(4)), count);
    Value isOnAxis = draft.isEqual(beyondQuarter, draft.index(0));
    Values parts{draft.make<math::CosOp>(angle),
                 draft.make<math::SinOp>(angle)};
    for (Value &value : parts)
      value = draft.convert(
          draft.select(isOnAxis, draft.make<math::RoundEvenOp>(value), value),
          type);
    return parts;
  });
}

/// The discrete Fourier transform along `axis` of `parts`: the real one, and
/// the imaginary one if there is any.
static Values transformAxis(TosaDraft &draft, const Values &parts, int64_t axis,
                            OpFoldResult frequencies, double direction) {
  Type type = getWideType(getElementTypeOrSelf(parts[0]));
  Sizes sizes = draft.sizes(parts[0]);
  SmallVector<Draft::Access> inputs;
  for (Value root :
       buildRoots(draft, frequencies, sizes[axis], direction, type))
    inputs.push_back({root, draft.loops({axis, 3})});
  Subscripts all = draft.firstLoops(3), read = all;
  read[axis] = draft.getAffineDimExpr(3);
  for (Value part : parts)
    inputs.push_back({part, read});
  sizes[axis] = frequencies;
  Value reals = draft.filled(sizes, draft.zero(type));
  Value imaginaries = draft.filled(sizes, draft.zero(type));
  return draft.nest(
      inputs, {{reals, all}, {imaginaries, all}}, [&](ValueRange x) {
        Value cosine = x[0], sine = x[1], value = draft.convert(x[2], type);
        Value real = draft.multiply(value, cosine);
        Value imaginary = draft.multiply(value, sine);
        if (parts.size() == 2) {
          value = draft.convert(x[3], type);
          real = draft.subtract(real, draft.multiply(value, sine));
          imaginary = draft.add(imaginary, draft.multiply(value, cosine));
        }
        ValueRange sums = x.take_back(2);
        return Values{draft.add(sums[0], real), draft.add(sums[1], imaginary)};
      });
}

static void lowerFourier(TosaDraft &draft, double direction) {
  Operation *op = draft.target;
  if (!isa<FloatType>(draft.resultType()))
    draft.reject("the elements must be floats");
  if (!draft.hasRanks(SmallVector<int64_t>(op->getNumOperands(), 3)))
    return;
  Values parts;
  for (Value operand : op->getOperands())
    parts.push_back(draft.input(operand));
  Sizes sizes = draft.sizes(parts[0]);
  if (parts.size() == 1)
    sizes[2] = draft.compute<arith::AddIOp>(
        draft.compute<arith::DivUIOp>(sizes[2], 2), 1);
  for (int64_t axis : {2, 1})
    parts = transformAxis(draft, parts, axis, sizes[axis], direction);
  for (Value part : parts)
    draft.give(draft.convertAll(part, draft.resultType()));
}

static void lower(TosaDraft &draft, tosa::FFT2dOp op) {
  lowerFourier(draft, op.getInverse() ? 1 : -1);
}

static void lower(TosaDraft &draft, tosa::RFFT2dOp) { lowerFourier(draft, -1); }

bool draftContraction(TosaDraft &draft) {
  return TypeSwitch<Operation *, bool>(draft.target)
      .Case<tosa::MatMulOp, tosa::Conv2DOp, tosa::Conv3DOp,
            tosa::DepthwiseConv2DOp, tosa::TransposeConv2DOp, tosa::FFT2dOp,
            tosa::RFFT2dOp>([&](auto op) {
        lower(draft, op);
        return true;
      })
      .Default(false);
}

} // namespace tenon
