#include "tenon/tools/run/Job.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "tenon/tools/arrays/Error.h"
#include "tenon/tools/arrays/File.h"
#include "tenon/tools/arrays/Npy.h"
#include "tenon/tools/reference/Reference.h"
#include "tenon/tools/run/Activity.h"
#include "tenon/tools/run/Call.h"
#include "tenon/tools/run/Compiler.h"
#include "tenon/tools/run/Emit.h"
#include "tenon/tools/run/NarrowIntegers.h"
#include "tenon/tools/run/Preparation.h"
#include "tenon/tools/run/Profile.h"
#include "tenon/tools/run/Worker.h"
#include "tenon/tools/run/debug/Bisect.h"
#include "tenon/tools/run/debug/Steps.h"
#include "tenon/tools/run/debug/Trace.h"
#include "tenon/transform_ops/cpu/lowering/abi/RecordEqualSizes.h"
#include "tenon/transform_ops/cpu/narrow/DotInstructions.h"
#include "llvm/Support/WithColor.h"

#include <chrono>

using namespace mlir;
using llvm::Error;
using llvm::Expected;

namespace tenon::tools {
namespace {

constexpr StringLiteral lowerToLLVM = "tenon_lower_to_llvm";

bool isExternal(SymbolOpInterface symbol) {
  if (auto global = dyn_cast<memref::GlobalOp>(*symbol))
    return global.isExternal();
  if (auto global = dyn_cast<LLVM::GlobalOp>(*symbol))
    return !global.getValue() && !global.getInitializerBlock();
  auto function = dyn_cast<FunctionOpInterface>(*symbol);
  return function && function.isExternal();
}

/// Once a script has tiled an op, nothing shows which sizes it needs equal.
void recordEqualSizes(ArrayRef<FunctionOpInterface> functions) {
  RecordEqualSizes rule;
  IRRewriter rewriter(functions.front()->getContext());
  Produced produced;
  for (FunctionOpInterface function : functions)
    if (auto plan = rule.analyze(function, {}); !plan.isRefused())
      rule.commit(*plan, rewriter, produced);
}

/// The second half of a job, from compiling on.
class Stages : Preparation {
public:
  using Preparation::Preparation;

  Expected<Report> run() {
    if (Error error = prepare())
      return error;
    const std::pair<bool, Error (Stages::*)()> stages[] = {
        {job.bisect, &Stages::bisect},
        {true, &Stages::compile},
        {job.check && !job.bisect, &Stages::runReference},
        {runsAsIs, &Stages::runModel},
        {job.check, &Stages::check},
        {!job.emitted.empty(), &Stages::emit},
        {runsAsIs, &Stages::deliverOutputs},
        {job.bench, &Stages::bench},
        {job.profile, &Stages::profile}};
    for (auto [isWanted, stage] : stages)
      if (isWanted && report.mismatch.empty())
        if (Error error = (this->*stage)())
          return error;
    return std::move(report);
  }

private:
  Expected<std::vector<Array>> callOnce(const CompiledFunction &function,
                                        StringRef version) {
    Activity activity("running the " + version + " @" + prototype.name);
    auto call = Call::prepare(function, inputs);
    if (!call)
      return call.takeError();
    return (*call)->run();
  }

  Error runReference() {
    Activity activity("lowering the reference for --check");
    extendNarrowIntegers(*original, target.getProcessor().triple);
    if (Error error = lowerReference(*original, [&](StringRef name) {
          return compiler.applyStrategy(name, *original);
        }))
      return withPlace("the reference for --check", std::move(error));
    auto reference = CompiledFunction::compile(
        *original, prototype, target, runtime, CompiledFunction::Reference);
    if (!reference)
      return reference.takeError();
    return callOnce(*reference, "untransformed").moveInto(expected);
  }

  Error lower(ModuleOp transformed, CompiledFunction *jitted) {
    if (jitted)
      cpu::emulateMissingDots(transformed, target.getProcessor());
    if (Error error = compiler.applyStrategy(lowerToLLVM, transformed))
      return error;
    if (!jitted)
      return Error::success();
    return CompiledFunction::compile(transformed, prototype, target, runtime,
                                     CompiledFunction::Optimized)
        .moveInto(*jitted);
  }

  Error applySteps() {
    for (auto [step, sequence] : llvm::zip_equal(job.steps, sequences)) {
      OwningOpRef<ModuleOp> before = step.script ? model->clone() : nullptr;
      if (Error error = compiler.apply(sequence, *model))
        return error;
      // A script whose match is mistyped would pass any check.
      if (before && isSamePayload(*before, *model))
        llvm::WithColor::warning(llvm::errs(), "tenon-run")
            << "'" << *step.script << "' changed nothing; --trace shows which "
            << "steps had no target, and --remarks what was refused\n";
    }
    return Error::success();
  }

  /// If the outputs are right, the job goes on as a check.
  Error bisect() {
    original = model->clone();
    double start = readClock();
    if (Error error = runReference())
      return error;
    double patience = 5 + 10 * (readClock() - start);
    const llvm::Triple &triple = emittedTarget.getProcessor().triple;
    extendNarrowIntegers(*model, triple);
    auto compilePayload = [&](ModuleOp payload) {
      extendNarrowIntegers(payload, triple);
      return lower(payload, &compiled);
    };
    auto checkOutputs = [&]() -> Expected<std::string> {
      Error error = runModel();
      if (error || (error = check()))
        return error;
      return report.mismatch;
    };
    return Bisector{*model, [&] { return applySteps(); }, compilePayload,
                    checkOutputs, patience}
        .run(report);
  }

