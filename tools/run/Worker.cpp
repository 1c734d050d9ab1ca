#include "tenon/tools/run/Worker.h"

#include "tenon/tools/arrays/Error.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/Signals.h"

#include <atomic>
#include <chrono>
#include <csignal>
#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

using llvm::Error;
using llvm::Expected;
using llvm::StringRef;
using llvm::sys::RetryAfterSignal;

namespace tenon::tools {

double readClock() {
  return std::chrono::duration<double>(
             std::chrono::steady_clock::now().time_since_epoch())
      .count();
}

static std::atomic<double> interruptedAt = 0;

static void onInterrupt(int) {
  // A program that passes a signal on may send it twice at once.
  constexpr double echoSeconds = 0.2;
  if (interruptedAt == 0) {
    interruptedAt = readClock();
  } else if (readClock() > interruptedAt + echoSeconds) {
    llvm::sys::RunInterruptHandlers(); // Removes temporary files.
    _exit(128 + SIGINT);
  }
}

void Deadline::catchInterrupts() { std::signal(SIGINT, onInterrupt); }
bool Deadline::wasInterrupted() { return interruptedAt != 0; }

namespace {

struct Header {
  uint64_t size;
  uint64_t isError;
};

} // namespace

static bool sendBytes(int socket, StringRef bytes) {
  while (!bytes.empty()) {
    ssize_t sent = RetryAfterSignal(-1, send, socket, bytes.data(),
                                    bytes.size(), MSG_NOSIGNAL);
    if (sent < 0)
      return false;
    bytes = bytes.drop_front(sent);
  }
  return true;
}

static bool receiveBytes(int socket, char *place, size_t size) {
  for (char *end = place + size; place < end;) {
    ssize_t got = RetryAfterSignal(-1, recv, socket, place, end - place, 0);
    if (got <= 0)
      return false;
    place += got;
  }
  return true;
}

[[noreturn]] static void serve(int socket,
                               llvm::function_ref<Error(Worker::Yield)> body) {
  auto wait = [&] {
    if (char request; !receiveBytes(socket, &request, 1))
      _exit(EXIT_SUCCESS);
  };
  auto reply = [&](StringRef text, bool isError) {
    Header header{text.size(), isError};
    sendBytes(socket, {reinterpret_cast<char *>(&header), sizeof header});
    sendBytes(socket, text);
  };
  wait();
  Error error = body([&](StringRef message) {
    reply(message, /*isError=*/false);
    wait();
  });
  reply(toString(std::move(error)), /*isError=*/true);
  _exit(EXIT_FAILURE);
}

Expected<std::unique_ptr<Worker>>
Worker::start(llvm::function_ref<Error(Yield)> body) {
  // If it is ignored, a dead child's number may go to another process.
  std::signal(SIGCHLD, SIG_DFL);
  auto fail = [] {
    return makeError("cannot start a process: {0}", llvm::sys::StrError());
  };
  std::unique_ptr<Worker> worker(new Worker);
  int ends[2];
  worker->log = memfd_create("log", MFD_CLOEXEC);
  if (worker->log < 0 ||
      socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
    return fail();
  worker->socket = ends[0];
  worker->process = fork();
  if (worker->process == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    std::signal(SIGINT, SIG_IGN);
    close(ends[0]);
    dup2(open("/dev/null", O_WRONLY | O_CLOEXEC), STDOUT_FILENO);
    dup2(worker->log, STDERR_FILENO);
    serve(ends[1], body);
  }
  close(ends[1]);
  if (worker->process < 0)
    return fail();
  return worker;
}

Worker::~Worker() {
  if (process > 0) {
    kill(process, SIGKILL);
    RetryAfterSignal(-1, waitpid, process, nullptr, 0);
  }
  close(socket);
  close(log);
}

/// The first one is the cause of the others.
std::string Worker::findLoggedError() const {
  std::string text(1 << 16, '\0');
  text.resize(std::max<ssize_t>(pread(log, text.data(), text.size(), 0), 0));
  for (StringRef line : llvm::split(text, '\n'))
    if (auto [place, message] = line.split("error: "); !message.empty())
      return ((place == "tenon-run: " ? "" : place) + message).str();
  return "";
}

Worker::Reply Worker::resume(double patience, const Deadline *deadline) {
  sendBytes(socket, "+");
  // Slices are counted, so that a time for which the job was stopped is not.
  constexpr int sliceMilliseconds = 20;
  pollfd ready{socket, POLLIN, 0};
  for (int64_t slices = 1; poll(&ready, 1, sliceMilliseconds) <= 0; ++slices) {
    if (deadline && deadline->hasPassed())
      return {Reply::Abandoned, ""};
    if (double(slices * sliceMilliseconds) / 1000 > patience)
      return {Reply::TimedOut,
              llvm::formatv("no end after {0:f1} s", patience)};
  }
  Header header;
  std::string text;
  bool isAlive =
      receiveBytes(socket, reinterpret_cast<char *>(&header), sizeof header);
  if (isAlive) {
    text.resize(header.size);
    isAlive = receiveBytes(socket, text.data(), text.size());
  }
  if (isAlive && !header.isError)
    return {Reply::Yielded, std::move(text)};
  if (std::string logged = findLoggedError(); !logged.empty())
    text = logged;
  else if (!isAlive)
    text = "its process ended";
  return {isAlive ? Reply::Failed : Reply::Crashed, text};
}

} // namespace tenon::tools
