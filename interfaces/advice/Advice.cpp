#include "tenon/interfaces/Advice.h"

#include "mlir/AsmParser/AsmParser.h"
#include "mlir/Dialect/Transform/IR/TransformDialect.h"
#include "mlir/Interfaces/CallInterfaces.h"
#include "mlir/Interfaces/DestinationStyleOpInterface.h"
#include "tenon/interfaces/ConditionalOpInterface.h"
#include "tenon/interfaces/CountedLoopOpInterface.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;

namespace tenon {

/// A rule may look at all that an op holds, so asking it about every op of a
/// deep nest would take quadratic time. An op that holds more levels than this
/// is only put to the rules whose `within` takes it.
constexpr unsigned maxLevels = 12;

/// A word of `advisedOn`, or nothing.
static StringRef getKind(Operation *op) {
  if (isLoop(op))
    return "loop";
  if (isa<ConditionalOpInterface>(op))
    return "conditional";
  if (isa<CallOpInterface>(op))
    return "call";
  if (op->getName().getDialectNamespace() == "linalg" &&
      isa<DestinationStyleOpInterface>(op))
    return "linalg";
  return {};
}

namespace {

class Adviser {
public:
  explicit Adviser(Operation *root) : root(root), checker(root) {}

  std::vector<OpAdvice> run();

private:
  void survey();
  void consult(const RuleInfo &rule, DictionaryAttr options);

  Operation *root;
  RuleChecker checker;
  /// Has each op inside the root, but for those of scripts.
  llvm::MapVector<Operation *, std::vector<Finding>> findings;
  /// The ops that are not too deep, by kind.
  llvm::StringMap<SmallVector<Operation *>> byKind;
};

} // namespace

void Adviser::survey() {
  root->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (isa_and_present<transform::TransformDialect>(op->getDialect()))
      return WalkResult::skip();
    if (op != root)
      findings[op];
    return WalkResult::advance();
  });
  DenseMap<Operation *, unsigned> levels;
  for (Operation *op : llvm::reverse(llvm::make_first_range(findings))) {
    unsigned held = levels.lookup(op);
    unsigned &around = levels[op->getParentOp()];
    around = std::max(around, held + 1);
    if (StringRef kind = getKind(op); !kind.empty() && held <= maxLevels)
      byKind[kind].push_back(op);
  }
}

void Adviser::consult(const RuleInfo &rule, DictionaryAttr options) {
  // A rule that needs more options than its record gives can't be asked.
  auto candidates = llvm::expectedToOptional(
      checker.findCandidates(rule.name, root, options));
  if (!candidates)
    return;
  llvm::SetVector<Operation *> targets(llvm::from_range, *candidates);
  for (StringRef kind : rule.signature->advisedOn)
    targets.insert_range(byKind[kind]);
  for (Operation *target : targets) {
    auto *entry = findings.find(target);
    if (entry == findings.end())
      continue;
    Verdict<Facts> verdict =
        llvm::cantFail(checker.check(rule.name, target, options));
    std::vector<Finding> &found = entry->second;
    auto place = found.end();
    if (!verdict.isRefused())
      place = llvm::find_if(found, [](const Finding &earlier) {
        return earlier.verdict.isRefused();
      });
    else if (!verdict.getRefusal().couldApply && !verdict.getRefusal().wayOut)
      continue;
    found.insert(place, {rule.name, options, std::move(verdict)});
  }
}

std::vector<OpAdvice> Adviser::run() {
  survey();
  for (const RuleInfo &rule : listRules(root->getContext())) {
    if (!rule.signature->rewrites)
      continue;
    // The parser reports a mistake in a record.
    for (StringRef text : rule.signature->advisedWith)
      if (Attribute options =
              parseAttribute(("{" + text + "}").str(), root->getContext()))
        consult(rule, cast<DictionaryAttr>(options));
  }

  std::vector<OpAdvice> advice;
  for (auto &[op, found] : findings) {
    if (found.empty() && getKind(op).empty())
      continue;
    advice.push_back({op, std::move(found)});
  }
  return advice;
}

std::vector<OpAdvice> advise(Operation *root) { return Adviser(root).run(); }

} // namespace tenon
