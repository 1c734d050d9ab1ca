// Ranges of iterations whose ends are loop bounds plus constants.

#ifndef TENON_TRANSFORM_OPS_LOOPS_FUSION_SPAN_H
#define TENON_TRANSFORM_OPS_LOOPS_FUSION_SPAN_H

#include "tenon/analysis/index/ConstantRanges.h"
#include "tenon/analysis/index/Scenario.h"
#include "tenon/transform_ops/loops/common/CountedLoop.h"

namespace tenon {

/// The least or the greatest result of `bound`, plus `offset`. A sum that would
/// overflow is computed as the nearest value of the type. No induction variable
/// can tell the two apart by `>=` or `<`.
struct Edge {
  static Edge of(const AppliedMap &bound, Extreme extreme,
                 llvm::ArrayRef<LinearForm> forms, mlir::Type type,
                 IndexAlgebra &algebra);

  Edge operator+(int64_t more) const;
  Edge operator-(int64_t less) const { return *this + -less; }
  /// `*this - other`, if that is a constant.
  std::optional<int64_t> getDistanceFrom(const Edge &other) const;
  bool fitsType() const;

  AppliedMap bound;
  Extreme extreme;
  mlir::Type type;
  /// One for each result of `bound`. They and `interval` include the offset.
  llvm::SmallVector<LinearForm, 1> forms;
  /// Holds all the forms.
  Interval interval;
  int64_t offset = 0;
};

/// The iterations that are at least each of `lower`, and below each of `upper`.
struct Span {
  /// Refuses a loop whose induction variable may not rise as a signed number.
  static Verdict<Span> of(CountedLoop loop, IndexAlgebra &algebra);

  Span operator+(int64_t offset) const;

  llvm::SmallVector<Edge, 1> lower, upper;
};

/// Compares edges by what is known where an op stands. False may only mean that
/// no proof was found.
class EdgeOrder {
public:
  EdgeOrder(IndexAlgebra &algebra, mlir::Operation *place);

  bool isAtMost(const Edge &a, const Edge &b);
  /// Whether `span` is no longer than `length`.
  bool isWithin(const Span &span, int64_t length);
  /// Leaves out the edges that cannot be the extreme one.
  void prune(llvm::SmallVectorImpl<Edge> &edges, Extreme extreme);
  /// Prunes both ends. Nothing if the span is empty.
  std::optional<Span> simplify(Span span);

private:
  Scenario scenario;
  Scenario::Execution now;
};

/// Computes edges at the insertion point.
struct EdgeEmitter {
  mlir::Value createValue(const Edge &edge);
  mlir::Value createValue(llvm::ArrayRef<Edge> edges, Extreme extreme);
  /// A loop's bound: one value, unless `isAffine`. An operand may be no valid
  /// dimension, so the loop needs `repairAffineOps`.
  AppliedMap createBound(llvm::ArrayRef<Edge> edges, Extreme extreme);
  AppliedMap toBound(mlir::Value value) const;

  mlir::OpBuilder &builder;
  mlir::Location location;
  bool isAffine;
};

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_LOOPS_FUSION_SPAN_H
