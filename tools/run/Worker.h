// Runs code that may crash or hang, in a copy of this process.

#ifndef TENON_TOOLS_RUN_WORKER_H
#define TENON_TOOLS_RUN_WORKER_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Error.h"

#include <limits>
#include <memory>
#include <string>

namespace tenon::tools {

inline constexpr double forever = std::numeric_limits<double>::infinity();

/// Seconds since some moment.
double readClock();

/// A time on that clock, or the first Ctrl-C if that comes sooner.
struct Deadline {
  bool hasPassed() const { return wasInterrupted() || readClock() >= end; }

  /// From now on, only a second Ctrl-C ends the process.
  static void catchInterrupts();
  static bool wasInterrupted();

  double end = forever;
};

/// A coroutine in a child process. It sees this process's memory as it was at
/// the start, and nothing that it changes or prints shows here.
class Worker {
public:
  /// Hands over a message, and returns when the worker is resumed.
  using Yield = llvm::function_ref<void(llvm::StringRef)>;

  struct Reply {
    enum Status { Yielded, Failed, Crashed, TimedOut, Abandoned };
    Status status;
    /// The message, or else the cause in one line.
    std::string text;
  };

  /// `body` waits for the first `resume`.
  static llvm::Expected<std::unique_ptr<Worker>>
  start(llvm::function_ref<llvm::Error(Yield)> body);
  ~Worker();

  /// Runs the body to its next yield, for at most `patience` seconds. After any
  /// other reply, the worker is of no more use.
  Reply resume(double patience, const Deadline *deadline = nullptr);

private:
  Worker() = default;
  std::string findLoggedError() const;

  int process = 0, socket = -1, log = -1;
};

} // namespace tenon::tools

#endif // TENON_TOOLS_RUN_WORKER_H
