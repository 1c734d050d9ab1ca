// TOSA's constants, and its ops that rearrange or resample elements.

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "mlir/IR/TypeUtilities.h"
#include "tenon/transform_ops/cpu/lowering/tosa/TosaDraft.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace tenon {

static void lower(TosaDraft &draft, tosa::ConstOp op) {
  ElementsAttr values = op.getValues();
  Type element = draft.resultType();
  if (getStorageType(values.getElementType()) != element)
    return draft.reject("the values are not of type {0}", element);
  if (values.getElementType() != element) {
    if (auto dense = dyn_cast<DenseElementsAttr>(values))
      values = dense.bitcast(element);
    else if (auto resource = dyn_cast<DenseResourceElementsAttr>(values))
      values = DenseResourceElementsAttr::get(resource.getType().clone(element),
                                              resource.getRawHandle());
    else
      return draft.reject("unsigned values must be dense");
  }
  draft.give(draft.constant(values));
}

static void lower(TosaDraft &draft, tosa::IdentityOp op) {
  draft.give(draft.input(op.getInput1()));
}

static void lower(TosaDraft &draft, tosa::TransposeOp op) {
  SmallVector<int64_t> order(op.getPerms());
  if (!isPermutationVector(order))
    draft.reject("'perms' is not a permutation");
  if (draft.hasRanks(static_cast<int64_t>(order.size())))
    draft.give(draft.transpose(draft.input(op.getInput1()), order));
}

/// The size that -1 stands for. What both shapes have is cancelled first, so a
/// dynamic batch stays the same value.
static OpFoldResult inferSize(TosaDraft &draft, Sizes all,
                              const Sizes &others) {
  OpFoldResult divisor = draft.getIndexAttr(1), known = divisor, size = divisor;
  for (OpFoldResult other : others) {
    if (auto *same = llvm::find(all, other); same != all.end())
      all.erase(same);
    else
      divisor = draft.compute<arith::MulIOp>(other, divisor);
  }
  for (OpFoldResult factor : all) {
    OpFoldResult &product = isa<Value>(factor) ? size : known;
    product = draft.compute<arith::MulIOp>(factor, product);
  }
  if (isZeroInteger(divisor)) {
    draft.reject("a size of 0 leaves the size of -1 open");
    return known;
  }
  if (known == divisor)
    return size;
  return draft.compute<arith::DivUIOp>(
      draft.compute<arith::MulIOp>(size, known), divisor);
}

static void lower(TosaDraft &draft, tosa::ReshapeOp op) {
  Value input = draft.input(op.getInput1());
  Sizes sizes = draft.shape(
      op.getShape(), cast<tosa::shapeType>(op.getShape().getType()).getRank());
  SmallVector<unsigned> open;
  for (auto [dim, size] : llvm::enumerate(sizes)) {
    if (int64_t known = draft.declaredSize(dim); ShapedType::isStatic(known))
      size = draft.getIndexAttr(known);
    else if (getConstantIntValue(size).value_or(0) < 0)
      open.push_back(dim);
  }
  if (open.size() > 1)
    return draft.reject("more than one size is left open");
  if (!open.empty()) {
    Sizes others = sizes;
    others.erase(others.begin() + open[0]);
    sizes[open[0]] = inferSize(draft, draft.sizes(input), others);
  }
  draft.give(draft.reshape(input, sizes));
}

static void lower(TosaDraft &draft, tosa::SliceOp op) {
  Value input = draft.input(op.getInput1());
  int64_t rank = getRank(input);
  Sizes starts = draft.shape(op.getStart(), rank);
  Sizes sizes = draft.shape(op.getSize(), rank), whole = draft.sizes(input);
  for (auto [start, size, length] : llvm::zip_equal(starts, sizes, whole)) {
    if (isConstantIntValue(size, -1))
      size = draft.compute<arith::SubIOp>(length, start);
    int64_t first = getConstantIntValue(start).value_or(0);
    int64_t count = getConstantIntValue(size).value_or(0);
    if (first < 0 || count < 0 ||
        count > getConstantIntValue(length).value_or(INT64_MAX) - first)
      return draft.reject("the slice is not inside {0}", input.getType());
  }
  draft.give(draft.make<tensor::ExtractSliceOp>(
      input, starts, sizes, Sizes(rank, draft.getIndexAttr(1))));
}

