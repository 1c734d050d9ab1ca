// The sizes with which a contraction is cut into blocks, checked against its
// shape.

#ifndef TENON_TRANSFORM_OPS_CPU_TILING_CONTRACTIONBLOCKS_H
#define TENON_TRANSFORM_OPS_CPU_TILING_CONTRACTIONBLOCKS_H

#include "tenon/transform_ops/cpu/kernels/RegisterTile.h"
#include "tenon/transform_ops/cpu/nest/Contraction.h"

namespace tenon::cpu {

/// The part of the work that a thread keeps in its caches. A size of 0 leaves
/// the rows or the depth whole, and gives the columns of one register tile.
struct CacheBlock {
  /// Reads the option `block = [rows, columns, depth]`.
  void read(OptionReader &reader, llvm::StringRef name = "block") {
    readSizes(reader, name, {&rows, &columns, &depth});
  }
  mlir::Attribute toAttribute(mlir::MLIRContext *context) const {
    return mlir::DenseI64ArrayAttr::get(context, {rows, columns, depth});
  }

  int64_t rows = 0;
  int64_t columns = 0;
  /// Steps of the first reduction loop.
  int64_t depth = 0;
};

struct ContractionBlocks {
  /// Of a buffer for a packed weight. It may have spare ones.
  int64_t getBufferColumns(mlir::Type element) const;

  RegisterTile tile;
  /// Its rows are dynamic if they are whole and have no bound.
  CacheBlock block;
  /// The contractions whose weight is copied into a buffer.
  llvm::SmallPtrSet<mlir::Operation *, 2> packed;
};

/// The most steps that a variable can have, or `ShapedType::kDynamic`. A null
/// variable has one.
int64_t getMostSteps(const Nest &nest, mlir::AffineExpr variable);

/// `pack` is for the weight of the deepest contraction, and `packOthers` for
/// those of the rest.
Verdict<ContractionBlocks> planBlocks(const Contraction &contraction,
                                      RegisterTile tile, CacheBlock block,
                                      bool pack, bool packOthers);

} // namespace tenon::cpu

#endif // TENON_TRANSFORM_OPS_CPU_TILING_CONTRACTIONBLOCKS_H
