#include "tenon/transform_ops/layout/weights/Checkpoint.h"

#include "tenon/target/CacheLine.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;
namespace fs = llvm::sys::fs;

namespace tenon {

/// What exporters put before a weight's name: torch.export `p_` and `b_`, JAX
/// `params`, and IREE's Turbine `_params.` and `__auto.`.
constexpr StringLiteral exporterPrefixes[] = {"p", "b", "params", "auto"};
constexpr StringLiteral separators = "._/-[]'\" ";

static SmallVector<StringRef> splitWords(StringRef name) {
  SmallVector<StringRef> words;
  SplitString(name, words, separators);
  return words;
}

static StringRef dropNumber(StringRef word) { return word.rtrim("0123456789"); }

Checkpoint::File::~File() {
  if (descriptor >= 0)
    consumeError(errorCodeToError(fs::closeFile(descriptor)));
}

Error Checkpoint::File::read(uint64_t offset,
                             MutableArrayRef<char> bytes) const {
  while (!bytes.empty()) {
    Expected<size_t> count = fs::readNativeFileSlice(descriptor, bytes, offset);
    if (!count)
      return count.takeError();
    if (*count == 0)
      return createStringError("it was cut off while it was being read");
    bytes = bytes.drop_front(*count);
    offset += *count;
  }
  return Error::success();
}

Verdict<mlir::AsmResourceBlob> Checkpoint::Tensor::read() const {
  mlir::AsmResourceBlob blob =
      mlir::HeapAsmResourceBlob::allocate(size, cacheLineBytes);
  if (Error error = file->read(offset, blob.getMutableData()))
    return refuse("cannot read '{0}' from '{1}': {2}", name, file->path,
                  toString(std::move(error)));
  return std::move(blob);
}

Error Checkpoint::add(StringRef path) {
  File &file = files.emplace_back();
  file.path = path;
  fs::file_status status;
  if (std::error_code error = fs::status(path, status))
    return errorCodeToError(error);
  if (!fs::is_regular_file(status))
    return createStringError("it is not a regular file");
  if (Error error = fs::openNativeFileForRead(path).moveInto(file.descriptor))
    return error;
  auto stored = readSafetensorsHeader(
      status.getSize(), [&](uint64_t offset, MutableArrayRef<char> bytes) {
        return file.read(offset, bytes);
      });
  if (!stored)
    return stored.takeError();

  for (StoredTensor &entry : *stored) {
    const Tensor &tensor =
        tensors.emplace_back(Tensor{std::move(entry), &file});
    byName[tensor.name].push_back(&tensor);
    SmallVector<StringRef> words = splitWords(tensor.name);
    if (words.empty())
      continue;
    byWords[join(words, ".")].push_back(&tensor);
    if (words.size() > 1)
      firstWords.insert(words.front());
    if (StringRef last = dropNumber(words.back()); !last.empty())
      lastWords.insert(last);
  }
  return Error::success();
}

Verdict<std::unique_ptr<Checkpoint>>
Checkpoint::open(ArrayRef<std::string> paths) {
  auto checkpoint = std::make_unique<Checkpoint>();
  for (const std::string &path : paths)
    if (Error error = checkpoint->add(path))
      return refuse("cannot read '{0}': {1}", path, toString(std::move(error)));
  return std::move(checkpoint);
}

Verdict<const Checkpoint::Tensor *> Checkpoint::find(StringRef name) const {
  SmallVector<StringRef> words = splitWords(name);
  auto found = byName.lookup(name);
  if (found.empty())
    found = byWords.lookup(join(words, "."));
  if (found.empty() && !words.empty() &&
      is_contained(exporterPrefixes, words.front()))
    found = byWords.lookup(join(drop_begin(words), "."));
  if (found.size() > 1)
    return refuse("'{0}' could be '{1}' of '{2}' or '{3}' of '{4}'", name,
                  found[0]->name, found[0]->file->path, found[1]->name,
                  found[1]->file->path);
  return found.empty() ? nullptr : found.front();
}

bool Checkpoint::hasRelativeOf(StringRef name) const {
  SmallVector<StringRef> words = splitWords(name);
  if (words.size() > 1 && firstWords.contains(words.front()))
    return true;
  return !words.empty() && lastWords.contains(dropNumber(words.back()));
}

Refusal Checkpoint::refuseMissing(StringRef name) const {
  std::string place = files.size() == 1
                          ? "'" + files.front().path + "'"
                          : formatv("the {0} files", files.size()).str();
  Refusal refusal = refuse("there is no tensor '{0}' in {1}", name, place);
  constexpr unsigned maxEdits = 3;
  auto distance = [&](const Tensor &tensor) {
    return name.edit_distance(tensor.name, true, maxEdits);
  };
  auto nearest = min_element(tensors, [&](const Tensor &a, const Tensor &b) {
    return distance(a) < distance(b);
  });
  if (nearest != tensors.end() && distance(*nearest) <= maxEdits)
    refusal.reason += "; the nearest name is '" + nearest->name + "'";
  return refusal;
}

} // namespace tenon
