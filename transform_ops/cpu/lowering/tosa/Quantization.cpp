// TOSA's ops on fixed-point and block-scaled numbers.

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/IR/TypeUtilities.h"
#include "tenon/transform_ops/cpu/lowering/tosa/TosaDraft.h"
#include "llvm/ADT/TypeSwitch.h"

#include <cmath>

using namespace mlir;

namespace tenon {

/// `type` as a scalar, or as a vector if `like` is one.
static Type shapedLike(Value like, Type type) {
  auto vector = dyn_cast<VectorType>(like.getType());
  return vector ? vector.clone(type) : type;
}

/// `value * multiplier / 2^shift`, rounded, in 64 bits. An inexact rounding may
/// be the single one.
static Value scale(TosaDraft &draft, Value value, Value multiplier, Value shift,
                   tosa::RoundingMode mode) {
  Type wide = shapedLike(value, draft.getI64Type());
  value = draft.convert(value, wide);
  shift = draft.convert(shift, wide);
  Value product = draft.multiply(value, draft.convert(multiplier, wide));
  if (mode == tosa::RoundingMode::DOUBLE_ROUND) {
    Value zero = draft.integer(wide, 0);
    Value away =
        draft.select(draft.isLess(value, zero), draft.integer(wide, -(1 << 30)),
                     draft.integer(wide, 1 << 30));
    product = draft.add(
        product,
        draft.select(draft.isLess(draft.integer(wide, 31), shift), away, zero));
  }
  return draft.shiftRounding(product, shift);
}

static void lower(TosaDraft &draft, tosa::ApplyScaleOp op) {
  auto formula = [&](ValueRange x) {
    return draft.convert(scale(draft, x[0], x[1], x[2], op.getRoundingMode()),
                         shapedLike(x[0], draft.resultType()));
  };
  for (Value value : {op.getValue(), op.getMultiplier(), op.getOutput()})
    if (!getElementTypeOrSelf(value).isSignlessInteger())
      return draft.reject("the integers must be signless");
  unsigned scalars =
      llvm::count_if(op->getOperandTypes(), llvm::IsaPred<IntegerType>);
  if (scalars != 0 && scalars != op->getNumOperands())
    return draft.reject("scalars and shaped operands are mixed");
  if (isa<TensorType>(op.getType()))
    return draft.give(
        draft.broadcast(op->getOperands(), draft.resultType(), formula));
  draft.give(
      formula({draft.input(op.getValue()), draft.input(op.getMultiplier()),
               draft.input(op.getShift())}));
}

static void lower(TosaDraft &draft, tosa::RescaleOp op) {
  Value input = draft.input(op.getInput());
  Type type = draft.resultType(), wide = draft.getI64Type();
  if (isa<FloatType>(type) || isa<FloatType>(getElementTypeOrSelf(input)))
    return draft.reject("the elements must be integers");
  int64_t rank = getRank(input);
  if (op.getPerChannel() && !draft.hasAxis(input, rank - 1))
    return;
  Sign from = op.getInputUnsigned() ? Sign::Unsigned : getSign(op.getInput());
  Sign to = op.getOutputUnsigned() ? Sign::Unsigned : getSign(op.getOutput());
  Value inputZero = draft.convert(draft.scalar(op.getInputZp()), wide, from);
  Value outputZero = draft.convert(draft.scalar(op.getOutputZp()), wide, to);

  Subscripts all = draft.firstLoops(rank);
  auto parameter = [&](Value operand) -> Draft::Access {
    if (!op.getPerChannel() || draft.splat(operand))
      return {draft.scalar(operand), {}};
    return {draft.input(operand), {all.back()}};
  };
  draft.give(draft.nest(
      {{input, all}, parameter(op.getMultiplier()), parameter(op.getShift())},
      {{draft.empty(draft.sizes(input), type), all}}, [&](ValueRange x) {
        Value value = draft.createOrFold<arith::SubIOp>(
            draft.location, draft.convert(x[0], wide, from), inputZero);
        Value scaled = scale(draft, value, x[1], x[2], op.getRoundingMode());
        return Values{draft.saturate(draft.add(scaled, outputZero), type, to)};
      })[0]);
}

static void lower(TosaDraft &draft, tosa::TableOp op) {
  Value input = draft.input(op.getInput1()), table = draft.input(op.getTable());
  Type from = getElementTypeOrSelf(input), type = draft.resultType();
  bool interpolates = from.isInteger(16);
  if ((!interpolates && !from.isInteger(8)) || isa<FloatType>(type) ||
      isa<FloatType>(getElementTypeOrSelf(table)))
    return draft.reject("a table maps integers of 8 or 16 bits to integers");
  int64_t needed = interpolates ? 513 : 256;
  if (getRank(table) != 1 ||
      getConstantIntValue(draft.size(table, 0)).value_or(needed) < needed)
    return draft.reject("the table must be a row of {0} entries", needed);

  Type i32 = draft.getI32Type();
  Sign sign = getSign(op.getInput1());
  auto lookUp = [&](Value position, Type as) {
    Value at = draft.convert(position, draft.getIndexType());
    return draft.convert(draft.extract(table, at), as, getSign(op.getTable()));
  };
  draft.give(draft.map(input, draft.sizes(input), type, [&](ValueRange x) {
    Value least = draft.convert(draft.neutral({true, sign}, from), i32, sign);
    Value position = draft.subtract(draft.convert(x[0], i32, sign), least);
    if (!interpolates)
      return lookUp(position, type);
    // The upper 9 bits choose an entry, and the lower 7 lead on to the next.
    Value seven = draft.integer(i32, 7);
    Value entry = draft.make<arith::ShRUIOp>(position, seven);
    Value part = draft.make<arith::AndIOp>(position, draft.integer(i32, 127));
    Value base = lookUp(entry, i32);
    Value next = lookUp(draft.add(entry, draft.integer(i32, 1)), i32);
    Value step = draft.multiply(draft.subtract(next, base), part);
    return draft.convert(
        draft.add(draft.make<arith::ShLIOp>(base, seven), step), type);
  }));
}

constexpr int64_t blockSize =
    static_cast<int64_t>(tosa::BlockSize::BLOCK_SIZE_32);
/// An `mxint8` is an integer that counts these.
constexpr double mxint8Unit = 1.0 / 64;

/// Splits the last dimension into blocks.
static Value splitIntoBlocks(TosaDraft &draft, Value tensor) {
  if (!draft.hasAxis(tensor, 0))
    return nullptr;
  Sizes sizes = draft.sizes(tensor);
  sizes.back() = draft.compute<arith::DivUIOp>(sizes.back(), blockSize);
  sizes.push_back(draft.getIndexAttr(blockSize));
  return draft.reshape(tensor, sizes);
}

static Value applyBlockScales(TosaDraft &draft, Value data, Value scales,
                              Type type) {
  data = draft.input(data);
  scales = draft.input(scales);
  int64_t rank = getRank(data);
  Value blocks = splitIntoBlocks(draft, data);
  if (getRank(scales) != rank)
    draft.reject("the data and its scales must have one rank");
  if (draft.isRejected())
    return nullptr;
  Type f32 = draft.getF32Type();
  Subscripts all = draft.firstLoops(rank + 1);
  Value scaled = draft.nest(
      {{blocks, all}, {scales, draft.firstLoops(rank)}},
      {{draft.empty(draft.sizes(blocks), type), all}}, [&](ValueRange x) {
        Value value = draft.convert(x[0], f32);
        if (isa<IntegerType>(x[0].getType()))
          value = draft.multiply(value, draft.real(f32, mxint8Unit));
        value = draft.multiply(value, draft.convert(x[1], f32));
        return Values{draft.convert(value, type)};
      })[0];
  return draft.reshape(scaled, draft.sizes(data));
}

static void lower(TosaDraft &draft, tosa::CastFromBlockScaledOp op) {
  draft.give(applyBlockScales(draft, op.getInputData(), op.getInputScale(),
                              draft.resultType()));
}

/// As the OCP's microscaling formats prescribe: a block's scale puts its
/// largest magnitude into the highest binade of the data's type.
static void lower(TosaDraft &draft, tosa::CastToBlockScaledOp op) {
  Value input = draft.input(op.getInputData());
  Value blocks = splitIntoBlocks(draft, input);
  if (!blocks)
    return;
  Type f32 = draft.getF32Type(), i32 = draft.getI32Type();
  Type type = draft.resultType();
  double largest = 127 * mxint8Unit;
  if (auto format = dyn_cast<FloatType>(type))
    largest = APFloat::getLargest(format.getFloatSemantics()).convertToDouble();

  int64_t rank = getRank(input);
  Subscripts all = draft.firstLoops(rank + 1), outer = draft.firstLoops(rank);
  Sizes sizes = draft.sizes(blocks);
  ArrayRef<OpFoldResult> outerSizes = ArrayRef(sizes).drop_back();
  Value peaks = draft.nest(
      {{blocks, all}}, {{draft.filled(outerSizes, draft.zero(f32)), outer}},
      [&](ValueRange x) {
        Value magnitude = draft.make<math::AbsFOp>(draft.convert(x[0], f32));
        return Values{draft.pick({}, magnitude, x[1])};
      })[0];
  // A scale has the bits of an f32's exponent, of which 255 is a NaN.
  Value scales = draft.map(
      peaks, outerSizes, getStorageType(op.getOutputScale()),
      [&](ValueRange x) {
        Value nan = draft.integer(i32, 255);
        Value exponent = draft.make<arith::AndIOp>(
            draft.make<arith::ShRUIOp>(draft.make<arith::BitcastOp>(i32, x[0]),
                                       draft.integer(i32, 23)),
            nan);
        Value lowered = draft.pick(
            {},
            draft.subtract(exponent, draft.integer(i32, std::ilogb(largest))),
            draft.zero(i32));
        Value bits = draft.select(draft.isEqual(exponent, nan), nan, lowered);
        return draft.make<arith::BitcastOp>(
            getStorageType(op.getOutputScale()),
            draft.convert(bits, draft.getI8Type()));
      });
  Value data = draft.nest(
      {{blocks, all}, {scales, outer}}, {{draft.empty(sizes, type), all}},
      [&](ValueRange x) {
        Value value = draft.convert(x[0], f32);
        value = draft.make<arith::DivFOp>(value, draft.convert(x[1], f32));
        if (isa<IntegerType>(type))
          value = draft.multiply(value, draft.real(f32, 1 / mxint8Unit));
        else
          value = draft.clamp(value, draft.real(f32, -largest),
                              draft.real(f32, largest));
        return Values{draft.convert(value, type)};
      })[0];
  draft.give(draft.reshape(data, draft.sizes(input)));
  draft.give(scales);
}

static void lower(TosaDraft &draft, tosa::MatmulTBlockScaledOp op) {
  if (!draft.hasRanks({3, 3, 3, 3}))
    return;
  Type f32 = draft.getF32Type();
  Value a = applyBlockScales(draft, op.getAData(), op.getAScale(), f32);
  Value b = applyBlockScales(draft, op.getBData(), op.getBScale(), f32);
  Sizes sizes = draft.sizes(a), bSizes = draft.sizes(b);
  sizes[2] = bSizes[1];
  Subscripts inB = draft.loops({0, 2, 3});
  if (bSizes[0] == OpFoldResult(draft.getIndexAttr(1))) {
    b = draft.reshape(b, ArrayRef(bSizes).drop_front());
    inB = draft.loops({2, 3});
  } else {
    bSizes[0] = sizes[0];
    b = draft.stretch(b, bSizes);
  }
  Value product =
      draft.nest({{a, draft.loops({0, 1, 3})}, {b, inB}},
                 {{draft.filled(sizes, draft.zero(f32)), draft.firstLoops(3)}},
                 [&](ValueRange x) {
                   return Values{draft.add(x[2], draft.multiply(x[0], x[1]))};
                 })[0];
  draft.give(draft.convertAll(product, draft.resultType()));
}

bool draftQuantization(TosaDraft &draft) {
  return TypeSwitch<Operation *, bool>(draft.target)
      .Case<tosa::ApplyScaleOp, tosa::RescaleOp, tosa::TableOp,
            tosa::CastFromBlockScaledOp, tosa::CastToBlockScaledOp,
            tosa::MatmulTBlockScaledOp>([&](auto op) {
        lower(draft, op);
        return true;
      })
      .Default(false);
}

} // namespace tenon
