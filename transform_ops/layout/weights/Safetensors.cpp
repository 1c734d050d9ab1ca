#include "tenon/transform_ops/layout/weights/Safetensors.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/MathExtras.h"

#include <tuple>

using namespace llvm;

namespace tenon {
namespace {

struct Dtype {
  StringLiteral name, elementType;
  uint64_t bytes;
};

} // namespace

constexpr Dtype dtypes[] = {{"BOOL", "i1", 1},
                            {"I8", "i8", 1},
                            {"U8", "ui8", 1},
                            {"I16", "i16", 2},
                            {"U16", "ui16", 2},
                            {"I32", "i32", 4},
                            {"U32", "ui32", 4},
                            {"I64", "i64", 8},
                            {"U64", "ui64", 8},
                            {"F8_E4M3", "f8E4M3FN", 1},
                            {"F8_E4M3FNUZ", "f8E4M3FNUZ", 1},
                            {"F8_E5M2", "f8E5M2", 1},
                            {"F8_E5M2FNUZ", "f8E5M2FNUZ", 1},
                            {"F8_E8M0", "f8E8M0FNU", 1},
                            {"F16", "f16", 2},
                            {"BF16", "bf16", 2},
                            {"F32", "f32", 4},
                            {"F64", "f64", 8},
                            {"C64", "complex<f32>", 8}};

constexpr uint64_t lengthBytes = 8;
/// The format's own limit.
constexpr uint64_t maxHeaderBytes = 100'000'000;
/// A header needs three levels, and LLVM's parser recurses without a limit.
constexpr int maxNesting = 32;

template <typename... Args>
static Error fail(const char *format, Args &&...args) {
  return createStringError(formatv(format, std::forward<Args>(args)...).str());
}

static const Dtype *findDtype(StringRef name) {
  const Dtype *found =
      find_if(dtypes, [&](const Dtype &dtype) { return dtype.name == name; });
  return found == std::end(dtypes) ? nullptr : found;
}

StringRef getElementTypeName(const StoredTensor &tensor) {
  const Dtype *dtype = findDtype(tensor.dtype);
  return dtype ? StringRef(dtype->elementType) : StringRef();
}

static bool nestsTooDeeply(StringRef text) {
  int depth = 0;
  bool isQuoted = false;
  for (size_t i = 0; i < text.size() && depth <= maxNesting; ++i) {
    char c = text[i];
    if (c == '"')
      isQuoted = !isQuoted;
    else if (isQuoted)
      i += c == '\\';
    else
      depth += (c == '[' || c == '{') - (c == ']' || c == '}');
  }
  return depth > maxNesting;
}

static Expected<std::string> readHeaderText(uint64_t fileSize, ReadBytes read) {
  if (fileSize < lengthBytes)
    return fail("it is cut off after {0} bytes, before its header", fileSize);
  char start[lengthBytes];
  if (Error error = read(0, start))
    return error;
  if (StringRef(start, lengthBytes) == "version ")
    return fail("it is a Git LFS pointer; 'git lfs pull' fetches the weights");
  uint64_t length = support::endian::read64le(start);
  if (length > maxHeaderBytes)
    return fail("it is not in the safetensors format");
  if (length > fileSize - lengthBytes)
    return fail("it is cut off after {0} bytes, in a header of {1}", fileSize,
                length);
  std::string text(length, '\0');
  if (Error error = read(lengthBytes, {text.data(), text.size()}))
    return error;
  return text;
}

static bool readSizes(const json::Array *array, std::vector<int64_t> &sizes) {
  return array && all_of(*array, [&](const json::Value &entry) {
           // LLVM's conversion of a float overflows at 2^63.
           std::optional<double> number = entry.getAsNumber();
           return number && *number >= 0 && *number < 0x1p62 &&
                  sizes.emplace_back(entry.getAsInteger().value_or(-1)) >= 0;
         });
}

static Expected<StoredTensor>
readEntry(StringRef name, const json::Value &entry, uint64_t dataStart) {
  const json::Object *fields = entry.getAsObject();
  std::optional<StringRef> dtype =
      fields ? fields->getString("dtype") : std::nullopt;
  if (!dtype)
    return fail("tensor '{0}' has no 'dtype'", name);
  StoredTensor tensor{name.str(), dtype->str(), {}};
  if (!readSizes(fields->getArray("shape"), tensor.shape))
    return fail("the 'shape' of tensor '{0}' is not a list of sizes", name);
  std::vector<int64_t> ends;
  if (!readSizes(fields->getArray("data_offsets"), ends) || ends.size() != 2 ||
      ends[0] > ends[1])
    return fail("the 'data_offsets' of tensor '{0}' are not a start and an end",
                name);
  tensor.offset = dataStart + ends[0];
  tensor.size = ends[1] - ends[0];

  const Dtype *known = findDtype(*dtype);
  if (!known)
    return tensor;
  uint64_t needed = known->bytes;
  for (uint64_t size : tensor.shape)
    needed = SaturatingMultiply(needed, size);
  if (needed != tensor.size)
    return fail("tensor '{0}' has {1} bytes, but its shape and dtype take {2}",
                name, tensor.size, needed);
  return tensor;
}

/// A file whose line ends were converted shows only by its size.
static Error checkCoverage(ArrayRef<StoredTensor> tensors, uint64_t dataStart,
                           uint64_t fileSize) {
  uint64_t end = dataStart;
  for (const StoredTensor &tensor : tensors) {
    if (tensor.offset != end)
      return fail("tensor '{0}' does not start where the data before it ends",
                  tensor.name);
    end += tensor.size;
    if (end > fileSize)
      return fail("it is cut off in tensor '{0}', after {1} of {2} bytes",
                  tensor.name, fileSize,
                  tensors.back().offset + tensors.back().size);
  }
  if (end != fileSize)
    return fail("it has {0} bytes, but its header describes {1}", fileSize,
                end);
  return Error::success();
}

Expected<std::vector<StoredTensor>> readSafetensorsHeader(uint64_t fileSize,
                                                          ReadBytes read) {
  Expected<std::string> text = readHeaderText(fileSize, read);
  if (!text)
    return text.takeError();
  if (nestsTooDeeply(*text))
    return fail("its header nests too deeply");
  Expected<json::Value> header = json::parse(*text);
  if (!header)
    return fail("its header is not JSON: {0}", toString(header.takeError()));
  if (!header->getAsObject())
    return fail("its header is not a JSON object");

  uint64_t dataStart = lengthBytes + text->size();
  std::vector<StoredTensor> tensors;
  for (const json::Object::value_type *entry :
       json::sortedElements(*header->getAsObject()))
    if (entry->first != "__metadata__")
      if (Error error = readEntry(entry->first, entry->second, dataStart)
                            .moveInto(tensors.emplace_back()))
        return error;
  sort(tensors, [](const StoredTensor &a, const StoredTensor &b) {
    return std::tie(a.offset, a.size, a.name) <
           std::tie(b.offset, b.size, b.name);
  });
  if (Error error = checkCoverage(tensors, dataStart, fileSize))
    return error;
  return tensors;
}

} // namespace tenon
