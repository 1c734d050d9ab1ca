// A model compiled to a shared library, called through MLIR's C interface.

#include "Engine.h"

#include <dlfcn.h>
#include <stdexcept>

namespace tenon::bench {
namespace {

/// A memref of rank four or less, as the C interface passes it.
struct Descriptor {
  void *allocated = nullptr, *aligned = nullptr;
  int64_t offset = 0;
  int64_t sizesThenStrides[8] = {};
};

template <typename T>
Descriptor describe(const Array<T> &array) {
  Descriptor descriptor{array.begin(), array.begin()};
  size_t rank = array.shape.size();
  int64_t stride = 1;
  for (size_t axis = rank; axis-- > 0; stride *= array.shape[axis]) {
    descriptor.sizesThenStrides[axis] = array.shape[axis];
    descriptor.sizesThenStrides[rank + axis] = stride;
  }
  return descriptor;
}

class Library : public ModelEngine {
public:
  Library(const Workload &workload, const Entry &entry)
      : ModelEngine(workload), returnsResult(entry.form == "returning") {
    void *library = dlopen(entry.path.c_str(), RTLD_NOW | RTLD_LOCAL);
    forward = library ? dlsym(library, "_mlir_ciface_forward") : nullptr;
    if (!forward)
      throw std::runtime_error(dlerror());
    if (returnsResult)
      descriptors.emplace_back();
    for (const Array<int64_t> &indices : workload.indices)
      descriptors.push_back(describe(indices));
    for (const Array<float> &argument : workload.arguments)
      descriptors.push_back(describe(argument));
    if (!returnsResult)
      descriptors.push_back(describe(workload.result));
  }

  void run() override {
    Descriptor *d = descriptors.data();
    // Freeing the previous result is part of what this form costs.
    if (returnsResult)
      std::free(d->allocated);
    switch (descriptors.size()) {
    case 2:
      return call(d, d + 1);
    case 3:
      return call(d, d + 1, d + 2);
    case 4:
      return call(d, d + 1, d + 2, d + 3);
    case 5:
      return call(d, d + 1, d + 2, d + 3, d + 4);
    default:
      throw std::runtime_error("no model takes this many arguments");
    }
  }

private:
  template <typename... Pointers>
  void call(Pointers... pointers) {
    reinterpret_cast<void (*)(Pointers...)>(forward)(pointers...);
  }

  const float *getResult() override {
    const Descriptor &result =
        returnsResult ? descriptors.front() : descriptors.back();
    return static_cast<const float *>(result.aligned) + result.offset;
  }

  bool returnsResult;
  void *forward;
  std::vector<Descriptor> descriptors;
};

} // namespace

std::unique_ptr<Engine> createLibrary(const Workload &workload,
                                      const Entry &entry) {
  return std::make_unique<Library>(workload, entry);
}

} // namespace tenon::bench
