// Compiles a model with a strategy or a script, and runs, checks, times or
// emits it. This file is the command line; run/Job.cpp does the work.

#include "tenon/tools/Tool.h"
#include "tenon/tools/arrays/Error.h"
#include "tenon/tools/run/Activity.h"
#include "tenon/tools/run/Job.h"
#include "tenon/tools/tune/Tuning.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/WithColor.h"

#include <climits>
#include <cmath>
#include <csignal>

using namespace llvm;
using namespace tenon::tools;

static constexpr StringLiteral overview =
    R"(compile an MLIR model with Tenon, and run it

  tenon-run model.mlir --check --bench
  tenon-run model.mlir --script mine.mlir --input @x.npy --output @y.npy
  tenon-run model.mlir --tune tuned.mlir --tune-time 60
  tenon-run model.mlir --emit libmodel.so
)";

namespace {

struct Options {
  Expected<Job> getJob() const;
  std::vector<Job::Step> getSteps() const;

  cl::opt<std::string> model{cl::Positional, cl::Required, cl::desc("MODEL")};

  cl::OptionCategory compiling{"Compiling"};
  cl::list<std::string> strategies{
      "strategy", cl::value_desc("name"), cl::cat(compiling),
      cl::desc("Apply a shipped strategy, or 'none' (default: tenon_cpu); "
               "may be repeated")};
  cl::opt<std::string> script{
      "script", cl::value_desc("file"), cl::cat(compiling),
      cl::desc("Apply a transform script, as text or bytecode")};
  cl::opt<std::string> entryPoint{
      "entry-point", cl::value_desc("name"), cl::init("__transform_main"),
      cl::cat(compiling),
      cl::desc("The script's sequence to apply (default: __transform_main)")};
  cl::list<std::string> weights{
      "weights", cl::value_desc("file"), cl::cat(compiling),
      cl::desc("Bind the model's weights from a .safetensors file; may be "
               "repeated")};
  cl::list<std::string> weightNames{
      "weight-name", cl::value_desc("from=to"), cl::cat(compiling),
      cl::desc("The tensor for a weight or an argument, as in arg1=fc.weight; "
               "may be repeated")};
  cl::list<std::string> plugins{
      "load-dialect-plugin", cl::value_desc("file"), cl::cat(compiling),
      cl::desc("Load a plugin's ops and dialects; may be repeated")};
  cl::opt<std::string> trace{
      "trace", cl::value_desc("folder"), cl::cat(compiling),
      cl::desc("Write the payload after each step, with its time")};
  cl::opt<bool> remarks{"remarks", cl::cat(compiling),
                        cl::desc("Say why each refused rewrite was refused")};
  cl::opt<std::string> function{"function", cl::value_desc("name"),
                                cl::cat(compiling),
                                cl::desc("The function to run or emit")};
  cl::list<std::string> emitted{
      "emit", cl::value_desc("file"), cl::cat(compiling),
      cl::desc("Write a .so or .o with its .h, or a .s, .ll, .mlir or .tenon; "
               "may be repeated")};
  cl::opt<std::string> targetTriple{
      "target-triple", cl::value_desc("triple"), cl::cat(compiling),
      cl::desc("The system to compile for (default: this one)")};
  cl::opt<std::string> targetCpu{
      "target-cpu", cl::value_desc("name"), cl::cat(compiling),
      cl::desc("The CPU to compile for (default: this one)")};
  cl::list<std::string> sharedLibraries{
      "shared-libs", cl::value_desc("file,..."), cl::CommaSeparated,
      cl::cat(compiling), cl::desc("Libraries that the model calls")};

