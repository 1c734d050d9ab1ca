// What a run found, as text or as JSON.

#ifndef TENON_TOOLS_RUN_REPORT_H
#define TENON_TOOLS_RUN_REPORT_H

#include "tenon/tools/arrays/Compare.h"

namespace tenon::tools {

struct Report {
  void printText(llvm::raw_ostream &os) const;
  void printJson(llvm::raw_ostream &os) const;

  struct Output {
    std::string name;
    Array value;
    /// How many elements to show.
    size_t limit;
  };

  /// One place that calls a kernel, with its totals in one run.
  struct Kernel {
    std::string function, kind, location;
    int64_t calls = 0;
    double seconds = 0, operations = 0;
  };
  /// The fastest of some runs.
  struct Profile {
    std::vector<Kernel> kernels;
    double seconds = 0;
    int64_t runs = 0;
  };

  struct Bisection {
    struct ScriptOp {
      std::string name, location;
    };
    /// The first step after which the outputs are known to be wrong.
    struct Culprit {
      /// An earlier step is suspect if what it leaves does not compile.
      int64_t step = 0, firstSuspect = 0;
      /// Its op, and then those that led to it.
      std::vector<ScriptOp> path;
      std::string diff;
    };

    int64_t steps = 0, checks = 0;
    std::optional<Culprit> culprit;
  };

  std::string function, cpu;
  std::vector<std::string> inputTypes, writtenFiles;
  std::vector<Output> outputs;
  int threads = 0;
  /// The first CPU of each core that was claimed for the threads.
  std::vector<int> cores;
  double compileSeconds = 0;

  /// A check leaves one of these two.
  std::optional<Agreement> agreement;
  std::string mismatch;
  std::optional<Bisection> bisection;

  /// The time of each benchmark run, in ascending order.
  std::vector<double> seconds;
  std::optional<double> operations;

  std::optional<Profile> profile;
};

} // namespace tenon::tools

#endif // TENON_TOOLS_RUN_REPORT_H
