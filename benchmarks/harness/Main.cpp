// Times the contenders on the one workload that standard input describes, in
// turns, and prints a line of tab-separated fields for each form of each.

#include "Engine.h"
#include "Threads.h"

#include <algorithm>
#include <iostream>
#include <limits>
#include <map>
#include <random>

using namespace tenon::bench;

namespace {

struct Runner {
  Entry entry;
  std::unique_ptr<Engine> engine;
  /// The fastest call of each turn, in seconds.
  std::vector<double> turns;
  double error = 0;
  bool retired = false;

  double getBest() const {
    return *std::min_element(turns.begin(), turns.end());
  }
};

} // namespace

static std::unique_ptr<Engine> createEngine(const Workload &workload,
                                            const Entry &entry) {
  static const std::map<std::string, decltype(&createLibrary)> factories = {
      {"library", createLibrary},
      {"onnxruntime", createOnnxRuntime},
      {"openblas", createOpenBlas},
      {"openvino", createOpenVino},
      {"peak", createFmaPeak}};
  return factories.at(entry.engine)(workload, entry);
}

/// Calls back to back, so that caches and thread pools are warm for most calls.
/// Calls too long for that to matter get fewer repeats.
static double timeFastestCall(Engine &engine) {
  constexpr int enoughCalls = 5;
  constexpr double shortestTurn = 0.02, longestTurn = 0.08;
  double fastest = std::numeric_limits<double>::infinity();
  Stopwatch turn;
  for (int calls = 0;
       turn.getSeconds() < (calls < enoughCalls ? longestTurn : shortestTurn);
       ++calls) {
    Stopwatch call;
    engine.run();
    fastest = std::min(fastest, call.getSeconds());
  }
  return fastest;
}

static void takeTurn(Runner &runner, const Workload &workload,
                     const Array<double> &expected) {
  // No one may pass the check on what the previous contender left.
  std::fill(workload.result.begin(), workload.result.end(),
            std::numeric_limits<float>::quiet_NaN());
  waitForWorkersToSleep();
  pinThreads(workload.cpus);
  runner.turns.push_back(timeFastestCall(*runner.engine));
  runner.error = std::max(runner.error, runner.engine->getError(expected));
}

/// Stops timing each form that takes over `margin` times as long as another of
/// the same contender.
static void retireSlowForms(std::vector<Runner> &runners, double margin) {
  for (Runner &runner : runners)
    for (const Runner &rival : runners)
      if (rival.entry.contender == runner.entry.contender &&
          rival.getBest() * margin < runner.getBest())
        runner.retired = true;
}

static std::vector<Runner> race(const Workload &workload) {
  // Thread pools size themselves by the CPUs that they see when they start, so
  // every engine makes its first call before any thread is pinned.
  confineTo(workload.cpus);
  Array<double> expected = workload.reference.empty()
                               ? computeReference(workload)
                               : runReferenceFile(workload);
  std::vector<Runner> runners;
  for (const Entry &entry : workload.entries) {
    runners.push_back({entry, createEngine(workload, entry), {}});
    runners.back().engine->run();
  }

  std::minstd_rand seed;
  Stopwatch total;
  for (int round = 0;
       round < workload.minimumRounds || total.getSeconds() < workload.seconds;
       ++round) {
    if (round >= 2)
      retireSlowForms(runners, round < 4 ? 1.15 : 1);
    std::shuffle(runners.begin(), runners.end(), seed);
    for (Runner &runner : runners)
      if (!runner.retired)
        takeTurn(runner, workload, expected);
  }
  return runners;
}

int main() {
  try {
    Workload workload = readWorkload(std::cin);
    for (const Runner &runner : race(workload)) {
      std::cout << runner.entry.contender << '\t' << runner.entry.form << '\t'
                << runner.engine->getVersion() << '\t'
                << runner.engine->getFlops() << '\t' << runner.error;
      for (double seconds : runner.turns)
        std::cout << '\t' << seconds;
      std::cout << std::endl;
    }
  } catch (const std::exception &error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
