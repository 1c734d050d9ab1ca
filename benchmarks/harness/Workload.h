#ifndef TENON_BENCHMARKS_HARNESS_WORKLOAD_H
#define TENON_BENCHMARKS_HARNESS_WORKLOAD_H

#include <cstdint>
#include <cstdlib>
#include <istream>
#include <memory>
#include <string>
#include <vector>

namespace tenon::bench {

/// A row-major array that starts on a page boundary.
template <typename T>
class Array {
public:
  explicit Array(std::vector<int64_t> sizes = {}) : shape(std::move(sizes)) {
    constexpr size_t page = 4096;
    storage.reset(static_cast<T *>(
        std::aligned_alloc(page, (size() * sizeof(T) / page + 1) * page)));
    if (!storage)
      throw std::bad_alloc();
  }

  int64_t size() const {
    int64_t product = 1;
    for (int64_t extent : shape)
      product *= extent;
    return product;
  }
  T *begin() const { return storage.get(); }
  T *end() const { return begin() + size(); }

  std::vector<int64_t> shape;

private:
  struct Free {
    void operator()(T *data) const { std::free(data); }
  };
  std::unique_ptr<T, Free> storage;
};

/// One way for a contender to run the workload. A contender may enter several.
struct Entry {
  std::string contender, engine, form, path;
};

/// What to time. All contenders read the same arguments and write one result.
struct Workload {
  std::string kind;
  double flops = 0;
  /// A model takes its indices first, then its other arguments.
  std::vector<Array<int64_t>> indices;
  std::vector<Array<float>> arguments, constants;
  Array<float> result;
  /// The ONNX file that defines a network's result. Empty for other models.
  std::string reference;

  std::vector<Entry> entries;
  std::vector<int> cpus;
  double seconds = 0;
  int minimumRounds = 0;

  int threads() const { return cpus.size(); }
};

/// Reads the lines that `race` in benchmarks/harness_driver.py writes.
Workload readWorkload(std::istream &input);

} // namespace tenon::bench

#endif // TENON_BENCHMARKS_HARNESS_WORKLOAD_H
