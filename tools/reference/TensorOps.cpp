// What each op on tensors means, element by element.

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"
#include "tenon/tools/reference/OutOfPlace.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace tenon::tools {

/// Keeps the entries for the dimensions that a slice of type `part` has. It
/// makes no difference which of several unit dimensions go.
static Indices dropUnitDims(OffsetSizeAndStrideOpInterface slice, Type part,
                            ValueRange entries) {
  ArrayRef<int64_t> left = cast<ShapedType>(part).getShape();
  Indices kept;
  for (auto [size, entry] : llvm::zip(slice.getStaticSizes(), entries)) {
    if (left.empty() || left.front() != size)
      continue;
    kept.push_back(entry);
    left = left.drop_front();
  }
  return kept;
}

/// Gives the position of each element in the slice and in the whole.
static void forEachInSlice(OffsetSizeAndStrideOpInterface slice, Type part,
                           ArrayBuilder &builder,
                           function_ref<void(Indices, Indices)> body) {
  Indices offsets = builder.indices(slice.getMixedOffsets());
  Indices strides = builder.indices(slice.getMixedStrides());
  builder.forEach(builder.indices(slice.getMixedSizes()), [&](Indices at) {
    Indices inWhole;
    for (auto [offset, count, stride] : llvm::zip(offsets, at, strides))
      inWhole.push_back(builder.advance(offset, count, stride));
    body(dropUnitDims(slice, part, at), inWhole);
  });
}

void insertSlice(Operation *op, Value source, Value dest,
                 ArrayBuilder &builder) {
  forEachInSlice(cast<OffsetSizeAndStrideOpInterface>(op), source.getType(),
                 builder, [&](Indices inPart, Indices inWhole) {
                   builder.store(builder.load(source, inPart), dest, inWhole);
                 });
}

namespace {

struct TensorOpBuilder {
  Value build(tensor::DimOp op) {
    return memref::DimOp::create(builder, in.read(op.getSource()),
                                 op.getIndex());
  }
  Value build(tensor::RankOp op) {
    return memref::RankOp::create(builder, in.read(op.getTensor()));
  }
  Value build(tensor::ExtractOp op) {
    return builder.load(in.read(op.getTensor()), op.getIndices());
  }
  Value build(tensor::InsertOp op) {
    Value result = in.take(op.getDest());
    builder.store(op.getScalar(), result, op.getIndices());
    return result;
  }

  Value build(tensor::EmptyOp op) { return allocate(op.getDynamicSizes()); }
  Value build(ub::PoisonOp) {
    return allocate(
        Indices(cast<ShapedType>(type).getNumDynamicDims(), builder.index(0)));
  }
  Value build(bufferization::AllocTensorOp op) {
    return op.getCopy() ? in.take(op.getCopy())
                        : allocate(op.getDynamicSizes());
  }
  Value build(tensor::SplatOp op) {
    return fill(op.getInput(), op.getDynamicSizes());
  }
  Value build(arith::ConstantOp op) {
    auto element =
        cast<SplatElementsAttr>(op.getValue()).getSplatValue<Attribute>();
    Type elementType = getElementTypeOrSelf(type);
    if (auto parts = dyn_cast<ArrayAttr>(element))
      return fill(complex::ConstantOp::create(builder, elementType, parts), {});
    if (auto integer = dyn_cast<IntegerType>(elementType))
      element = IntegerAttr::get(builder.getIntegerType(integer.getWidth()),
                                 cast<IntegerAttr>(element).getValue());
    Value bits = arith::ConstantOp::create(builder, cast<TypedAttr>(element));
    return fill(builder.bitcast(bits, elementType), {});
  }
  Value build(tensor::FromElementsOp op) {
    Value result = allocate({});
    SmallVector<int64_t> strides = computeStrides(op.getType().getShape());
    for (auto [i, element] : llvm::enumerate(op.getElements()))
      builder.store(element, result,
                    builder.indices(getAsIndexOpFoldResult(
                        op.getContext(), delinearize(i, strides))));
    return result;
  }
  Value build(tensor::GenerateOp op) {
    return builder.generate(
        type, builder.sizesOf(type, op.getDynamicExtents()), [&](Indices at) {
          return builder.splice(op.getBody().front(), at)[0];
        });
  }

