#ifndef TENON_TRANSFORM_OPS_LOOPS_VECTORIZE_LOWERTRANSFER_H
#define TENON_TRANSFORM_OPS_LOOPS_VECTORIZE_LOWERTRANSFER_H

#include "mlir/Interfaces/VectorInterfaces.h"
#include "tenon/interfaces/Rule.h"

namespace tenon {

/// Turns a `vector.transfer_read` or `transfer_write` into loads or stores.
class LowerTransfer : public Rule {
public:
  using Rule::Rule;

  struct Plan {
    mlir::VectorTransferOpInterface transfer;
    /// The `vector.mask` around the transfer, or else the transfer.
    mlir::Operation *replaced;
  };

  bool isCandidate(mlir::Operation *op, const Options &);
  Verdict<Plan> analyze(mlir::Operation *target, const Options &);
  void getFootprint(mlir::Operation *, const Plan &plan,
                    llvm::SmallVectorImpl<mlir::Operation *> &footprint) {
    footprint.push_back(plan.replaced);
  }
  void commit(Plan &plan, mlir::RewriterBase &rewriter, Produced &);
};

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_LOOPS_VECTORIZE_LOWERTRANSFER_H
