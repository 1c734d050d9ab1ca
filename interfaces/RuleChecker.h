// Lists the registered rules and asks them about ops, with no script:
//
//   RuleChecker checker(module);
//   Expected<Verdict<Facts>> verdict = checker.check("unroll", loop, options);

#ifndef TENON_INTERFACES_RULECHECKER_H
#define TENON_INTERFACES_RULECHECKER_H

#include "tenon/interfaces/OpInterfaces.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/Error.h"

namespace tenon {

struct RuleInfo {
  /// The op's name without "transform.tenon.", or for another vendor without
  /// "transform.": "fuse", "match.parallel", "mini.use_reciprocal".
  std::string name;
  /// The op that asks the rule, which for a rewrite is its twin.
  mlir::OperationName matcher;
  /// That of the matcher, so its results are the rule's facts.
  const Signature *signature;
  /// Those that take no handle.
  llvm::SmallVector<llvm::StringRef> options;
};

/// Tenon's rules and those of plugins, sorted by name. This loads the transform
/// dialect, so a pass that calls it must depend on that dialect.
llvm::SmallVector<RuleInfo, 0> listRules(mlir::MLIRContext *context);
std::optional<RuleInfo> findRule(mlir::MLIRContext *context,
                                 llvm::StringRef name);

/// The results of a rule's matcher, by name.
using Facts = llvm::SmallVector<Binding, 0>;

/// Keeps each rule's caches between questions, so the payload must not change
/// while it lives.
class RuleChecker {
public:
  /// As the root of a script does, `root` bounds what a rewrite may change.
  explicit RuleChecker(mlir::Operation *root);
  ~RuleChecker();

  /// What the matcher of `rule` says of `target`. `options` may be null. An
  /// unknown rule or a malformed option is an error, not a refusal.
  ///
  /// A refusal keeps its remedy only if that step itself applies. The remedy
  /// then has its rule, its target and all its options filled in.
  llvm::Expected<Verdict<Facts>> check(llvm::StringRef rule,
                                       mlir::Operation *target,
                                       mlir::DictionaryAttr options = {},
                                       llvm::ArrayRef<Binding> handles = {});

  /// The ops that `within` takes from `scope`.
  llvm::Expected<llvm::SmallVector<mlir::Operation *>>
  findCandidates(llvm::StringRef rule, mlir::Operation *scope,
                 mlir::DictionaryAttr options = {});

private:
  struct Instance;

  llvm::Expected<Instance &> prepare(llvm::StringRef rule,
                                     mlir::DictionaryAttr options,
                                     llvm::ArrayRef<Binding> handles);
  llvm::Expected<Verdict<Facts>> ask(llvm::StringRef rule,
                                     mlir::Operation *target,
                                     mlir::DictionaryAttr options,
                                     llvm::ArrayRef<Binding> handles);
  std::optional<Remedy> confirm(Remedy remedy, const Remedy &refused,
                                llvm::ArrayRef<Binding> handles);

  mlir::Operation *root;
  llvm::StringMap<std::unique_ptr<Instance>> instances;
};

} // namespace tenon

#endif // TENON_INTERFACES_RULECHECKER_H
