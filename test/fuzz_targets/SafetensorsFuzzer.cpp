// The tensors of whatever is read as a .safetensors file must lie end to end
// inside it. Each input is also tried as a header, with its length before it.

#include "tenon/transform_ops/layout/weights/Safetensors.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Endian.h"

#include <cstdlib>

using namespace llvm;

/// The file is `start`, and then `padding` bytes that must not be read.
static void check(StringRef start, uint64_t padding) {
  uint64_t fileSize = start.size() + padding;
  auto tensors = tenon::readSafetensorsHeader(
      fileSize, [&](uint64_t offset, MutableArrayRef<char> bytes) {
        if (offset + bytes.size() > start.size())
          std::abort();
        copy(start.substr(offset, bytes.size()), bytes.begin());
        return Error::success();
      });
  if (!tensors)
    return consumeError(tensors.takeError());
  uint64_t end = fileSize;
  for (const tenon::StoredTensor &tensor : reverse(*tensors)) {
    bool isEmpty = is_contained(tensor.shape, 0);
    if (tensor.size > end || tensor.offset != end - tensor.size ||
        (!getElementTypeName(tensor).empty() && isEmpty != (tensor.size == 0)))
      std::abort();
    end = tensor.offset;
  }
}

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer fixes the name.
extern "C" int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  check({data, size}, 0);
  std::string file(sizeof(uint64_t), '\0');
  support::endian::write64le(file.data(), size);
  file.append(data, size);
  for (uint64_t padding : {0, 4})
    check(file, padding);
  return 0;
}
