#include "tenon/transform_ops/cpu/lowering/tensors/MemRefs.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "tenon/target/CacheLine.h"

using namespace mlir;

namespace tenon::bufferize {

BaseMemRefType getPlainType(Type shaped) {
  auto type = cast<ShapedType>(shaped);
  if (!type.hasRank())
    return UnrankedMemRefType::get(type.getElementType(), Attribute());
  return MemRefType::get(type.getShape(), type.getElementType());
}

bool isPlain(Value buffer) {
  return buffer.getType() == getPlainType(buffer.getType());
}

bool hasLayoutOf(Value buffer, Type type) {
  if (!memref::CastOp::areCastCompatible(buffer.getType(), type))
    return buffer.getType() == type;
  auto wanted = dyn_cast<MemRefType>(type);
  if (!wanted || isPlain(buffer))
    return true;
  auto actual = dyn_cast<MemRefType>(buffer.getType());
  if (!actual || wanted.getLayout().isIdentity())
    return false;
  auto [strides, offset] = actual.getStridesAndOffset();
  auto [wantedStrides, wantedOffset] = wanted.getStridesAndOffset();
  auto meets = [](int64_t have, int64_t want) {
    return ShapedType::isDynamic(want) || have == want;
  };
  return meets(offset, wantedOffset) &&
         llvm::equal(strides, wantedStrides, meets);
}

/// The type for these strides: the identity layout if it surely is that.
static MemRefType getStridedType(ArrayRef<int64_t> shape, MemRefType source,
                                 int64_t offset, ArrayRef<int64_t> strides) {
  auto identity =
      MemRefType::get(shape, source.getElementType(),
                      MemRefLayoutAttrInterface(), source.getMemorySpace());
  if (offset == 0 && ShapedType::isStaticShape(strides) &&
      llvm::equal(identity.getStridesAndOffset().first, strides))
    return identity;
  return MemRefType::Builder(identity).setLayout(
      StridedLayoutAttr::get(source.getContext(), offset, strides));
}

Value MemRefBuilder::getValue(OpFoldResult index) {
  return getValueOrCreateConstantIndexOp(builder, location, index);
}

OpFoldResult MemRefBuilder::multiply(OpFoldResult left, OpFoldResult right) {
  if (isOneInteger(left) || isOneInteger(right))
    return isOneInteger(left) ? right : left;
  return getAsOpFoldResult(builder.createOrFold<arith::MulIOp>(
      location, getValue(left), getValue(right)));
}

Sizes MemRefBuilder::conform(const Sizes &values, ArrayRef<int64_t> statics) {
  Sizes result;
  for (auto [value, known] : llvm::zip(values, statics))
    result.push_back(ShapedType::isDynamic(known)
                         ? OpFoldResult(getValue(value))
                         : builder.getIndexAttr(known));
  return result;
}

Sizes MemRefBuilder::getSizes(Value buffer) {
  Sizes sizes;
  if (auto type = dyn_cast<MemRefType>(buffer.getType()))
    for (auto [dim, size] : llvm::enumerate(type.getShape()))
      sizes.push_back(
          ShapedType::isStatic(size)
              ? OpFoldResult(builder.getIndexAttr(size))
              : memref::DimOp::create(builder, location, buffer, dim)
                    .getResult());
  return sizes;
}

Value MemRefBuilder::allocate(Type shaped, const Sizes &sizes,
                              Attribute space) {
  MemRefType type =
      MemRefType::Builder(llvm::cast<MemRefType>(getPlainType(shaped)))
          .setMemorySpace(space);
  return memref::AllocOp::create(
      builder, location, type,
      decomposeMixedValues(conform(sizes, type.getShape())).second,
      builder.getI64IntegerAttr(cacheLineBytes));
}

Value MemRefBuilder::allocateLike(Value model) {
  Value zero = getValue(builder.getIndexAttr(0));
  Value one = getValue(builder.getIndexAttr(1));
  Value rank = memref::RankOp::create(builder, location, model);
  Value shape = allocate(
      MemRefType::get({ShapedType::kDynamic}, builder.getIndexType()), {rank});
  auto count = scf::ForOp::create(
      builder, location, zero, rank, one, one,
      [&](OpBuilder &body, Location, Value dim, ValueRange product) {
        Value size = memref::DimOp::create(body, location, model, dim);
        memref::StoreOp::create(body, location, size, shape, dim);
        Value next = arith::MulIOp::create(body, location, product[0], size);
        scf::YieldOp::create(body, location, next);
      });
  BaseMemRefType type = getPlainType(model.getType());
  Value flat = allocate(type.clone({ShapedType::kDynamic}),
                        {OpFoldResult(count.getResult(0))});
  Value shaped =
      memref::ReshapeOp::create(builder, location, type, flat, shape);
  memref::DeallocOp::create(builder, location, shape);
  return shaped;
}

void MemRefBuilder::copy(Value from, Value to) {
  // A strided memref.copy becomes a call that moves one element at a time.
  if ((isPlain(from) && isPlain(to)) || !isa<MemRefType>(from.getType()) ||
      !isa<MemRefType>(to.getType()))
    memref::CopyOp::create(builder, location, from, to);
  else
    linalg::CopyOp::create(builder, location, from, to);
}

Value MemRefBuilder::cast(Value buffer, Type type) {
  if (buffer.getType() == type)
    return buffer;
  // Sizes that contradict each other may meet in code that never runs.
  auto from = dyn_cast<MemRefType>(buffer.getType());
  if (from && !memref::CastOp::areCastCompatible(from, type))
    buffer = memref::CastOp::create(
        builder, location,
        UnrankedMemRefType::get(from.getElementType(), from.getMemorySpace()),
        buffer);
  return memref::CastOp::create(builder, location, type, buffer);
}

Value MemRefBuilder::castToShapeOf(Value buffer, Type shaped) {
  auto from = dyn_cast<MemRefType>(buffer.getType());
  auto to = llvm::cast<ShapedType>(shaped);
  if (!from || !to.hasRank() || from.getRank() != to.getRank())
    return cast(buffer, getPlainType(shaped));
  return cast(buffer,
              MemRefType(MemRefType::Builder(from).setShape(to.getShape())));
}

Value MemRefBuilder::slice(Value buffer, OffsetSizeAndStrideOpInterface op,
                           const llvm::SmallBitVector &droppedDims) {
  auto source = llvm::cast<MemRefType>(buffer.getType());
  MemRefType full = memref::SubViewOp::inferResultType(
      source, op.getStaticOffsets(), op.getStaticSizes(),
      op.getStaticStrides());
  auto [fullStrides, offset] = full.getStridesAndOffset();
  SmallVector<int64_t> shape, strides;
  for (int64_t dim = 0; dim < full.getRank(); ++dim) {
    if (droppedDims[dim])
      continue;
    shape.push_back(full.getDimSize(dim));
    strides.push_back(fullStrides[dim]);
  }
  // MLIR may fail to tell which of several unit dimensions a subview drops.
  if (droppedDims.any() && llvm::is_contained(shape, 1)) {
    Value view = slice(buffer, op, llvm::SmallBitVector(full.getRank()));
    auto keep = [&](const Sizes &all) {
      Sizes kept;
      for (auto [dim, value] : llvm::enumerate(all))
        if (!droppedDims[dim])
          kept.push_back(value);
      return kept;
    };
    return restride(view, RankedTensorType::get(shape, source.getElementType()),
                    keep(Sizes(op.getMixedSizes())), keep);
  }
  auto type = MemRefType::get(
      shape, source.getElementType(),
      StridedLayoutAttr::get(source.getContext(), offset, strides),
      source.getMemorySpace());
  return cast(memref::SubViewOp::create(
                  builder, location, type, buffer, op.getMixedOffsets(),
                  op.getMixedSizes(), op.getMixedStrides()),
              getStridedType(shape, source, offset, strides));
}

Value MemRefBuilder::reshape(Value buffer, Type shaped, const Sizes &sizes) {
  auto type = llvm::cast<MemRefType>(getPlainType(shaped));
  if (type == buffer.getType() && (type.hasStaticShape() || type.getRank() < 2))
    return buffer;
  Sizes strides(sizes.size(), builder.getIndexAttr(1));
  for (int64_t dim = type.getRank() - 1; dim > 0; --dim)
    strides[dim - 1] = multiply(strides[dim], sizes[dim]);
  return memref::ReinterpretCastOp::create(
      builder, location, type, buffer, builder.getIndexAttr(0),
      conform(sizes, type.getShape()),
      conform(strides, type.getStridesAndOffset().first));
}

Value MemRefBuilder::restride(Value buffer, Type shaped, const Sizes &sizes,
                              function_ref<Sizes(const Sizes &)> mapStrides) {
  auto source = llvm::cast<MemRefType>(buffer.getType());
  auto [knownStrides, offset] = source.getStridesAndOffset();
  auto parts =
      memref::ExtractStridedMetadataOp::create(builder, location, buffer);
  Sizes strides = mapStrides(conform(Sizes(parts.getStrides()), knownStrides));
  ArrayRef<int64_t> shape = llvm::cast<ShapedType>(shaped).getShape();
  return memref::ReinterpretCastOp::create(
      builder, location,
      getStridedType(shape, source, offset,
                     decomposeMixedValues(strides).first),
      parts.getBaseBuffer(), conform({parts.getOffset()}, offset).front(),
      conform(sizes, shape), strides);
}

Value MemRefBuilder::expand(Value buffer, Type shaped, const Sizes &sizes,
                            ArrayRef<ReassociationIndices> groups) {
  auto type = llvm::cast<ShapedType>(shaped);
  if (isPlain(buffer) && type.hasStaticShape())
    return memref::ExpandShapeOp::create(builder, location, getPlainType(type),
                                         buffer, groups,
                                         conform(sizes, type.getShape()));
  if (isPlain(buffer))
    return reshape(buffer, type, sizes);
  return restride(buffer, type, sizes, [&](const Sizes &old) {
    Sizes strides(sizes.size(), builder.getIndexAttr(1));
    for (auto [group, stride] : llvm::zip(groups, old)) {
      strides[group.back()] = stride;
      for (int64_t dim = group.back(); dim > group.front(); --dim)
        strides[dim - 1] = multiply(strides[dim], sizes[dim]);
    }
    return strides;
  });
}

Value MemRefBuilder::collapse(Value buffer, Type shaped, const Sizes &sizes,
                              ArrayRef<ReassociationIndices> groups) {
  auto source = llvm::cast<MemRefType>(buffer.getType());
  if (isPlain(buffer))
    return source.hasStaticShape()
               ? memref::CollapseShapeOp::create(
                     builder, location, getPlainType(shaped), buffer, groups)
               : reshape(buffer, shaped, sizes);

  // A group takes the stride of its last dimension that is not a unit one.
  SmallVector<int64_t> strides = source.getStridesAndOffset().first, lastDims;
  for (const ReassociationIndices &group : groups) {
    std::optional<int64_t> inner;
    lastDims.push_back(group.back());
    for (int64_t dim : llvm::reverse(group)) {
      if (source.getDimSize(dim) == 1)
        continue;
      if (!inner)
        lastDims.back() = dim;
      else if (source.isDynamicDim(*inner) ||
               ShapedType::isDynamic(strides[*inner]) ||
               strides[dim] != strides[*inner] * source.getDimSize(*inner))
        return nullptr;
      inner = dim;
    }
  }
  return restride(buffer, shaped, sizes, [&](const Sizes &old) {
    return llvm::map_to_vector<4>(lastDims,
                                  [&](int64_t dim) { return old[dim]; });
  });
}

} // namespace tenon::bufferize
