#include "tenon/interfaces/RuleChecker.h"

#include "mlir/Dialect/Transform/IR/TransformDialect.h"
#include "mlir/IR/OwningOpRef.h"
#include "tenon/interfaces/driver/Rehearsal.h"
#include "tenon/interfaces/driver/Wording.h"

using namespace mlir;
using llvm::Expected;

namespace tenon {

/// A remedy grows by this many options at most, one for each cause.
constexpr unsigned maxRetries = 4;

/// A rule is reached through an op of its own, which needs no operands.
static OwningOpRef<MatcherOpInterface> createBareOp(OperationName name) {
  OperationState state(UnknownLoc::get(name.getContext()), name);
  return cast<MatcherOpInterface>(Operation::create(state));
}

/// The rules whose ops' names end in `suffix`.
static SmallVector<RuleInfo, 0> collectRules(MLIRContext *context,
                                             StringRef suffix) {
  context->getOrLoadDialect<transform::TransformDialect>();
  SmallVector<RuleInfo, 0> rules;
  for (RegisteredOperationName op : context->getRegisteredOperations()) {
    if (!op.getStringRef().ends_with(suffix) ||
        !op.hasInterface<MatcherOpInterface>() ||
        op.hasInterface<ApplierOpInterface>())
      continue;
    const Signature &signature = createBareOp(op)->getSignature();
    RuleInfo rule{getRuleName(op, signature), op, &signature, {}};
    for (StringAttr name : op.getAttributeNames())
      if (isParamOption(op, name))
        rule.options.push_back(name);
    rules.push_back(std::move(rule));
  }
  return rules;
}

std::optional<RuleInfo> findRule(MLIRContext *context, StringRef name) {
  for (RuleInfo &rule : collectRules(context, name.substr(name.rfind('.') + 1)))
    if (rule.name == name)
      return std::move(rule);
  return std::nullopt;
}

SmallVector<RuleInfo, 0> listRules(MLIRContext *context) {
  SmallVector<RuleInfo, 0> rules = collectRules(context, "");
  llvm::sort(rules, [](const RuleInfo &first, const RuleInfo &second) {
    return first.name < second.name;
  });
  return rules;
}

struct RuleChecker::Instance {
  Instance(const RuleInfo &info, Operation *root)
      : op(createBareOp(info.matcher)), request{*op, root, {}, {}},
        rule(op->createRule(root)), log(nullptr, rule->getRule()) {}

  OwningOpRef<MatcherOpInterface> op;
  Request request;
  std::unique_ptr<AnyRule> rule;
  ErasureLog log;
};

RuleChecker::RuleChecker(Operation *root) : root(root) {}

RuleChecker::~RuleChecker() = default;

Expected<RuleChecker::Instance &>
RuleChecker::prepare(StringRef rule, DictionaryAttr options,
                     ArrayRef<Binding> handles) {
  std::unique_ptr<Instance> &instance = instances[rule];
  if (!instance) {
    std::optional<RuleInfo> found = findRule(root->getContext(), rule);
    if (!found)
      return llvm::createStringError("no rule is named '" + rule + "'");
    instance = std::make_unique<Instance>(*found, root);
  }

  Request &request = instance->request;
  request.bindings.assign(handles);
  if (options)
    request.bindings.push_back({allOptionsName, {options}, {}});
  OptionReader reader(request.op, request.bindings, instance->log,
                      /*position=*/0, /*targetCount=*/1);
  for (const Binding &handle : handles)
    if (!llvm::is_contained(request.op.getSignature().handleOptions,
                            handle.name))
      reader.reject(handle.name, "takes no handle");
  readAllOptions(*instance->rule, reader);
  if (std::optional<Refusal> mistake = reader.takeRefusal())
    return llvm::createStringError(rule + ": " + mistake->reason);
  return *instance;
}

Expected<SmallVector<Operation *>>
RuleChecker::findCandidates(StringRef rule, Operation *scope,
                            DictionaryAttr options) {
  Expected<Instance &> instance = prepare(rule, options, {});
  if (!instance)
    return instance.takeError();
  SmallVector<Operation *> found;
  instance->rule->findCandidates(scope,
                                 [&](Operation *op) { found.push_back(op); });
  return found;
}

static Facts getFacts(AnyPlan &plan, const Signature &signature) {
  Facts facts;
  for (StringRef name : signature.resultNames)
    facts.emplace_back().name = name;
  Produced produced;
  plan.describe(produced);
  for (auto [result, op] : produced.ops)
    if (result < facts.size())
      facts[result].ops.push_back(op);
  for (auto [result, param] : produced.params)
    if (result < facts.size())
      facts[result].params.push_back(param);
  return facts;
}

Expected<Verdict<Facts>> RuleChecker::ask(StringRef rule, Operation *target,
                                          DictionaryAttr options,
                                          ArrayRef<Binding> handles) {
  Expected<Instance &> instance = prepare(rule, options, handles);
  if (!instance)
    return instance.takeError();
  Request &request = instance->request;
  request.entries = {Target{target, nullptr}};
  auto plan = instance->rule->analyze(request.entries.front());
  if (plan.isRefused())
    return plan.takeRefusal();
  if (instance->rule->commitMayFail())
    if (std::optional<Failure> failure = rehearseOnCopy(request))
      return std::move(failure->refusal);
  return getFacts(**plan, request.op.getSignature());
}

static DictionaryAttr addOptions(DictionaryAttr given, DictionaryAttr more) {
  if (!given || !more)
    return given ? given : more;
  NamedAttrList all(given);
  for (NamedAttribute option : more)
    all.set(option.getName(), option.getValue());
  return all.getDictionary(given.getContext());
}

std::optional<Remedy> RuleChecker::confirm(Remedy remedy, const Remedy &refused,
                                           ArrayRef<Binding> handles) {
  SmallVector<Binding, 1> bound;
  if (remedy.rule.empty()) {
    remedy.rule = refused.rule;
    remedy.options = addOptions(refused.options, remedy.options);
    bound.assign(handles);
  }
  if (!remedy.target)
    remedy.target = refused.target;
  if (remedy.handle)
    bound.push_back({remedy.handleName, {}, {remedy.handle}});

  for (unsigned retries = 0; retries < maxRetries; ++retries) {
    // The remedy's family may not be registered.
    std::optional<Verdict<Facts>> verdict = llvm::expectedToOptional(
        ask(remedy.rule, remedy.target, remedy.options, bound));
    if (!verdict)
      break;
    if (!verdict->isRefused())
      return remedy;
    const std::optional<Remedy> &next = verdict->getRefusal().wayOut;
    if (!next || !next->rule.empty())
      break;
    remedy.options = addOptions(remedy.options, next->options);
  }
  return std::nullopt;
}

Expected<Verdict<Facts>> RuleChecker::check(StringRef rule, Operation *target,
                                            DictionaryAttr options,
                                            ArrayRef<Binding> handles) {
  Expected<Verdict<Facts>> verdict = ask(rule, target, options, handles);
  if (!verdict || !verdict->isRefused())
    return verdict;
  Refusal refusal = verdict->takeRefusal();
  if (refusal.wayOut)
    refusal.wayOut = confirm(std::move(*refusal.wayOut),
                             {rule.str(), options, target}, handles);
  return refusal;
}

} // namespace tenon
