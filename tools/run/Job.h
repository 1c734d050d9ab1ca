// One invocation of tenon-run, from the model's file to the report.

#ifndef TENON_TOOLS_RUN_JOB_H
#define TENON_TOOLS_RUN_JOB_H

#include "tenon/tools/run/Report.h"
#include "tenon/transform_ops/layout/weights/BindWeights.h"

namespace tenon::tools {

/// The command line; `tenon-run --help` describes it.
struct Job {
  /// A failed check is in the report, and is not an error.
  llvm::Expected<Report> run() const;

  /// A shipped strategy, or a sequence in a script file.
  struct Step {
    std::string sequence;
    std::optional<std::string> script;
  };

  std::string model, function, targetTriple, targetCpu;
  std::vector<Step> steps;
  BindWeights::Options weights;
  std::vector<std::string> inputs, outputs, emitted, sharedLibraries;
  uint64_t seed;
  unsigned threads;
  bool check, bench, profile, remarks;
  Tolerance tolerance;
  double benchSeconds;
};

} // namespace tenon::tools

#endif // TENON_TOOLS_RUN_JOB_H
