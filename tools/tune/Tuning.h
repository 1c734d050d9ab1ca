// `tenon-run --tune`, from the job to the report.

#ifndef TENON_TOOLS_TUNE_TUNING_H
#define TENON_TOOLS_TUNE_TUNING_H

#include "tenon/tools/run/Job.h"
#include "tenon/tools/tune/TuneReport.h"

namespace tenon::tools {

struct Tuning {
  llvm::Expected<TuneReport> run(Job job) const;

  std::string file;
  double seconds;
  /// The most candidates to compile, for a script or for each kernel.
  unsigned trials;
  /// Whether the command line left the strategy to the tool.
  bool choosesStrategy;
};

} // namespace tenon::tools

#endif // TENON_TOOLS_TUNE_TUNING_H
