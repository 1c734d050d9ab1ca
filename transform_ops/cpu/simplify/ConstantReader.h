// Reads the elements of a constant, whichever way it is stored.

#ifndef TENON_TRANSFORM_OPS_CPU_SIMPLIFY_CONSTANTREADER_H
#define TENON_TRANSFORM_OPS_CPU_SIMPLIFY_CONSTANTREADER_H

#include "tenon/transform_ops/cpu/simplify/ScalarProgram.h"

namespace tenon::cpu {

/// The tensor or scalar that a row of views shows.
mlir::Value findViewed(mlir::Value value);

/// The bytes of each element in a resource or a dense attribute.
int64_t getElementBytes(mlir::Type type);

class ConstantReader {
public:
  /// For the constant that `value` is or shows, if it has its data at hand.
  static std::optional<ConstantReader> find(mlir::Value value);

  /// 1 for a scalar or a splat.
  int64_t size() const { return count; }
  /// In row-major order.
  Number operator[](int64_t position) const;

private:
  mlir::Type element;
  int64_t count = 1, bytes = 0;
  Number single = {};
  llvm::ArrayRef<char> data;
  /// Only for i1, which a dense attribute keeps as bits.
  mlir::DenseElementsAttr bits;
};

} // namespace tenon::cpu

#endif // TENON_TRANSFORM_OPS_CPU_SIMPLIFY_CONSTANTREADER_H
