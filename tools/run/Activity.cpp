#include "tenon/tools/run/Activity.h"

#include "llvm/Support/ErrorHandling.h"
#include "llvm/Support/Signals.h"

#include <atomic>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <unistd.h>

namespace tenon::tools {

static std::atomic<const char *> current = "starting or exiting";

static constexpr std::pair<int, const char *> causes[] = {
    {SIGSEGV, "invalid memory access or stack overflow"},
    {SIGBUS, "invalid memory access"},
    {SIGFPE, "integer division by zero or overflow"},
    {SIGILL, "trap, or an instruction that this CPU lacks"},
    {SIGTRAP, "trap"},
    {SIGABRT, "aborted"}};

[[noreturn]] static void stop(const char *cause) {
  // Every thread of a parallel loop may get here.
  static std::atomic_flag isStopping = ATOMIC_FLAG_INIT;
  while (isStopping.test_and_set())
    pause();
  for (const char *text :
       {"tenon-run: error: while ", current.load(), ": ", cause, "\n"})
    if (write(STDERR_FILENO, text, std::strlen(text)) < 0)
      break;
  llvm::sys::RunInterruptHandlers(); // Removes temporary files.
  _exit(EXIT_FAILURE);
}

static void onSignal(int number) {
  // A failed `cf.assert` prints its message to stdout, and then aborts.
  if (number == SIGABRT)
    std::fflush(stdout);
  for (auto [signal, cause] : causes)
    if (signal == number)
      stop(cause);
}

void Activity::installHandlers() {
  // LLVM installs its handlers on first use; make that now, so ours win. It
  // also sets up the stack on which they run.
  llvm::sys::SetInterruptFunction(nullptr);
  struct sigaction action = {};
  action.sa_handler = onSignal;
  action.sa_flags = SA_ONSTACK;
  for (auto [signal, cause] : causes)
    sigaction(signal, &action, nullptr);
  llvm::install_fatal_error_handler(
      [](void *, const char *reason, bool) { stop(reason); });
  llvm::install_bad_alloc_error_handler(
      [](void *, const char *, bool) { stop("out of memory"); });
}

Activity::Activity(const llvm::Twine &text)
    : description(text.str()), outer(current.exchange(description.c_str())) {}

Activity::~Activity() { current = outer; }

} // namespace tenon::tools
