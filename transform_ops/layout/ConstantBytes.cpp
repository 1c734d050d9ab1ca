#include "tenon/transform_ops/layout/ConstantBytes.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/AsmState.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "tenon/interfaces/upstream/Differences.h"
#include "tenon/transform_ops/layout/StridedCopy.h"
#include "tenon/transform_ops/layout/TensorShapes.h"

using namespace mlir;

namespace tenon {

/// A cache line, and the widest vector.
constexpr size_t minAlignment = 64;

/// As MLIR stores it, or zero for a type that has no raw form. A dense `i1` is
/// the exception: it is widened to a byte here.
static int64_t getElementBytes(Type type) {
  if (auto complex = dyn_cast<ComplexType>(type))
    return 2 * getElementBytes(complex.getElementType());
  if (type.isIndex())
    return IndexType::kInternalStorageBitWidth / 8;
  return type.isIntOrFloat() ? (type.getIntOrFloatBitWidth() + 7) / 8 : 0;
}

/// Saturates, since a splat's shape is bounded by no memory.
static uint64_t getBytes(ArrayRef<int64_t> shape, uint64_t elementBytes) {
  for (uint64_t size : shape)
    elementBytes = llvm::SaturatingMultiply(elementBytes, size);
  return elementBytes;
}

static Attribute getValue(const ConstantLayout &layout) {
  return arith::ConstantOp(layout.constant).getValue();
}

static RankedTensorType getType(const ConstantLayout &layout) {
  return getTensorType(layout.constant->getResult(0));
}

static bool staysSplat(const ConstantLayout &layout) {
  auto splat = dyn_cast<SplatElementsAttr>(getValue(layout));
  return splat && llvm::all_of(layout.steps, [&](const LayoutStep &step) {
           return !step.padding ||
                  step.padding == splat.getSplatValue<Attribute>();
         });
}

std::optional<Refusal> checkEvaluable(const ConstantLayout &layout,
                                      int64_t maxGrowth) {
  auto because = [&](Refusal refusal) {
    return std::move(refusal).note(layout.constant, "the constant is here");
  };
  Attribute value = getValue(layout);
  RankedTensorType type = getType(layout);
  int64_t elementBytes = getElementBytes(type.getElementType());
  if (!(isDenseNumbers(value) || isa<DenseResourceElementsAttr>(value)) ||
      !elementBytes)
    return because(refuse("the constant is not a 'dense' or 'dense_resource' "
                          "tensor of numbers"));
  if (staysSplat(layout))
    return std::nullopt;

  uint64_t stored = isa<SplatElementsAttr>(value)
                        ? elementBytes
                        : getBytes(type.getShape(), elementBytes);
  if (auto resource = dyn_cast<DenseResourceElementsAttr>(value)) {
    const AsmResourceBlob *blob = resource.getRawHandle().getBlob();
    if (!blob)
      return because(refuse("the data of resource '{0}' is elided",
                            resource.getRawHandle().getKey()));
    if (blob->getData().size() != stored)
      return because(refuse("the resource holds {0} bytes, but its type "
                            "takes {1}",
                            blob->getData().size(), stored));
  }
  if (getBytes(layout.shape, elementBytes) >
      stored + static_cast<uint64_t>(maxGrowth))
    return because(refuse("padding would enlarge the constant by more than {0} "
                          "bytes; see 'max_growth'",
                          maxGrowth));
  return std::nullopt;
}

/// One element for a splat. `storage` may come to own the bytes.
static ArrayRef<char> getRawElements(DenseElementsAttr dense,
                                     SmallVectorImpl<char> &storage) {
  if (!dense.getElementType().isInteger(1))
    return dense.getRawData();
  if (dense.isSplat())
    storage.assign(1, static_cast<char>(dense.getSplatValue<bool>()));
  else
    llvm::append_range(storage, dense.getValues<bool>());
  return storage;
}

static void fill(MutableArrayRef<char> bytes, Attribute element, Type type) {
  SmallVector<char> storage;
  ArrayRef<char> raw = getRawElements(
      DenseElementsAttr::get(RankedTensorType::get({}, type), element),
      storage);
  auto width = static_cast<int64_t>(raw.size());
  copyStrided(raw.data(), bytes.data(),
              CopyAxis{static_cast<int64_t>(bytes.size()) / width, 0, width},
              width);
}

namespace {

/// Copies the input of a step into its output. Each padded dimension has whole
/// tiles and a partial one, and each combination of those is a box.
class StepCopier {
public:
  StepCopier(const LayoutStep &step, int64_t elementBytes, bool isSplat)
      : step(step), elementBytes(elementBytes),
        fromStrides(computeStrides(step.shape)),
        toStrides(applyPermutation(
            computeStrides(applyPermutation(step.getSplitShape(), step.order)),
            invertPermutationVector(step.order))) {
    for (int64_t &stride : fromStrides)
      stride *= isSplat ? 0 : elementBytes;
    for (int64_t &stride : toStrides)
      stride *= elementBytes;
  }