static void lower(TosaDraft &draft, tosa::PadOp op) {
  Value input = draft.input(op.getInput1());
  Sizes low, high;
  for (auto [side, amount] :
       llvm::enumerate(draft.shape(op.getPadding(), 2 * getRank(input))))
    (side % 2 == 0 ? low : high).push_back(amount);
  Value scalar = draft.convert(draft.scalar(op.getPadConst()),
                               getElementTypeOrSelf(input));
  draft.give(draft.pad(input, low, high, scalar));
}

static void lower(TosaDraft &draft, tosa::ConcatOp op) {
  Values inputs;
  for (Value operand : op.getInput1())
    inputs.push_back(draft.input(operand));
  int64_t rank = getRank(inputs[0]), axis = op.getAxisAttr().getInt();
  if (!draft.hasRanks(SmallVector<int64_t>(inputs.size(), rank)) ||
      !draft.hasAxis(inputs[0], axis))
    return;
  Sizes sizes = draft.sizes(inputs[0]);
  for (Value input : llvm::drop_begin(inputs))
    for (auto [dim, size] : llvm::enumerate(draft.sizes(input))) {
      if (static_cast<int64_t>(dim) == axis)
        sizes[dim] = draft.compute<arith::AddIOp>(sizes[dim], size);
      else if (isa<Attribute>(size) && isa<Value>(sizes[dim]))
        sizes[dim] = size;
      else if (isa<Attribute>(size) && size != sizes[dim])
        return draft.reject("{0} does not fit the others", input.getType());
    }
  Value joined = draft.empty(sizes, getElementTypeOrSelf(inputs[0]));
  Sizes starts(rank, draft.getIndexAttr(0)), steps(rank, draft.getIndexAttr(1));
  for (Value input : inputs) {
    joined = draft.make<tensor::InsertSliceOp>(input, joined, starts,
                                               draft.sizes(input), steps);
    starts[axis] =
        draft.compute<arith::AddIOp>(draft.size(input, axis), starts[axis]);
  }
  draft.give(joined);
}

static void lower(TosaDraft &draft, tosa::TileOp op) {
  Value input = draft.input(op.getInput1());
  Sizes multiples = draft.shape(op.getMultiples(), getRank(input));
  Sizes spread, sizes;
  Subscripts read;
  for (auto [dim, size] : llvm::enumerate(draft.sizes(input))) {
    OpFoldResult multiple = multiples[dim];
    if (isConstantIntValue(multiple, -1) &&
        ShapedType::isStatic(draft.declaredSize(dim)))
      multiple = draft.compute<arith::DivUIOp>(
          draft.getIndexAttr(draft.declaredSize(dim)), size);
    if (getConstantIntValue(multiple).value_or(0) < 0)
      return draft.reject("the multiple of dimension {0} is left open", dim);
    if (!isOneInteger(multiple))
      spread.push_back(multiple);
    read.push_back(draft.getAffineDimExpr(spread.size()));
    spread.push_back(size);
    sizes.push_back(draft.compute<arith::MulIOp>(size, multiple));
  }
  Value into = draft.empty(spread, getElementTypeOrSelf(input));
  Value copies =
      draft.nest({{input, read}}, {{into, draft.firstLoops(getRank(into))}},
                 [](ValueRange x) { return Values{x[0]}; })[0];
  draft.give(draft.reshape(copies, sizes));
}

