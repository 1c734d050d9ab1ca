// Vectors of consecutive steps of one loop, and how they meet memory.

#ifndef TENON_TRANSFORM_OPS_CPU_KERNELS_LANES_H
#define TENON_TRANSFORM_OPS_CPU_KERNELS_LANES_H

#include "tenon/transform_ops/cpu/nest/Views.h"

namespace tenon::cpu {

/// A value that is the same in all lanes is kept as a scalar.
struct Lanes {
  /// A single lane, in which everything is a scalar.
  explicit Lanes(const IndexSpace &space)
      : variable(space.constant(0)), active(space.constant(1)),
        picks{variable} {}
  /// Only the first `active` lanes, at least one, hold elements.
  Lanes(mlir::OpBuilder &builder, mlir::Location location, IndexSpace &space,
        int64_t width, mlir::AffineExpr active);

  mlir::VectorType getType(mlir::Type element) const {
    return mlir::VectorType::get(width, element);
  }
  /// The indices in one lane, or in the last active one.
  Indices pick(llvm::ArrayRef<mlir::AffineExpr> indices, int64_t lane,
               const IndexSpace &space) const {
    return space.substitute(indices, {{variable, picks[lane]}});
  }

  int64_t width = 1;
  /// Stands for the lane in index expressions.
  mlir::AffineExpr variable;
  mlir::AffineExpr active;
  /// Null if all lanes are active.
  mlir::Value mask;
  /// For each lane, its own number, or that of the last active lane.
  Indices picks;
};

/// Loads and stores, in whole vectors where the elements are adjacent.
class LaneMover {
public:
  LaneMover(mlir::OpBuilder &builder, mlir::Location location,
            IndexSpace &space)
      : builder(builder), location(location), space(space) {}

  /// Whether the lanes of `loadTransposed` can be loaded along the last index.
  bool canTranspose(const Access &access, const Lanes &lanes) const;
  mlir::Value load(const Access &access, const Lanes &lanes);
  /// The vectors at `access` and at the next three values of its last index.
  std::array<mlir::Value, 4> loadTransposed(const Access &access,
                                            const Lanes &lanes);
  /// Returns the new tensor. With `mayOverrun`, nothing reads the elements
  /// after
  /// the last active lane.
  mlir::Value store(mlir::Value value, const Access &access, const Lanes &lanes,
                    bool mayOverrun);
  mlir::Value extractLane(mlir::Value value, int64_t lane, const Lanes &lanes);
  /// A vector of what `buildLane` gives for each lane.
  mlir::Value assemble(const Lanes &lanes,
                       llvm::function_ref<mlir::Value(int64_t)> buildLane);

private:
  bool isContiguous(const Access &access, const Lanes &lanes) const;
  bool hasRoom(const Access &access, const Lanes &lanes) const;
  llvm::SmallVector<mlir::Value> buildIndices(const Indices &indices);
  mlir::Value loadVector(mlir::Value tensor, const Indices &start,
                         int64_t width, mlir::Value mask);

  mlir::OpBuilder &builder;
  mlir::Location location;
  IndexSpace &space;
};

} // namespace tenon::cpu

#endif // TENON_TRANSFORM_OPS_CPU_KERNELS_LANES_H
