// Builds a nest's ops anew, over one tile of its loops.

#ifndef TENON_TRANSFORM_OPS_CPU_TILING_BLOCKBUILDER_H
#define TENON_TRANSFORM_OPS_CPU_TILING_BLOCKBUILDER_H

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "tenon/transform_ops/cpu/kernels/LoopBuilder.h"
#include "tenon/transform_ops/cpu/nest/Nest.h"

namespace tenon::cpu {

/// An `Access` that this class returns is an operand for a new op: a slice or a
/// scalar, indexed by variables that count from the start of the tile.
class BlockBuilder {
public:
  /// Each producer's tile has `innermost` as its last dimension, if it has it.
  BlockBuilder(mlir::RewriterBase &rewriter, const Nest &nest,
               mlir::AffineExpr innermost = nullptr)
      : rewriter(rewriter), nest(nest), space(nest.space),
        location(nest.root->getLoc()), innermost(innermost) {}

  /// Restricts a variable to the `index`th piece of `step`. The last piece may
  /// be shorter.
  void cutToPiece(mlir::AffineExpr variable, mlir::AffineExpr step,
                  mlir::AffineExpr index);
  void cut(mlir::AffineExpr variable, mlir::AffineExpr offset,
           mlir::AffineExpr size);
  /// The tile's variable for one of the nest, or 0 if the tile has one step.
  mlir::AffineExpr getLocal(mlir::AffineExpr variable) const;
  /// Where the tile starts along a variable of the nest.
  mlir::AffineExpr getOffset(mlir::AffineExpr variable) const {
    return space.simplify(placement.lookup_or(variable, variable) -
                          getLocal(variable));
  }
  /// The same indices, in terms of the tile's variables.
  Indices place(const Indices &indices) const {
    return space.substitute(indices, placement);
  }
  /// Takes the slice of `tensor` that the next result's tile goes into. `old`
  /// is the tensor as it was before the loops.
  mlir::tensor::ExtractSliceOp addDestination(mlir::Value tensor,
                                              mlir::Value old);

  /// The same, for a tile that is the whole result.
  void useDestination(mlir::Value tensor) {
    destinations.push_back({tensor, {tensor, nest.axes}});
  }
  /// The same, for a part of a tile or of a buffer.
  void setDestination(const Access &tile) { destinations = {{nullptr, tile}}; }

  Access read(Access access);
  /// For indices that are in terms of the tile's variables already. Unless
  /// `always`, a whole tensor is returned as it is.
  Access slice(const Access &access, bool always = false);
  /// The same for indices that no slice can give, such as a blocked operand's.
  Access gather(const Access &access);
  /// The inputs that the body reads, by the operands' positions.
  llvm::SmallVector<Access> readInputs(const Member &member,
                                       mlir::OpOperand *skipped = nullptr);
  /// Where the member's results go: the destinations, or new buffers.
  llvm::SmallVector<Access> createTiles(const Member &member);
  /// The same, holding the member's inits if it needs them.
  llvm::SmallVector<Access> createInits(const Member &member);
  Access copy(const Access &source, const Access &destination);
  /// Later members read what this returns.
  Carried buildMember(const Member &member, llvm::ArrayRef<Access> inputs,
                      llvm::ArrayRef<Access> inits);
  /// The same for a producer, which overwrites a tile that it is the last to
  /// read.
  Carried buildMember(const Member &member);
  /// Runs `count` pieces of the first reduction loop, with `buildPiece`.
  Carried
  accumulate(const Member &member, llvm::SmallVector<Access> inits,
             int64_t step, mlir::AffineExpr count,
             llvm::function_ref<Carried(llvm::ArrayRef<Access>)> buildPiece);
  void setTiles(const Member &member, mlir::ValueRange values);
  /// The tiles of the nest's results, once all members are built.
  Carried finish();

  /// A buffer that is indexed by `variables`, inside one of static size where
  /// their sizes have bounds. Its rows are at least `rowSize` apart.
  Access createScratch(const Indices &variables, mlir::Type element,
                       int64_t rowSize = 0);

  /// Whether a buffer gets a spare line in each row if its rows would otherwise
  /// share a few of a cache's sets.
  bool spreadsRows = false;

private:
  using IndexBuilder = llvm::function_ref<mlir::Value(mlir::AffineExpr)>;
  using BodyBuilder =
      llvm::function_ref<Carried(mlir::ValueRange arguments, IndexBuilder)>;

  Indices getTileVariables(const Member &member, unsigned result) const;
  std::optional<Access> readTile(Access access);
  bool isSliceable(const Indices &indices) const;
  Carried createGeneric(mlir::Location at, llvm::SmallVector<Access> inputs,
                        llvm::ArrayRef<Access> inits, const Indices &reduced,
                        BodyBuilder body);

  mlir::RewriterBase &rewriter;
  const Nest &nest;
  IndexSpace &space;
  mlir::Location location;
  mlir::AffineExpr innermost;
  /// Each variable that is cut, as an offset plus a variable of the tile.
  Substitution placement;
  Substitution locals;
  llvm::SmallVector<std::pair<mlir::Value, Access>, 1> destinations;
  llvm::DenseMap<mlir::Value, mlir::Value> tiles;
};

} // namespace tenon::cpu

#endif // TENON_TRANSFORM_OPS_CPU_TILING_BLOCKBUILDER_H
