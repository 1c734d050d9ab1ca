// A contraction with the elementwise ops around it, seen as one loop nest.

#ifndef TENON_TRANSFORM_OPS_CPU_CHAIN_H
#define TENON_TRANSFORM_OPS_CPU_CHAIN_H

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "tenon/interfaces/Refusal.h"

namespace tenon {

/// A loop of the nest. The result's dimensions are the axes 0, 1, and so on.
using Axis = int;
/// The reduction of a contraction.
constexpr Axis depthAxis = -1;
/// The last axis of a blocked operand is split into these two.
constexpr Axis panelAxis = -2;
constexpr Axis inPanelAxis = -3;

/// A scalar, or a tensor and the axis that indexes each of its dimensions.
struct TensorAccess {
  bool has(std::optional<Axis> axis) const {
    return axis && llvm::is_contained(axes, *axis);
  }

  mlir::Value value;
  llvm::SmallVector<Axis, 4> axes;
};

/// One linalg op of a chain.
struct Step {
  mlir::linalg::LinalgOp op;
  /// What later steps read. For a blocked op, this is the unblocked view.
  mlir::Value result;
  /// One for each argument of the body, with no value where it is unused.
  llvm::SmallVector<TensorAccess, 3> operands;
  bool reduces = false;
  /// The width of the panels of a blocked contraction, or else 0.
  int64_t panelWidth = 0;

  mlir::Type getElementType() const {
    return mlir::getElementTypeOrSelf(result);
  }
};

struct Chain {
  Axis getColumnAxis() const { return rank - 1; }
  mlir::Value getResult() const { return steps.back().result; }
  const Step &getDeepest() const { return steps[deepest]; }
  bool produces(mlir::Value value) const {
    return llvm::any_of(steps,
                        [&](auto &step) { return step.result == value; });
  }
  bool reads(mlir::Value value) const;
  bool isIdentity(const TensorAccess &access) const;

  /// The operand of a contraction that is read as vectors and shared by its
  /// rows: the weight.
  std::optional<unsigned> findPanelOperand(const Step &step) const;

  /// Whether the step has a weight whose columns are not adjacent.
  bool hasTransposedWeight(const Step &step) const {
    std::optional<unsigned> weight = findPanelOperand(step);
    return weight && !llvm::is_contained({getColumnAxis(), inPanelAxis},
                                         step.operands[*weight].axes.back());
  }

  /// A tensor and its dimension that have the length of `axis` in `step`.
  std::pair<mlir::Value, unsigned> findExtent(const Step &step,
                                              Axis axis) const;
  int64_t getStaticSize(const Step &step, Axis axis) const;
  int64_t getStaticRows() const {
    return rowAxis ? getStaticSize(getDeepest(), *rowAxis) : 1;
  }
  mlir::OpFoldResult buildSize(mlir::OpBuilder &builder, const Step &step,
                               Axis axis) const;

  /// Producers first; the last gives the result.
  llvm::SmallVector<Step, 4> steps;
  /// The position of the contraction with the longest reduction.
  unsigned deepest = 0;
  int rank = 0;
  /// That of the blocked steps, or else 0.
  int64_t panelWidth = 0;
  /// The axis along which that contraction reuses its weight, if there is one.
  std::optional<Axis> rowAxis;
  /// The tensor that the result overwrites, unless the last step is blocked.
  mlir::Value destination;
};

/// The most ops in a chain. Those past it stay as they are.
constexpr size_t maxChainSteps = 16;

bool isContraction(mlir::Operation *op);

/// Finds the longest chain that holds `contraction`, and whose inner results
/// nothing else reads.
Verdict<Chain> findChain(mlir::Operation *contraction);

/// Replaces the chain's result, and erases whatever that leaves unused.
void replaceChain(mlir::RewriterBase &rewriter, const Chain &chain,
                  mlir::Value replacement);

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_CPU_CHAIN_H
