// Reads the .safetensors format: eight bytes that give the size of a header,
// that header in JSON, and then the bytes of each tensor.

#ifndef TENON_TRANSFORM_OPS_LAYOUT_WEIGHTS_SAFETENSORS_H
#define TENON_TRANSFORM_OPS_LAYOUT_WEIGHTS_SAFETENSORS_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

#include <string>
#include <vector>

namespace tenon {

struct StoredTensor {
  std::string name;
  /// As the format spells it, such as `BF16`.
  std::string dtype;
  std::vector<int64_t> shape;
  /// In bytes, from the start of the file.
  uint64_t offset = 0, size = 0;
};

/// How MLIR spells the element type, or nothing if it has no tensor with the
/// same bytes. Integers that may be negative are signless.
llvm::StringRef getElementTypeName(const StoredTensor &tensor);

/// Fills a buffer with the file's bytes from an offset on.
using ReadBytes =
    llvm::function_ref<llvm::Error(uint64_t, llvm::MutableArrayRef<char>)>;

/// The tensors in the order of their data, which they cover exactly. One that
/// has an element type's name has the size that this type and its shape take.
llvm::Expected<std::vector<StoredTensor>>
readSafetensorsHeader(uint64_t fileSize, ReadBytes read);

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_LAYOUT_WEIGHTS_SAFETENSORS_H
