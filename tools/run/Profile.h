// Times the calls of a model's kernels.

#ifndef TENON_TOOLS_RUN_PROFILE_H
#define TENON_TOOLS_RUN_PROFILE_H

#include "mlir/IR/BuiltinOps.h"
#include "tenon/tools/run/Report.h"

#include <mutex>

namespace tenon::tools {

/// A kernel is a function with the attribute `tenon.kernel`.
class Profiler {
public:
  /// Has each call of a kernel report to this object, by its address.
  llvm::Error instrument(mlir::ModuleOp model);

  /// Keeps the fastest of the runs. `run` returns the seconds that it took.
  double measure(llvm::function_ref<double()> run);

  Report::Profile takeFastest() { return std::move(fastest); }

private:
  static int64_t readClock();
  static void record(Profiler *profiler, int64_t site, int64_t start,
                     double operations);

  std::mutex mutex;
  /// One for each call in the model, with the totals of the current run.
  std::vector<Report::Kernel> sites;
  Report::Profile fastest;
};

} // namespace tenon::tools

#endif // TENON_TOOLS_RUN_PROFILE_H
