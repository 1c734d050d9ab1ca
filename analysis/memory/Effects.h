// What ops do besides computing their results.

#ifndef TENON_ANALYSIS_MEMORY_EFFECTS_H
#define TENON_ANALYSIS_MEMORY_EFFECTS_H

#include "mlir/IR/SymbolTable.h"
#include "mlir/Interfaces/CallInterfaces.h"
#include "tenon/analysis/memory/Aliasing.h"
#include "tenon/interfaces/Rule.h"

#include <memory>
#include <optional>

namespace tenon {

/// The effects of some ops. Each effect comes with the first op that has it;
/// for an effect inside a callee, that is the call.
///
/// An op of unknown effects reads, writes and frees `Buffer{}`, which aliases
/// every buffer that escapes, and it sets all three of the single ops.
struct EffectSummary {
  BufferSet reads, writes, frees;
  /// Allocates memory that outlives the op.
  mlir::Operation *allocates = nullptr;
  /// Is seen outside memory, as a print or an assertion is.
  mlir::Operation *observable = nullptr;
  /// May abort the program or never finish. Undefined behavior is not counted.
  mlir::Operation *mayNotReturn = nullptr;

  /// Is an atomic op or a barrier. Another thread's writes to any buffer, even
  /// one that does not escape, may show after it and not before.
  mlir::Operation *synchronizes = nullptr;

  /// An op that does more than read, compute and loop, or null.
  mlir::Operation *findNonRead() const;
};

/// Whether `op` itself is an atomic op, a fence or a barrier.
bool isSynchronization(mlir::Operation *op);

/// Summaries take time linear in the ops summarized. Each callee is read once.
class Effects {
public:
  /// Callees outside `topLevel` count as unknown, since other threads may be
  /// changing them. Null means no bound.
  explicit Effects(mlir::Operation *topLevel = nullptr) : topLevel(topLevel) {}

  /// The effects of `op` and of all the ops in its regions.
  EffectSummary summarize(mlir::Operation *op);
  void add(mlir::Operation *op, EffectSummary &summary);
  /// Leaves out the ops in the regions of `op`.
  void addOwn(mlir::Operation *op, EffectSummary &summary);

  /// An op of `summary` that may write or free `buffer`, or null. For `across`,
  /// see `Aliasing::mayAlias`.
  mlir::Operation *findClobber(const EffectSummary &summary,
                               const Buffer &buffer,
                               mlir::Operation *across = nullptr);

  /// The function with a body that `call` is sure to reach, or null.
  mlir::Operation *findCallee(mlir::CallOpInterface call);

  Aliasing &getAliasing() { return aliasing; }

  /// Call this for each op that is erased. `MemoryRule` does.
  void forget(mlir::Operation *op);

private:
  /// A function's effects as its callers see them.
  struct CalleeEffects {
    struct Touched {
      llvm::SmallVector<unsigned> arguments;
      llvm::SmallVector<Buffer> others;
    };
    Touched reads, writes, frees;
    bool allocates, observable, mayNotReturn, synchronizes;
  };

  const CalleeEffects *summarizeCallee(mlir::Operation *callee);
  void addCall(mlir::CallOpInterface call, EffectSummary &summary);

  mlir::Operation *topLevel;
  Aliasing aliasing;
  std::optional<mlir::SymbolTableCollection> symbols{std::in_place};
  /// Null while a callee is being read, so recursion counts as unknown.
  llvm::DenseMap<mlir::Operation *, std::unique_ptr<CalleeEffects>> callees;
  unsigned callDepth = 0;
};

/// The base of rules that ask about memory: it keeps the caches current. A rule
/// that overrides `notifyOperationErased` calls this one too.
class MemoryRule : public Rule {
public:
  explicit MemoryRule(mlir::Operation *topLevel = nullptr)
      : Rule(topLevel), effects(topLevel) {}

  void notifyOperationErased(mlir::Operation *op) override {
    effects.forget(op);
  }

protected:
  Effects effects;
};

} // namespace tenon

#endif // TENON_ANALYSIS_MEMORY_EFFECTS_H
