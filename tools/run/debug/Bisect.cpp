#include "tenon/tools/run/debug/Bisect.h"

#include "mlir/IR/Verifier.h"
#include "tenon/tools/arrays/Error.h"
#include "tenon/tools/run/HostCall.h"
#include "tenon/tools/run/Worker.h"
#include "tenon/tools/run/debug/PayloadDiff.h"
#include "tenon/tools/run/debug/Steps.h"
#include "llvm/ADT/StringExtras.h"

#include <map>

using namespace mlir;
using llvm::Error;
using llvm::Expected;

namespace tenon::tools {
namespace {

/// Lists the steps that last.
struct StepLister : StepObserver {
  using StepObserver::StepObserver;

  void after(const Step &step) override { numbers.push_back(step.number); }
  void undone(size_t first) override {
    while (!numbers.empty() && numbers.back() >= first)
      numbers.pop_back();
  }

  std::vector<size_t> numbers;
};

/// Hands over the payload on both sides of one step.
class StepCatcher : public StepObserver {
public:
  using Use = function_ref<void(const Step &, ModuleOp, ModuleOp)>;

  StepCatcher(ModuleOp payload, size_t number, Use use)
      : StepObserver(payload), number(number), use(use) {}

private:
  void before(const Step &step) override {
    if (step.number == number)
      earlier = copyPayload();
  }
  void after(const Step &step) override {
    if (step.number == number)
      use(step, *earlier, *copyPayload());
  }

  size_t number;
  Use use;
  OwningOpRef<ModuleOp> earlier;
};

struct Outcome {
  enum Kind { Right, Wrong, Uncompilable };
  Kind kind;
  std::string reason;
};

/// A position is a count of steps taken: 0 is the input, and the last is the
/// result of the whole script.
class Search {
public:
  explicit Search(const Bisector &job) : job(job) {}

  Error run(Report &report);

private:
  Error listSteps();
  Expected<std::unique_ptr<Worker>> replay(
      size_t position,
      function_ref<void(const Step &, ModuleOp, ModuleOp, Worker::Yield)> use);
  Expected<Outcome> check(size_t position);
  std::optional<size_t> pickBetween(size_t right, size_t wrong) const;
  Error describe(size_t position, Report::Bisection::Culprit &culprit);

