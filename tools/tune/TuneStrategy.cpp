// Searches the choices of a strategy, kernel by kernel.

#include "tenon/tools/arrays/Error.h"
#include "tenon/tools/run/HostCall.h"
#include "tenon/tools/tune/KernelSpaces.h"
#include "tenon/tools/tune/Kernels.h"
#include "tenon/tools/tune/Spec.h"
#include "tenon/tools/tune/Tuner.h"
#include "tenon/transform_ops/Strategies.h"

#include <numeric>

using namespace mlir;
using llvm::Error;
using llvm::Expected;

namespace tenon::tools {
namespace {

/// A colder kernel could not show a gain in the race of the whole model.
constexpr double leastShare = 0.01;
/// Some trials of the hottest kernels find more than one trial of each.
constexpr size_t leastKernelTrials = 10;
/// After so many points in a row that gave known code, little new is left.
constexpr size_t maxRepeats = 20;
constexpr int weighingTurns = 5, siftingRounds = 9;

class StrategyTuner {
public:
  StrategyTuner(Tuner &tuner, TunableStrategy strategy)
      : tuner(tuner), strategy(std::move(strategy)),
        searches(tuner.report.searches), whole(tuner.workshop, tuner.subject) {}

  Error run();

private:
  Spec getSpec() const;
  Error apply(const Spec &spec, Spec::Part part, ModuleOp model) const {
    return tuner.applyText(spec.print(part), "__transform_main", model);
  }
  Expected<std::unique_ptr<Probe>> startProbe(const Deadline *deadline) const;

  Error group();
  Error runDefault();
  Error weighKernels();
  Error searchKernels();
  Error searchKernel(size_t kernel, Subject &subject, double endOfShare);
  Error siftChoices();
  Error confirm();

  Tuner &tuner;
  TunableStrategy strategy;
  std::vector<SearchRecord> &searches;
  Contest whole;