  Value build(tensor::CastOp op) {
    Value cast = memref::CastOp::create(builder, getBufferType(type),
                                        in.take(op.getSource()));
    bool gainsRank =
        !op.getSource().getType().hasRank() && op.getType().hasRank();
    return gainsRank ? builder.duplicate(cast) : cast;
  }
  Value build(tensor::ExpandShapeOp op) {
    return builder.reshape(in.take(op.getSrc()), type,
                           builder.indices(op.getMixedOutputShape()));
  }
  Value build(tensor::CollapseShapeOp op) {
    Indices sizes = builder.sizesOf(in.read(op.getSrc())), products;
    for (const ReassociationIndices &group : op.getReassociationIndices()) {
      Value &product = products.emplace_back(builder.index(1));
      for (int64_t dim : group)
        product = arith::MulIOp::create(builder, product, sizes[dim]);
    }
    return builder.reshape(in.take(op.getSrc()), type, products);
  }
  Value build(tensor::ReshapeOp op) {
    if (!op.getType().hasRank() || !op.getSource().getType().hasRank())
      return nullptr;
    Indices sizes;
    for (int64_t dim : llvm::seq(op.getType().getRank()))
      sizes.push_back(builder.toIndex(
          builder.load(in.read(op.getShape()), builder.index(dim))));
    return builder.reshape(in.take(op.getSource()), type, sizes);
  }

  Value build(tensor::ExtractSliceOp op) {
    Value result = builder.allocate(
        type, dropUnitDims(op, type, builder.indices(op.getMixedSizes())));
    forEachInSlice(op, type, builder, [&](Indices inPart, Indices inWhole) {
      builder.store(builder.load(in.read(op.getSource()), inWhole), result,
                    inPart);
    });
    return result;
  }
  Value build(tensor::InsertSliceOp op) {
    Value result = in.take(op.getDest());
    insertSlice(op, in.read(op.getSource()), result, builder);
    return result;
  }
  Value build(tensor::PadOp op) {
    Value source = in.read(op.getSource());
    Indices sizes = builder.sizesOf(source);
    Indices low = builder.indices(op.getMixedLowPad());
    Indices high = builder.indices(op.getMixedHighPad());
    for (auto [size, before, after] : llvm::zip(sizes, low, high))
      size = add(add(before, size), after);
    // The region runs only where there is padding: elsewhere it might trap.
    Indices sourceSizes = builder.sizesOf(source);
    return builder.generate(type, sizes, [&](Indices at) -> Value {
      Indices inSource;
      Value isInside = arith::ConstantIntOp::create(builder, 1, 1);
      for (auto [index, before, size] : llvm::zip(at, low, sourceSizes)) {
        inSource.push_back(arith::SubIOp::create(builder, index, before));
        isInside = arith::AndIOp::create(
            builder, isInside,
            arith::CmpIOp::create(builder, arith::CmpIPredicate::ult,
                                  inSource.back(), size));
      }
      auto choice = scf::IfOp::create(builder, getElementTypeOrSelf(type),
                                      isInside, /*withElseRegion=*/true);
      OpBuilder::InsertionGuard guard(builder);
      builder.setInsertionPointToStart(choice.thenBlock());
      scf::YieldOp::create(builder, builder.load(source, inSource));
      builder.setInsertionPointToStart(choice.elseBlock());
      scf::YieldOp::create(builder, builder.splice(*op.getBody(), at));
      return choice.getResult(0);
    });
  }
  Value build(tensor::ConcatOp op) {
    Indices starts = {builder.index(0)}, sizes;
    for (Value input : op.getInputs()) {
      sizes = builder.sizesOf(in.read(input));
      starts.push_back(add(starts.back(), sizes[op.getDim()]));
    }
    sizes[op.getDim()] = starts.back();
    Value result = builder.allocate(type, sizes);
    for (auto [i, input] : llvm::enumerate(op.getInputs())) {
      Value source = in.read(input), start = starts[i];
      builder.forEach(builder.sizesOf(source), [&](Indices at) {
        Value element = builder.load(source, at);
        at[op.getDim()] = add(start, at[op.getDim()]);
        builder.store(element, result, at);
      });
    }
    return result;
  }

  Value build(tensor::GatherOp op) {
    Value source = in.read(op.getSource()), places = in.read(op.getIndices());
    Indices sizes = builder.sizesOf(places), inner = builder.sizesOf(source);
    sizes.pop_back();
    bool keepsDims =
        size_t(op.getType().getRank()) == sizes.size() + inner.size();
    for (auto [dim, size] : llvm::enumerate(inner))
      if (!llvm::is_contained(op.getGatherDims(), dim))
        sizes.push_back(size);
      else if (keepsDims)
        sizes.push_back(builder.index(1));
    return builder.generate(type, sizes, [&](Indices at) {
      return builder.load(source,
                          lookUp(places, at, op.getGatherDims(), inner.size()));
    });
  }
  Value build(tensor::ScatterOp op) {
    Value source = in.read(op.getSource()), result = in.take(op.getDest());
    builder.forEach(builder.sizesOf(source), [&](Indices at) {
      builder.store(builder.load(source, at), result,
                    lookUp(in.read(op.getIndices()), at, op.getScatterDims(),
                           op.getDestType().getRank()));
    });
    return result;
  }

