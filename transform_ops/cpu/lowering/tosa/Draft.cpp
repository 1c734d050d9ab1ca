#include "tenon/transform_ops/cpu/lowering/tosa/Draft.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace tenon {

Value Draft::capture(Value outer) {
  Value &standIn = standIns[outer];
  if (!standIn) {
    standIn = body.addArgument(outer.getType(), location);
    captured.push_back(outer);
  }
  return standIn;
}

/// Two static sizes that one loop of `op` would need.
static std::optional<std::pair<int64_t, int64_t>>
findClash(linalg::LinalgOp op) {
  llvm::SmallDenseMap<AffineExpr, int64_t> lengths;
  for (auto [operand, map] :
       llvm::zip(op->getOpOperands(), op.getIndexingMapsArray()))
    for (auto [loop, size] : llvm::zip(map.getResults(), op.getShape(&operand)))
      if (isa<AffineDimExpr>(loop) && ShapedType::isStatic(size))
        if (int64_t known = lengths.try_emplace(loop, size).first->second;
            known != size)
          return {{known, size}};
  return std::nullopt;
}

std::optional<Refusal> Draft::finish() {
  for (Operation &op : llvm::make_early_inc_range(llvm::reverse(body))) {
    auto isResult = [&](Value value) {
      return llvm::is_contained(results, value);
    };
    if (isOpTriviallyDead(&op) && llvm::none_of(op.getResults(), isResult))
      op.erase();
    else if (auto structured = dyn_cast<linalg::LinalgOp>(op))
      if (auto clash = findClash(structured))
        reject("the sizes {0} and {1} must be equal", clash->first,
               clash->second);
  }
  if (!reason)
    return std::nullopt;
  return refuse("in '{0}', {1}", target->getName().getStringRef(), *reason)
      .note(target, "the op is here");
}

void Draft::commit(RewriterBase &rewriter) {
  IRMapping mapping;
  mapping.map(body.getArguments(), captured);
  rewriter.setInsertionPoint(target);
  for (Operation &op : body)
    rewriter.clone(op, mapping);
  for (auto [old, fresh] : llvm::zip_equal(target->getResults(), results))
    rewriter.replaceAllUsesWith(old, mapping.lookup(fresh));
  rewriter.eraseOp(target);
}

namespace {
/// A dimension of a shaped value, or an `index` that is a size.
struct Extent {
  Value value;
  unsigned dim = 0;
};
} // namespace

/// An earlier extent that is equal to this one, or a null one.
static Extent stepBack(Extent extent) {
  unsigned dim = extent.dim;
  auto result = dyn_cast<OpResult>(extent.value);
  if (!result)
    return {};
  return TypeSwitch<Operation *, Extent>(result.getOwner())
      .Case([&](tensor::DimOp op) -> Extent {
        std::optional<int64_t> at = op.getConstantIndex();
        auto type = dyn_cast<RankedTensorType>(op.getSource().getType());
        if (!at || !type || *at < 0 || *at >= type.getRank())
          return {};
        return {op.getSource(), static_cast<unsigned>(*at)};
      })
      .Case([&](tensor::EmptyOp op) { return Extent{op.getDynamicSize(dim)}; })
      .Case([&](tensor::CastOp op) { return Extent{op.getSource(), dim}; })
      .Case([&](tensor::ExpandShapeOp op) {
        return Extent{dyn_cast<Value>(op.getMixedOutputShape()[dim])};
      })
      .Case([&](tensor::CollapseShapeOp op) -> Extent {
        // The one dynamic size of the group, if the others are 1.
        ReassociationIndices group = op.getReassociationIndices()[dim];
        llvm::erase_if(group, [&](int64_t member) {
          return op.getSrcType().getDimSize(member) == 1;
        });
        if (group.size() != 1)
          return {};
        return {op.getSrc(), static_cast<unsigned>(group[0])};
      })
      .Case([&](tensor::ExtractSliceOp op) -> Extent {
        if (op.getType().getRank() != op.getSourceType().getRank())
          return {};
        return {dyn_cast<Value>(op.getMixedSizes()[dim])};
      })
      .Case([&](tensor::PadOp op) {
        return op.getPaddedDims().test(dim) ? Extent{}
                                            : Extent{op.getSource(), dim};
      })
      .Case([&](DestinationStyleOpInterface op) -> Extent {
        if (!isa<RankedTensorType>(result.getType()))
          return {};
        return {op.getTiedOpOperand(result)->get(), dim};
      })
      .Default([](Operation *) { return Extent{}; });
}

