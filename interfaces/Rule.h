// The base of every rewrite. A rule needs no transform script:
//
//   MyRule rule;
//   Verdict<MyRule::Plan> plan = rule.analyze(op, options);
//   Produced produced;
//   if (!plan.isRefused())
//     rule.commit(*plan, rewriter, produced);

#ifndef TENON_INTERFACES_RULE_H
#define TENON_INTERFACES_RULE_H

#include "mlir/IR/PatternMatch.h"
#include "tenon/interfaces/OptionReader.h"
#include "tenon/interfaces/Refusal.h"

#include <optional>

namespace tenon {

/// What one commit made, by the position of the op's result that gets it.
struct Produced {
  void add(unsigned result, mlir::Operation *op) {
    ops.emplace_back(result, op);
  }
  void add(unsigned result, mlir::Attribute param) {
    params.emplace_back(result, param);
  }

  llvm::SmallVector<std::pair<unsigned, mlir::Operation *>> ops;
  llvm::SmallVector<std::pair<unsigned, mlir::Attribute>> params;

  /// Further targets, such as the copies of one. They are tried last, and only
  /// where refusals are skipped under `within`.
  llvm::SmallVector<mlir::Operation *> revisit;

  /// Why the commit could not finish. See `Rule::commitMayFail`.
  std::optional<Refusal> fault;
};

/// A rewrite derives from this class and declares:
///
///   struct Options { ...; void read(OptionReader &); };
///   struct Plan { ... };
///   Verdict<Plan> analyze(Operation *target, const Options &);
///   void commit(Plan &, RewriterBase &, Produced &);
///
/// `analyze` changes nothing, not even its own later answers. `commit` cannot
/// fail, makes every change through the rewriter, and is given a plan for the
/// payload as it then stands.
///
/// One object serves all the targets of one transform op, so it is the place
/// for caches. The driver tells it, as a listener, of each change.
class Rule : public mlir::RewriterBase::Listener {
public:
  /// `topLevel` bounds what the rule may change; null means no bound.
  explicit Rule(mlir::Operation *topLevel = nullptr) : topLevel(topLevel) {}

  // A rule hides those of the following defaults that do not suit it.

  struct Options {
    void read(OptionReader &) {}
  };

  /// The order in which `within` visits candidates.
  static constexpr mlir::WalkOrder walkOrder = mlir::WalkOrder::PostOrder;
  using WalkIterator = mlir::ForwardIterator;

  /// For a commit that runs users' code, which no analysis can vouch for. The
  /// driver rehearses the commits, and refuses on a `fault`.
  static constexpr bool commitMayFail = false;

  /// Whether `within` takes `op` as a target. This goes by the kind of op, not
  /// by legality, so that refusals are reported.
  template <typename OptionsT>
  bool isCandidate(mlir::Operation *op, const OptionsT &) {
    return true;
  }

  /// Adds the ops whose rewriting could change this plan's verdict. Targets
  /// whose footprints coincide or nest are refused together.
  template <typename PlanT>
  void getFootprint(mlir::Operation *target, const PlanT &,
                    llvm::SmallVectorImpl<mlir::Operation *> &footprint) {
    footprint.push_back(target);
  }

  /// Gives the results of the matcher: the `facts` of a `Tenon_Rewrite`, or all
  /// that a `Tenon_Matcher` produces. It changes nothing, not even the plan.
  template <typename PlanT>
  void describe(const PlanT &, Produced &) {}

  /// Whether the driver only wants to see if all the commits go through, and
  /// will discard them. They should then emit no remarks.
  bool isRehearsal = false;

  /// Set by `analyze` if commits only make ops, erase ops and change operands.
  /// A rehearsal then needs no copy of the payload, since it can be undone.
  bool commitsCanBeUndone = false;

protected:
  /// Outside the top level, other threads may be at work.
  bool mayChange(mlir::Operation *op) const {
    return !topLevel || topLevel->isAncestor(op);
  }

private:
  mlir::Operation *topLevel;
};

} // namespace tenon

#endif // TENON_INTERFACES_RULE_H
