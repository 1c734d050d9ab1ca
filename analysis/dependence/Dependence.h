// Whether two accesses may touch one element, and in which iterations.
//
//   DependenceAnalysis analysis(effects);
//   if (std::optional<Dependence> found = analysis.findCarried(loop))
//     return found->refuse("one iteration depends on another");

#ifndef TENON_ANALYSIS_DEPENDENCE_DEPENDENCE_H
#define TENON_ANALYSIS_DEPENDENCE_DEPENDENCE_H

#include "mlir/Interfaces/LoopLikeInterface.h"
#include "tenon/analysis/index/Scenario.h"
#include "tenon/analysis/memory/AccessedElements.h"
#include "llvm/ADT/SetVector.h"

namespace tenon {

/// Two accesses whose order may matter. `source` is the one that runs first.
struct Dependence {
  enum class Cause {
    SameElement,
    /// They go through different buffers, which may overlap.
    Overlap,
    /// Both are seen outside memory.
    ExternalOrder,
    /// One is an atomic op or a barrier, which orders the other.
    Fence,
    /// The analysis gave up at this pair.
    TooManyPairs
  };

  /// By how many iterations of a loop the sink follows the source. An end that
  /// is absent is not known.
  struct Distance {
    mlir::Operation *loop;
    std::optional<int64_t> least, greatest;
  };

  /// A refusal that starts with `reason`, and has a note at each access.
  Refusal refuse(const llvm::Twine &reason) const;

  Access source, sink;
  Cause cause;
  /// For the loops that the question was about, outermost first.
  llvm::SmallVector<Distance, 0> distances = {};
  /// The first of those in which the two differ. Null if none does, or if the
  /// question was about one loop, which the refusal is about anyway.
  mlir::Operation *carrier = nullptr;
};

/// When an op runs in a new order. Moments compare like words in a dictionary,
/// and ops with equal moments keep their order.
using Moment = llvm::SmallVector<LinearForm, 4>;

/// A loop that is to run `width` consecutive iterations side by side.
struct Lockstep {
  mlir::Operation *loop;
  int64_t width;
};

/// What the iterations that run side by side take turns at.
enum class Turn {
  /// Each op runs for all of them at once, as in vector code. A store writes
  /// its lanes in the order of their iterations.
  Op,
  /// Each stretch of ops between inner loops and their guards runs for one
  /// after
  /// the other, as after unroll-and-jam.
  Stretch
};

/// Whether `op` is an `scf.if` with no `else`, directly around a loop.
bool isLoopGuard(mlir::Operation *op);

/// Looks at memory and other effects, not at the values that loops carry. What
/// it cannot decide counts as a dependence. It remembers ops, so make a new one
/// after the payload changes; that is cheap.
class DependenceAnalysis {
public:
  /// With `assumeDisjoint`, buffers are taken not to overlap wherever
  /// `transform.tenon.split_on_disjoint` on the ops in question would test it.
  explicit DependenceAnalysis(Effects &effects, bool assumeDisjoint = false)
      : effects(effects), assumeDisjoint(assumeDisjoint) {}

  /// A dependence between two iterations of `loop`, in one run of it.
  std::optional<Dependence> findCarried(mlir::Operation *loop);

  /// A dependence that running in lockstep would break. `loops` implement
  /// `ForLoopOpInterface`, and nest in the order given. Any other loop
  /// inside them is taken to run once for all the iterations side by side.
  std::optional<Dependence> findBrokenBy(llvm::ArrayRef<Lockstep> loops,
                                         Turn turn);

  /// A dependence in one run of `loop` whose sink would come first, if each op
  /// in it ran at the moment that its induction variables give. An op without a
  /// moment conflicts with nothing.
  std::optional<Dependence>
  findReversed(mlir::Operation *loop,
               llvm::function_ref<const Moment *(mlir::Operation *)> getMoment);

  /// A dependence between any access in `first` and any in `second`, in one run
  /// of the innermost region that holds both.
  std::optional<Dependence> findBetween(mlir::Operation *first,
                                        mlir::Operation *second);

  /// The pairs of memrefs that the answers so far take to be disjoint.
  llvm::ArrayRef<std::pair<mlir::Value, mlir::Value>> getAssumed() const {
    return assumed.getArrayRef();
  }

  /// An access, at some moment in the run of `scope`.
  struct Side {
    const Access &access;
    mlir::Operation *scope;
  };
  /// Adds constraints on when the source and the sink run.
  using Timing = llvm::function_ref<void(Scenario &, Scenario::Execution source,
                                         Scenario::Execution sink)>;

  /// The question under all the others: can two accesses, whose buffers may
  /// alias, touch one element at moments that meet `timing`?
  std::optional<Dependence> test(Side source, Side sink, Timing timing);

  IndexAlgebra &getAlgebra() { return algebra; }
  /// `access` must have a memref.
  const AccessedElements &getElements(const Access &access);

  /// `test` gives up after this many more pairs.
  void setPairBudget(unsigned pairs) { pairBudget = pairs; }

  using PairTest = llvm::function_ref<std::optional<Dependence>(
      const Access &, const Access &)>;
  /// Gives `test` each pair of accesses in `loop` that may conflict, both ways
  /// round, and returns the dependence to report.
  std::optional<Dependence> findAcross(mlir::Operation *loop, PairTest test);

  /// Fills in the distances in `loops` of what `test` found with `timing`. The
  /// first of them is the scope.
  void measure(Dependence &found, llvm::ArrayRef<mlir::Operation *> loops,
               Timing timing);

private:
  Effects &effects;
  bool assumeDisjoint;
  unsigned pairBudget = 1 << 16;
  IndexAlgebra algebra;
  llvm::DenseMap<std::pair<mlir::Operation *, mlir::Value>,
                 std::unique_ptr<AccessedElements>>
      elements;
  llvm::SmallSetVector<std::pair<mlir::Value, mlir::Value>, 4> assumed;
};

/// Adds the ways in which execution `a` is at an earlier iteration than `b`
/// of the nested loops with these induction variables.
void addEarlierCases(Scenario &scenario, Scenario::Execution a,
                     Scenario::Execution b, mlir::ValueRange inductionVars,
                     llvm::SmallVectorImpl<ConstraintSystem> &cases);

/// Requires that `source` runs before `sink`, in one run of `loop`.
void requireEarlier(Scenario &scenario, IndexAlgebra &algebra,
                    mlir::Operation *loop, Scenario::Execution early,
                    mlir::Operation *source, Scenario::Execution late,
                    mlir::Operation *sink);

} // namespace tenon

#endif // TENON_ANALYSIS_DEPENDENCE_DEPENDENCE_H