static bool isDynamic(Extent extent) {
  if (!extent.value)
    return false;
  auto type = dyn_cast<ShapedType>(extent.value.getType());
  return !type || (type.hasRank() && type.isDynamicDim(extent.dim));
}

OpFoldResult Draft::size(Value shaped, unsigned dim) {
  Extent extent{shaped, dim};
  if (!isDynamic(extent))
    return getIndexAttr(cast<ShapedType>(shaped.getType()).getDimSize(dim));

  // Each lowered op takes its sizes from the origin, so the way there is short.
  constexpr int maxSteps = 16;
  bool isOuter = false;
  for (int step = 0; step < maxSteps; ++step) {
    auto standIn = dyn_cast<BlockArgument>(extent.value);
    if (standIn && standIn.getOwner() == &body) {
      extent.value = captured[standIn.getArgNumber()];
      isOuter = true;
    }
    Extent earlier = stepBack(extent);
    if (!isDynamic(earlier))
      break;
    extent = earlier;
  }
  Value origin = isOuter ? capture(extent.value) : extent.value;
  if (!isa<ShapedType>(origin.getType()))
    return origin;
  Value &known = dims[{origin, extent.dim}];
  if (!known) {
    InsertionGuard guard(*this);
    Value position = index(extent.dim);
    setInsertionPointAfterValue(isa<BlockArgument>(origin) ? position : origin);
    known = isa<TensorType>(origin.getType())
                ? make<tensor::DimOp>(origin, position)
                : make<memref::DimOp>(origin, position);
  }
  return known;
}

Sizes Draft::sizes(Value shaped) {
  Sizes all;
  for (int64_t dim = 0; dim < getRank(shaped); ++dim)
    all.push_back(size(shaped, dim));
  return all;
}

OpFoldResult Draft::simplify(Value size) { return getAsOpFoldResult(size); }

Value Draft::empty(ArrayRef<OpFoldResult> sizes, Type type) {
  Sizes valid(sizes);
  for (OpFoldResult &size : valid)
    if (int64_t known = getConstantIntValue(size).value_or(0); known < 0) {
      reject("a size of the result would be {0}", known);
      size = getIndexAttr(1);
    }
  return make<tensor::EmptyOp>(valid, type);
}

Value Draft::filled(ArrayRef<OpFoldResult> sizes, Value scalar) {
  return make<linalg::FillOp>(scalar, empty(sizes, scalar.getType()));
}

Value Draft::castTo(Value tensor, ArrayRef<int64_t> shape) {
  auto type = RankedTensorType::get(shape, getElementTypeOrSelf(tensor));
  if (type == tensor.getType())
    return tensor;
  if (failed(verifyCompatibleShape(type, tensor.getType())))
    reject("{0} does not fit {1}", tensor.getType(), Type(type));
  return make<tensor::CastOp>(type, tensor);
}

Value Draft::pad(Value tensor, ArrayRef<OpFoldResult> low,
                 ArrayRef<OpFoldResult> high, Value scalar) {
  if (areAllConstantIntValue(low, 0) && areAllConstantIntValue(high, 0))
    return tensor;
  for (OpFoldResult amount : llvm::concat<const OpFoldResult>(low, high))
    if (int64_t known = getConstantIntValue(amount).value_or(0); known < 0) {
      reject("the padding {0} is negative", known);
      return tensor;
    }
  return make<tensor::PadOp>(Type(), tensor, low, high, scalar);
}

