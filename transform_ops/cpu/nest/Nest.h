// Which producers can be computed in the loops of their last consumer.

#ifndef TENON_TRANSFORM_OPS_CPU_NEST_NEST_H
#define TENON_TRANSFORM_OPS_CPU_NEST_NEST_H

#include "tenon/transform_ops/cpu/nest/Views.h"
#include "llvm/ADT/MapVector.h"

namespace tenon::cpu {

/// A linalg op of a nest.
struct Member {
  bool reduces() const;
  /// The variables of its reduction loops that have more than one step.
  Indices getReductionLoops() const;
  Access accessResult(unsigned result, const IndexSpace &space) const;

  mutable mlir::linalg::LinalgOp op;
  /// Each is a function of the axes that are cut, or else a variable of the
  /// member's own: a loop that every tile runs whole.
  Indices loops;
  /// The operands through which other members read it.
  llvm::SmallVector<mlir::OpOperand *, 2> readers;
};

/// A root op, and the producers that each tile of its result can compute for
/// itself, with no element computed twice. It is found anew from the payload by
/// each op that needs it, and sees through the views between members.
struct Nest {
  /// Returns why a producer that could join must stay out, or else nothing.
  using Filter =
      llvm::function_ref<llvm::StringRef(const Nest &, const Member &)>;

  /// The most members. The producers past them stay as they are.
  static constexpr size_t maxMembers = 64;

  /// `root` is a regular linalg op, a view or a piecewise op.
  explicit Nest(mlir::Operation *root);
  /// Adds the producers, for tiles that cut the axes in `cutAxes`.
  void grow(llvm::ArrayRef<mlir::AffineExpr> cutAxes, Filter filter);

  const Member *find(mlir::Operation *op) const;
  /// Whether a tile of one element needs just one element of the member.
  bool isPointwise(const Member &member) const;
  bool isCut(mlir::AffineExpr variable) const {
    return llvm::is_contained(cut, variable);
  }
  int64_t getStaticSize(mlir::AffineExpr variable) const {
    return getStatic(space.getCount(variable));
  }
  /// The axes with more than one step.
  Indices getLongAxes() const;
  /// The last of those, along which the result is contiguous; or null.
  mlir::AffineExpr getColumnAxis() const;
  bool hasNoElements() const;
  /// Adds the ops that a rewrite of the nest replaces.
  void getFootprint(llvm::SmallVectorImpl<mlir::Operation *> &ops) const;

  mlir::Operation *root;
  mutable IndexSpace space;
  /// A variable for each dimension of the root's first result.
  Indices axes;
  Indices cut;
  llvm::SmallVector<Access, 1> results;
  /// Consumers before producers.
  llvm::SmallVector<Member, 4> members;
  /// The views that only members read.
  llvm::SmallPtrSet<mlir::Operation *, 8> views;
  /// The linalg ops that members read and that are not members, and why.
  llvm::SmallMapVector<mlir::Operation *, llvm::StringRef, 4> leftOut;
};

/// Whether it is a linalg op on tensors, or another op that copies tensors.
bool computesTensor(mlir::Operation *op);
/// Why no nest can have `op` as its root.
std::optional<Refusal> checkRoot(mlir::Operation *op);
/// The uses of its results that need their elements, not just their sizes. It
/// stops counting at `most`.
size_t countReads(mlir::Operation *op, size_t most);
/// Why the op's body can't be computed in vectors.
std::optional<Refusal> checkVectorBody(mlir::linalg::LinalgOp op);
/// The filter for a nest that is computed in registers.
llvm::StringRef acceptPointwise(const Nest &nest, const Member &member);

} // namespace tenon::cpu

#endif // TENON_TRANSFORM_OPS_CPU_NEST_NEST_H
