#include "tenon/tools/tune/Tuning.h"

#include "mlir/Parser/Parser.h"
#include "tenon/tools/arrays/Error.h"
#include "tenon/tools/arrays/File.h"
#include "tenon/tools/tune/Tuner.h"
#include "tenon/transform_ops/Version.h"

using namespace mlir;
using llvm::Error;
using llvm::Expected;
using transform::NamedSequenceOp;

namespace tenon::tools {

Error Tuner::applyText(StringRef text, StringRef entry, ModuleOp model) const {
  OwningOpRef<ModuleOp> script =
      parseSourceString<ModuleOp>(text, model.getContext(), tuning.file);
  if (!script)
    return makeError("the tuned script is not valid MLIR");
  NamedSequenceOp found;
  script->walk([&](NamedSequenceOp sequence) {
    if (!found && !sequence.isExternal() && sequence.getName() == entry)
      found = sequence;
  });
  return workshop.compiler.apply(found, model);
}

Error Tuner::save(StringRef text) const {
  return writeFile(tuning.file,
                   [&](raw_ostream &os) { os << heading << text; });
}

raw_ostream &Tuner::log() const {
  return llvm::errs() << llvm::formatv("[{0,5:f1} s] ", readClock() - start);
}

void Tuner::logLastTrial(const SearchRecord &search) const {
  const Trial &trial = search.trials.back();
  log() << llvm::formatv(
      "{0}/{1:f0} {2}: {3}\n", search.trials.size(), search.points,
      trial.choices.empty() ? "default" : trial.choices, trial.describe());
}

double Tuner::findEndOfSearch(double reserved) const {
  return std::max(start + tuning.seconds - reserved,
                  readClock() + tuning.seconds / 2);
}

static bool hasTensors(ModuleOp model) {
  return model
      .walk([](Operation *op) {
        return llvm::any_of(op->getResultTypes(), llvm::IsaPred<TensorType>)
                   ? WalkResult::interrupt()
                   : WalkResult::advance();
      })
      .wasInterrupted();
}

static Error tune(Tuner &tuner, const Job &job,
                  ArrayRef<NamedSequenceOp> steps) {
  for (auto [step, sequence] : llvm::zip(job.steps, steps))
    if (step.script)
      return tuneScript(tuner, steps, sequence, *step.script);
  if (steps.size() != 1)
    return makeError("--tune takes one --strategy, or a --script");
  if (job.check)
    if (Error error = runReference(tuner.workshop, tuner.subject))
      return error;
  if (tuner.tuning.choosesStrategy && !hasTensors(*tuner.subject.model))
    return tuneStrategy(tuner, "tenon_loops");
  return tuneStrategy(tuner, NamedSequenceOp(steps[0]).getName());
}

Expected<TuneReport> Tuning::run(Job job) const {
  double start = readClock();
  if (file.empty() || file == "-")
    return makeError("--tune takes the name of a file to write");
  // Candidates are timed as by --bench.
  job.bench = true;
  TuneReport report;
  if (Error error = job.load([&](Job::Loaded loaded) -> Error {
        if (Error error = checkOutputPath(file, loaded.readFiles))
          return error;
        if (loaded.prototype.getOutputNames().empty())
          return makeError("@{0} has no result and no memref argument by which "
                           "to check candidates",
                           loaded.prototype.name);
        // Once, and not in each candidate's process.
        if (Error error =
                loaded.compiler.getStrategy("tenon_lower_to_llvm").takeError())
          return error;
        Tuner tuner{
            *this,
            {loaded.compiler, loaded.target, loaded.runtime, job.tolerance},
            {std::move(loaded.model), loaded.prototype,
             std::move(loaded.inputs)},
            job.seed,
            start,
            llvm::formatv("// Tuned by Tenon " TENON_VERSION
                          " on {0}, with {1} thread(s).\n\n",
                          loaded.report.cpu, loaded.report.threads)};
        Error error = tune(tuner, job, loaded.sequences);
        report = std::move(tuner.report);
        report.function = loaded.prototype.name;
        report.cpu = loaded.report.cpu;
        return error;
      }))
    return error;
  report.file = file;
  report.seconds = readClock() - start;
  report.wasInterrupted = Deadline::wasInterrupted();
  return report;
}

} // namespace tenon::tools
