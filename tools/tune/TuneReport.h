// What tuning tried and found, as text or as JSON.

#ifndef TENON_TOOLS_TUNE_TUNEREPORT_H
#define TENON_TOOLS_TUNE_TUNEREPORT_H

#include "llvm/Support/raw_ostream.h"

#include <optional>
#include <string>
#include <vector>

namespace tenon::tools {

struct Trial {
  enum Outcome {
    Timed,
    /// It gave the IR of an earlier trial.
    Same,
    Refused,
    /// It could not be compiled.
    Failed,
    Wrong,
    Crashed,
    TimedOut,
    /// The time for the search ran out. Such a trial is not recorded.
    Abandoned
  };
  /// The time or the outcome, with its reason.
  std::string describe() const;

  Outcome outcome = Timed;
  std::string choices, reason;
  /// Scaled to a machine as fast as it was for the first trial.
  std::optional<double> seconds;
  bool wasCompiled = false, isBest = false;
};

/// Of a script, or of one kernel.
struct SearchRecord {
  size_t countCompiled() const;

  std::string signature, location;
  /// Of the time of all the kernels.
  double share = 1;
  /// Whether the kernel was timed without the rest of the model.
  bool isAlone = false;
  double points = 0;
  std::vector<Trial> trials;
  /// The choices in the file, unless they are the default.
  std::string chosen;
};

/// The last race.
struct Confirmation {
  /// Why the winner is not kept, if it isn't.
  std::string objection;
  double defaultSeconds = 0, tunedSeconds = 0;
  size_t rounds = 0;
};

struct TuneReport {
  void printText(llvm::raw_ostream &os) const;
  void printJson(llvm::raw_ostream &os) const;

  std::string file, function, cpu;
  std::vector<SearchRecord> searches;
  Confirmation confirmation;
  double seconds = 0;
  bool wasInterrupted = false;
};

} // namespace tenon::tools

#endif // TENON_TOOLS_TUNE_TUNEREPORT_H
