// The part of a result that a kernel keeps in registers.

#ifndef TENON_TRANSFORM_OPS_CPU_KERNELS_REGISTERTILE_H
#define TENON_TRANSFORM_OPS_CPU_KERNELS_REGISTERTILE_H

#include "tenon/interfaces/OptionReader.h"

namespace tenon::cpu {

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

/// The largest size that an option may give.
constexpr int64_t maxOptionSize = 1 << 20;

/// Reads a list of as many sizes as `sizes` has, if the option is there.
void readSizes(OptionReader &reader, llvm::StringRef name,
               llvm::ArrayRef<int64_t *> sizes);

} // namespace tenon::cpu

#endif // TENON_TRANSFORM_OPS_CPU_KERNELS_REGISTERTILE_H
