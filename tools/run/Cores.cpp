#include "tenon/tools/run/Cores.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/WithColor.h"

#include <cstdlib>
#include <fcntl.h>
#include <fstream>
#include <map>
#include <sched.h>
#include <sys/file.h>
#include <unistd.h>

using llvm::StringRef;
using llvm::sys::Process;

namespace tenon::tools {

static std::string getFolder(int cpu) {
  return "/sys/devices/system/cpu/cpu" + std::to_string(cpu);
}

/// The CPUs that this process may use, by the first CPU of their core.
static std::map<int, std::vector<int>> findCores() {
  std::map<int, std::vector<int>> cores;
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed))
    return cores;
  for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
    if (!CPU_ISSET(cpu, &allowed))
      continue;
    int first = cpu;
    std::ifstream(getFolder(cpu) + "/topology/thread_siblings_list") >> first;
    cores[first].push_back(cpu);
  }
  return cores;
}

/// Any user can lock the core's folder, and the kernel lets go of the lock
/// however the process ends. Returns what holds it, or -1.
static int claim(int core) {
  int folder = open(getFolder(core).c_str(), O_RDONLY | O_CLOEXEC);
  if (folder < 0 || flock(folder, LOCK_EX | LOCK_NB) == 0)
    return folder;
  close(folder);
  return -1;
}

std::vector<int> pinToFreeCores() {
  if (StringRef(Process::GetEnv("OMP_PROC_BIND").value_or(""))
          .equals_insensitive("false") ||
      Process::GetEnv("KMP_AFFINITY") || Process::GetEnv("GOMP_CPU_AFFINITY"))
    return {};
  if (Process::GetEnv("OMP_PLACES")) {
    setenv("OMP_PROC_BIND", "close", /*replace=*/0);
    return {};
  }

  std::map<int, std::vector<int>> cores = findCores();
  size_t needed = 0;
  std::string threads = Process::GetEnv("OMP_NUM_THREADS").value_or("");
  if (StringRef(threads).consumeInteger(10, needed) || needed == 0 ||
      needed > cores.size())
    needed = cores.size();
  std::vector<int> claimed, locks;
  std::vector<std::string> places;
  for (const auto &[core, cpus] : cores) {
    int lock = claimed.size() < needed ? claim(core) : -1;
    if (lock < 0)
      continue;
    locks.push_back(lock);
    claimed.push_back(core);
    places.push_back(
        "{" + llvm::formatv("{0:$[,]}", llvm::iterator_range(cpus)).str() +
        "}");
  }
  if (claimed.empty() || claimed.size() < needed) {
    llvm::for_each(locks, close);
    llvm::WithColor::warning(llvm::errs(), "tenon-run")
        << "the threads are not pinned, since " << claimed.size() << " of the "
        << needed << " core(s) that they need are free; another run may be "
        << "timing code\n";
    return {};
  }
  setenv("OMP_PROC_BIND", "close", /*replace=*/0);
  setenv("OMP_PLACES", llvm::join(places, ",").c_str(), /*replace=*/1);
  return claimed;
}

} // namespace tenon::tools