Value Draft::transpose(Value tensor, ArrayRef<int64_t> order) {
  if (isIdentityPermutation(order))
    return tensor;
  Value into = empty(applyPermutation(sizes(tensor), order),
                     getElementTypeOrSelf(tensor));
  return make<linalg::TransposeOp>(tensor, into, order);
}

Value Draft::extract(Value tensor, ValueRange indices) {
  return make<tensor::ExtractOp>(tensor, indices);
}

Subscripts Draft::firstLoops(int64_t count) {
  return loops(llvm::to_vector(llvm::seq(count)));
}

Subscripts Draft::loops(ArrayRef<int64_t> positions) {
  Subscripts subscripts;
  for (int64_t position : positions)
    subscripts.push_back(getAffineDimExpr(position));
  return subscripts;
}

Values Draft::iterations(int64_t count) {
  Values all;
  for (int64_t loop = 0; loop < count; ++loop)
    all.push_back(make<linalg::IndexOp>(loop));
  return all;
}

Values Draft::nest(ArrayRef<Access> inputs, ArrayRef<Access> outputs,
                   function_ref<Values(ValueRange)> yield) {
  Values ins, outs;
  SmallVector<Type> types;
  SmallVector<ArrayRef<AffineExpr>> subscripts;
  for (const Access &input : inputs)
    if (isa<ShapedType>(input.value.getType())) {
      ins.push_back(input.value);
      subscripts.push_back(input.subscripts);
    }
  for (const Access &output : outputs) {
    outs.push_back(output.value);
    subscripts.push_back(output.subscripts);
    if (isa<TensorType>(output.value.getType()))
      types.push_back(output.value.getType());
  }
  SmallVector<AffineMap> maps(
      AffineMap::inferFromExprList(subscripts, getContext()));
  SmallVector<utils::IteratorType> iterators;
  for (unsigned loop = 0; loop < maps.back().getNumDims(); ++loop)
    iterators.push_back(maps.back().isFunctionOfDim(loop)
                            ? utils::IteratorType::parallel
                            : utils::IteratorType::reduction);

  auto generic = build<linalg::GenericOp>(
      types, ins, outs, maps, iterators,
      [&](OpBuilder &, Location, ValueRange arguments) {
        Values elements(arguments);
        for (auto [position, input] : llvm::enumerate(inputs))
          if (!isa<ShapedType>(input.value.getType()))
            elements.insert(elements.begin() + position, input.value);
        build<linalg::YieldOp>(yield(elements));
      });
  return types.empty() ? outs : Values(generic.getResults());
}

Value Draft::map(ValueRange inputs, ArrayRef<OpFoldResult> sizes, Type type,
                 function_ref<Value(ValueRange)> yield) {
  Subscripts all = firstLoops(static_cast<int64_t>(sizes.size()));
  SmallVector<Access> accesses;
  for (Value input : inputs) {
    Access &access = accesses.emplace_back(Access{input, all});
    if (auto shaped = dyn_cast<ShapedType>(input.getType()))
      for (auto [dim, size] : llvm::enumerate(sizes))
        if (shaped.getDimSize(dim) == 1 && !isOneInteger(size))
          access.subscripts[dim] = getAffineConstantExpr(0);
  }
  return nest(accesses, {{empty(sizes, type), all}}, [&](ValueRange elements) {
    return Values{yield(elements.drop_back())};
  })[0];
}

Value Draft::convertAll(Value tensor, Type type, Sign sign) {
  if (getElementTypeOrSelf(tensor) == type)
    return tensor;
  return map(tensor, sizes(tensor), type,
             [&](ValueRange x) { return convert(x[0], type, sign); });
}

} // namespace tenon