  /// The subject, at the point of the strategy where choices are made.
  Subject grouped;
  std::vector<Kernel> kernels;
  std::vector<double> shares;
  /// The kernel of each search.
  std::vector<size_t> searched;
  /// Of the default. A model of one kernel needs none.
  std::unique_ptr<Probe> probe;
  double probeSeconds = 0;
  /// Of all searching.
  Deadline deadline;
};

} // namespace

Spec StrategyTuner::getSpec() const {
  Spec spec{strategy};
  for (const SearchRecord &search : searches)
    if (!search.chosen.empty())
      spec.entries.push_back({search.signature, search.chosen});
  return spec;
}

Expected<std::unique_ptr<Probe>>
StrategyTuner::startProbe(const Deadline *deadline) const {
  return Probe::start(
      tuner.workshop, grouped, kernels,
      [&](ModuleOp model) {
        return apply(getSpec(), Spec::FromChoices, model);
      },
      deadline);
}

Error StrategyTuner::group() {
  grouped = {tuner.subject.model->clone(), tuner.subject.prototype,
             tuner.subject.inputs};
  if (failed(preloadStrategies(grouped.model->getContext())))
    return makeError("cannot load the strategies");
  if (Error error = apply(getSpec(), Spec::BeforeChoices, *grouped.model))
    return error;
  kernels = findKernels(*grouped.model, strategy.hasLoopKernels);
  if (kernels.empty())
    return makeError("@{0} finds no kernel to tune in the model",
                     strategy.name);
  return Error::success();
}

Error StrategyTuner::runDefault() {
  Expected<Trial> trial = whole.enter(
      [&](ModuleOp model) { return apply(getSpec(), Spec::Whole, model); }, {});
  if (!trial)
    return trial.takeError();
  if (trial->outcome != Trial::Timed)
    return makeError("the untuned @{0}: {1}", strategy.name, trial->describe());
  grouped.expected = tuner.subject.expected;
  if (Error error = tuner.save(getSpec().print()))
    return error;
  Deadline::catchInterrupts();
  trial->isBest = false;
  tuner.log() << llvm::formatv("@{0}, with {1} distinct kernel(s): {2}\n",
                               strategy.name, kernels.size(),
                               trial->describe());
  return Error::success();
}

Error StrategyTuner::weighKernels() {
  shares.assign(kernels.size(), 1);
  if (kernels.size() == 1 && kernels[0].ops.size() == 1)
    return Error::success();
  double start = readClock();
  Deadline interrupt;
  if (Error error = startProbe(&interrupt).moveInto(probe); error || !probe)
    return error;
  shares.assign(kernels.size(), forever);
  for (int turn = 0; turn < weighingTurns; ++turn) {
    Expected<std::vector<double>> seconds = probe->takeTurn();
    if (!seconds)
      return seconds.takeError();
    for (auto [least, now] : llvm::zip(shares, *seconds))
      least = std::min(least, now);
  }
  double total = std::accumulate(shares.begin(), shares.end(), 0.0);
  for (double &share : shares)
    share /= total;
  probeSeconds = readClock() - start;
  return Error::success();
}

/// Fills in the last search.
Error StrategyTuner::searchKernel(size_t kernel, Subject &subject,
                                  double endOfShare) {
  SearchRecord &search = searches.back();
  Space space = getKernelSpace(StringRef(search.signature).split(':').first,
                               kernels[kernel].ops[0]);
  auto transform = [&](const Point &point, ModuleOp model) {
    Spec spec{strategy};
    if (point != space.getStart())
      spec.entries.push_back({search.signature, space.describe(point)});
    return apply(spec, Spec::FromChoices, model);
  };
  Contest contest(tuner.workshop, subject);
  if (Error error =
          contest.dropIdleAxes(space, deadline, transform).moveInto(space);
      error || deadline.hasPassed())
    return error;
  size_t repeats = 0;
  Contest::Limits limits{deadline, tuner.tuning.trials, tuner.seed + kernel};
  auto onTrial = [&](const Point &) -> Error {
    repeats = search.trials.back().wasCompiled ? 0 : repeats + 1;
    if (repeats == maxRepeats)
      limits.trials = 0;
    if (search.countCompiled() >= leastKernelTrials)
      limits.deadline.end = endOfShare;
    if (search.trials.back().isBest) {
      search.chosen = search.trials.back().choices;
      if (Error error = tuner.save(getSpec().print()))
        return error;
    }
    tuner.logLastTrial(search);
    return Error::success();
  };
  return contest.search(space, limits,
                        {transform, onTrial, /*needsStart=*/true}, search);
}

/// Each kernel gets its share of the time that the hotter ones left.
Error StrategyTuner::searchKernels() {
  auto order = llvm::to_vector(llvm::seq(kernels.size()));
  llvm::sort(order, [&](size_t a, size_t b) {
    return std::pair(-shares[a], a) < std::pair(-shares[b], b);
  });
  while (order.size() > 1 && shares[order.back()] < leastShare)
    order.pop_back();
  double sharesLeft = 0;
  for (size_t kernel : order)
    sharesLeft += shares[kernel];
  deadline.end =
      tuner.findEndOfSearch(whole.estimateConfirming() + 2 * probeSeconds);

  for (size_t kernel : order) {
    if (deadline.hasPassed())
      break;
    double now = readClock(), share = shares[kernel];
    double end = now + (deadline.end - now) * std::min(share / sharesLeft, 1.0);
    sharesLeft = std::max(sharesLeft - share, leastShare);
    SearchRecord &search = searches.emplace_back();
    searched.push_back(kernel);
    search.signature = kernels[kernel].signature;
    search.location = describeLocation(kernels[kernel].ops[0]->getLoc());
    search.share = share;
    tuner.log() << llvm::formatv("{0}, {1:p0} of the time, {2}\n",
                                 search.location, share, search.signature);
    // Alone, a kernel compiles sooner, and its time is not lost in the rest.
    if (std::optional<Subject> alone =
            probe ? probe->isolate(kernel, tuner.seed) : std::nullopt)
      if (Error error = searchKernel(kernel, *alone, end))
        return error;
    search.isAlone =
        !search.trials.empty() && search.trials[0].outcome == Trial::Timed;
    if (search.isAlone || deadline.hasPassed())
      continue;
    search.trials.clear();
    if (Error error = searchKernel(kernel, grouped, end))
      return error;
  }
  return Error::success();
}

/// Among the others, a kernel finds other data in the caches. Choices that gain
/// nothing there are dropped, so that they don't spoil the rest.
Error StrategyTuner::siftChoices() {
  if (getSpec().entries.size() < 2)
    return Error::success();
  tuner.log() << "timing the chosen kernels in the whole model\n";
  Expected<std::unique_ptr<Probe>> tuned = startProbe(nullptr);
  if (!tuned)
    return tuned.takeError();
  std::vector<Race> races(kernels.size());
  for (int round = 0; round < siftingRounds; ++round) {
    std::vector<double> before, after;
    if (Error error = probe->takeTurn().moveInto(before))
      return error;
    if (Error error = (*tuned)->takeTurn().moveInto(after))
      return error;
    for (auto [race, held, challenged] : llvm::zip(races, before, after))
      race.addRound(held, challenged);
  }
  for (auto [search, kernel] : llvm::zip(searches, searched))
    if (!races[kernel].isAhead())
      search.chosen.clear();
  return Error::success();
}

Error StrategyTuner::confirm() {
  if (getSpec().entries.empty())
    return Error::success();
  tuner.log() << "racing the tuned model against the default\n";
  Confirmation &confirmation = tuner.report.confirmation;
  if (Error error = whole
                        .confirm([&](ModuleOp model) {
                          return apply(getSpec(), Spec::Whole, model);
                        })
                        .moveInto(confirmation))
    return error;
  if (!confirmation.objection.empty())
    for (SearchRecord &search : searches)
      search.chosen.clear();
  return Error::success();
}

Error StrategyTuner::run() {
  for (auto stage :
       {&StrategyTuner::group, &StrategyTuner::runDefault,
        &StrategyTuner::weighKernels, &StrategyTuner::searchKernels,
        &StrategyTuner::siftChoices, &StrategyTuner::confirm})
    if (Error error = (this->*stage)())
      return error;
  return tuner.save(getSpec().print());
}

Error tuneStrategy(Tuner &tuner, StringRef name) {
  Expected<TunableStrategy> strategy = TunableStrategy::get(name);
  if (!strategy)
    return strategy.takeError();
  return StrategyTuner(tuner, *strategy).run();
}

} // namespace tenon::tools
