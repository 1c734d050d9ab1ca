#include "tenon/interfaces/driver/Application.h"

#include "tenon/interfaces/driver/Rehearsal.h"
#include "llvm/ADT/MapVector.h"

using namespace mlir;

namespace tenon {

Application::Application(const Request &request, RewriterBase &rewriter,
                         OpBuilder::Listener *listener, Mode mode)
    : request(request), op(request.op), signature(op.getSignature()),
      mode(mode), rule(op.createRule(request.topLevel)),
      log(listener, rule->getRule()), rewriter(rewriter),
      made(op->getNumResults()) {
  rewriter.setListener(&log);
  getRule().isRehearsal = mode == Mode::Rehearsal;
}

/// The verifier can't see what `with (options = %dictionary)` will hold.
static void checkDictionary(OptionReader &reader) {
  Attribute all;
  reader.read(allOptionsName, all);
  if (!all)
    return;
  auto dictionary = dyn_cast<DictionaryAttr>(all);
  if (!dictionary)
    return reader.reject(allOptionsName,
                         llvm::formatv("must be a dictionary, not {0}", all));
  for (NamedAttribute option : dictionary)
    if (!isParamOption(reader.getScriptOp()->getName(), option.getName()))
      reader.reject(option.getName(), "does not exist");
}

void readAllOptions(AnyRule &rule, OptionReader &reader) {
  checkDictionary(reader);
  rule.readOptions(reader);
}

std::optional<Failure> Application::readOptions(size_t position) {
  OptionReader reader(op, request.bindings, log, position,
                      request.entries.size());
  readAllOptions(*rule, reader);
  if (std::optional<Refusal> refusal = reader.takeRefusal())
    return Failure{std::move(*refusal), reader.stopsScript()};
  return std::nullopt;
}

std::optional<Failure> Application::findTargets() {
  ArrayRef<Target> entries = request.entries;
  bool within = op->hasAttr(withinAttrName);
  DenseSet<Operation *> seen;
  for (size_t position = 0; position < entries.size(); ++position) {
    // A malformed option is the script's mistake, so it is never skipped.
    if (std::optional<Failure> failure = readOptions(position))
      return failure;
    if (!within) {
      queue.push_back({entries[position], position, log.now()});
      continue;
    }
    rule->findCandidates(entries[position].op, [&](Operation *candidate) {
      if (seen.insert(candidate).second)
        queue.push_back({{candidate, nullptr}, position, log.now()});
    });
  }
  return std::nullopt;
}

Verdict<std::unique_ptr<AnyPlan>> Application::analyze(const Work &work) {
  std::optional<Refusal> refusal;
  if (!request.bindings.empty())
    if (std::optional<Failure> failure = readOptions(work.position))
      refusal = std::move(failure->refusal);
  if (!refusal) {
    auto verdict = rule->analyze(work.target);
    if (!verdict.isRefused())
      return verdict;
    refusal = verdict.takeRefusal();
  }
  if (refusal->notes.empty())
    return std::move(*refusal).note(work.target.op, "the target is here");
  return std::move(*refusal);
}

static Refusal refuseOverlap(Operation *first, Operation *second) {
  return refuse("two targets overlap; 'skip_refused' rewrites them in turn")
      .note(first, "one target's rewrite covers this op")
      .note(second, "another's involves this one");
}

/// Finds two plans whose footprints coincide or nest.
static std::optional<Refusal>
findOverlap(ArrayRef<std::unique_ptr<AnyPlan>> plans) {
  llvm::MapVector<Operation *, AnyPlan *> owners;
  for (const std::unique_ptr<AnyPlan> &plan : plans) {
    SmallVector<Operation *> footprint;
    plan->getFootprint(footprint);
    for (Operation *op : footprint)
      if (owners.insert({op, plan.get()}).first->second != plan.get())
        return refuseOverlap(op, op);
  }
  for (auto [op, plan] : owners)
    for (Operation *parent = op; (parent = parent->getParentOp());)
      if (AnyPlan *owner = owners.lookup(parent); owner && owner != plan)
        return refuseOverlap(parent, op);
  return std::nullopt;
}

Verdict<Application::Plans> Application::analyzeTogether() {
  Plans plans;
  DenseSet<std::pair<Operation *, Value>> seen;
  for (const Work &work : queue) {
    if (signature.rewrites &&
        !seen.insert({work.target.op, work.target.value}).second)
      return refuse("the handle holds one target twice")
          .note(work.target.op, "the target is here");
    auto verdict = analyze(work);
    if (verdict.isRefused())
      return verdict.takeRefusal();
    plans.push_back(std::move(*verdict));
  }
  if (signature.rewrites && plans.size() > 1)
    if (std::optional<Refusal> overlap = findOverlap(plans))
      return std::move(*overlap);
  return plans;
}

void Application::record(const Produced &produced) {
  for (auto [result, payload] : produced.ops)
    if (result < made.size())
      made[result].ops.emplace_back(payload, log.now());
  for (auto [result, param] : produced.params)
    if (result < made.size())
      made[result].params.push_back(param);
}

std::optional<Failure> Application::commit(AnyPlan &plan, const Work &work) {
  if (mode == Mode::Real && op->getContext()->getRemarkEngine())
    remarks.push_back(Remark::applied(op, work.target.op));
  Produced produced;
  plan.commit(rewriter, produced);
  record(produced);
  if (op->hasAttr(withinAttrName))
    for (Operation *target : produced.revisit)
      queue.push_back({{target, nullptr}, work.position, log.now()});
  if (produced.fault)
    return Failure{std::move(*produced.fault), /*isDefinite=*/true};
  return std::nullopt;
}

std::optional<Failure> Application::rehearse() {
  // With bound options, later targets may call for other commits.
  return getRule().commitsCanBeUndone && request.bindings.empty()
             ? rehearseInPlace(request)
             : rehearseOnCopy(request);
}

std::optional<Failure> Application::runAllOrNothing() {
  Verdict<Plans> plans = analyzeTogether();
  if (plans.isRefused())
    return Failure{plans.takeRefusal()};

  // One target's rewrite can take away the proof or the budget for another.
  if (mode == Mode::Real && signature.rewrites &&
      plans->size() > (rule->commitMayFail() ? 0 : 1))
    if (std::optional<Failure> failure = rehearse())
      return failure;

  if (mode == Mode::Real && !isa<ApplierOpInterface>(op.getOperation())) {
    for (std::unique_ptr<AnyPlan> &plan : *plans) {
      Produced produced;
      if (!made.empty())
        plan->describe(produced);
      record(produced);
    }
    return std::nullopt;
  }

  for (auto [index, plan] : llvm::enumerate(*plans)) {
    Work work = queue[index];
    if (log.wasErasedSince(work.target.op, work.foundAt))
      continue;
    // Earlier commits may have replaced the values that a plan refers to.
    if (index > 0) {
      auto fresh = analyze(work);
      if (fresh.isRefused())
        return Failure{fresh.takeRefusal().note(
                           op, "this is so once the earlier targets are "
                               "rewritten; 'skip_refused' rewrites those"),
                       /*isDefinite=*/true};
      plan = std::move(*fresh);
    }
    if (std::optional<Failure> failure = commit(*plan, work))
      return failure;
  }
  return std::nullopt;
}

std::optional<Failure> Application::runSkippingRefused() {
  bool needsRehearsal = mode == Mode::Real && rule->commitMayFail();
  // Commits add to the queue.
  size_t next = 0;
  while (next < queue.size()) {
    Work work = queue[next++];
    if (log.wasErasedSince(work.target.op, work.foundAt))
      continue;
    auto verdict = analyze(work);
    if (verdict.isRefused()) {
      if (mode == Mode::Real)
        reportSkipped(verdict.getRefusal(), work.target.op);
      continue;
    }
    if (std::exchange(needsRehearsal, false))
      if (std::optional<Failure> failure = rehearse())
        return failure;
    if (std::optional<Failure> failure = commit(**verdict, work))
      return failure;
  }
  return std::nullopt;
}

void Application::reportSkipped(const Refusal &refusal, Operation *target) {
  if (op->hasAttr(warnRefusedAttrName)) {
    InFlightDiagnostic warning = emitWarning(
        target->getLoc(), signature.failure + ": " + refusal.reason);
    addNotes(warning, refusal);
  }
  if (op->getContext()->getRemarkEngine())
    remarks.push_back(Remark::skipped(op, target, refusal));
}

std::optional<Failure> Application::run() {
  if (std::optional<Failure> failure = findTargets())
    return failure;
  if (op->hasAttr(skipRefusedAttrName) || op->hasAttr(warnRefusedAttrName))
    return runSkippingRefused();
  return runAllOrNothing();
}

void Application::setResults(transform::TransformResults &results) {
  for (auto [result, contents] : llvm::zip(op->getResults(), made)) {
    if (isa<transform::TransformParamTypeInterface>(result.getType())) {
      results.setParams(result, contents.params);
      continue;
    }
    llvm::SetVector<Operation *> alive;
    for (auto [payload, madeAt] : contents.ops)
      if (!log.wasErasedSince(payload, madeAt))
        alive.insert(payload);
    results.set(result, alive.getArrayRef());
  }
}

} // namespace tenon
