// Passes a caller's arrays to a function, and hands over its results.

#include "tenon/capi/Runtime.h"
#include "tenon/capi/runtime/Format.h"
#include "tenon/capi/runtime/Guard.h"
#include "tenon/capi/runtime/LastError.h"
#include "tenon/capi/runtime/View.h"

#include <cstdlib>
#include <memory>
#include <new>
#include <string_view>

using namespace tenon::runtime;

namespace {

constexpr int64_t dynamic = INT64_MIN;
/// What `memref.get_global` gives as the allocation. Arguments get it too, so
/// it marks each result that is not the call's to give away.
constexpr int64_t borrowed = 0xdeadbeef;

/// The fields of a memref's descriptor. The strides follow the sizes.
enum Field { Allocated, Aligned, Offset, Sizes };

struct Free {
  void operator()(void *memory) const { std::free(memory); }
};
using Memory = std::unique_ptr<char, Free>;

/// An argument that the function can't use where it is.
struct Copy {
  int64_t position;
  View view;
  Memory memory;
  /// Of a memref: `memory` before the call, which shows what the call wrote.
  Memory snapshot;
};

class Call {
public:
  Call(const Function &function, const TenonArray *arguments)
      : function(function), signature(function.signature),
        arguments(arguments) {}

  bool run(TenonArray *results, int threads);

private:
  bool refuse(int64_t position, const std::string &reason) const {
    return setError("argument " + std::to_string(position) + " of @" +
                    signature.name + ": " + reason);
  }
  bool isOverwritten(int64_t position) const;
  void pass(int64_t position);
  bool writeBack(const Copy &copy) const;

  const Function &function;
  const TenonFunction &signature;
  const TenonArray *arguments;
  std::vector<View> given;
  std::vector<Copy> copies;
  std::vector<int64_t> words;
};

} // namespace

static Memory allocate(int64_t bytes, int64_t alignment = 1) {
  constexpr int64_t cacheLine = 64;
  void *memory = nullptr;
  if (posix_memalign(&memory, std::max(alignment, cacheLine), bytes + 1))
    throw std::bad_alloc();
  return Memory(static_cast<char *>(memory));
}

static int64_t countWords(const TenonPort &port) {
  return port.kind == TenonScalar ? (port.elementBytes + 7) / 8
                                  : Sizes + 2 * port.rank;
}

static std::string spell(const char *element, int64_t rank,
                         const int64_t *sizes) {
  std::string text;
  for (int64_t dim = 0; dim < rank; ++dim)
    text += (sizes[dim] == dynamic ? "?" : std::to_string(sizes[dim])) + "x";
  return text + element;
}

static bool acceptsElement(const TenonPort &port, std::string_view given) {
  std::string_view wanted = port.element;
  if (given == wanted)
    return true;
  if (given == "ui8" && port.elementBytes == 1 &&
      (wanted.front() == 'f' || wanted.back() == '4'))
    return true;
  if (wanted == "index")
    wanted = "i64";
  return given == wanted ||
         (wanted.front() == 'i' && !given.empty() && given.substr(1) == wanted);
}

static bool accepts(const TenonPort &port, const TenonArray &array) {
  return acceptsElement(port, array.element) &&
         std::equal(port.sizes, port.sizes + port.rank, array.sizes,
                    array.sizes + array.rank, [](int64_t wanted, int64_t size) {
                      return size >= 0 && (wanted == dynamic || wanted == size);
                    });
}

/// Strides that the type leaves open go outside those that it fixes.
static View layOut(const TenonPort &port, const View &given) {
  View view = given;
  int64_t extent = 1;
  for (bool isOpen : {false, true}) {
    for (int64_t dim = port.rank; dim--;) {
      if ((port.strides[dim] == dynamic) != isOpen)
        continue;
      int64_t stride = isOpen ? extent : port.strides[dim];
      view.strides[dim] = stride * port.elementBytes;
      extent += std::max<int64_t>(view.sizes[dim] - 1, 0) * std::abs(stride);
    }
  }
  return view;
}

/// Whether a tensor, which is a value, could change through a memref.
bool Call::isOverwritten(int64_t position) const {
  if (signature.arguments[position].kind != TenonTensor)
    return false;
  for (int64_t other = 0; other < signature.numArguments; ++other)
    if (signature.arguments[other].kind == TenonMemRef &&
        given[position].mayOverlap(given[other]))
      return true;
  return false;
}

void Call::pass(int64_t position) {
  const TenonPort &port = signature.arguments[position];
  const View &original = given[position];
  size_t start = words.size();
  words.resize(start + countWords(port));
  int64_t *fields = &words[start];
  if (port.kind == TenonScalar) {
    std::memcpy(fields, original.data, port.elementBytes);
    return;
  }

  View view = layOut(port, original);
  int64_t offset = port.offset == dynamic ? 0 : port.offset;
  int64_t skipped = offset * port.elementBytes;
  // A complex number is aligned as its parts are.
  int64_t alignment = std::max(
      function.alignment, port.elementBytes / (*port.element == 'c' ? 2 : 1));
  bool isMemRef = port.kind == TenonMemRef;
  if (!view.hasLayoutOf(original) ||
      (reinterpret_cast<intptr_t>(view.data) - skipped) % alignment ||
      (isMemRef && arguments[position].isReadOnly) || isOverwritten(position)) {
    auto [first, end] = view.getExtent();
    int64_t margin = (-first + alignment - 1) / alignment * alignment +
                     (skipped % alignment + alignment) % alignment;
    Memory memory = allocate(margin + end, alignment), snapshot;
    view.data = memory.get() + margin;
    copyElements(original, view);
    if (isMemRef) {
      snapshot = allocate(margin + end);
      std::memcpy(snapshot.get(), memory.get(), margin + end);
    }
    copies.push_back({position, view, std::move(memory), std::move(snapshot)});
  }

  fields[Allocated] = borrowed;
  fields[Aligned] = reinterpret_cast<intptr_t>(view.data) - skipped;
  fields[Offset] = offset;
  for (int64_t dim = 0; dim < port.rank; ++dim) {
    fields[Sizes + dim] = view.sizes[dim];
    fields[Sizes + port.rank + dim] = view.strides[dim] / port.elementBytes;
  }
}

