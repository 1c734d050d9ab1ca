// The sizes that shape a contraction's loops.

#ifndef TENON_TRANSFORM_OPS_CPU_TILES_H
#define TENON_TRANSFORM_OPS_CPU_TILES_H

#include "tenon/interfaces/OptionReader.h"

namespace tenon {

/// The part of the result that a kernel keeps in registers.
struct RegisterTile {
  static constexpr int64_t maxVectors = 64;

  /// Reads the required option `register_tile = [rows, columns, lanes]`.
  void read(OptionReader &reader, llvm::StringRef name = "register_tile");
  /// Also takes an option that is missing, or all 0.
  void readOptional(OptionReader &reader, llvm::StringRef name);
  mlir::Attribute toAttribute(mlir::MLIRContext *context) const;

  int64_t rows = 0;
  int64_t columns = 0;
  /// The elements in one vector.
  int64_t lanes = 0;
};

/// The part of the work that a thread keeps in its caches. A size of 0 leaves
/// the rows or the depth whole, and gives the columns of one register tile.
struct CacheBlock {
  /// Reads the option `block = [rows, columns, depth]`.
  void read(OptionReader &reader, llvm::StringRef name = "block");
  mlir::Attribute toAttribute(mlir::MLIRContext *context) const;

  int64_t rows = 0;
  int64_t columns = 0;
  int64_t depth = 0;
};

/// Reads a list of as many sizes as `sizes` has, if the option is there.
void readSizes(OptionReader &reader, llvm::StringRef name,
               llvm::ArrayRef<int64_t *> sizes);

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_CPU_TILES_H
