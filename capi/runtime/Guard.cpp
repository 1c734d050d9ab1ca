#include "tenon/capi/runtime/Guard.h"

#include "tenon/capi/runtime/LastError.h"

#include <atomic>
#include <csetjmp>
#include <csignal>
#include <cstdarg>
#include <cstdio>
#include <memory>
#include <mutex>
#include <sched.h>
#include <string_view>

namespace tenon::runtime {
namespace {

/// What the threads of one call share.
struct CallState {
  int threads;
  std::atomic<bool> hasFailed = false;
  /// Written by the first thread that fails, maybe in a signal handler.
  char reason[1024];
};

/// A parallel region, or the part of a call outside any.
struct Team {
  CallState &call;
  RegionBody *body = nullptr;
  void *captures = nullptr;
  std::atomic<int32_t> waiting = 0;
  std::atomic<uint32_t> barriersPassed = 0;
};

/// Where a thread goes on once it has failed. The frames that it leaves are
/// those of compiled code, and have nothing to destroy.
struct Landing {
  Team &team;
  sigjmp_buf place;
};

/// Lets a handler run when the thread's own stack has overflowed.
class SignalStack {
public:
  SignalStack() {
    stack_t stack = {};
    if (sigaltstack(nullptr, &stack) || !(stack.ss_flags & SS_DISABLE))
      return;
    memory.reset(new char[size]);
    stack = {memory.get(), 0, size};
    sigaltstack(&stack, nullptr);
  }
  ~SignalStack() {
    stack_t stack = {}, none = {nullptr, SS_DISABLE, 0};
    if (memory && !sigaltstack(nullptr, &stack) && stack.ss_sp == memory.get())
      sigaltstack(&none, nullptr);
  }

private:
  static constexpr size_t size = 64 << 10;
  std::unique_ptr<char[]> memory;
};

struct Trap {
  int signal;
  const char *cause;
  struct sigaction hostAction = {};
};

} // namespace

static Trap traps[] = {
    {SIGSEGV, "invalid memory access, stack overflow or lack of memory"},
    {SIGBUS, "invalid memory access"},
    {SIGFPE, "integer division by zero or overflow"},
    {SIGILL, "trap, or an instruction that this CPU lacks"},
    {SIGTRAP, "trap"}};

static thread_local Landing *landing = nullptr;

template <typename Body>
static void runGuarded(Team &team, Body body) {
  static thread_local SignalStack signalStack;
  Landing here{team, {}};
  Landing *outer = landing;
  if (sigsetjmp(here.place, /*savemask=*/0) == 0) {
    landing = &here;
    body();
  }
  landing = outer;
}

static void leaveIfFailed() {
  if (landing->team.call.hasFailed)
    siglongjmp(landing->place, 1);
}

static void fail(const char *format, ...) {
  va_list values;
  va_start(values, format);
  CallState &call = landing->team.call;
  if (!call.hasFailed.exchange(true))
    std::vsnprintf(call.reason, sizeof call.reason, format, values);
  va_end(values);
  leaveIfFailed();
}

/// A thread can't jump out of OpenMP's frames, so each ends its part of the
/// region, and then the one that started it leaves.
static void runRegion(StartTeam *start, RegionBody *body, void *captures) {
  Team team{landing->team.call, body, captures};
  auto runMember = [](int32_t *thread, int32_t *bound, void *shared) {
    Team &team = *static_cast<Team *>(shared);
    runGuarded(team, [&] { team.body(thread, bound, team.captures); });
  };
  start(runMember, &team, team.call.threads);
  leaveIfFailed();
}

/// OpenMP's barrier would wait for ever for a thread that has failed.
static void waitForTeam(int32_t teamSize) {
  Team &team = landing->team;
  if (!team.body)
    return;
  uint32_t passed = team.barriersPassed;
  if (++team.waiting == teamSize) {
    team.waiting = 0;
    ++team.barriersPassed;
  }
  for (; team.barriersPassed == passed; sched_yield())
    leaveIfFailed();
}

static void onSignal(int number, siginfo_t *info, void *context) {
  for (const Trap &trap : traps) {
    if (trap.signal != number)
      continue;
    if (landing)
      fail("%s", trap.cause);
    const struct sigaction &host = trap.hostAction;
    if (host.sa_handler == SIG_DFL || host.sa_handler == SIG_IGN) {
      sigaction(number, &host, nullptr);
      raise(number);
    } else if (host.sa_flags & SA_SIGINFO) {
      host.sa_sigaction(number, info, context);
    } else {
      host.sa_handler(number);
    }
  }
}

Hooks getHooks() {
  static std::once_flag installed;
  std::call_once(installed, [] {
    struct sigaction action = {};
    action.sa_sigaction = onSignal;
    // The handler jumps away, so nothing would unblock the signal.
    action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER;
    for (Trap &trap : traps)
      sigaction(trap.signal, &action, &trap.hostAction);
  });
  return {fail, runRegion, waitForTeam};
}

bool callGuarded(const Function &function, const int64_t *arguments,
                 int64_t *results, int threads) {
  CallState call;
  call.threads = threads;
  Team team{call};
  runGuarded(team, [&] { function.entry(arguments, results); });
  if (!call.hasFailed)
    return true;

  // An entry check words a whole line, which names the function.
  constexpr std::string_view checkPrefix = "error: @";
  std::string reason = call.reason;
  reason.erase(reason.find_last_not_of('\n') + 1);
  if (reason.rfind(checkPrefix, 0) == 0)
    return setError(reason.replace(0, checkPrefix.size(), "@"));
  return setError("@" + std::string(function.signature.name) + ": " + reason);
}

} // namespace tenon::runtime
