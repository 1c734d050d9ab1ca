#include "tenon/tools/run/Report.h"

#include "llvm/Support/Format.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

using namespace llvm;

namespace tenon::tools {

static double getMedian(ArrayRef<double> sorted) {
  return (sorted[(sorted.size() - 1) / 2] + sorted[sorted.size() / 2]) / 2;
}

static std::optional<double> getGigaflops(const Report &report) {
  if (report.operations.value_or(0) == 0 || report.seconds.front() == 0)
    return std::nullopt;
  return *report.operations / report.seconds.front() / 1e9;
}

static std::optional<double> getGigaflops(const Report::Kernel &kernel) {
  if (kernel.operations == 0 || kernel.seconds == 0)
    return std::nullopt;
  return kernel.operations / kernel.seconds / 1e9;
}

static double getShare(double seconds, const Report::Profile &profile) {
  return profile.seconds > 0 ? seconds / profile.seconds : 0;
}

/// Kernels that threads run side by side may add up to more than the whole.
static double getSecondsOutside(const Report::Profile &profile) {
  double left = profile.seconds;
  for (const Report::Kernel &kernel : profile.kernels)
    left -= kernel.seconds;
  return std::max(left, 0.0);
}

/// The slowest first, and none that never ran.
static std::vector<Report::Kernel> rankKernels(const Report::Profile &profile) {
  std::vector<Report::Kernel> ranked = profile.kernels;
  erase_if(ranked, [](const Report::Kernel &kernel) { return !kernel.calls; });
  llvm::sort(ranked, [](const Report::Kernel &a, const Report::Kernel &b) {
    return a.seconds > b.seconds;
  });
  return ranked;
}

static void printProfile(const Report::Profile &profile, int threads,
                         raw_ostream &os) {
  os << format("profile: %.4g ms, the fastest of ", profile.seconds * 1e3)
     << profile.runs << " runs, " << threads
     << (threads == 1 ? " thread\n" : " threads\n");
  std::vector<Report::Kernel> ranked = rankKernels(profile);
  if (ranked.empty()) {
    os << "no kernel ran: a strategy such as tenon_cpu makes kernels of linalg "
          "and TOSA ops on tensors\n";
    return;
  }
  size_t kindWidth = StringRef("kind").size();
  size_t nameWidth = StringRef("function").size();
  for (const Report::Kernel &kernel : ranked) {
    kindWidth = std::max(kindWidth, kernel.kind.size());
    nameWidth = std::max(nameWidth, kernel.function.size() + 1);
  }
  auto printTime = [&](double seconds) {
    os << format("%10.4f %5.1f%%", seconds * 1e3,
                 100 * getShare(seconds, profile));
  };
  os << "        ms  share  GFLOP/s  calls  " << left_justify("kind", kindWidth)
     << "  " << left_justify("function", nameWidth) << "  location\n";
  for (const Report::Kernel &kernel : ranked) {
    printTime(kernel.seconds);
    if (std::optional<double> gigaflops = getGigaflops(kernel))
      os << format("%9.1f", *gigaflops);
    else
      os << right_justify("-", 9);
    os << format_decimal(kernel.calls, 7) << "  "
       << left_justify(kernel.kind, kindWidth) << "  "
       << left_justify("@" + kernel.function, nameWidth) << "  "
       << kernel.location << "\n";
  }
  printTime(getSecondsOutside(profile));
  os << "        -      -  outside any kernel\n";
}

static void printBisection(const Report::Bisection &found, bool isWrong,
                           raw_ostream &os) {
  constexpr size_t maxDiffLines = 200;
  if (!found.culprit) {
    os << (isWrong ? "bisect: no step is the cause; the model fails the check "
                     "with '--strategy none' too\n"
                   : "bisect: the outputs are right after the last step\n");
    return;
  }
  const Report::Bisection::Culprit &culprit = *found.culprit;
  os << formatv("bisect: the check first fails after step {0} of {1}, found in "
                "{2} checks\n",
                culprit.step, found.steps, found.checks);
  for (auto [depth, op] : enumerate(culprit.path))
    os << op.location << (depth ? ": inside " : ": ") << op.name << "\n";
  if (culprit.firstSuspect < culprit.step)
    os << "The cause may be as early as step " << culprit.firstSuspect
       << ", since the payloads in between do not compile.\n";
  if (culprit.diff.empty())
    os << "It changed at most the data of large constants.\n";
  SmallVector<StringRef> lines;
  StringRef(culprit.diff).split(lines, '\n', -1, /*KeepEmpty=*/false);
  for (StringRef line : ArrayRef(lines).take_front(maxDiffLines))
    os << line << "\n";
  if (lines.size() > maxDiffLines)
    os << "... and more, which --json and --trace show\n";
}

static std::string toJson(StringRef text) {
  return json::isUTF8(text) ? text.str() : json::fixUTF8(text);
}

static json::Object toJson(const Report::Profile &profile) {
  json::Array kernels;
  for (const Report::Kernel &kernel : rankKernels(profile))
    kernels.push_back(json::Object{{"kind", toJson(kernel.kind)},
                                   {"function", toJson(kernel.function)},
                                   {"location", toJson(kernel.location)},
                                   {"calls", kernel.calls},
                                   {"ms", kernel.seconds * 1e3},
                                   {"share", getShare(kernel.seconds, profile)},
                                   {"flops", kernel.operations},
                                   {"gflops", getGigaflops(kernel)}});
  return json::Object{{"total_ms", profile.seconds * 1e3},
                      {"outside_ms", getSecondsOutside(profile) * 1e3},
                      {"runs", profile.runs},
                      {"kernels", std::move(kernels)}};
}

static json::Object toJson(const Report::Bisection &found) {
  json::Object object{{"steps", found.steps}, {"checks", found.checks}};
  if (!found.culprit)
    return object;
  json::Array path;
  for (const Report::Bisection::ScriptOp &op : found.culprit->path)
    path.push_back(json::Object{{"op", toJson(op.name)},
                                {"location", toJson(op.location)}});
  object["step"] = found.culprit->step;
  object["first_suspect"] = found.culprit->firstSuspect;
  object["path"] = std::move(path);
  object["diff"] = toJson(found.culprit->diff);
  return object;
}

void Report::printText(raw_ostream &os) const {
  for (const Output &output : outputs) {
    os << output.name << ": ";
    output.value.print(os, output.limit);
    os << "\n";
  }
  if (bisection)
    printBisection(*bisection, !mismatch.empty(), os);
  if (agreement)
    os << "check: passed, " << agreement->numElements
       << format(" elements, largest error %.2g\n", agreement->maxError);
  if (profile)
    printProfile(*profile, threads, os);
  if (seconds.empty())
    return;
  os << format("bench: min %.4g ms, median %.4g ms, ", seconds.front() * 1e3,
               getMedian(seconds) * 1e3);
  if (std::optional<double> gigaflops = getGigaflops(*this))
    os << format("%.4g GFLOP/s, ", *gigaflops);
  os << seconds.size() << " runs, " << threads
     << (threads == 1 ? " thread\n" : " threads\n");
}

void Report::printJson(raw_ostream &os) const {
  json::OStream json(os, /*IndentSize=*/2);
  auto addList = [&](StringRef key, ArrayRef<std::string> texts) {
    json.attribute(key, json::Array(map_range(texts, [](StringRef text) {
                     return toJson(text);
                   })));
  };

  json.objectBegin();
  if (!function.empty()) {
    json.attribute("function", toJson(function));
    addList("inputs", inputTypes);
    json.attribute("threads", threads);
    json.attribute("cores", json::Array(cores));
  }
  json.attribute("cpu", cpu);
  json.attribute("compile_ms", compileSeconds * 1e3);
  addList("files", writtenFiles);
  json.attributeObject("outputs", [&] {
    for (const Output &output : outputs) {
      std::string text;
      raw_string_ostream stream(text);
      output.value.print(stream, output.limit);
      json.attribute(output.name, text);
    }
  });
  if (agreement)
    json.attribute("check", json::Object{{"passed", true},
                                         {"elements", agreement->numElements},
                                         {"max_error", agreement->maxError}});
  if (!mismatch.empty())
    json.attribute("check",
                   json::Object{{"passed", false}, {"mismatch", mismatch}});
  if (bisection)
    json.attribute("bisect", toJson(*bisection));
  if (!seconds.empty())
    json.attribute("bench",
                   json::Object{{"min_ms", seconds.front() * 1e3},
                                {"median_ms", getMedian(seconds) * 1e3},
                                {"runs", int64_t(seconds.size())},
                                {"flops", operations},
                                {"gflops", getGigaflops(*this)}});
  if (profile)
    json.attribute("profile", toJson(*profile));
  json.objectEnd();
  os << "\n";
}

} // namespace tenon::tools
