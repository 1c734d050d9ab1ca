#include "tenon/transform_ops/utils/EqualConstants.h"

#include "mlir/IR/DialectResourceBlobManager.h"
#include "llvm/Support/xxhash.h"

using namespace mlir;

namespace tenon {

static StringRef getBytes(DenseResourceElementsAttr resource) {
  ArrayRef<char> data = resource.getData();
  return {data.data(), data.size()};
}

ElementsAttr EqualConstants::getFirst(ElementsAttr elements) {
  auto resource = dyn_cast<DenseResourceElementsAttr>(elements);
  if (!resource || getBytes(resource).empty())
    return elements;
  ElementsAttr &first = firsts[elements];
  if (!first) {
    StringRef bytes = getBytes(resource);
    DenseResourceElementsAttr alike =
        byHash
            .try_emplace({resource.getType(), llvm::xxh3_64bits(bytes)},
                         resource)
            .first->second;
    first = alike != resource && getBytes(alike) == bytes ? alike : resource;
  }
  return first;
}

} // namespace tenon
