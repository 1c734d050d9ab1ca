// Computes any element of a nest, or a vector of them, from stored tensors.

#ifndef TENON_TRANSFORM_OPS_CPU_KERNELS_ELEMENTBUILDER_H
#define TENON_TRANSFORM_OPS_CPU_KERNELS_ELEMENTBUILDER_H

#include "tenon/transform_ops/cpu/kernels/Lanes.h"
#include "tenon/transform_ops/cpu/kernels/LoopBuilder.h"
#include "tenon/transform_ops/cpu/nest/Reads.h"

namespace tenon::cpu {

#include <map>

class ElementBuilder {
public:
  ElementBuilder(mlir::RewriterBase &rewriter, const Nest &nest,
                 const Reads &reads, bool fma)
      : rewriter(rewriter), location(nest.root->getLoc()), space(nest.space),
        mover(rewriter, location, space), nest(nest), reads(reads), fma(fma) {}

  /// All else is called inside `build`. What it computes is shared within it,
  /// and forgotten after it, so each new region needs a scope.
  Carried inScope(llvm::function_ref<Carried()> build);

  mlir::Value read(const Access &access, const Lanes &lanes);
  /// What the body yields at one point. A reduction's `sums` stand for its
  /// inits. With `wanted`, it gives just that value of the body.
  Carried applyBody(mlir::linalg::LinalgOp op, const Indices &loops,
                    const Lanes &lanes, mlir::ValueRange sums = {},
                    mlir::Value wanted = nullptr);
  /// Makes a vector of a scalar, unless there is only one lane.
  mlir::Value widen(mlir::Value value, const Lanes &lanes);
  /// Lets a product and a sum be fused, if the script allows that.
  void allowFusing(mlir::Operation *op) const;

  /// Runs `body` on all the steps of `variable`, or on each piece of them if
  /// they cross the seams of a concat or a pad.
  Carried
  forEachPiece(mlir::AffineExpr variable, Carried carried,
               llvm::function_ref<Carried(mlir::AffineExpr start,
                                          mlir::AffineExpr count, Carried)>
                   body);

  mlir::RewriterBase &rewriter;
  mlir::Location location;
  IndexSpace &space;
  LaneMover mover;

  /// Gives a member's finished sum, for the element that is being computed.
  std::function<mlir::Value(mlir::OpResult)> readSum;
  /// Elements of the old destinations that are about to be overwritten, each
  /// with the tensor that holds it now. Reading that keeps the write in place.
  llvm::SmallVector<std::pair<Access, mlir::Value>, 1> overwritten;

private:
  using Key = llvm::SmallVector<const void *, 8>;
  /// A load whose lanes are far apart. It waits for its neighbours.
  struct Gather {
    mlir::Operation *placeholder;
    Access access;
    Lanes lanes;
  };
  struct Scope {
    std::map<Key, Carried> computed;
    llvm::SmallVector<Gather, 0> gathers;
  };
  friend class BodyBuilder;

  static Key makeKey(const void *head,
                     llvm::ArrayRef<mlir::AffineExpr> indices);
  Carried remember(Key key, llvm::function_ref<Carried()> build);
  mlir::Value compute(const Access &access, const Lanes &lanes);
  mlir::Value load(const Access &access, const Lanes &lanes);
  void finishGathers(llvm::ArrayRef<Gather> gathers, Carried &results);

  /// The first and the last piece that the index can be in.
  std::pair<unsigned, unsigned>
  findPieces(mlir::Operation *op, unsigned dimension, mlir::AffineExpr index);
  mlir::Value readPiecewise(const Access &access, const Lanes &lanes);
  mlir::Value readConcat(const Access &access, const Lanes &lanes,
                         unsigned first, unsigned last);
  mlir::Value readPad(const Access &access, const Lanes &lanes);
  mlir::Value buildIsNegative(mlir::AffineExpr index, const Lanes &lanes);
  mlir::Value choose(mlir::Value condition, const Access &access,
                     const Lanes &lanes, llvm::function_ref<mlir::Value()> then,
                     llvm::function_ref<mlir::Value()> otherwise);

  const Nest &nest;
  const Reads &reads;
  bool fma;
  llvm::SmallVector<Scope, 0> scopes;
  llvm::DenseMap<std::pair<mlir::Operation *, unsigned>, unsigned> knownPieces;
};

} // namespace tenon::cpu

#endif // TENON_TRANSFORM_OPS_CPU_KERNELS_ELEMENTBUILDER_H
