// A scalar for each lane of a vector, kept symbolic while it is linear.

#ifndef TENON_TRANSFORM_OPS_LOOPS_VECTORIZE_LANES_H
#define TENON_TRANSFORM_OPS_LOOPS_VECTORIZE_LANES_H

#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinTypes.h"

#include "tenon/transform_ops/utils/Numbers.h"
#include <vector>

namespace tenon {

using Shape = llvm::ArrayRef<int64_t>;
using Values = llvm::SmallVector<mlir::Value>;

inline mlir::VectorType withShape(mlir::VectorType type, Shape shape) {
  return mlir::VectorType::get(shape, type.getElementType());
}

/// Lane `p` holds `vector[p]`, or else `first + dot(strides, p)`. Either may
/// cover only the leading dimensions, and is then the same along the others.
struct Lanes {
  static Lanes uniform(mlir::Value scalar) { return {scalar, {}, nullptr}; }
  static Lanes varying(mlir::Value vector) { return {nullptr, {}, vector}; }
  /// Grows by `stride` along dimension `dim`.
  static Lanes along(mlir::Value first, size_t dim, int64_t stride);

  bool isUniform() const;
  int64_t getStride(size_t dim) const {
    return dim < strides.size() ? strides[dim] : 0;
  }
  mlir::Type getElementType() const;
  mlir::Value toVector(mlir::ImplicitLocOpBuilder &b, Shape shape) const;

  mlir::Value first;
  llvm::SmallVector<int64_t, 2> strides;
  mlir::Value vector;
};

/// Adjacent lanes along the last dimension of a vector.
struct Piece {
  /// Rows of at most `maxLength` lanes that cover `shape`, in order.
  static std::vector<Piece> cover(Shape shape, int64_t maxLength);
  static int64_t count(Shape shape, int64_t maxLength);

  mlir::Value extract(mlir::ImplicitLocOpBuilder &b, mlir::Value vector) const;
  /// The lanes of this piece, as lanes of a 1-D vector.
  Lanes extract(mlir::ImplicitLocOpBuilder &b, const Lanes &lanes,
                Shape shape) const;

  llvm::SmallVector<int64_t, 2> row;
  int64_t offset, length;
};

/// The most pieces that one op is turned into.
constexpr int64_t maxPieceCount = 4096;
/// The most lanes for which a constant or a shuffle is written out.
constexpr int64_t maxLaneCount = 65536;

/// Puts together a vector from `build`'s value for each piece.
mlir::Value joinPieces(mlir::ImplicitLocOpBuilder &b, mlir::VectorType type,
                       int64_t maxLength,
                       llvm::function_ref<mlir::Value(const Piece &)> build);

mlir::Value createSplat(mlir::ImplicitLocOpBuilder &b, mlir::Value scalar,
                        Shape shape);
/// The lanes that both masks enable. A null mask enables all. Poison in
/// `second` does not reach the lanes that `first` disables.
mlir::Value intersectMasks(mlir::ImplicitLocOpBuilder &b, mlir::Value first,
                           mlir::Value second);
mlir::Value createAnyLane(mlir::ImplicitLocOpBuilder &b, mlir::Value mask);

/// `build`'s values where `condition` holds, as a null one always does.
Values createIf(mlir::ImplicitLocOpBuilder &b, mlir::Value condition,
                mlir::ValueRange otherwise, llvm::function_ref<Values()> build);

/// Is given the induction variable and the carried values, and gives the next.
using BodyBuilder = llvm::function_ref<Values(mlir::Value, mlir::ValueRange)>;
/// An `scf.for`.
mlir::Operation *createLoop(mlir::ImplicitLocOpBuilder &b, mlir::Value lower,
                            mlir::Value upper, mlir::Value step,
                            mlir::ValueRange inits, BodyBuilder build);
/// The results of a loop from 0 to `laneCount`.
Values createLaneLoop(mlir::ImplicitLocOpBuilder &b, int64_t laneCount,
                      mlir::ValueRange inits, BodyBuilder build);

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_LOOPS_VECTORIZE_LANES_H
