#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/IR/TypeUtilities.h"
#include "tenon/transform_ops/cpu/lowering/tosa/Draft.h"

using namespace mlir;

namespace tenon {
namespace {

/// A number of elements: a constant times some dynamic sizes.
struct Volume {
  explicit Volume(ArrayRef<OpFoldResult> sizes) {
    for (OpFoldResult size : sizes) {
      if (auto value = dyn_cast<Value>(size))
        factors.push_back(value);
      else
        constant *= cast<IntegerAttr>(cast<Attribute>(size)).getInt();
    }
  }
  bool operator==(const Volume &other) const {
    return constant == other.constant && factors == other.factors;
  }
  int64_t asStaticSize() const {
    return factors.empty() ? static_cast<int64_t>(constant)
                           : ShapedType::kDynamic;
  }

  uint64_t constant = 1;
  Values factors;
};

} // namespace

Value Draft::reshape(Value tensor, ArrayRef<OpFoldResult> to) {
  Sizes known = sizes(tensor);
  ArrayRef<OpFoldResult> from = known;
  if (from == to)
    return tensor;

  // Both shapes are cut wherever they have as many elements to one side.
  SmallVector<ReassociationIndices> collapsed, expanded;
  SmallVector<int64_t> middle;
  int64_t fromRank = getRank(tensor), toRank = static_cast<int64_t>(to.size());
  int64_t fromStart = 0, toStart = 0;
  auto cut = [&](int64_t fromEnd, int64_t toEnd) {
    collapsed.push_back(llvm::to_vector<2>(llvm::seq(fromStart, fromEnd)));
    expanded.push_back(llvm::to_vector<2>(llvm::seq(toStart, toEnd)));
    middle.push_back(Volume(to.slice(toStart, toEnd - toStart)).asStaticSize());
    fromStart = fromEnd;
    toStart = toEnd;
  };
  for (int64_t i = 1; i < fromRank; ++i)
    for (int64_t j = toStart + 1; j < toRank && fromStart < i; ++j)
      if (Volume(from.take_front(i)) == Volume(to.take_front(j)) ||
          Volume(from.drop_front(i)) == Volume(to.drop_front(j)))
        cut(i, j);

  SmallVector<int64_t> shape = decomposeMixedValues(to).first;
  Sizes expandedSizes(to);
  if (fromRank > 0 && toRank > 0) {
    cut(fromRank, toRank);
  } else {
    // Only static sizes of 1 come and go with a rank of 0.
    tensor = castTo(tensor, SmallVector<int64_t>(fromRank, 1));
    shape.assign(toRank, 1);
    expandedSizes.assign(toRank, getIndexAttr(1));
  }

  if (collapsed.size() != from.size())
    tensor = make<tensor::CollapseShapeOp>(tensor, collapsed);
  tensor = castTo(tensor, middle);
  if (expanded.size() != to.size())
    tensor = make<tensor::ExpandShapeOp>(
        RankedTensorType::get(shape, getElementTypeOrSelf(tensor)), tensor,
        expanded, expandedSizes);
  return tensor;
}

} // namespace tenon
