#include "tenon/tools/tune/Spec.h"

#include "tenon/tools/arrays/Error.h"
#include "tenon/transform_ops/utils/Choices.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace tenon::tools {

/// A step is an op, or the name of a stage that takes `%root`. With a comma
/// after its name, the stage also takes `%relaxed`.
Expected<TunableStrategy> TunableStrategy::get(StringRef name) {
  StringRef relaxed = "%relaxed = transform.param.constant true -> !param",
            exact = "%relaxed = transform.param.constant false -> !param",
            group = "@tenon_cpu_group,", share = "@tenon_cpu_share",
            schedule = "@tenon_cpu_schedule,", finish = "@tenon_cpu_finish",
            approximate = "transform.tenon.approximate_math %root {within, "
                          "skip_refused, reciprocals} : !any";
  const TunableStrategy all[] = {
      {"tenon_cpu", {relaxed}, {group}, {share, schedule, approximate, finish}},
      {"tenon_cpu_exact", {exact}, {group}, {share, schedule, finish}},
      {"tenon_cpu_fast",
       {relaxed},
       {group},
       {"@tenon_schedule_winograd", share, schedule, approximate, finish}},
      {"tenon_loops", {}, {}, {"@tenon_loops"}, /*hasLoopKernels=*/true}};
  std::string names;
  for (const TunableStrategy &strategy : all) {
    if (strategy.name == name)
      return strategy;
    names += strategy.name.str() + ", ";
  }
  return makeError("@{0} has no choices to tune; take {1}or a --script with "
                   "knobs",
                   name, names);
}

static void printSteps(ArrayRef<StringRef> steps, raw_ostream &declarations,
                       raw_ostream &body) {
  for (StringRef step : steps) {
    if (!step.starts_with("@")) {
      body << "    " << step << "\n";
      continue;
    }
    bool isRelaxed = step.consume_back(",");
    declarations << "  transform.named_sequence private " << step
                 << "(!any {transform.readonly}"
                 << (isRelaxed ? ", !param {transform.readonly})\n" : ")\n");
    body << "    transform.include " << step << " failures(propagate) "
         << (isRelaxed ? "(%root, %relaxed) : (!any, !param)"
                       : "(%root) : (!any)")
         << " -> ()\n";
  }
}

static void printEntry(size_t number, const Spec::Entry &entry,
                       raw_ostream &os) {
  os << "\n    %kernels" << number
     << " = transform.tenon.match.signature %root {within,\n      equals = \"";
  printEscapedString(entry.signature, os);
  os << "\"}\n      : (!any) -> !any\n"
     << "    %choices" << number << " = transform.param.constant {"
     << entry.choices << "} -> !param\n"
     << formatv("    transform.annotate %kernels{0} \"{1}\" = %choices{0} : "
                "!any, !param\n",
                number, choicesAttrName);
}

std::string Spec::print(Part part) const {
  std::string declared, applied;
  raw_string_ostream declarations(declared), body(applied);
  printSteps(strategy.params, declarations, body);
  if (part != FromChoices)
    printSteps(strategy.before, declarations, body);
  if (part != BeforeChoices) {
    for (auto [number, entry] : enumerate(entries))
      printEntry(number, entry, body);
    body << (entries.empty() ? "" : "\n");
    printSteps(strategy.after, declarations, body);
  }
  return "!any = !transform.any_op\n"
         "!param = !transform.any_param\n\n"
         "module attributes {transform.with_named_sequence} {\n" +
         declared +
         "\n  transform.named_sequence @__transform_main(%root: !any "
         "{transform.readonly}) {\n" +
         applied + "    transform.yield\n  }\n}\n";
}

} // namespace tenon::tools