  cl::OptionCategory running{"Executing"};
  cl::list<std::string> inputs{
      "input", cl::value_desc("value"), cl::cat(running),
      cl::desc("The next argument: 8x16 (random), 2xf32=1,2, 3.5, @x.npy, or "
               "_ (default)")};
  cl::list<std::string> outputs{
      "output", cl::value_desc("place"), cl::cat(running),
      cl::desc("Where the next output goes: @y.npy, - (print) or _ (nowhere)")};
  cl::opt<unsigned> seed{"seed", cl::cat(running),
                         cl::desc("The seed of random inputs (default: 0)")};
  cl::opt<unsigned> threads{
      "threads", cl::cat(running),
      cl::desc("The number of OpenMP threads (default: one per CPU)")};
  cl::opt<bool> check{
      "check", cl::cat(running),
      cl::desc("Compare the outputs with those of the untransformed model")};
  cl::opt<bool> bisect{
      "bisect", cl::cat(running),
      cl::desc("As --check, and find the step that makes the outputs differ")};
  cl::opt<double> relativeTolerance{
      "rtol", cl::cat(running),
      cl::desc("The relative tolerance of --check (default for f32: 1e-4)")};
  cl::opt<double> absoluteTolerance{
      "atol", cl::cat(running),
      cl::desc("Its absolute tolerance (default: rtol times the median "
               "magnitude)")};
  cl::opt<bool> bench{"bench", cl::cat(running),
                      cl::desc("Time the function, on pinned threads")};
  cl::opt<bool> profile{"profile", cl::cat(running),
                        cl::desc("Time each kernel, on pinned threads")};
  cl::opt<double> benchSeconds{
      "bench-time", cl::value_desc("seconds"), cl::init(0.5), cl::cat(running),
      cl::desc(
          "How long --bench and --profile repeat the function (default: 0.5)")};
  cl::opt<bool> json{"json", cl::cat(running),
                     cl::desc("Print the report as JSON")};

  cl::OptionCategory tuning{"Tuning"};
  cl::opt<std::string> tune{
      "tune", cl::value_desc("file"), cl::cat(tuning),
      cl::desc("Search the script's knobs, or the strategy's choices for each "
               "kernel, and write the fastest script")};
  cl::opt<double> tuneSeconds{"tune-time", cl::value_desc("seconds"),
                              cl::init(60), cl::cat(tuning),
                              cl::desc("How long --tune takes (default: 60)")};
  cl::opt<unsigned> tuneTrials{
      "tune-trials", cl::value_desc("count"), cl::init(UINT_MAX),
      cl::cat(tuning),
      cl::desc(
          "The most candidates to compile, for a script or for each kernel")};
};

} // namespace

/// Strategies and the script apply in the order of the command line.
std::vector<Job::Step> Options::getSteps() const {
  bool hasScript = script.getNumOccurrences();
  if (strategies.empty() && !hasScript)
    return {{"tenon_cpu", std::nullopt}};
  std::vector<Job::Step> steps;
  size_t beforeScript = 0;
  for (auto [i, name] : enumerate(strategies)) {
    if (name == "none")
      continue;
    steps.push_back({name, std::nullopt});
    beforeScript += strategies.getPosition(i) < script.getPosition();
  }
  if (hasScript)
    steps.insert(steps.begin() + beforeScript, {entryPoint, script.getValue()});
  return steps;
}

