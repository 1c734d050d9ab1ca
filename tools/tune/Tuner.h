// What tuning a script and tuning a strategy have in common.

#ifndef TENON_TOOLS_TUNE_TUNER_H
#define TENON_TOOLS_TUNE_TUNER_H

#include "tenon/tools/tune/Contest.h"
#include "tenon/tools/tune/Tuning.h"

namespace tenon::tools {

struct Tuner {
  /// Parses a script, and applies its sequence `entry`.
  llvm::Error applyText(llvm::StringRef text, llvm::StringRef entry,
                        mlir::ModuleOp model) const;
  llvm::Error save(llvm::StringRef text) const;

  /// Starts a line of progress.
  llvm::raw_ostream &log() const;
  void logLastTrial(const SearchRecord &search) const;

  /// The time at which searching ends, if `reserved` seconds of work follow it.
  /// However slow the rest is, the search gets half of the time.
  double findEndOfSearch(double reserved) const;

  const Tuning &tuning;
  Workshop workshop;
  Subject subject;
  uint64_t seed;
  double start;
  /// A comment that says where the choices come from.
  std::string heading;
  TuneReport report = {};
};

/// `script` is one of the `steps`.
llvm::Error tuneScript(Tuner &tuner,
                       llvm::ArrayRef<mlir::transform::NamedSequenceOp> steps,
                       mlir::transform::NamedSequenceOp script,
                       llvm::StringRef path);

llvm::Error tuneStrategy(Tuner &tuner, llvm::StringRef name);

} // namespace tenon::tools

#endif // TENON_TOOLS_TUNE_TUNER_H