  void copy(const char *from, char *to, size_t dim = 0) {
    if (dim == step.shape.size())
      return copyStrided(from, to, box, elementBytes);
    int64_t size = step.shape[dim], tile = step.tiles[dim];
    int64_t stride = fromStrides[dim];
    size_t axis = box.size();
    auto copyPart = [&](int64_t firstTile, int64_t count, int64_t width) {
      if (count == 0 || (tile && width == 0))
        return;
      box.push_back({count, (tile ? tile : 1) * stride, toStrides[axis]});
      if (tile)
        box.push_back({width, stride, toStrides[axis + 1]});
      copy(from + firstTile * tile * stride, to + firstTile * toStrides[axis],
           dim + 1);
      box.truncate(axis);
    };
    copyPart(0, tile ? size / tile : size, tile);
    if (tile)
      copyPart(size / tile, 1, size % tile);
  }

private:
  const LayoutStep &step;
  int64_t elementBytes;
  SmallVector<int64_t> fromStrides;
  /// By dimension of the split shape.
  SmallVector<int64_t> toStrides;
  SmallVector<CopyAxis> box;
};

} // namespace

static AsmResourceBlob runSteps(const ConstantLayout &layout,
                                ArrayRef<char> bytes, size_t alignment) {
  Type elementType = getType(layout).getElementType();
  int64_t elementBytes = getElementBytes(elementType);
  bool isSplat = isa<SplatElementsAttr>(getValue(layout));
  AsmResourceBlob result;
  for (const LayoutStep &step : layout.steps) {
    AsmResourceBlob next = HeapAsmResourceBlob::allocate(
        getBytes(step.getSplitShape(), elementBytes), alignment);
    if (step.padding)
      fill(next.getMutableData(), step.padding, elementType);
    StepCopier(step, elementBytes, std::exchange(isSplat, false))
        .copy(bytes.data(), next.getMutableData().data());
    result = std::move(next);
    bytes = result.getData();
  }
  return result;
}

TypedAttr evaluate(const ConstantLayout &layout, StringRef suffix) {
  RankedTensorType type = getType(layout).clone(layout.shape);
  if (auto resource = dyn_cast<DenseResourceElementsAttr>(getValue(layout))) {
    DenseResourceElementsHandle handle = resource.getRawHandle();
    size_t alignment =
        std::max(minAlignment, handle.getBlob()->getDataAlignment());
    StringRef name = handle.getKey();
    name.consume_back(suffix);
    return DenseResourceElementsAttr::get(
        type, (name + suffix).str(),
        runSteps(layout, resource.getData(), alignment));
  }

  auto dense = cast<DenseElementsAttr>(getValue(layout));
  if (staysSplat(layout))
    return dense.resizeSplat(type);
  SmallVector<char> storage;
  AsmResourceBlob result =
      runSteps(layout, getRawElements(dense, storage), minAlignment);
  if (type.getElementType().isInteger(1))
    return DenseElementsAttr::get(type, result.getDataAs<bool>());
  return DenseElementsAttr::getFromRawBuffer(type, result.getData());
}

} // namespace tenon
