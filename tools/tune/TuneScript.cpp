// Searches the knobs of a user's script.

#include "tenon/tools/arrays/Error.h"
#include "tenon/tools/tune/Knobs.h"
#include "tenon/tools/tune/Tuner.h"
#include "tenon/transform_ops/utils/ScriptPaths.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace mlir;
using llvm::Error;
using llvm::Expected;
using transform::NamedSequenceOp;

namespace tenon::tools {

/// Tenon's ops look for files beside their script, so one that moves to another
/// folder must name them in full.
static void keepFilesInReach(Operation *script, StringRef from, StringRef to) {
  auto getFolder = [](StringRef file) {
    StringRef folder = llvm::sys::path::parent_path(file);
    return folder.empty() ? "." : folder;
  };
  if (llvm::sys::fs::equivalent(getFolder(from), getFolder(to)))
    return;
  script->walk([&](Operation *op) {
    if (!op->getName().getStringRef().starts_with("transform.tenon."))
      return;
    for (StringRef option : {"file", "files", "include_dirs", "profile"})
      if (Attribute names = op->getAttr(option))
        op->setAttr(option, names.replace([&](StringAttr name) {
          return StringAttr::get(op->getContext(),
                                 resolveBesideScript(op, name));
        }));
  });
}

Error tuneScript(Tuner &tuner, ArrayRef<NamedSequenceOp> steps,
                 NamedSequenceOp entry, StringRef path) {
  Operation *script = entry;
  while (script->getParentOp())
    script = script->getParentOp();
  Expected<Knobs> knobs = Knobs::find(script);
  if (!knobs)
    return knobs.takeError();
  const Space &space = knobs->getSpace();
  if (space.axes.empty())
    return makeError("'{0}' has no transform.tune.knob and no "
                     "transform.tune.alternatives; without --script, a "
                     "strategy is tuned",
                     path);
  keepFilesInReach(script, path, tuner.tuning.file);
  auto print = [&](const Point &point) {
    knobs->select(point);
    std::string text;
    llvm::raw_string_ostream os(text);
    script->print(os);
    return text;
  };
  auto applySteps = [&](ModuleOp model, function_ref<Error()> applyScript) {
    for (NamedSequenceOp step : steps)
      if (Error error = step == entry
                            ? applyScript()
                            : tuner.workshop.compiler.apply(step, model))
        return error;
    return Error(Error::success());
  };

  if (Error error = runReference(tuner.workshop, tuner.subject))
    return error;
  Deadline::catchInterrupts();
  Contest contest(tuner.workshop, tuner.subject);
  SearchRecord &search = tuner.report.searches.emplace_back();
  Contest::Limits limits{
      {tuner.findEndOfSearch(0)}, tuner.tuning.trials, tuner.seed};
  std::optional<Point> first, best;
  auto transform = [&](const Point &point, ModuleOp model) {
    knobs->select(point);
    return applySteps(
        model, [&] { return tuner.workshop.compiler.apply(entry, model); });
  };
  auto onTrial = [&](const Point &point) -> Error {
    if (search.trials.back().isBest) {
      best = point;
      if (!first) {
        first = point;
        limits.deadline.end =
            tuner.findEndOfSearch(contest.estimateConfirming());
      }
      if (Error error = tuner.save(print(point)))
        return error;
    }
    tuner.logLastTrial(search);
    return Error::success();
  };
  if (Error error = contest.search(
          space, limits, {transform, onTrial, /*needsStart=*/false}, search))
    return error;
  if (search.trials.empty())
    return makeError("interrupted before any point was tried");
  if (!best)
    return makeError("none of the {0} point(s) that were tried works; the "
                     "first, {1}: {2}",
                     search.trials.size(), search.trials[0].choices,
                     search.trials[0].describe());

  if (best != first) {
    tuner.log() << "racing the winner against " << space.describe(*first)
                << "\n";
    std::string text = print(*best);
    Confirmation &confirmation = tuner.report.confirmation;
    if (Error error = contest
                          .confirm([&](ModuleOp model) {
                            return applySteps(model, [&] {
                              return tuner.applyText(text, entry.getName(),
                                                     model);
                            });
                          })
                          .moveInto(confirmation))
      return error;
    if (!confirmation.objection.empty())
      best = first;
  }
  if (best != space.getStart())
    search.chosen = space.describe(*best);
  return tuner.save(print(*best));
}

} // namespace tenon::tools