Expected<Job> Options::getJob() const {
  constexpr unsigned maxThreads = 1024;
  if (threads.getNumOccurrences() && (threads == 0 || threads > maxThreads))
    return makeError("--threads must be between 1 and {0}", maxThreads);
  for (auto *number :
       {&relativeTolerance, &absoluteTolerance, &benchSeconds, &tuneSeconds})
    if (!std::isfinite(number->getValue()) || *number < 0)
      return makeError("--{0} must be a number that is not negative",
                       number->ArgStr);
  if (script.getNumOccurrences() > 1)
    return makeError("--script can be given only once");
  const std::pair<const cl::Option *, const cl::Option *> needs[] = {
      {&entryPoint, &script},
      {std::addressof(weightNames), std::addressof(weights)},
      {&tuneSeconds, &tune},
      {&tuneTrials, &tune}};
  for (auto [option, needed] : needs)
    if (option->getNumOccurrences() && !needed->getNumOccurrences())
      return makeError("--{0} needs --{1}", option->ArgStr, needed->ArgStr);
  for (auto *tolerance : {&relativeTolerance, &absoluteTolerance})
    if (tolerance->getNumOccurrences() && !check && !bisect)
      return makeError("--{0} needs --check", tolerance->ArgStr);
  if (trace.getNumOccurrences() && (trace.empty() || bisect))
    return makeError("--trace needs a folder, and a run without --bisect");
  if (benchSeconds.getNumOccurrences() && !bench && !profile)
    return makeError("--bench-time needs --bench or --profile");
  if (tuneTrials == 0)
    return makeError("--tune-trials must be at least 1");
  for (const cl::Option *other : std::initializer_list<const cl::Option *>{
           std::addressof(emitted), std::addressof(outputs), &bench, &profile,
           &remarks, &bisect, &trace})
    if (tune.getNumOccurrences() && other->getNumOccurrences())
      return makeError(
          "--tune only writes a script; give that to --script, for --{0}",
          other->ArgStr);

  Job job;
  job.model = model;
  job.function = function;
  job.targetTriple = targetTriple;
  job.targetCpu = targetCpu;
  job.steps = getSteps();
  job.weights.files.assign(weights.begin(), weights.end());
  for (StringRef entry : weightNames) {
    auto [from, to] = entry.split('=');
    if (from.empty() || !entry.contains('='))
      return makeError("--weight-name takes FROM=TO, not '{0}'", entry);
    job.weights.names[from] = to;
  }
  job.inputs.assign(inputs.begin(), inputs.end());
  job.outputs.assign(outputs.begin(), outputs.end());
  job.emitted.assign(emitted.begin(), emitted.end());
  job.sharedLibraries.assign(sharedLibraries.begin(), sharedLibraries.end());
  job.seed = seed;
  job.threads = threads;
  job.plugins.assign(plugins.begin(), plugins.end());
  job.trace = trace;
  job.check = check || bisect;
  job.bisect = bisect;
  job.bench = bench;
  job.profile = profile;
  job.remarks = remarks;
  job.benchSeconds = benchSeconds;
  if (relativeTolerance.getNumOccurrences())
    job.tolerance.relative = relativeTolerance;
  if (absoluteTolerance.getNumOccurrences())
    job.tolerance.absolute = absoluteTolerance;
  return job;
}

template <typename ReportT>
static Error print(Expected<ReportT> &report, const Options &options) {
  if (!report)
    return report.takeError();
  options.json ? report->printJson(outs()) : report->printText(outs());
  outs().flush();
  if (std::error_code error = outs().error()) {
    outs().clear_error();
    return makeError("cannot write the report: {0}", error.message());
  }
  return Error::success();
}

static Error tune(const Job &job, const Options &options) {
  Expected<TuneReport> report =
      Tuning{options.tune, options.tuneSeconds, options.tuneTrials,
             /*choosesStrategy=*/options.strategies.empty()}
          .run(job);
  if (Error error = print(report, options))
    return error;
  // A shell stops its loop only for a program that the signal ended.
  if (report->wasInterrupted) {
    std::signal(SIGINT, SIG_DFL);
    std::raise(SIGINT);
  }
  return Error::success();
}

static Error run(const Options &options) {
  Expected<Job> job = options.getJob();
  if (job && options.tune.getNumOccurrences())
    return tune(*job, options);
  Expected<Report> report = job ? job->run() : job.takeError();
  if (Error error = print(report, options))
    return error;
  if (!report->mismatch.empty())
    return makeError("check failed: {0}", report->mismatch);
  return Error::success();
}

/// LLVM takes any word that starts with `@` for a file of more options, so
/// `--input @x.npy` becomes `--input=@x.npy`.
static std::vector<std::string> attachFileValues(ArrayRef<char *> words) {
  std::vector<std::string> attached;
  for (StringRef word : words) {
    StringRef previous = attached.empty() ? StringRef() : attached.back();
    if (word.starts_with("@") && previous.starts_with("-") &&
        !previous.contains('='))
      attached.back() += "=" + word.str();
    else
      attached.push_back(word.str());
  }
  return attached;
}

int main(int argc, char **argv) {
  InitLLVM init(argc, argv);
  Activity::installHandlers();
  prepareCommandLine("tenon-run");
  // libLLVM declares an option of this name for a tool of its own.
  if (cl::Option *taken = cl::getRegisteredOptions().lookup("threads"))
    taken->removeArgument();
  Options options;
  std::vector<std::string> words = attachFileValues({argv, argv + argc});
  std::vector<const char *> pointers;
  for (const std::string &word : words)
    pointers.push_back(word.c_str());
  cl::ParseCommandLineOptions(pointers.size(), pointers.data(), overview);

  Error error = run(options);
  if (!error)
    return EXIT_SUCCESS;
  WithColor::error(errs(), "tenon-run") << toString(std::move(error)) << "\n";
  return EXIT_FAILURE;
}
