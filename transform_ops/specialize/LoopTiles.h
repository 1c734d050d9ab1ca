// Lets the branches of a split in a tiled loop work in place.

#ifndef TENON_TRANSFORM_OPS_SPECIALIZE_LOOPTILES_H
#define TENON_TRANSFORM_OPS_SPECIALIZE_LOOPTILES_H

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace tenon {

/// If `code` computes a tile that its `scf.forall` inserts, takes that tile out
/// of the shared tensor before `code`, and has `code` start from it. Copies of
/// `code` then all update one slice. Returns the new slices.
llvm::SmallVector<mlir::tensor::ExtractSliceOp>
hoistSharedTiles(mlir::RewriterBase &rewriter, mlir::scf::ExecuteRegionOp code);

/// Gives `code` its own copy of each `tensor.empty` from outside its loop that
/// it takes slices of. As an argument, all of that tensor would need a buffer.
void copyEmptyTensorsInto(mlir::RewriterBase &rewriter,
                          mlir::scf::ExecuteRegionOp code);

/// Whether `value` is a tile: a slice that is taken in a loop, an argument
/// marked by `markAsTile`, or a view or an update of one.
bool isTile(mlir::Value value);

/// Has bufferization pass the argument as a view, and not as a contiguous copy.
void markAsTile(mlir::FunctionOpInterface function, unsigned argument);

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_SPECIALIZE_LOOPTILES_H
