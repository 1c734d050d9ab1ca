#include "tenon/transform_ops/patterns/ApplyPdl.h"

#include "mlir/Dialect/PDL/IR/PDL.h"
#include "mlir/IR/Remarks.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "tenon/transform_ops/patterns/PdlRewriter.h"
#include "tenon/transform_ops/patterns/PdlSource.h"

using namespace mlir;

namespace tenon {

void PdlRule::Options::read(OptionReader &reader, bool rewrites) {
  reader.read("root_only", rootOnly);
  patterns = PdlCache::read(reader, rewrites);
}

PdlMatcher &PdlRule::getMatcher(const Options &options) {
  std::unique_ptr<PdlMatcher> &matcher = matchers[options.patterns];
  if (!matcher)
    matcher = std::make_unique<PdlMatcher>(*options.patterns);
  return *matcher;
}

/// A script may share its module with the payload, and must not rewrite itself.
static bool isScript(Operation *op) {
  return isa_and_present<transform::TransformDialect, pdl::PDLDialect>(
             op->getDialect()) ||
         (isa<ModuleOp>(op) &&
          (op->hasAttr(
               transform::TransformDialect::kWithNamedSequenceAttrName) ||
           !op->getRegion(0).getOps<pdl::PatternOp>().empty()));
}

bool PdlRule::mayBeRoot(Operation *op) const {
  return op != topLevel && op->getParentOp() && !isScript(op);
}

bool PdlRule::isCandidate(Operation *op, const Options &options) {
  return mayBeRoot(op) && getMatcher(options).match(op);
}

SmallVector<Operation *> PdlRule::listRoots(Operation *target,
                                            const Options &options) const {
  SmallVector<Operation *> roots;
  if (!options.rootOnly)
    target->walk([&](Operation *op) {
      if (op != target && mayBeRoot(op))
        roots.push_back(op);
    });
  if (mayBeRoot(target))
    roots.push_back(target);
  return roots;
}

//===----------------------------------------------------------------------===//
// ApplyPdl
//===----------------------------------------------------------------------===//

void ApplyPdl::Options::read(OptionReader &reader) {
  PdlRule::Options::read(reader, /*rewrites=*/true);
  reader.read("once", once);
  reader.read("max_rewrites", maxRewrites);
  reader.read("warn_refused", warnRefused);
  if (maxRewrites && *maxRewrites < 1)
    reader.reject("max_rewrites", "must be at least 1");
}

std::optional<PdlMatch> ApplyPdl::match(Operation *root, const Options &options,
                                        std::optional<Refusal> &declined) {
  return getMatcher(options).match(root, [&](const PdlMatch &found) {
    std::optional<Refusal> refusal = checkPdlRewrite(found, callees);
    if (refusal && !declined)
      declined = std::move(*refusal).note(root, "it matched here");
    return !refusal;
  });
}

Verdict<ApplyPdl::Plan> ApplyPdl::analyze(Operation *target,
                                          const Options &options) {
  bool isAlone = !topLevel || !topLevel->getParentOp() ||
                 !target->getContext()->isMultithreadingEnabled();
  if (std::optional<Refusal> refusal =
          options.patterns->prepareDialects(isAlone))
    return std::move(*refusal);

  commitsCanBeUndone = !options.patterns->callsHostRewrite();
  Refusal noMatch = refuse("no pattern matches; 'skip_refused' allows that");
  std::optional<Refusal> declined;
  SmallVector<Operation *> roots = listRoots(target, options);
  for (Operation *root : llvm::reverse(roots)) {
    if (std::optional<PdlMatch> found = match(root, options, declined)) {
      targets.insert(target);
      return Plan{target, options, found->getOps()};
    }
    auto constraint = getMatcher(options).getFailedConstraint();
    if (constraint && noMatch.notes.empty())
      noMatch.notes = {
          {root->getLoc(), "a pattern was tried here"},
          {constraint.getLoc(),
           llvm::formatv("'{0}' {1}", constraint.getName(),
                         constraint.getIsNegated() ? "holds"
                                                   : "does not hold")}};
  }
  return declined.value_or(noMatch);
}

void ApplyPdl::getFootprint(Operation *target, const Plan &plan,
                            SmallVectorImpl<Operation *> &footprint) {
  // Matches may share producers, so long as none is itself rewritten.
  footprint.push_back(target);
  for (Operation *op : plan.matched)
    if (targets.contains(op))
      footprint.push_back(op);
}

/// One commit. It listens to the rewriter to drop the ops that are erased.
class ApplyPdl::Sweeper : public RewriterBase::ForwardingListener {
public:
  Sweeper(ApplyPdl &rule, Plan &plan, RewriterBase &rewriter)
      : ForwardingListener(rewriter.getListener()), rule(rule),
        options(plan.options), rewriter(rewriter),
        previous(rewriter.getListener()), parent(plan.target->getParentOp()) {
    targets.insert(plan.target);
    rewriter.setListener(this);
  }
  ~Sweeper() override { rewriter.setListener(previous); }

