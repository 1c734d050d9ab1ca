// Finds the fastest correct version of one subject.

#ifndef TENON_TOOLS_TUNE_CONTEST_H
#define TENON_TOOLS_TUNE_CONTEST_H

#include "tenon/tools/tune/Candidate.h"
#include "tenon/tools/tune/Race.h"
#include "tenon/tools/tune/Space.h"
#include "tenon/tools/tune/TuneReport.h"
#include "llvm/ADT/StringMap.h"

namespace tenon::tools {

class Contest {
public:
  Contest(const Workshop &workshop, Subject &subject)
      : workshop(workshop), subject(subject) {}

  /// The client may change them as the search goes.
  struct Limits {
    Deadline deadline;
    /// Of candidates that are compiled.
    unsigned trials;
    uint64_t seed;
  };
  struct Client {
    llvm::function_ref<llvm::Error(const Point &, mlir::ModuleOp)> transform;
    /// Hears of each point, once its trial is the last of the record.
    llvm::function_ref<llvm::Error(const Point &)> onTrial;
    /// Whether the search ends if its start does not work.
    bool needsStart;
  };
  llvm::Error search(const Space &space, const Limits &limits,
                     const Client &client, SearchRecord &record);

  /// Leaves out the axes that change nothing in the IR, when each alone takes
  /// its second, middle or last option. They must have no conditions.
  llvm::Expected<Space> dropIdleAxes(
      const Space &space, const Deadline &deadline,
      llvm::function_ref<llvm::Error(const Point &, mlir::ModuleOp)> transform);

  /// Compiles and checks a candidate, and races it against the best so far.
  llvm::Expected<Trial> enter(Transform transform, const Deadline &deadline);

  /// Compiles and checks the winner anew, and races it against the first
  /// candidate that worked. Unless it clearly wins, the outcome says why.
  llvm::Expected<Confirmation> confirm(Transform winner);

  /// The seconds that `confirm` will take.
  double estimateConfirming() const;

private:
  /// Leaves the trial's outcome `Timed` if the candidate is fit for a race.
  llvm::Expected<std::shared_ptr<Candidate>> qualify(Transform transform,
                                                     const Deadline *deadline,
                                                     Trial &trial,
                                                     std::string *digest);
  void check(std::vector<Array> outputs, Trial &trial);
  void challenge(const std::shared_ptr<Candidate> &candidate,
                 const Deadline *deadline, Trial &trial);
  size_t countFinalRounds() const;

  const Workshop &workshop;
  Subject &subject;
  std::shared_ptr<Candidate> first, best;
  double firstSeconds = 0, bestSeconds = 0;
  /// The time of each transformed model, if it has one.
  llvm::StringMap<std::optional<double>> timesByDigest;
};

} // namespace tenon::tools

#endif // TENON_TOOLS_TUNE_CONTEST_H
