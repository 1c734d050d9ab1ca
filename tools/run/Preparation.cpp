#include "tenon/tools/run/Preparation.h"

#include "mlir/IR/Builders.h"
#include "tenon/tools/arrays/Error.h"
#include "tenon/tools/arrays/File.h"
#include "tenon/tools/arrays/Input.h"
#include "tenon/tools/run/Activity.h"
#include "tenon/tools/run/Loadable.h"
#include "tenon/tools/run/Shapes.h"
#include "tenon/tools/run/debug/Trace.h"
#include "llvm/Support/FileSystem.h"

using namespace mlir;
using llvm::Error;
using llvm::Expected;

namespace tenon::tools {

constexpr StringLiteral lowerTosa = "tenon_lower_tosa";

Preparation::Preparation(const Job &job)
    : job(job), runsAsIs((job.emitted.empty() && !job.profile) || job.check ||
                         job.bench || !job.outputs.empty()),
      runs(runsAsIs || job.profile) {}

Error Preparation::prepare() {
  const std::pair<bool, Error (Preparation::*)()> stages[] = {
      {true, &Preparation::readTarget},
      {true, &Preparation::checkPaths},
      {true, &Preparation::load},
      {true, &Preparation::chooseEmittedTarget},
      {runs, &Preparation::makeInputs},
      {runs, &Preparation::checkShapes},
      {runs, &Preparation::loadRuntime}};
  for (auto [isWanted, stage] : stages)
    if (isWanted)
      if (Error error = (this->*stage)())
        return error;
  return Error::success();
}

Job::Loaded Preparation::handOver() {
  return {compiler, std::move(model), sequences, prototype, std::move(inputs),
          target,   runtime,          read,      report};
}

Error Preparation::readTarget() {
  if (Error error =
          Target::get(job.targetTriple, job.targetCpu).moveInto(target))
    return error;
  if (runs && !target.isNative())
    return makeError("code for '{0}' cannot run here; use --emit alone",
                     job.targetTriple);
  return Error::success();
}

/// A model's own target decides the tuning and the emitted code, unless the
/// command line names one. It doesn't keep the model from running here.
Error Preparation::chooseEmittedTarget() {
  if (!job.targetTriple.empty() || !job.targetCpu.empty())
    target.annotate(*model);
  if (Error error = Target::find(*model).moveInto(emittedTarget))
    return error;
  report.cpu = (runs ? target : emittedTarget).getProcessor().cpu;
  for (const Artifact &artifact : artifacts)
    if (artifact.isLinked() && !emittedTarget.isNative())
      return makeError("cannot link '{0}' for another machine; emit an object",
                       artifact.path);
  return Error::success();
}

Error Preparation::checkPaths() {
  read = {job.model};
  llvm::append_range(read, job.weights.files);
  llvm::append_range(read, job.plugins);
  SmallVector<std::string> written;
  for (const Job::Step &step : job.steps)
    read.push_back(step.script.value_or(""));
  for (const std::string &library : job.sharedLibraries) {
    SmallString<128> path;
    if (std::error_code error = llvm::sys::fs::real_path(library, path))
      return makeError("cannot load '{0}': {1}", library, error.message());
    libraries.emplace_back(path);
    read.push_back(library);
  }
  for (StringRef output : job.outputs) {
    if (output.starts_with("@") && output.ends_with(".npy"))
      written.push_back(output.drop_front().str());
    else if (output != "-" && output != "_")
      return makeError("--output takes @FILE.npy, - or _, not '{0}'", output);
  }
  for (const std::string &path : job.emitted) {
    Expected<Artifact> artifact = Artifact::get(path);
    if (!artifact)
      return artifact.takeError();
    written.append({path, artifact->getHeaderPath()});
    if (artifact->kind == Artifact::TransformedIR)
      irPaths.push_back(path);
    else
      artifacts.push_back(*artifact);
  }
  llvm::erase(written, "");
  for (const std::string &path : written)
    if (Error error = checkOutputPath(path, read))
      return error;
  report.writtenFiles.assign(written.begin(), written.end());
  return job.trace.empty() ? Error::success() : prepareTrace(job.trace, read);
}

Error Preparation::load() {
  for (const std::string &path : job.plugins)
    if (Error error = compiler.loadPlugin(path))
      return error;
  if (Error error = compiler.loadModel(job.model).moveInto(model))
    return error;
  if (!job.weights.files.empty())
    if (Error error = bindWeights(*model, job.weights))
      return error;
  if (Error error = findFunctions(*model, job.function).moveInto(functions))
    return error;
  for (FunctionOpInterface function : functions) {
    function.setPublic();
    for (const Artifact &artifact : artifacts)
      if (artifact.kind == Artifact::Loadable)
        protectTensorArguments(function);
    if (!job.emitted.empty())
      function->setAttr("llvm.emit_c_interface",
                        Builder(function).getUnitAttr());
    if (!artifacts.empty())
      if (Error error =
              Prototype::get(function).moveInto(exported.emplace_back()))
        return error;
  }
  for (const Job::Step &step : job.steps) {
    auto sequence = step.script
                        ? compiler.loadScript(*step.script, step.sequence)
                        : compiler.getStrategy(step.sequence);
    if (!sequence)
      return sequence.takeError();
    sequences.push_back(*sequence);
  }
  return Error::success();
}

Error Preparation::makeInputs() {
  Activity activity("making the inputs");
  Expected<FunctionOpInterface> function = pickFunction(functions);
  if (!function)
    return function.takeError();
  if (Error error = Prototype::get(*function).moveInto(prototype))
    return error;
  report.function = prototype.name;
  outputNames = prototype.getOutputNames();
  if (job.inputs.size() > prototype.arguments.size())
    return makeError("@{0} takes {1} argument(s), but got {2} --input",
                     prototype.name, prototype.arguments.size(),
                     job.inputs.size());
  if (job.outputs.size() > outputNames.size())
    return makeError("@{0} has {1} output(s), but got {2} --output",
                     prototype.name, outputNames.size(), job.outputs.size());
  if (job.check && outputNames.empty())
    return makeError("@{0} has no result and no memref argument to check",
                     prototype.name);

  for (auto [i, port] : llvm::enumerate(prototype.arguments)) {
    StringRef text = i < job.inputs.size() ? StringRef(job.inputs[i]) : "_";
    Expected<InputSpec> spec = InputSpec::parse(text, port.type);
    Expected<Array> input =
        spec ? spec->make((job.seed << 20) + i) : spec.takeError();
    if (!input)
      return withPlace("argument " + Twine(i) + " of @" + prototype.name,
                       input.takeError());
    report.inputTypes.push_back(input->getType().str());
    inputs.push_back(std::move(*input));
  }
  return Error::success();
}

Error Preparation::checkShapes() {
  Activity activity("following the shapes of the inputs");
  OwningOpRef<ModuleOp> copy = model->clone();
  {
    // A script may yet replace the TOSA ops that can't be lowered.
    ScopedDiagnosticHandler quiet(copy->getContext(), [](Diagnostic &) {});
    llvm::consumeError(compiler.applyStrategy(lowerTosa, *copy));
  }
  auto traced = copy->lookupSymbol<FunctionOpInterface>(prototype.name);
  return traceShapes(traced, inputs).moveInto(report.operations);
}

Error Preparation::loadRuntime() {
  if (Error error = Runtime::load(libraries, job.threads,
                                  /*pinThreads=*/job.bench || job.profile)
                        .moveInto(runtime))
    return error;
  report.threads = runtime.getNumThreads();
  report.cores = runtime.cores;
  return Error::success();
}

} // namespace tenon::tools