static void lower(TosaDraft &draft, tosa::ReverseOp op) {
  Value input = draft.input(op.getInput1());
  int64_t axis = op.getAxisAttr().getInt();
  if (!draft.hasAxis(input, axis))
    return;
  Sizes sizes = draft.sizes(input);
  Value last = draft.index(draft.compute<arith::SubIOp>(sizes[axis], 1));
  draft.give(draft.map({}, sizes, getElementTypeOrSelf(input), [&](ValueRange) {
    Values at = draft.iterations(getRank(input));
    at[axis] = draft.subtract(last, at[axis]);
    return draft.extract(input, at);
  }));
}

/// The nearest valid subscript. TOSA leaves open what any other one does, but
/// it must not reach foreign memory.
static Value confine(TosaDraft &draft, Value position, OpFoldResult size) {
  position = draft.convert(position, draft.getIndexType());
  Value last = draft.index(draft.compute<arith::SubIOp>(size, 1));
  return draft.clamp(position, draft.index(0), last);
}

static void lower(TosaDraft &draft, tosa::GatherOp op) {
  if (!draft.hasRanks({3, 2}))
    return;
  Value values = draft.input(op.getValues());
  Value rows = draft.input(op.getIndices());
  Sizes sizes = draft.sizes(values);
  Value into = draft.empty({sizes[0], draft.size(rows, 1), sizes[2]},
                           getElementTypeOrSelf(values));
  draft.give(draft.nest({{rows, draft.firstLoops(2)}},
                        {{into, draft.firstLoops(3)}}, [&](ValueRange x) {
                          Values at = draft.iterations(3);
                          at[1] = confine(draft, x[0], sizes[1]);
                          return Values{draft.extract(values, at)};
                        })[0]);
}

/// Linalg has no write at a computed place, so loops copy the rows.
static void lower(TosaDraft &draft, tosa::ScatterOp op) {
  if (!draft.hasRanks({3, 2, 3}))
    return;
  Value values = draft.input(op.getValuesIn());
  Value rows = draft.input(op.getIndices()), input = draft.input(op.getInput());
  Sizes in = draft.sizes(input), out = draft.sizes(values);
  // Only to reject static sizes that contradict each other.
  draft.castTo(input, {cast<ShapedType>(values.getType()).getDimSize(0),
                       cast<ShapedType>(rows.getType()).getDimSize(1),
                       cast<ShapedType>(values.getType()).getDimSize(2)});
  OpFoldResult zero = draft.getIndexAttr(0), one = draft.getIndexAttr(1);
  Sizes row{one, one, in[2]}, steps(3, one);
  draft.give(
      scf::buildLoopNest(
          draft, draft.location, Values(2, draft.index(0)),
          Values{draft.index(in[0]), draft.index(in[1])},
          Values(2, draft.index(1)), values,
          [&](OpBuilder &, Location, ValueRange at, ValueRange carried) {
            Value place = confine(draft, draft.extract(rows, at), out[1]);
            Value update = draft.make<tensor::ExtractSliceOp>(
                input, Sizes{at[0], at[1], zero}, row, steps);
            return scf::ValueVector{draft.make<tensor::InsertSliceOp>(
                update, carried[0], Sizes{at[0], place, zero}, row, steps)};
          })
          .results[0]);
}

namespace {
/// Where an output pixel lies in one dimension of the input: `part / whole` of
/// the way from the pixel `before` to the pixel `after`.
struct Sample {
  Value before, after, part, whole;
};
} // namespace

