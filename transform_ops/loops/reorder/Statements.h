// Which ops of a nest must stay together when its statements go separate ways.

#ifndef TENON_TRANSFORM_OPS_LOOPS_REORDER_STATEMENTS_H
#define TENON_TRANSFORM_OPS_LOOPS_REORDER_STATEMENTS_H

#include "tenon/analysis/dependence/Dependence.h"

namespace tenon {

class Statements {
public:
  Statements(mlir::Operation *nest, DependenceAnalysis &dependences,
             Effects &effects);

  /// Whether `op` gives the same results whenever it runs, and does nothing
  /// else: it is arithmetic, or loads what the nest does not write. Each
  /// statement that needs such an op gets a copy.
  bool isRepeatable(mlir::Operation *op);

  struct Slice {
    /// The given ops, and the repeatable ones that they need, in the order of
    /// the text.
    llvm::SmallVector<mlir::Operation *> ops;
    /// The other values from inside the nest that those use.
    llvm::SmallVector<mlir::Value> inputs;
  };
  /// What it takes to run `ops`, and to have `values`.
  Slice findSlice(llvm::ArrayRef<mlir::Operation *> ops,
                  mlir::ValueRange values = {});

  /// Refuses a nest in which running ops early could show.
  std::optional<Refusal> checkReorderable();

private:
  mlir::Operation *nest;
  DependenceAnalysis &dependences;
  Effects &effects;
  AccessSet accesses;
  llvm::DenseMap<mlir::Operation *, unsigned> positions;
  llvm::DenseMap<mlir::Operation *, bool> repeatableLoads;
};

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_LOOPS_REORDER_STATEMENTS_H
