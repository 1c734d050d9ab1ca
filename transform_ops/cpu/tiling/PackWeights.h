// Lays constant weights out in the order in which a kernel reads them.

#ifndef TENON_TRANSFORM_OPS_CPU_TILING_PACKWEIGHTS_H
#define TENON_TRANSFORM_OPS_CPU_TILING_PACKWEIGHTS_H

#include "tenon/analysis/index/Contraction.h"
#include "tenon/interfaces/Rule.h"
#include "tenon/transform_ops/utils/EqualConstants.h"

namespace tenon::cpu {

class PackWeights : public Rule {
public:
  using Rule::Rule;

  struct Options {
    int64_t width = 0;
    bool keepsWidth = false;
    void read(OptionReader &reader);
  };
  /// One stored tensor of the weight.
  struct Layout {
    mlir::OpOperand *use;
    /// The dimension that is cut into panels.
    int64_t columns;
    /// The order of the dimensions outside a panel's rows.
    llvm::SmallVector<int64_t> order;
    /// The dimension of which a dot instruction takes several terms, and how
    /// many; or -1 and 1.
    int64_t interleaved = -1, terms = 1;
  };
  /// The constant behind a weight, and the dimension that is cut into panels.
  using Source = std::pair<mlir::Attribute, int64_t>;
  struct Plan {
    llvm::SmallVector<Layout> layouts;
    int64_t width;
    /// Only under `keep_width`.
    std::optional<Source> source;
  };

  bool isCandidate(mlir::Operation *op, const Options &) {
    return isContraction(op) && op->getNumResults();
  }
  Verdict<Plan> analyze(mlir::Operation *target, const Options &options);
  void getFootprint(mlir::Operation *target, const Plan &plan,
                    llvm::SmallVectorImpl<mlir::Operation *> &footprint) {
    footprint.push_back(target);
    for (const Layout &layout : plan.layouts)
      footprint.push_back(layout.use->getOwner());
  }
  void commit(Plan &plan, mlir::RewriterBase &rewriter, Produced &produced);

private:
  EqualConstants constants;
  llvm::DenseMap<Source, int64_t> firstWidths;
};

/// Matches a contraction whose weight `block_contraction` can lay out ahead of
/// time.
class ConstantWeight : public Rule {
public:
  using Rule::Rule;

  struct Plan {};

  Verdict<Plan> analyze(mlir::Operation *target, const Options &);
};

} // namespace tenon::cpu

#endif // TENON_TRANSFORM_OPS_CPU_TILING_PACKWEIGHTS_H