  std::optional<Refusal> run();
  void describe(Produced &produced);

private:
  std::optional<Refusal> sweep();
  std::optional<Refusal> rewrite(const PdlMatch &match);
  std::optional<Refusal> verifyResult();
  void revisitUsers(ArrayRef<Operation *> touched);
  void reportDeclined();
  bool isInTarget(Operation *op) const;

  void push(Operation *op) {
    if (pending.insert(op).second)
      stack.push_back(op);
  }
  void notifyOperationErased(Operation *op) override {
    pending.erase(op);
    createdAt.erase(op);
    targets.remove(op);
    if (op == parent)
      parent = nullptr;
    ForwardingListener::notifyOperationErased(op);
  }

  ApplyPdl &rule;
  const Options &options;
  RewriterBase &rewriter;
  OpBuilder::Listener *previous;

  /// The target, and the ops that rewriting it has put beside it.
  llvm::SmallSetVector<Operation *, 4> targets;
  Operation *parent;
  SmallVector<Operation *> stack;
  DenseSet<Operation *> pending;
  DenseMap<Operation *, size_t> createdAt;
  SmallVector<Operation *> created;
  SmallVector<std::pair<Location, Refusal>> declined;

  int64_t rewriteCount = 0, maxRewrites = 0;
  const PdlPattern *lastPattern = nullptr;
  LocationAttr lastPlace;
  bool isLocal = true, rewroteTarget = false;
};

bool ApplyPdl::Sweeper::isInTarget(Operation *op) const {
  for (; op; op = options.rootOnly ? nullptr : op->getParentOp())
    if (targets.contains(op))
      return true;
  return false;
}

/// A change can complete a match whose root is further down the uses. This only
/// saves sweeps, so it need not find them all.
void ApplyPdl::Sweeper::revisitUsers(ArrayRef<Operation *> touched) {
  constexpr size_t maxUsers = 32;
  llvm::SmallSetVector<Operation *, 16> near(touched.begin(), touched.end());
  size_t next = 0, budget = maxUsers;
  for (unsigned depth = 1; depth < options.patterns->getMaxOpCount(); ++depth)
    for (size_t end = near.size(); next < end; ++next)
      for (Operation *user : near[next]->getUsers()) {
        if (budget == 0)
          break;
        --budget;
        near.insert(user);
      }
  for (Operation *op : near)
    if (rule.mayBeRoot(op) && isInTarget(op))
      push(op);
}

std::optional<Refusal> ApplyPdl::Sweeper::rewrite(const PdlMatch &match) {
  lastPattern = match.pattern;
  lastPlace = match.root->getLoc();
  bool isTarget = targets.contains(match.root);
  rewroteTarget |= isTarget;
  Block *block = match.root->getBlock();
  isLocal &= isa<RegionBranchOpInterface, FunctionOpInterface>(
      match.root->getParentOp());
  if (!options.once)
    push(match.root);

  PdlOutcome outcome =
      runPdlRewrite(match, rule.callees, rule.topLevel, rewriter);
  if (outcome.fault)
    return std::move(outcome.fault);
  ++rewriteCount;
  isLocal &= outcome.isLocal;
  for (Operation *op :
       ArrayRef(outcome.touched).take_front(outcome.createdCount)) {
    createdAt[op] = created.size();
    created.push_back(op);
    if (isTarget && op->getBlock() == block)
      targets.insert(op);
  }
  if (!options.once)
    revisitUsers(outcome.touched);
  return std::nullopt;
}

std::optional<Refusal> ApplyPdl::Sweeper::sweep() {
  declined.clear();
  while (!stack.empty()) {
    Operation *root = stack.pop_back_val();
    if (!pending.erase(root))
      continue;
    std::optional<Refusal> refusal;
    std::optional<PdlMatch> found = rule.match(root, options, refusal);
    if (!found) {
      if (refusal)
        declined.emplace_back(root->getLoc(), std::move(*refusal));
      continue;
    }
    if (rewriteCount == maxRewrites)
      return refuse(
                 "the patterns did not converge in {0} rewrites; use 'once', "
                 "or raise 'max_rewrites'",
                 maxRewrites)
          .note(found->pattern->op,
                found->pattern->describe() + " still matches")
          .note(root, "it matches here");
    if (std::optional<Refusal> fault = rewrite(*found))
      return fault;
  }
  return std::nullopt;
}

std::optional<Refusal> ApplyPdl::Sweeper::verifyResult() {
  Operation *scope = rewroteTarget || targets.empty() ? parent : targets[0];
  // Many targets may lie in one function, which can't be verified for each.
  bool isWhole = !rewroteTarget && scope &&
                 scope->hasTrait<OpTrait::IsIsolatedFromAbove>();
  if (!scope || rewriteCount == 0 || (isLocal && !isWhole))
    return std::nullopt;
  while (!scope->hasTrait<OpTrait::IsIsolatedFromAbove>() &&
         scope->getParentOp())
    scope = scope->getParentOp();
  if (succeeded(verify(scope)))
    return std::nullopt;
  return refuse("the patterns made invalid IR")
      .note(lastPattern->op,
            "the last to apply was " + lastPattern->describe());
}

void ApplyPdl::Sweeper::reportDeclined() {
  for (auto &[location, refusal] : declined) {
    std::string message = "cannot apply " + refusal.reason;
    remark::missed(
        location,
        remark::RemarkOpts::name("transform.tenon.apply_pdl").category("tenon"))
        << remark::reason("{0}", message);
    if (!options.warnRefused)
      continue;
    InFlightDiagnostic warning = emitWarning(location, message);
    for (const Refusal::Note &note : refusal.notes)
      warning.attachNote(note.location) << note.text;
  }
}

std::optional<Refusal> ApplyPdl::Sweeper::run() {
  for (int64_t sweeps = 0;; ++sweeps) {
    if (sweeps == maxSweeps)
      return refuse("the patterns did not converge in {0} sweeps; use 'once'",
                    maxSweeps)
          .note(lastPattern->op, lastPattern->describe() + " applied last")
          .note(lastPlace, "it matched here");
    for (Operation *target : targets)
      for (Operation *root : rule.listRoots(target, options))
        push(root);
    if (sweeps == 0)
      maxRewrites = options.maxRewrites.value_or(
          baseRewrites + rewritesPerOp * int64_t(stack.size()));
    int64_t before = rewriteCount;
    if (std::optional<Refusal> fault = sweep())
      return fault;
    if (options.once || rewriteCount == before)
      break;
  }
  if (!rule.isRehearsal)
    reportDeclined();
  return verifyResult();
}

void ApplyPdl::Sweeper::describe(Produced &produced) {
  for (auto [position, op] : llvm::enumerate(created))
    if (auto found = createdAt.find(op);
        found != createdAt.end() && found->second == position)
      produced.add(0, op);
  produced.add(1, rewriter.getI64IntegerAttr(rewriteCount));
}

void ApplyPdl::commit(Plan &plan, RewriterBase &rewriter, Produced &produced) {
  Sweeper sweeper(*this, plan, rewriter);
  produced.fault = sweeper.run();
  sweeper.describe(produced);
}

//===----------------------------------------------------------------------===//
// PdlRoots
//===----------------------------------------------------------------------===//

Verdict<PdlRoots::Plan> PdlRoots::analyze(Operation *target,
                                          const Options &options) {
  Plan matches;
  for (Operation *root : listRoots(target, options))
    if (std::optional<PdlMatch> found = getMatcher(options).match(root))
      matches.push_back(std::move(*found));
  return matches;
}

void PdlRoots::describe(const Plan &plan, Produced &produced) {
  for (const PdlMatch &match : plan) {
    if (!described.insert(match.root).second)
      continue;
    produced.add(0, match.root);
    for (Operation *op : match.getOps())
      if (op != match.root)
        produced.add(1, op);
    pdl::PatternOp pattern = match.pattern->op;
    produced.add(2, StringAttr::get(pattern.getContext(),
                                    pattern.getSymName().value_or("")));
  }
}

} // namespace tenon
