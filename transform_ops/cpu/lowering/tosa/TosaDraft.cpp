#include "tenon/transform_ops/cpu/lowering/tosa/TosaDraft.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Quant/IR/QuantTypes.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;

namespace tenon {

Type getStorageType(Type element) {
  if (auto quantized = dyn_cast<quant::QuantizedType>(element))
    element = quantized.getStorageType();
  if (isa<tosa::mxint8Type>(element))
    return IntegerType::get(element.getContext(), 8);
  if (auto integer = dyn_cast<IntegerType>(element))
    return IntegerType::get(element.getContext(), integer.getWidth());
  return element;
}

Type getStorageType(Value tensor) {
  return getStorageType(getElementTypeOrSelf(tensor));
}

Sign getSign(Value tensor) {
  Type element = getElementTypeOrSelf(tensor);
  auto quantized = dyn_cast<quant::QuantizedType>(element);
  bool isUnsigned = quantized
                        ? !quantized.isSigned()
                        : element.isUnsignedInteger() || element.isInteger(1);
  return isUnsigned ? Sign::Unsigned : Sign::Signed;
}

Extremum getExtremum(Operation *op, bool greatest) {
  auto mode = op->getAttrOfType<tosa::NanPropagationModeAttr>("nan_mode");
  return {greatest, getSign(op->getOperand(0)),
          mode && mode.getValue() == tosa::NanPropagationMode::IGNORE};
}

/// Whether `op` is a cast from a storage type to one that is stored in it.
static bool addsMeaning(Operation *op) {
  return isa<UnrealizedConversionCastOp>(op) && op->getNumOperands() == 1 &&
         op->getNumResults() == 1 &&
         getElementTypeOrSelf(op->getOperand(0)) ==
             getStorageType(op->getResult(0));
}

bool isAdapter(Operation *op) {
  if (auto cast = dyn_cast<tensor::CastOp>(op))
    return isa<UnrankedTensorType>(cast.getType()) ||
           tensor::canFoldIntoConsumerOp(cast);
  if (addsMeaning(op)) {
    auto from = dyn_cast<RankedTensorType>(op->getOperand(0).getType());
    return from && op->getResult(0).getType() ==
                       from.clone(getElementTypeOrSelf(op->getResult(0)));
  }
  auto generic = dyn_cast<linalg::GenericOp>(op);
  if (!generic || !generic.isSingleInputOutput() ||
      !generic.hasPureTensorSemantics())
    return false;
  Block *body = generic.getBody();
  Operation *cast = &body->front();
  return addsMeaning(cast) && cast->getNextNode() == &body->back() &&
         cast->getOperand(0) == body->getArgument(0) &&
         body->back().getOperand(0) == cast->getResult(0) &&
         llvm::all_of(generic.getIndexingMapsArray(),
                      [](AffineMap map) { return map.isIdentity(); });
}

/// What was there before the adapters that `give` adds: two at most.
static Value findSource(Value operand) {
  for (int step = 0; step < 2; ++step)
    if (Operation *op = operand.getDefiningOp(); op && isAdapter(op))
      operand = op->getOperand(0);
  return operand;
}

bool TosaDraft::accepts(Value operand) {
  Type type = findSource(operand).getType();
  if (isa<UnrankedTensorType>(type))
    reject("the rank of {0} is not known; 'tosa-infer-shapes' may find it",
           type);
  else if (auto tensor = dyn_cast<RankedTensorType>(type);
           tensor && tensor.getEncoding())
    reject("{0} has an encoding", type);
  return !isRejected();
}

bool TosaDraft::hasRanks(ArrayRef<int64_t> ranks) {
  for (auto [position, rank] : llvm::enumerate(ranks))
    if (getRank(findSource(target->getOperand(position))) != rank)
      reject("operand {0} must have rank {1}", position, rank);
  return !isRejected();
}

bool TosaDraft::hasAxis(Value tensor, int64_t axis) {
  if (axis < 0 || axis >= getRank(tensor))
    reject("{0} has no axis {1}", tensor.getType(), axis);
  return !isRejected();
}

Value TosaDraft::retype(Value tensor, Type element) {
  auto type = dyn_cast<RankedTensorType>(tensor.getType());
  if (!type || type.getElementType() == element)
    return tensor;
  // No buffer holds quantized elements, so `use_storage_types` removes these.
  if (!isa<IntegerType>(element) || !isa<IntegerType>(type.getElementType()))
    return make<UnrealizedConversionCastOp>(Type(type.clone(element)), tensor);
  // LLVM's integers have no sign, so these vanish in the conversion to it.
  return map(tensor, sizes(tensor), element, [&](ValueRange x) {
    return make<UnrealizedConversionCastOp>(element, x[0]);
  });
}

Value TosaDraft::input(Value operand) {
  return retype(capture(findSource(operand)), getStorageType(operand));
}

Value TosaDraft::splat(Value operand) {
  SplatElementsAttr elements;
  if (!matchPattern(findSource(operand), m_Constant(&elements)))
    return nullptr;
  Type type = getStorageType(operand);
  if (getStorageType(elements.getElementType()) != type)
    return nullptr;
  if (isa<FloatType>(type))
    return constant(getFloatAttr(type, elements.getSplatValue<APFloat>()));
  return constant(getIntegerAttr(type, elements.getSplatValue<APInt>()));
}

Value TosaDraft::scalar(Value operand) {
  if (Value known = splat(operand))
    return known;
  Value tensor = input(operand);
  return extract(tensor, Values(getRank(tensor), index(0)));
}

Value TosaDraft::centered(Value operand, Value zeroPoint) {
  Value tensor = input(operand);
  // TOSA requires the zero point of a float to be 0.
  auto type = dyn_cast<IntegerType>(getStorageType(operand));
  if (!type)
    return tensor;
  Sign sign = getSign(operand);
  Value offset = scalar(zeroPoint);
  if (sign == Sign::Signed && matchPattern(offset, m_Zero()))
    return tensor;
  Type wide = getIntegerType(2 * type.getWidth());
  offset = convert(offset, wide, sign);
  return map(tensor, sizes(tensor), wide, [&](ValueRange x) {
    return subtract(convert(x[0], wide, sign), offset);
  });
}

Value TosaDraft::stretch(Value tensor, ArrayRef<OpFoldResult> to) {
  Sizes from = sizes(tensor), stretched = from;
  SmallVector<unsigned> doubtful;
  for (unsigned dim = 0; dim < from.size(); ++dim)
    if (isa<Value>(from[dim]) && from[dim] != to[dim]) {
      doubtful.push_back(dim);
      stretched[dim] = index(to[dim]);
    }
  if (doubtful.empty())
    return tensor;

  Value fits = integer(getI1Type(), 1);
  for (unsigned dim : doubtful)
    fits = createOrFold<arith::AndIOp>(
        location, isEqual(index(from[dim]), index(to[dim])), fits);
  auto copy = [&](OpBuilder &, Location) {
    Values isRepeated;
    for (unsigned dim : doubtful) {
      isRepeated.push_back(isEqual(index(from[dim]), index(1)));
      build<cf::AssertOp>(
          make<arith::OrIOp>(isRepeated.back(),
                             isEqual(index(from[dim]), index(to[dim]))),
          ("the operands of " + target->getName().getStringRef() +
           " have sizes that differ, and neither is 1")
              .str());
    }
    build<scf::YieldOp>(
        map({}, stretched, getElementTypeOrSelf(tensor), [&](ValueRange) {
          Values at = iterations(getRank(tensor));
          for (auto [dim, repeated] : llvm::zip_equal(doubtful, isRepeated))
            at[dim] = select(repeated, index(0), at[dim]);
          return extract(tensor, at);
        }));
  };
  return make<scf::IfOp>(
      fits, [&](OpBuilder &, Location) { build<scf::YieldOp>(tensor); }, copy);
}

Value TosaDraft::broadcast(ValueRange operands, Type type,
                           function_ref<Value(ValueRange)> yield) {
  Values inputs;
  for (Value operand : operands)
    inputs.push_back(input(operand));
  int64_t rank = getRank(inputs[0]);
  if (!hasRanks(SmallVector<int64_t>(operands.size(), rank)))
    return nullptr;

  Sizes common(rank, getIndexAttr(1));
  for (Value tensor : inputs)
    for (auto [size, other] : llvm::zip_equal(common, sizes(tensor))) {
      if (isOneInteger(other) || size == other)
        continue;
      if (isa<Attribute>(size) && isa<Attribute>(other) && !isOneInteger(size))
        reject("{0} cannot be broadcast to the other operands",
               tensor.getType());
      if (isOneInteger(size) || isa<Attribute>(other))
        size = other;
      else if (isa<Value>(size))
        size =
            select(isEqual(index(size), index(1)), index(other), index(size));
    }
  for (auto [tensor, operand] : llvm::zip_equal(inputs, operands)) {
    Value known = splat(operand);
    tensor = known ? known : stretch(tensor, common);
  }
  return map(inputs, common, type, yield);
}

int64_t TosaDraft::declaredSize(unsigned dim) {
  auto type = dyn_cast<RankedTensorType>(target->getResult(0).getType());
  return type && dim < type.getRank() ? type.getDimSize(dim)
                                      : ShapedType::kDynamic;
}

void TosaDraft::give(Value value) {
  if (isRejected())
    return;
  Value old = target->getResult(results.size());
  if (getElementTypeOrSelf(value) != getStorageType(old) ||
      failed(verifyCompatibleShape(value.getType(), old.getType())))
    return reject("the operands give {0}, not {1}", value.getType(),
                  old.getType());
  if (auto declared = dyn_cast<RankedTensorType>(old.getType())) {
    if (declared.getEncoding())
      return reject("{0} has an encoding", old.getType());
    // Later ops look through the last cast, and get every size that is known.
    SmallVector<int64_t> known(cast<ShapedType>(value.getType()).getShape());
    for (auto [size, other] : llvm::zip_equal(known, declared.getShape()))
      size = std::max(size, other);
    value = castTo(value, known);
  }
  value = retype(value, getElementTypeOrSelf(old));
  results.push_back(value.getType() == old.getType()
                        ? value
                        : make<tensor::CastOp>(old.getType(), value));
}

} // namespace tenon