  Error compile() {
    if (job.check)
      original = model->clone();
    auto start = std::chrono::steady_clock::now();
    if (job.remarks)
      if (Error error = compiler.enableRemarks())
        return error;
    if (!artifacts.empty())
      recordEqualSizes(functions);
    // A strategy may drop the signs of types, and add external functions.
    const llvm::Triple &triple = emittedTarget.getProcessor().triple;
    if (runs || !artifacts.empty())
      extendNarrowIntegers(*model, triple);
    if (Error error = job.trace.empty() ? applySteps()
                                        : trace(job.trace, *model,
                                                [&] { return applySteps(); }))
      return error;
    // Written now, since it is what explains a failure further on.
    for (const std::string &path : irPaths)
      if (Error error =
              writeFile(path, [&](raw_ostream &os) { model->print(os); }))
        return error;

    for (auto symbol : model->getOps<SymbolOpInterface>())
      if (isExternal(symbol))
        externals.push_back(symbol.getName().str());
    extendNarrowIntegers(*model, triple);
    if (job.profile) {
      OwningOpRef<ModuleOp> copy = model->clone();
      if (Error error = profiler.instrument(*copy))
        return error;
      if (Error error = lower(*copy, &profiled))
        return error;
    }
    // The emitted code keeps the instructions that this machine lacks.
    bool runsCopy =
        runsAsIs && !artifacts.empty() &&
        emittedTarget.getProcessor().cpu != target.getProcessor().cpu;
    if (runsCopy)
      if (Error error =
              lower(*OwningOpRef<ModuleOp>(model->clone()), &compiled))
        return error;
    if (runsAsIs || !artifacts.empty())
      if (Error error =
              lower(*model, runsAsIs && !runsCopy ? &compiled : nullptr))
        return error;
    report.compileSeconds =
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start)
            .count();
    return Error::success();
  }

  Error runModel() {
    Error error = callOnce(compiled, "compiled").moveInto(actual);
    // What the model printed comes before the report.
    std::fflush(stdout);
    return error;
  }

  Error check() {
    Agreement total;
    for (auto [name, got, wanted] : llvm::zip(outputNames, actual, expected)) {
      Expected<Agreement> agreement = compare(got, wanted, job.tolerance);
      if (!agreement) {
        report.mismatch = toString(withPlace(name, agreement.takeError()));
        return Error::success();
      }
      total.numElements += agreement->numElements;
      total.maxError = std::max(total.maxError, agreement->maxError);
      if (agreement->numNonFinite)
        llvm::WithColor::warning(llvm::errs(), "tenon-run")
            << name << ": " << agreement->numNonFinite << " of "
            << agreement->numElements
            << " elements are NaN or infinite in the reference too\n";
    }
    report.agreement = total;
    return Error::success();
  }

  Error emit() {
    if (artifacts.empty())
      return Error::success();
    return Emission{*model, exported, emittedTarget, libraries, externals}
        .write(artifacts);
  }

  Error deliverOutputs() {
    constexpr size_t previewSize = 64;
    if (job.outputs.empty() && !job.check && !job.bench && !job.profile)
      for (auto [name, value] : llvm::zip(outputNames, actual))
        report.outputs.push_back({name, std::move(value), previewSize});
    for (size_t i = 0; i < job.outputs.size(); ++i) {
      StringRef where = job.outputs[i];
      if (where == "-")
        report.outputs.push_back({outputNames[i], actual[i], SIZE_MAX});
      else if (where.consume_front("@"))
        if (Error error = writeFile(
                where, [&](raw_ostream &os) { writeNpy(actual[i], os); }))
          return error;
    }
    return Error::success();
  }

  /// Returns the seconds that each run took, in ascending order.
  std::vector<double> repeat(function_ref<double()> run) {
    constexpr size_t minRuns = 3, maxRuns = 1000000;
    Activity activity("timing @" + prototype.name);
    std::vector<double> seconds;
    for (double total = 0;
         seconds.size() < minRuns ||
         (total < job.benchSeconds && seconds.size() < maxRuns);)
      total += seconds.emplace_back(run());
    llvm::sort(seconds);
    return seconds;
  }

  Error bench() {
    auto call = Call::prepare(compiled, inputs);
    if (!call)
      return call.takeError();
    report.seconds = repeat([&] { return (*call)->time(); });
    return Error::success();
  }

  Error profile() {
    auto call = Call::prepare(profiled, inputs);
    if (!call)
      return call.takeError();
    repeat([&] { return profiler.measure([&] { return (*call)->time(); }); });
    report.profile = profiler.takeFastest();
    return Error::success();
  }

  SmallVector<std::string> externals;
  OwningOpRef<ModuleOp> original;
  Profiler profiler;
  CompiledFunction compiled = {}, profiled = {};
  std::vector<Array> expected, actual;
};

} // namespace

Expected<Report> Job::run() const {
  Activity activity("processing '" + model + "'");
  return Stages(*this).run();
}

Error Job::load(function_ref<Error(Loaded)> use) const {
  Activity activity("processing '" + model + "'");
  Preparation preparation(*this);
  if (Error error = preparation.prepare())
    return error;
  return use(preparation.handOver());
}

} // namespace tenon::tools