  const Bisector &job;
  std::vector<int64_t> steps;
  std::map<size_t, Outcome> outcomes;
};

} // namespace

Error Search::listSteps() {
  auto worker = Worker::start([&](Worker::Yield yield) {
    StepLister lister(job.payload);
    Error error = job.transform();
    if (!error)
      yield(llvm::formatv("{0:$[ ]}", llvm::iterator_range(lister.numbers))
                .str());
    return error;
  });
  if (!worker)
    return worker.takeError();
  Worker::Reply reply = (*worker)->resume(forever);
  if (reply.status != Worker::Reply::Yielded) {
    // Again, so that it says why, or names the step that crashes.
    StepLister lister(job.payload);
    Error error = job.transform();
    return error ? std::move(error) : llvm::createStringError(reply.text);
  }
  for (StringRef rest = reply.text; !rest.empty(); rest = rest.ltrim())
    rest.consumeInteger(10, steps.emplace_back());
  return Error::success();
}

Expected<std::unique_ptr<Worker>> Search::replay(
    size_t position,
    function_ref<void(const Step &, ModuleOp, ModuleOp, Worker::Yield)> use) {
  return Worker::start([&](Worker::Yield yield) {
    auto useStep = [&](const Step &step, ModuleOp before, ModuleOp after) {
      use(step, before, after, yield);
    };
    StepCatcher catcher(job.payload, steps[position - 1], useStep);
    Error error = job.transform();
    return error ? std::move(error)
                 : makeError("the script does not take the same steps twice");
  });
}

Expected<Outcome> Search::check(size_t position) {
  // Each message is a reason, or empty if all is well.
  auto compileAndRun = [&](ModuleOp payload, Worker::Yield yield) {
    std::string cause;
    ScopedDiagnosticHandler keepFirst(
        payload.getContext(), [&](Diagnostic &said) {
          if (cause.empty() && said.getSeverity() == DiagnosticSeverity::Error)
            cause = describeLocation(said.getLocation()) + ": " + said.str();
        });
    std::string failure = failed(verify(payload))
                              ? "the IR is invalid"
                              : toString(job.compile(payload));
    yield(failure.empty() || cause.empty() ? failure : failure + ": " + cause);
    Expected<std::string> mismatch = job.check();
    yield(mismatch ? *mismatch : toString(mismatch.takeError()));
  };
  auto worker =
      position == 0 || position == steps.size()
          ? Worker::start([&](Worker::Yield yield) {
              Error error = position ? job.transform() : Error::success();
              if (!error)
                compileAndRun(job.payload, yield);
              return error;
            })
          : replay(position,
                   [&](const Step &, ModuleOp, ModuleOp after,
                       Worker::Yield yield) { compileAndRun(after, yield); });
  if (!worker)
    return worker.takeError();
  Outcome outcome{Outcome::Uncompilable, (*worker)->resume(forever).text};
  if (outcome.reason.empty()) {
    outcome.reason = (*worker)->resume(job.patience).text;
    outcome.kind = outcome.reason.empty() ? Outcome::Right : Outcome::Wrong;
  }
  return outcomes[position] = outcome;
}

/// The middle of the longest stretch that is unchecked. Only a payload that
/// does not compile leaves more than one stretch.
std::optional<size_t> Search::pickBetween(size_t right, size_t wrong) const {
  size_t start = right, longest = 1;
  std::optional<size_t> middle;
  for (auto known = outcomes.upper_bound(right); start < wrong; ++known) {
    if (known->first - start > longest) {
      longest = known->first - start;
      middle = start + longest / 2;
    }
    start = known->first;
  }
  return middle;
}

Error Search::describe(size_t position, Report::Bisection::Culprit &culprit) {
  auto worker = replay(position, [](const Step &step, ModuleOp before,
                                    ModuleOp after, Worker::Yield yield) {
    SmallVector<Operation *> path(step.callers);
    path.push_back(step.op);
    for (Operation *op : llvm::reverse(path)) {
      yield(op->getName().getStringRef());
      yield(describeLocation(op->getLoc()));
    }
    yield("");
    yield(diffPayloads(before, after));
  });
  if (!worker)
    return worker.takeError();
  std::string failure;
  auto receive = [&] {
    if (!failure.empty())
      return std::string();
    Worker::Reply reply = (*worker)->resume(forever);
    if (reply.status != Worker::Reply::Yielded)
      std::swap(failure, reply.text);
    return reply.text;
  };
  for (std::string op = receive(); !op.empty(); op = receive())
    culprit.path.push_back({op, receive()});
  culprit.diff = receive();
  culprit.step = steps[position - 1];
  return failure.empty() ? Error::success() : llvm::createStringError(failure);
}

Error Search::run(Report &report) {
  if (Error error = listSteps())
    return error;
  size_t right = 0, wrong = steps.size();
  Expected<Outcome> last = check(wrong);
  if (!last)
    return last.takeError();
  // If the result compiles, a payload on the way that doesn't tells nothing.
  auto isBad = [&](const Outcome &outcome) {
    return outcome.kind == Outcome::Wrong ||
           (outcome.kind == Outcome::Uncompilable &&
            last->kind == Outcome::Uncompilable);
  };
  if (last->kind == Outcome::Right)
    wrong = 0;
  while (std::optional<size_t> middle = pickBetween(right, wrong)) {
    Expected<Outcome> outcome = check(*middle);
    if (!outcome)
      return outcome.takeError();
    if (isBad(*outcome))
      wrong = *middle;
    else if (outcome->kind == Outcome::Right)
      right = *middle;
  }
  if (right == 0 && wrong > 0) {
    Expected<Outcome> first = check(0);
    if (!first)
      return first.takeError();
    if (isBad(*first))
      wrong = 0;
  }

  Report::Bisection &found = report.bisection.emplace();
  found.steps = steps.empty() ? 0 : steps.back();
  found.checks = static_cast<int64_t>(outcomes.size());
  if (last->kind == Outcome::Right)
    return Error::success();
  report.mismatch = outcomes[wrong].reason;
  if (wrong == 0)
    return Error::success();
  Report::Bisection::Culprit &culprit = found.culprit.emplace();
  culprit.firstSuspect = steps[right];
  return describe(wrong, culprit);
}

Error Bisector::run(Report &report) const { return Search(*this).run(report); }

} // namespace tenon::tools
