// The base of the matchers that choose a step of a loop nest's schedule.

#ifndef TENON_TRANSFORM_OPS_LOOPS_SCHEDULE_CHOICE_H
#define TENON_TRANSFORM_OPS_LOOPS_SCHEDULE_CHOICE_H

#include "tenon/analysis/memory/Effects.h"
#include "tenon/transform_ops/loops/schedule/Strides.h"
#include "tenon/transform_ops/utils/Choices.h"

namespace tenon {

/// Some loops, and then the options of the rewrites that should take them. A
/// null loop adds nothing to its result.
struct Choice {
  llvm::SmallVector<mlir::Operation *, 2> loops;
  llvm::SmallVector<mlir::Attribute> params;
};

/// Refuses ops that are not loops, and the copies that run only when a test of
/// their buffers or bounds has failed.
std::optional<Refusal> checkWorthScheduling(mlir::Operation *op);

/// What a tuned script chose for the nest that `loop` is part of.
Choices findChoices(CountedLoop loop);

/// Sets an option that the script left open to what was chosen, if anything.
void takeSize(const Choices &choices, llvm::StringRef name,
              std::optional<int64_t> &size);

template <typename OptionsT>
using TakesChoices = decltype(&OptionsT::take);

/// `Derived` has `Verdict<Choice> choose(CountedLoop, const Options &)`. Under
/// `within`, the targets are the loops for which that finds something. Options
/// with `take(const Choices &)` can be tuned.
template <typename Derived>
class Chooser : public MemoryRule {
public:
  explicit Chooser(mlir::Operation *topLevel = nullptr)
      : MemoryRule(topLevel), scope(topLevel) {}
  using Plan = Choice;

  template <typename OptionsT>
  bool isCandidate(mlir::Operation *op, const OptionsT &options) {
    if (!CountedLoop::is(op))
      return false;
    Verdict<Choice> choice = analyze(op, options);
    if (!choice.isRefused())
      chosen[op] = std::move(*choice);
    return !choice.isRefused();
  }

  template <typename OptionsT>
  Verdict<Choice> analyze(mlir::Operation *target, const OptionsT &options) {
    if (auto known = chosen.find(target); known != chosen.end())
      return known->second;
    if (std::optional<Refusal> refusal = checkWorthScheduling(target))
      return std::move(*refusal);
    OptionsT tuned = options;
    if constexpr (llvm::is_detected<TakesChoices, OptionsT>::value)
      tuned.take(findChoices(CountedLoop(target)));
    return static_cast<Derived *>(this)->choose(CountedLoop(target), tuned);
  }

  void describe(const Choice &choice, Produced &produced) {
    unsigned result = 0;
    for (mlir::Operation *loop : choice.loops) {
      if (loop)
        produced.add(result, loop);
      ++result;
    }
    for (mlir::Attribute param : choice.params)
      produced.add(result++, param);
  }

protected:
  /// A rewrite's rule, to ask whether it would take a choice.
  template <typename RuleT>
  RuleT ask() const {
    return RuleT(scope);
  }

private:
  mlir::Operation *scope;
  llvm::DenseMap<mlir::Operation *, Choice> chosen;
};

/// Reads an option that overrides a chosen size, which must be from 1 to 4096.
void readSize(OptionReader &reader, llvm::StringRef name,
              std::optional<int64_t> &size);

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_LOOPS_SCHEDULE_CHOICE_H
