// A stretch of code with one way in, which can be wrapped in a single op.

#ifndef TENON_TRANSFORM_OPS_SPECIALIZE_CODESPAN_H
#define TENON_TRANSFORM_OPS_SPECIALIZE_CODESPAN_H

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "tenon/interfaces/Refusal.h"
#include "llvm/ADT/SetVector.h"

#include <optional>

namespace tenon {

/// Ops of one block, and perhaps the blocks that it dominates.
class CodeSpan {
public:
  /// The ops of `run`, which comes just before `end`, but for those that are
  /// better left behind: `linalg.index`, and constants used after the run.
  CodeSpan(llvm::ArrayRef<mlir::Operation *> run, mlir::Operation *end);

  /// Takes in the terminator `end` and all the `dominated` blocks, if they can
  /// go in a region of their own.
  void tryToExtend(llvm::ArrayRef<mlir::Block *> dominated);

  /// Makes the uses of `value` by `end` take it from the span.
  void passThrough(mlir::Value value);

  mlir::Block *getBlock() const { return block; }
  /// Without the ops in their regions.
  llvm::ArrayRef<mlir::Operation *> getOps() const { return ops.getArrayRef(); }
  bool hasSeveralBlocks() const { return !blocks.empty(); }
  bool contains(mlir::Operation *op) const;
  bool contains(mlir::Value value) const;

  /// The values that later code takes from a span of one block.
  llvm::ArrayRef<mlir::Value> getResults() const {
    return results.getArrayRef();
  }
  llvm::SmallVector<mlir::Type> getResultTypes() const;

  /// Whether the block's region ends when the span does.
  bool endsRegion() const;

  /// The first op, at any depth, for which `predicate` holds, or null.
  mlir::Operation *
  findOp(llvm::function_ref<bool(mlir::Operation *)> predicate) const;

  /// Says why the ops can't go into a branch or a function, if so.
  std::optional<Refusal> checkMovable() const;

  /// Moves the code into an op that takes its place. The op has one
  /// `scf.yield`, as bufferization requires. This spends the span.
  mlir::scf::ExecuteRegionOp wrap(mlir::RewriterBase &rewriter,
                                  mlir::Location location);

private:
  /// Where control goes from a span of several blocks.
  struct Exit {
    /// Null if the region ends, with terminators that are all alike.
    mlir::Block *destination;
    llvm::SmallVector<mlir::Type> types;
    llvm::SmallSetVector<mlir::Operation *, 2> terminators;
  };

  void findResults();
  bool findExits();
  void connectExits(mlir::RewriterBase &rewriter,
                    mlir::scf::ExecuteRegionOp wrapper);

  mlir::Block *block;
  mlir::Operation *end;
  llvm::SetVector<mlir::Operation *> ops;
  llvm::SetVector<mlir::Block *> blocks;
  llvm::SetVector<mlir::Value> results;
  llvm::SmallVector<std::pair<mlir::OpOperand *, unsigned>> laterUses;
  llvm::SmallVector<Exit, 0> exits;
};

/// Says why `block` can't take a branch or a call, if so.
std::optional<Refusal> checkTakesControlFlow(mlir::Block *block);

/// The ops from `first` through `last`, if a branch or a call can take their
/// place.
Verdict<llvm::SmallVector<mlir::Operation *>> findRun(mlir::Operation *first,
                                                      mlir::Operation *last);

/// Whether `op` means something only in the function that it is in.
bool isTiedToFunction(mlir::Operation *op);

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_SPECIALIZE_CODESPAN_H
