#include "tenon/tools/tune/Contest.h"

#include "tenon/tools/arrays/Error.h"
#include "tenon/tools/tune/Search.h"

#include <set>

using namespace mlir;
using llvm::Error;
using llvm::Expected;

namespace tenon::tools {

using Reply = Worker::Reply;

constexpr size_t searchRounds = 9, leastFinalRounds = 7, mostFinalRounds = 31;
constexpr double finalRaceSeconds = 3, leastRoundSeconds = 0.025;
/// Before any candidate has shown how long compiling takes.
constexpr double firstBuildPatience = 600;
/// While no point has worked, so many are tried even if the time is up.
constexpr size_t leastAttempts = 8;

/// Returns whether the stage went well. If not, the trial says why.
static bool passes(const Reply &reply, Trial::Outcome onError, Trial &trial) {
  if (reply.status == Reply::Yielded)
    return true;
  trial.outcome = reply.status == Reply::Failed     ? onError
                  : reply.status == Reply::Crashed  ? Trial::Crashed
                  : reply.status == Reply::TimedOut ? Trial::TimedOut
                                                    : Trial::Abandoned;
  trial.reason = reply.text;
  return false;
}

void Contest::check(std::vector<Array> outputs, Trial &trial) {
  if (!subject.expected) {
    subject.expected = std::move(outputs);
    return;
  }
  for (auto [name, got, wanted] : llvm::zip(subject.prototype.getOutputNames(),
                                            outputs, *subject.expected))
    if (Error error = compare(got, wanted, workshop.tolerance).takeError()) {
      trial.outcome = Trial::Wrong;
      trial.reason = toString(withPlace(name, std::move(error)));
      return;
    }
}

Expected<std::shared_ptr<Candidate>> Contest::qualify(Transform transform,
                                                      const Deadline *deadline,
                                                      Trial &trial,
                                                      std::string *digest) {
  auto started = Candidate::start(workshop, subject, transform);
  if (!started)
    return started;
  Candidate &candidate = **started;
  // A plain version compiles far sooner than a good one.
  double patience =
      best ? getPatience(1 + std::max(first->buildSeconds, best->buildSeconds))
           : firstBuildPatience;
  Reply transformed = candidate.transform(patience, deadline);
  if (!passes(transformed, Trial::Refused, trial))
    return started;
  if (digest) {
    *digest = transformed.text;
    if (auto known = timesByDigest.find(*digest);
        known != timesByDigest.end()) {
      trial.outcome = Trial::Same;
      trial.seconds = known->second;
      return started;
    }
  }
  trial.wasCompiled = true;
  std::vector<Array> outputs;
  if (passes(candidate.compile(patience, deadline), Trial::Failed, trial) &&
      passes(candidate.run(best ? getPatience(best->firstRunSeconds)
                                : subject.patience,
                           deadline, outputs),
             Trial::Failed, trial))
    check(std::move(outputs), trial);
  return started;
}

/// They take turns at going first. Only the challenger's turn can be cut short,
/// since the holder is needed again. Returns whether both ran.
static bool runRound(Race &race, Candidate &holder, Candidate &challenger,
                     const Deadline *deadline) {
  std::optional<double> held, challenged;
  if (race.countRounds() % 2)
    held = holder.takeTurn();
  challenged = challenger.takeTurn(deadline);
  if (!held)
    held = holder.takeTurn();
  if (held && challenged)
    race.addRound(*held, *challenged);
  return held && challenged;
}

void Contest::challenge(const std::shared_ptr<Candidate> &candidate,
                        const Deadline *deadline, Trial &trial) {
  Race race;
  bool hasHolder = best != nullptr;
  while (hasHolder && race.countRounds() < searchRounds &&
         !(race.countRounds() && race.isLost()))
    hasHolder = runRound(race, *best, *candidate, deadline);
  double seconds = hasHolder ? bestSeconds * race.getRatio() : forever;
  for (int turn = 0; !hasHolder && turn < 3; ++turn)
    seconds = std::min(seconds, candidate->takeTurn().value_or(forever));
  if (!passes(candidate->lastReply, Trial::Failed, trial))
    return;
  trial.seconds = seconds;
  trial.isBest = !hasHolder || race.isAhead();
  if (trial.isBest) {
    best = candidate;
    bestSeconds = seconds;
  }
  if (!first) {
    first = candidate;
    firstSeconds = seconds;
  }
}

Expected<Trial> Contest::enter(Transform transform, const Deadline &deadline) {
  Trial trial;
  std::string digest;
  auto candidate = qualify(transform, &deadline, trial, &digest);
  if (!candidate)
    return candidate.takeError();
  if (trial.outcome == Trial::Timed)
    challenge(*candidate, &deadline, trial);
  if (trial.wasCompiled)
    timesByDigest[digest] = trial.seconds;
  return trial;
}

Error Contest::search(const Space &space, const Limits &limits,
                      const Client &client, SearchRecord &record) {
  Search search(space, limits.seed);
  record.points = space.countPoints();
  auto mayGoOn = [&] {
    if (!best && record.trials.size() < (client.needsStart ? 1 : leastAttempts))
      return !Deadline::wasInterrupted();
    return (best || !client.needsStart) && !limits.deadline.hasPassed() &&
           record.countCompiled() < limits.trials;
  };
  for (std::optional<Point> point; mayGoOn() && (point = search.propose());) {
    Expected<Trial> trial =
        enter([&](ModuleOp model) { return client.transform(*point, model); },
              best ? limits.deadline : Deadline());
    if (!trial)
      return trial.takeError();
    if (trial->outcome == Trial::Abandoned)
      break;
    search.record(*point, trial->seconds);
    trial->choices = space.describe(*point);
    record.trials.push_back(std::move(*trial));
    if (Error error = client.onTrial(*point))
      return error;
  }
  return Error::success();
}

Expected<Space>
Contest::dropIdleAxes(const Space &space, const Deadline &deadline,
                      function_ref<Error(const Point &, ModuleOp)> transform) {
  auto identify = [&](const Point &point) -> Expected<std::string> {
    auto candidate = Candidate::start(workshop, subject, [&](ModuleOp model) {
      return transform(point, model);
    });
    if (!candidate)
      return candidate.takeError();
    return (*candidate)->transform(firstBuildPatience, &deadline).text;
  };
  std::string usual, changed;
  if (Error error = identify(space.getStart()).moveInto(usual))
    return error;
  Space kept;
  for (auto [position, axis] : llvm::enumerate(space.axes)) {
    unsigned last = axis.options.size() - 1;
    for (unsigned option : std::set{1U, (last + 1) / 2, last}) {
      Point point = space.getStart();
      point[position] = option;
      if (Error error = identify(point).moveInto(changed))
        return error;
      if (changed != usual) {
        kept.axes.push_back(axis);
        break;
      }
    }
  }
  return kept;
}

size_t Contest::countFinalRounds() const {
  return std::clamp(size_t(finalRaceSeconds / (firstSeconds + bestSeconds)),
                    leastFinalRounds, mostFinalRounds);
}

double Contest::estimateConfirming() const {
  return first->buildSeconds + first->firstRunSeconds +
         double(countFinalRounds()) *
             std::max(firstSeconds + bestSeconds, leastRoundSeconds);
}

Expected<Confirmation> Contest::confirm(Transform winner) {
  Trial trial;
  auto candidate = qualify(winner, nullptr, trial, nullptr);
  if (!candidate)
    return candidate.takeError();
  Race race;
  while (trial.outcome == Trial::Timed &&
         race.countRounds() < countFinalRounds() &&
         runRound(race, *first, **candidate, nullptr))
    ;
  Confirmation result;
  if (trial.outcome != Trial::Timed ||
      !passes((*candidate)->lastReply, Trial::Failed, trial)) {
    result.objection = "the winner did not work again: " + trial.describe();
    return result;
  }
  // A default that stopped working can't be kept.
  if (race.countRounds() < countFinalRounds())
    return result;
  result.defaultSeconds = race.getHolderSeconds();
  result.tunedSeconds = result.defaultSeconds * race.getRatio();
  result.rounds = race.countRounds();
  if (!race.isProven())
    result.objection = "the winner's lead did not hold in the race";
  return result;
}

} // namespace tenon::tools
