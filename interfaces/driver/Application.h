// One rule object at work on the targets of one transform op.

#ifndef TENON_INTERFACES_DRIVER_APPLICATION_H
#define TENON_INTERFACES_DRIVER_APPLICATION_H

#include "mlir/Dialect/Transform/Interfaces/TransformInterfaces.h"
#include "tenon/interfaces/OpInterfaces.h"
#include "tenon/interfaces/driver/ErasureLog.h"
#include "tenon/interfaces/driver/Remarks.h"

namespace tenon {

/// A transform op, with what its operands hold.
struct Request {
  MatcherOpInterface op;
  mlir::Operation *topLevel;
  llvm::SmallVector<Target> entries;
  llvm::SmallVector<Binding> bindings;
};

struct Failure {
  Refusal refusal;
  /// Whether the script must stop, and can't just go on without the rewrite.
  bool isDefinite = false;
};

class Application {
public:
  /// A rehearsal commits even for a matcher.
  enum class Mode { Real, Rehearsal };

  /// `listener` hears of the changes, in place of the rewriter's own.
  Application(const Request &request, mlir::RewriterBase &rewriter,
              mlir::OpBuilder::Listener *listener, Mode mode);

  std::optional<Failure> run();
  void setResults(mlir::transform::TransformResults &results);
  Rule &getRule() { return rule->getRule(); }
  llvm::ArrayRef<Remark> getRemarks() const { return remarks; }

private:
  struct Work {
    Target target;
    /// The entry of the target handle that it came from.
    size_t position;
    ErasureLog::Time foundAt;
  };
  struct Made {
    llvm::SmallVector<std::pair<mlir::Operation *, ErasureLog::Time>> ops;
    llvm::SmallVector<mlir::Attribute> params;
  };
  using Plans = llvm::SmallVector<std::unique_ptr<AnyPlan>>;

  std::optional<Failure> readOptions(size_t position);
  std::optional<Failure> findTargets();
  Verdict<std::unique_ptr<AnyPlan>> analyze(const Work &work);
  Verdict<Plans> analyzeTogether();
  std::optional<Failure> commit(AnyPlan &plan, const Work &work);
  void record(const Produced &produced);

  std::optional<Failure> rehearse();
  std::optional<Failure> runAllOrNothing();
  std::optional<Failure> runSkippingRefused();
  void reportSkipped(const Refusal &refusal, mlir::Operation *target);

  const Request &request;
  MatcherOpInterface op;
  const Signature &signature;
  Mode mode;
  std::unique_ptr<AnyRule> rule;
  ErasureLog log;
  mlir::RewriterBase &rewriter;
  llvm::SmallVector<Work> queue;
  llvm::SmallVector<Made> made;
  llvm::SmallVector<Remark, 0> remarks;
};

/// Sets the rule's options, and rejects those that it doesn't have.
void readAllOptions(AnyRule &rule, OptionReader &reader);

/// Adds the notes of `refusal` to a diagnostic.
template <typename DiagnosticT>
void addNotes(DiagnosticT &diagnostic, const Refusal &refusal) {
  for (const Refusal::Note &note : refusal.notes)
    diagnostic.attachNote(note.location) << note.text;
}

} // namespace tenon

#endif // TENON_INTERFACES_DRIVER_APPLICATION_H