static Value interpolate(TosaDraft &draft, ArrayRef<Sample> samples, Type type,
                         function_ref<Value(Value, Value)> read) {
  SmallVector<std::pair<Value, Value>, 2> taps[2];
  for (auto [sample, tap] : llvm::zip_equal(samples, taps)) {
    Value part = draft.convert(sample.part, type);
    Value unit = draft.convert(sample.whole, type);
    // Integer results are left scaled up by both denominators.
    if (isa<FloatType>(type)) {
      part = draft.make<arith::DivFOp>(part, unit);
      unit = draft.real(type, 1);
    }
    tap = {{sample.before, draft.subtract(unit, part)}, {sample.after, part}};
  }
  Value sum;
  for (auto [y, yWeight] : taps[0])
    for (auto [x, xWeight] : taps[1]) {
      Value term = draft.multiply(draft.multiply(read(y, x), yWeight), xWeight);
      sum = sum ? draft.add(sum, term) : term;
    }
  return sum;
}

static void lower(TosaDraft &draft, tosa::ResizeOp op) {
  Sizes scale = draft.shape(op.getScale(), 4);
  Sizes offset = draft.shape(op.getOffset(), 2);
  Sizes border = draft.shape(op.getBorder(), 2);
  for (OpFoldResult term : scale)
    if (getConstantIntValue(term).value_or(1) < 1)
      draft.reject("the scales must be positive");
  if (!draft.hasRanks({4}))
    return;
  Value input = draft.input(op.getInput());
  Sizes in = draft.sizes(input), sizes = in;
  for (size_t dim : {0, 1}) {
    OpFoldResult span = draft.compute<arith::MulIOp>(
        draft.compute<arith::SubIOp>(in[dim + 1], 1), scale[2 * dim]);
    span = draft.compute<arith::AddIOp>(
        span, draft.compute<arith::SubIOp>(border[dim], offset[dim]));
    // MLIR lets a single pixel be resized to any size.
    int64_t known = draft.declaredSize(dim + 1);
    sizes[dim + 1] =
        ShapedType::isStatic(known)
            ? draft.getIndexAttr(known)
            : draft.compute<arith::AddIOp>(
                  draft.compute<arith::DivSIOp>(span, scale[2 * dim + 1]), 1);
  }

  Type type = draft.resultType();
  Sign sign = getSign(op.getInput());
  draft.give(draft.map({}, sizes, type, [&](ValueRange) {
    Values loop = draft.iterations(4);
    SmallVector<Sample, 2> samples;
    for (size_t dim : {0, 1}) {
      Value whole = draft.index(scale[2 * dim]);
      Value position = draft.add(
          draft.multiply(loop[dim + 1], draft.index(scale[2 * dim + 1])),
          draft.index(offset[dim]));
      Value pixel = draft.make<arith::FloorDivSIOp>(position, whole);
      samples.push_back(
          {confine(draft, pixel, in[dim + 1]),
           confine(draft, draft.add(pixel, draft.index(1)), in[dim + 1]),
           draft.subtract(position, draft.multiply(pixel, whole)), whole});
    }
    auto read = [&](Value y, Value x, Type as) {
      return draft.convert(draft.extract(input, {loop[0], y, x, loop[3]}), as,
                           sign);
    };
    if (op.getMode() == tosa::ResizeMode::BILINEAR) {
      Type wide = getWideType(type);
      return draft.convert(
          interpolate(draft, samples, wide,
                      [&](Value y, Value x) { return read(y, x, wide); }),
          type);
    }
    Values nearest;
    for (const Sample &sample : samples)
      nearest.push_back(draft.select(
          draft.isLess(draft.add(sample.part, sample.part), sample.whole),
          sample.before, sample.after));
    return read(nearest[0], nearest[1], type);
  }));
}

bool draftDataMovement(TosaDraft &draft) {
  return TypeSwitch<Operation *, bool>(draft.target)
      .Case<tosa::ConstOp, tosa::IdentityOp, tosa::TransposeOp, tosa::ReshapeOp,
            tosa::SliceOp, tosa::PadOp, tosa::ConcatOp, tosa::TileOp,
            tosa::ReverseOp, tosa::GatherOp, tosa::ScatterOp, tosa::ResizeOp>(
          [&](auto op) {
            lower(draft, op);
            return true;
          })
      .Default(false);
}

} // namespace tenon
