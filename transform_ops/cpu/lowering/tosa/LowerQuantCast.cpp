#include "tenon/transform_ops/cpu/lowering/tosa/LowerQuantCast.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Quant/IR/Quant.h"
#include "mlir/Dialect/Quant/IR/QuantTypes.h"
#include "mlir/IR/TypeUtilities.h"
#include "tenon/transform_ops/cpu/lowering/tosa/TosaDraft.h"

using namespace mlir;

namespace tenon {
namespace {

/// The scales and zero points of a type, one for each block of a tensor.
struct Parameters {
  /// `count` blocks of `size` elements lie along a dimension.
  struct Blocks {
    int64_t count, size;
  };

  SmallVector<double> scales, zeroPoints;
  /// The other dimensions are one block.
  DenseMap<int64_t, Blocks> blocks;
};

} // namespace

static std::optional<Parameters> getParameters(quant::QuantizedType type) {
  Parameters found;
  if (auto whole = dyn_cast<quant::UniformQuantizedType>(type)) {
    found.scales = {whole.getScale()};
    found.zeroPoints = {static_cast<double>(whole.getZeroPoint())};
  } else if (auto axis = dyn_cast<quant::UniformQuantizedPerAxisType>(type)) {
    llvm::append_range(found.scales, axis.getScales());
    llvm::append_range(found.zeroPoints, axis.getZeroPoints());
    found.blocks[axis.getQuantizedDimension()] = {
        static_cast<int64_t>(found.scales.size()), 1};
  } else if (auto tiled =
                 dyn_cast<quant::UniformQuantizedSubChannelType>(type)) {
    for (APFloat scale : tiled.getScales().getValues<APFloat>())
      found.scales.push_back(scale.convertToDouble());
    for (APInt zeroPoint : tiled.getZeroPoints().getValues<APInt>())
      found.zeroPoints.push_back(zeroPoint.roundToDouble(type.isSigned()));
    for (auto [dim, size] : tiled.getBlockSizeInfo())
      found.blocks[dim] = {tiled.getScales().getType().getDimSize(dim), size};
  } else {
    return std::nullopt;
  }
  return found;
}

static Value buildTable(Draft &draft, ArrayRef<double> values,
                        ArrayRef<int64_t> shape, Type type) {
  if (llvm::all_equal(values))
    return draft.real(type, values[0]);
  SmallVector<Attribute> elements;
  for (double value : values)
    elements.push_back(FloatAttr::get(type, value));
  return draft.constant(
      DenseElementsAttr::get(RankedTensorType::get(shape, type), elements));
}

/// Gives `compute` each element of `input`, with its scale and its zero point.
static Value mapElements(Draft &draft, Value input,
                         const Parameters &parameters, Type expressed,
                         Type result,
                         function_ref<Value(Value, Value, Value)> compute) {
  if (!isa<TensorType>(input.getType()))
    return compute(input, draft.real(expressed, parameters.scales[0]),
                   draft.real(expressed, parameters.zeroPoints[0]));
  // A dimension of blocks becomes two, so that the subscripts stay plain.
  Sizes sizes = draft.sizes(input), splitSizes;
  SmallVector<int64_t> tableShape, tableLoops;
  for (auto [dim, size] : llvm::enumerate(sizes)) {
    auto found = parameters.blocks.find(static_cast<int64_t>(dim));
    if (found == parameters.blocks.end()) {
      splitSizes.push_back(size);
      continue;
    }
    tableShape.push_back(found->second.count);
    tableLoops.push_back(static_cast<int64_t>(splitSizes.size()));
    splitSizes.push_back(draft.getIndexAttr(found->second.count));
    if (found->second.size > 1)
      splitSizes.push_back(draft.getIndexAttr(found->second.size));
  }
  bool splits = splitSizes.size() > sizes.size();
  if (splits)
    input = draft.reshape(input, splitSizes);
  Subscripts all = draft.firstLoops(getRank(input));
  SmallVector<Draft::Access> inputs{{input, all}};
  for (ArrayRef<double> values :
       {ArrayRef(parameters.scales), ArrayRef(parameters.zeroPoints)})
    inputs.push_back({buildTable(draft, values, tableShape, expressed),
                      draft.loops(tableLoops)});
  Value output = draft.nest(
      inputs, {{draft.empty(splitSizes, result), all}},
      [&](ValueRange x) { return Values{compute(x[0], x[1], x[2])}; })[0];
  return splits ? draft.reshape(output, sizes) : output;
}

bool LowerQuantCast::isCandidate(Operation *op, const Options &) {
  return isa<quant::QuantizeCastOp, quant::DequantizeCastOp>(op);
}

Verdict<DraftRule::Plan> LowerQuantCast::analyze(Operation *target,
                                                 const Options &options) {
  if (!isCandidate(target, options))
    return refuse("the target is not a 'quant.qcast' or a 'quant.dcast'");
  bool quantizes = isa<quant::QuantizeCastOp>(target);
  Value encoded = quantizes ? target->getResult(0) : target->getOperand(0);
  if (isa<UnrankedTensorType>(encoded.getType()))
    return refuse("{0} is not a ranked tensor", encoded.getType());
  auto type = cast<quant::QuantizedType>(getElementTypeOrSelf(encoded));
  std::optional<Parameters> parameters = getParameters(type);
  if (!parameters)
    return refuse("{0} has no scale", Type(type));

  auto draft = std::make_shared<Draft>(target);
  Type storage = getStorageType(encoded), expressed = type.getExpressedType();
  Sign sign = getSign(encoded);
  auto quantize = [&](Value real, Value scale, Value zeroPoint) {
    Value stored = draft->convert(
        draft->add(draft->make<arith::DivFOp>(real, scale), zeroPoint), storage,
        sign);
    stored = draft->pick({/*greatest=*/true, sign}, stored,
                         draft->integer(storage, type.getStorageTypeMin()));
    return draft->pick({/*greatest=*/false, sign}, stored,
                       draft->integer(storage, type.getStorageTypeMax()));
  };
  auto dequantize = [&](Value stored, Value scale, Value zeroPoint) {
    return draft->multiply(
        draft->subtract(draft->convert(stored, expressed, sign), zeroPoint),
        scale);
  };
  auto shaped = dyn_cast<ShapedType>(encoded.getType());
  auto keepShape = [&](Value value) {
    return shaped ? draft->castTo(value, shaped.getShape()) : value;
  };
  Value input = draft->capture(target->getOperand(0));
  if (quantizes) {
    draft->results = {draft->make<UnrealizedConversionCastOp>(
        encoded.getType(),
        keepShape(mapElements(*draft, input, *parameters, expressed, storage,
                              quantize)))};
  } else {
    Value stored = draft->make<UnrealizedConversionCastOp>(
        shaped ? Type(shaped.clone(storage)) : storage, input);
    draft->results = {keepShape(mapElements(*draft, stored, *parameters,
                                            expressed, expressed, dequantize))};
  }
  if (std::optional<Refusal> refusal = draft->finish())
    return std::move(*refusal);
  return Plan{std::move(draft)};
}

} // namespace tenon