  /// Where an element of a gather's result is in its source.
  Indices lookUp(Value places, ArrayRef<Value> at, ArrayRef<int64_t> dims,
                 size_t rank) {
    size_t batchRank = cast<MemRefType>(places.getType()).getRank() - 1;
    Indices row(at.take_front(batchRank)), found;
    at = at.drop_front(batchRank);
    bool keepsDims = at.size() == rank;
    for (int64_t dim : llvm::seq<int64_t>(rank)) {
      const int64_t *listed = llvm::find(dims, dim);
      if (listed == dims.end()) {
        found.push_back(at.consume_front());
        continue;
      }
      row.push_back(builder.index(listed - dims.begin()));
      found.push_back(builder.toIndex(builder.load(places, row)));
      row.pop_back();
      at = at.drop_front(keepsDims);
    }
    return found;
  }

  Value buildBitcast(Operation *op) {
    if (op->getNumOperands() != 1 || !isa<RankedTensorType>(type) ||
        !isa<RankedTensorType>(op->getOperand(0).getType()))
      return nullptr;
    Value source = in.read(op->getOperand(0));
    return builder.generate(type, builder.sizesOf(source), [&](Indices at) {
      return builder.bitcast(builder.load(source, at),
                             getElementTypeOrSelf(type));
    });
  }

  /// The same op on a memref, which then has no result.
  Value buildVectorWrite(Operation *op, unsigned position) {
    Indices operands = op->getOperands();
    Value result = operands[position] = in.take(operands[position]);
    OperationState state(op->getLoc(), op->getName(), operands, {},
                         op->getAttrDictionary().getValue());
    builder.create(state);
    return result;
  }

  Value add(Value left, Value right) {
    return arith::AddIOp::create(builder, left, right);
  }
  Value allocate(ValueRange dynamicSizes) {
    return builder.allocate(type, builder.sizesOf(type, dynamicSizes));
  }
  Value fill(Value element, ValueRange dynamicSizes) {
    return builder.generate(type, builder.sizesOf(type, dynamicSizes),
                            [&](Indices) { return element; });
  }

  Operands &in;
  ArrayBuilder &builder;
  /// Of the op's result.
  Type type;
};

} // namespace

static Indices buildElementwise(Operation *op, Operands &operands,
                                ArrayBuilder &builder) {
  Value shaped = *llvm::find_if(op->getOperands(), [](Value value) {
    return isa<TensorType>(value.getType());
  });
  Indices sizes = builder.sizesOf(operands.read(shaped)), results;
  for (Type type : op->getResultTypes())
    results.push_back(builder.allocate(type, sizes));
  builder.forEach(sizes, [&](Indices at) {
    Operation *scalar = op->clone();
    for (OpOperand &operand : scalar->getOpOperands())
      if (isa<TensorType>(operand.get().getType()))
        operand.set(builder.load(operands.read(operand.get()), at));
    builder.insert(scalar);
    for (auto [element, result] : llvm::zip(scalar->getResults(), results)) {
      element.setType(getElementTypeOrSelf(element));
      builder.store(element, result, at);
    }
  });
  return results;
}

std::optional<Indices> buildTensorOp(Operation *op, Operands &operands,
                                     ArrayBuilder &builder) {
  if (OpTrait::hasElementwiseMappableTraits(op) &&
      llvm::all_of(op->getResultTypes(), llvm::IsaPred<RankedTensorType>))
    return buildElementwise(op, operands, builder);
  if (op->getNumResults() != 1)
    return std::nullopt;
  TensorOpBuilder ops{operands, builder, op->getResult(0).getType()};
  using namespace tensor;
  Value result =
      llvm::TypeSwitch<Operation *, Value>(op)
          .Case<DimOp, RankOp, ExtractOp, InsertOp, EmptyOp, SplatOp,
                FromElementsOp, GenerateOp, CastOp, ExpandShapeOp,
                CollapseShapeOp, ReshapeOp, ExtractSliceOp, InsertSliceOp,
                PadOp, ConcatOp, GatherOp, ScatterOp, arith::ConstantOp,
                ub::PoisonOp, bufferization::AllocTensorOp>(
              [&](auto typed) { return ops.build(typed); })
          .Case<BitcastOp, UnrealizedConversionCastOp>(
              [&](auto) { return ops.buildBitcast(op); })
          .Case([&](vector::TransferWriteOp) {
            return ops.buildVectorWrite(op, 1);
          })
          .Case([&](vector::ScatterOp) { return ops.buildVectorWrite(op, 0); })
          .Default(Value());
  return result ? std::optional(Indices{result}) : std::nullopt;
}

} // namespace tenon::tools
