// One version of a function, compiled in a process of its own.

#ifndef TENON_TOOLS_TUNE_CANDIDATE_H
#define TENON_TOOLS_TUNE_CANDIDATE_H

#include "tenon/tools/arrays/Compare.h"
#include "tenon/tools/run/Compiler.h"
#include "tenon/tools/run/Jit.h"
#include "tenon/tools/run/Worker.h"

namespace tenon::tools {

/// What all the candidates of one run of the tool share.
struct Workshop {
  Compiler &compiler;
  Target target;
  Runtime runtime;
  Tolerance tolerance;
};

/// A function and the call of it that is to become faster.
struct Subject {
  mlir::OwningOpRef<mlir::ModuleOp> model;
  Prototype prototype;
  std::vector<Array> inputs;
  /// If there are none, the first candidate that runs gives them.
  std::optional<std::vector<Array>> expected = std::nullopt;
  /// A call that takes longer will never end.
  double patience = forever;
};

/// Sets the subject's expected outputs and its patience from plain loops.
llvm::Error runReference(const Workshop &workshop, Subject &subject);

/// Is called in the candidate's process, so it may change anything.
using Transform = llvm::function_ref<llvm::Error(mlir::ModuleOp)>;

/// Its stages come in this order, and none follows one that did not yield.
class Candidate {
public:
  static llvm::Expected<std::shared_ptr<Candidate>>
  start(const Workshop &workshop, const Subject &subject, Transform transform);

  /// Yields a digest of the transformed model.
  Worker::Reply transform(double patience, const Deadline *deadline);
  Worker::Reply compile(double patience, const Deadline *deadline);
  Worker::Reply run(double patience, const Deadline *deadline,
                    std::vector<Array> &outputs);
  /// Repeats the call for a moment. Gives the seconds of the fastest one, or
  /// nothing, now and ever after, with the cause in `lastReply`.
  std::optional<double> takeTurn(const Deadline *deadline = nullptr);

  Worker::Reply lastReply = {Worker::Reply::Yielded, ""};
  double buildSeconds = 0, firstRunSeconds = 0;

private:
  Worker::Reply step(double patience, const Deadline *deadline,
                     double &seconds);

  std::unique_ptr<Worker> worker;
};

/// How long to wait for what should take about `seconds`.
inline double getPatience(double seconds) { return 2 + 10 * seconds; }

} // namespace tenon::tools

#endif // TENON_TOOLS_TUNE_CANDIDATE_H
