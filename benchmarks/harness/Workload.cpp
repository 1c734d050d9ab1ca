#include "Workload.h"

#include <algorithm>
#include <fstream>
#include <iomanip>
#include <iterator>
#include <random>
#include <sstream>
#include <stdexcept>

namespace tenon::bench {

template <typename T>
static std::vector<T> readRest(std::istream &fields) {
  return {std::istream_iterator<T>(fields), std::istream_iterator<T>()};
}

static Array<float> readArgument(std::istream &fields, std::minstd_rand &seed) {
  float bound = 0;
  fields >> bound;
  Array<float> argument(readRest<int64_t>(fields));
  std::uniform_real_distribution<float> uniform(-bound, bound);
  std::generate(argument.begin(), argument.end(),
                [&] { return uniform(seed); });
  return argument;
}

static Array<int64_t> readIndices(std::istream &fields,
                                  std::minstd_rand &seed) {
  int64_t limit = 0;
  fields >> limit;
  Array<int64_t> indices(readRest<int64_t>(fields));
  std::uniform_int_distribution<int64_t> uniform(0, limit - 1);
  std::generate(indices.begin(), indices.end(), [&] { return uniform(seed); });
  return indices;
}

static Array<float> readConstant(std::istream &fields) {
  std::string path;
  fields >> std::quoted(path);
  Array<float> constant(readRest<int64_t>(fields));
  if (!std::ifstream(path, std::ios::binary)
           .read(reinterpret_cast<char *>(constant.begin()),
                 constant.size() * sizeof(float)))
    throw std::runtime_error("cannot read the weights in " + path);
  return constant;
}

Workload readWorkload(std::istream &input) {
  Workload workload;
  std::minstd_rand seed;
  for (std::string line, key; std::getline(input, line);) {
    std::istringstream fields(line);
    fields >> key;
    if (key == "model") {
      fields >> workload.kind >> workload.flops;
    } else if (key == "argument") {
      workload.arguments.push_back(readArgument(fields, seed));
    } else if (key == "indices") {
      workload.indices.push_back(readIndices(fields, seed));
    } else if (key == "reference") {
      fields >> std::quoted(workload.reference);
    } else if (key == "constant") {
      workload.constants.push_back(readConstant(fields));
    } else if (key == "result") {
      workload.result = Array<float>(readRest<int64_t>(fields));
    } else if (key == "cpus") {
      workload.cpus = readRest<int>(fields);
    } else if (key == "duration") {
      fields >> workload.seconds >> workload.minimumRounds;
    } else if (key == "entry") {
      Entry &entry = workload.entries.emplace_back();
      fields >> std::quoted(entry.contender) >> entry.engine >> entry.form >>
          std::quoted(entry.path);
    } else {
      throw std::runtime_error("cannot understand the line: " + line);
    }
  }
  if ((workload.arguments.empty() && workload.indices.empty()) ||
      workload.cpus.empty())
    throw std::runtime_error("the workload needs an argument and a CPU");
  return workload;
}

} // namespace tenon::bench
