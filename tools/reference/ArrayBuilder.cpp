#include "tenon/tools/reference/ArrayBuilder.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "tenon/target/CacheLine.h"

using namespace mlir;

namespace tenon::tools {

Type getBufferType(Type type) {
  if (auto ranked = dyn_cast<RankedTensorType>(type))
    return MemRefType::get(ranked.getShape(), ranked.getElementType());
  if (auto unranked = dyn_cast<UnrankedTensorType>(type))
    return UnrankedMemRefType::get(unranked.getElementType(), Attribute());
  if (auto function = dyn_cast<FunctionType>(type))
    return FunctionType::get(
        type.getContext(),
        llvm::map_to_vector(function.getInputs(), getBufferType),
        llvm::map_to_vector(function.getResults(), getBufferType));
  return type;
}

Value ArrayBuilder::index(int64_t number) {
  return arith::ConstantIndexOp::create(*this, number);
}

Indices ArrayBuilder::indices(ArrayRef<OpFoldResult> numbers) {
  Indices values;
  for (OpFoldResult number : numbers)
    values.push_back(isa<Value>(number) ? cast<Value>(number)
                                        : index(*getConstantIntValue(number)));
  return values;
}

Indices ArrayBuilder::sizesOf(Value buffer) {
  Indices sizes;
  for (auto [dim, size] :
       llvm::enumerate(cast<MemRefType>(buffer.getType()).getShape()))
    sizes.push_back(ShapedType::isStatic(size)
                        ? index(size)
                        : memref::DimOp::create(*this, buffer, int64_t(dim)));
  return sizes;
}

Indices ArrayBuilder::sizesOf(Type type, ValueRange dynamicSizes) {
  return indices(
      getMixedValues(cast<ShapedType>(type).getShape(), dynamicSizes, *this));
}

Value ArrayBuilder::advance(Value start, Value count, Value step) {
  return arith::AddIOp::create(*this, start,
                               arith::MulIOp::create(*this, count, step));
}

Value ArrayBuilder::allocate(Type type, ValueRange sizes) {
  auto memref = cast<MemRefType>(getBufferType(type));
  Indices dynamicSizes;
  for (auto [fixed, size] : llvm::zip_equal(memref.getShape(), sizes))
    if (ShapedType::isDynamic(fixed))
      dynamicSizes.push_back(size);
  return memref::AllocOp::create(*this, memref, dynamicSizes,
                                 getI64IntegerAttr(cacheLineBytes));
}

Value ArrayBuilder::reshape(Value buffer, Type type, ValueRange sizes) {
  auto memref = cast<MemRefType>(getBufferType(type));
  auto mix = [&](int64_t fixed, Value value) -> OpFoldResult {
    return ShapedType::isStatic(fixed) ? OpFoldResult(getIndexAttr(fixed))
                                       : value;
  };
  SmallVector<int64_t> fixedStrides = memref.getStridesAndOffset().first;
  SmallVector<OpFoldResult> mixedSizes(sizes.size()), strides(sizes.size());
  Value stride = index(1);
  for (size_t dim = sizes.size(); dim--;) {
    mixedSizes[dim] = mix(memref.getDimSize(dim), sizes[dim]);
    strides[dim] = mix(fixedStrides[dim], stride);
    stride = arith::MulIOp::create(*this, stride, sizes[dim]);
  }
  return memref::ReinterpretCastOp::create(
      *this, memref, buffer, getIndexAttr(0), mixedSizes, strides);
}

Value ArrayBuilder::generate(Type type, ValueRange sizes,
                             function_ref<Value(Indices)> getElement) {
  Value buffer = allocate(type, sizes);
  forEach(sizes, [&](Indices at) { store(getElement(at), buffer, at); });
  return buffer;
}

Value ArrayBuilder::load(Value buffer, ValueRange at) {
  return memref::LoadOp::create(*this, buffer, at);
}

void ArrayBuilder::store(Value element, Value buffer, ValueRange at) {
  memref::StoreOp::create(*this, element, buffer, at);
}

void ArrayBuilder::copy(Value from, Value to) {
  if (cast<MemRefType>(from.getType()).getLayout().isIdentity() &&
      from.getType() == to.getType() &&
      !llvm::is_contained(cast<MemRefType>(to.getType()).getShape(), 0))
    memref::CopyOp::create(*this, from, to);
  else
    forEach(sizesOf(from), [&](Indices at) { store(load(from, at), to, at); });
}

Value ArrayBuilder::duplicate(Value buffer) {
  auto type = cast<MemRefType>(buffer.getType());
  Value fresh = allocate(
      MemRefType::get(type.getShape(), type.getElementType()), sizesOf(buffer));
  copy(buffer, fresh);
  return fresh;
}

void ArrayBuilder::forEach(ValueRange sizes, function_ref<void(Indices)> body) {
  Value zero = index(0), one = index(1);
  InsertionGuard guard(*this);
  Indices at;
  for (Value size : sizes) {
    auto loop = scf::ForOp::create(*this, zero, size, one);
    at.push_back(loop.getInductionVar());
    setInsertionPoint(loop.getBody()->getTerminator());
  }
  body(at);
}

Indices ArrayBuilder::splice(Block &body, ValueRange arguments) {
  for (auto [argument, value] : llvm::zip(body.getArguments(), arguments))
    argument.replaceAllUsesWith(value);
  getInsertionBlock()->getOperations().splice(
      getInsertionPoint(), body.getOperations(), body.begin(),
      body.back().getIterator());
  return body.back().getOperands();
}

static Type dropSign(Type type) {
  auto integer = dyn_cast<IntegerType>(type);
  return integer ? IntegerType::get(type.getContext(), integer.getWidth())
                 : type;
}

Value ArrayBuilder::bitcast(Value scalar, Type type) {
  auto changeSign = [&](Type wanted) {
    if (scalar.getType() != wanted)
      scalar = UnrealizedConversionCastOp::create(*this, wanted, scalar)
                   .getResult(0);
  };
  changeSign(dropSign(scalar.getType()));
  if (scalar.getType() != dropSign(type))
    scalar = arith::BitcastOp::create(*this, dropSign(type), scalar);
  changeSign(type);
  return scalar;
}

Value ArrayBuilder::toIndex(Value integer) {
  Type type = integer.getType();
  if (type.isIndex())
    return integer;
  Value bits = bitcast(integer, dropSign(type));
  if (type.isUnsignedInteger())
    return arith::IndexCastUIOp::create(*this, getIndexType(), bits);
  return arith::IndexCastOp::create(*this, getIndexType(), bits);
}

} // namespace tenon::tools
