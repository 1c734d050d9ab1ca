#include "tenon/transform_ops/inspect/FindRemedy.h"

using namespace mlir;

namespace tenon {

static void checkName(OptionReader &reader, StringRef option, StringRef name) {
  if (name.empty())
    reader.reject(option, "is required");
  else if (!findRule(reader.getScriptOp()->getContext(), name))
    reader.reject(option, "is '" + name + "', which names no rule");
}

void FindRemedy::Options::read(OptionReader &reader) {
  reader.read("rewrite", rewrite);
  checkName(reader, "rewrite", rewrite);
  by = rewrite;
  reader.read("by", by);
  checkName(reader, "by", by);
  Attribute given;
  reader.read("rewrite_options", given);
  rewriteOptions = dyn_cast_if_present<DictionaryAttr>(given);
  if (given && !rewriteOptions)
    reader.reject("rewrite_options", "must be a dictionary");
}

bool FindRemedy::isCandidate(Operation *op, const Options &options) {
  // The walk of a scope starts at an op directly inside it.
  if (!scope || !scope->isProperAncestor(op)) {
    scope = op->getParentOp();
    auto found = llvm::expectedToOptional(
        checker.findCandidates(options.rewrite, scope, options.rewriteOptions));
    // Without options that can be read, `analyze` says what is wrong.
    candidates.insert_range(found.value_or(SmallVector<Operation *>{op}));
  }
  return candidates.contains(op);
}

Verdict<FindRemedy::Plan> FindRemedy::analyze(Operation *target,
                                              const Options &options) {
  auto verdict = checker.check(options.rewrite, target, options.rewriteOptions);
  if (!verdict)
    return refuse(toString(verdict.takeError()));
  if (!verdict->isRefused())
    return Plan{};
  std::optional<Remedy> remedy = verdict->takeRefusal().wayOut;
  return remedy && remedy->rule == options.by ? Plan{remedy} : Plan{};
}

void FindRemedy::describe(const Plan &plan, Produced &produced) {
  if (!plan.remedy || !given.insert(plan.remedy->target).second)
    return;
  const Remedy &remedy = *plan.remedy;
  produced.add(0, remedy.target);
  produced.add(1, remedy.options
                      ? remedy.options
                      : DictionaryAttr::get(remedy.target->getContext()));
  if (remedy.handle)
    produced.add(2, remedy.handle);
}

} // namespace tenon