/// Writes only what has changed, since another argument may share the rest.
bool Call::writeBack(const Copy &copy) const {
  if (!copy.snapshot)
    return true;
  const View &original = given[copy.position];
  const char *before =
      copy.snapshot.get() + (copy.view.data - copy.memory.get());
  bool isReadOnly = arguments[copy.position].isReadOnly, isChanged = false;
  forEachElement(copy.view, original, [&](int64_t from, int64_t to) {
    if (!std::memcmp(copy.view.data + from, before + from,
                     original.elementBytes))
      return;
    isChanged = true;
    if (!isReadOnly)
      std::memcpy(original.data + to, copy.view.data + from,
                  original.elementBytes);
  });
  return !(isChanged && isReadOnly) ||
         refuse(copy.position, "the function writes it, but it is read-only");
}

static View viewResult(const TenonPort &port, int64_t *fields) {
  if (port.kind == TenonScalar)
    return {reinterpret_cast<char *>(fields), port.elementBytes, 0, fields, {}};
  int64_t *sizes = fields + Sizes, *strides = sizes + port.rank;
  View view{reinterpret_cast<char *>(fields[Aligned]) +
                fields[Offset] * port.elementBytes,
            port.elementBytes, port.rank, sizes,
            std::vector<int64_t>(strides, strides + port.rank)};
  for (int64_t &stride : view.strides)
    stride *= port.elementBytes;
  return view;
}

/// A result may be a global, an argument, a view with gaps, or in the same
/// buffer as another. Then the caller gets a copy.
static bool takeResults(const TenonFunction &signature, int64_t *fields,
                        TenonArray *results) {
  std::vector<void *> seen;
  std::vector<Memory> copied;
  for (int64_t i = 0; i < signature.numResults; ++i) {
    const TenonPort &port = signature.results[i];
    View view = viewResult(port, fields);
    if (std::any_of(view.sizes, view.sizes + view.rank,
                    [](int64_t size) { return size < 0; }))
      return setError("result " + std::to_string(i) + " of @" + signature.name +
                      " has a negative size: " +
                      spell(port.element, view.rank, view.sizes));
    Memory memory;
    if (auto *buffer = reinterpret_cast<char *>(fields[Allocated]);
        port.kind != TenonScalar && fields[Allocated] != borrowed &&
        std::find(seen.begin(), seen.end(), buffer) == seen.end()) {
      seen.push_back(buffer);
      memory.reset(buffer);
    }
    View rows = viewRows(view.data, port.elementBytes, port.rank, view.sizes);
    if (!memory || !view.hasLayoutOf(rows)) {
      copied.push_back(
          std::exchange(memory, allocate(rows.getExtent().second)));
      rows.data = memory.get();
      copyElements(view, rows);
    }
    auto *sizes = new int64_t[port.rank];
    std::copy_n(view.sizes, port.rank, sizes);
    results[i] = {rows.data, port.element, port.rank,       sizes,
                  nullptr,   false,        memory.release()};
    fields += countWords(port);
  }
  return true;
}

bool Call::run(TenonArray *results, int threads) {
  given.reserve(signature.numArguments);
  for (int64_t i = 0; i < signature.numArguments; ++i) {
    const TenonPort &port = signature.arguments[i];
    const TenonArray &array = arguments[i];
    if (!accepts(port, array))
      return refuse(
          i, "expected " + spell(port.element, port.rank, port.sizes) +
                 ", but got " + spell(array.element, array.rank, array.sizes));
    given.push_back(viewRows(static_cast<char *>(array.data), port.elementBytes,
                             array.rank, array.sizes));
    if (array.strides)
      given.back().strides.assign(array.strides, array.strides + array.rank);
  }
  for (int64_t i = 0; i < signature.numArguments; ++i)
    pass(i);
  size_t firstResult = words.size();
  for (int64_t i = 0; i < signature.numResults; ++i)
    words.resize(words.size() + countWords(signature.results[i]));

  int64_t *returned = words.data() + firstResult;
  return callGuarded(function, words.data(), returned, threads) &&
         takeResults(signature, returned, results) &&
         std::all_of(copies.begin(), copies.end(),
                     [&](const Copy &copy) { return writeBack(copy); });
}

bool tenonCall(const TenonFunction *function, const TenonArray *arguments,
               int64_t numArguments, TenonArray *results, int threads) {
  constexpr int maxThreads = 1024;
  if (threads < 0 || threads > maxThreads)
    return setError("a call takes between 1 and " + std::to_string(maxThreads) +
                    " threads");
  if (numArguments != function->numArguments)
    return setError("@" + std::string(function->name) + " takes " +
                    std::to_string(function->numArguments) +
                    " argument(s), but got " + std::to_string(numArguments));
  std::fill_n(results, function->numResults, TenonArray{});
  try {
    if (Call(*reinterpret_cast<const Function *>(function), arguments)
            .run(results, threads))
      return true;
  } catch (const std::bad_alloc &) {
    setError("@" + std::string(function->name) + ": out of memory");
  }
  for (int64_t i = 0; i < function->numResults; ++i)
    tenonFreeResult(&results[i]);
  return false;
}

void tenonFreeResult(TenonArray *result) {
  std::free(result->allocation);
  delete[] result->sizes;
  *result = {};
}
