// PDL patterns, checked and compiled, and the search for their matches.
//
// The bytecode of MLIR does the matching. Its rewriting cannot be asked first,
// and crashes on a faulty pattern, so PdlRewriter.h does that half.

#ifndef TENON_TRANSFORM_OPS_PATTERNS_PDLPATTERNS_H
#define TENON_TRANSFORM_OPS_PATTERNS_PDLPATTERNS_H

#include "mlir/Dialect/PDL/IR/PDLOps.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Rewrite/PatternApplicator.h"
#include "tenon/transform_ops/patterns/PdlNatives.h"

#include <deque>

namespace tenon {

struct PdlPattern {
  /// For messages: "pattern 'name'", or "an unnamed pattern".
  std::string describe() const;

  mlir::pdl::PatternOp op;
  /// The variables that a match gives values to. The ops come first.
  llvm::SmallVector<mlir::Value> captured;
  unsigned opCount = 0;
  /// Whether all that is matched feeds the root, and so is defined before it.
  bool isTree = false;
  llvm::DenseMap<mlir::Operation *, const PdlRewrite *> natives;
};

struct PdlMatch {
  /// The distinct ops that were matched, the root among them.
  llvm::SmallVector<mlir::Operation *> getOps() const;

  const PdlPattern *pattern = nullptr;
  mlir::Operation *root = nullptr;
  llvm::SmallVector<PdlValue, 0> captured;
};

/// Does not change once made, so threads may share it.
class PdlPatterns {
public:
  /// The most PDL ops in one set, since the bytecode has 16-bit addresses.
  static constexpr size_t maxOps = 10000;
  /// The most in one pattern, which MLIR compiles in quadratic time and memory.
  static constexpr size_t maxOpsInPattern = 1000;

  /// Copies `patterns`, whose rewrites are ignored without `rewrites`. Returns
  /// null after reporting an error in one.
  static std::unique_ptr<PdlPatterns>
  compile(llvm::ArrayRef<mlir::pdl::PatternOp> patterns, bool rewrites = true);

  /// Checks that the ops that the rewrites create exist. With `mayLoad`, loads
  /// their dialects, which is only safe while no other thread uses the context.
  std::optional<Refusal> prepareDialects(bool mayLoad) const;

  /// Whether a rewrite calls a native that is not Tenon's own.
  bool callsHostRewrite() const;

  /// The most ops that one pattern matches.
  unsigned getMaxOpCount() const { return maxOpCount; }

private:
  friend class PdlMatcher;

  mlir::OwningOpRef<mlir::ModuleOp> copies;
  std::deque<PdlPattern> patterns;
  mlir::FrozenRewritePatternSet bytecode;
  llvm::SmallVector<mlir::pdl::OperationOp> created;
  unsigned maxOpCount = 0;
};

/// Finds matches, and changes nothing. Each thread needs its own.
class PdlMatcher : private mlir::PatternRewriter {
public:
  explicit PdlMatcher(const PdlPatterns &patterns);

  /// The match of highest benefit at `root` that `accepts`.
  std::optional<PdlMatch>
  match(mlir::Operation *root,
        llvm::function_ref<bool(const PdlMatch &)> accepts = nullptr);

  /// The last constraint that failed in `match`, if any did.
  mlir::pdl::ApplyNativeConstraintOp getFailedConstraint() const {
    return failedConstraint;
  }

private:
  friend class PdlPatterns;

  /// Lets the bytecode go on to the next match when one is not accepted.
  bool canRecoverFromRewriteFailure() const override { return true; }

  mlir::PatternApplicator applicator;
  PdlMatch current;
  llvm::function_ref<bool(const PdlMatch &)> acceptsCurrent;
  mlir::pdl::ApplyNativeConstraintOp failedConstraint;
};

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_PATTERNS_PDLPATTERNS_H
